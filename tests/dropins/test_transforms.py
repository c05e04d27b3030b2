"""rf.transforms against the installed torchvision."""

import copy
import importlib
import inspect
import pickle

import numpy as np
import pytest
import torch
import torchvision
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from torchvision import transforms as their_v1
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode
from torchvision.transforms import v2 as their_v2

from resizefast import transforms as v1
from resizefast.transforms import v2
from tests.dropins.support import facts, outcome, picture
from tests.support.images import SERVED_MODES, noise

BILINEAR, BICUBIC, NEAREST = InterpolationMode.BILINEAR, InterpolationMode.BICUBIC, InterpolationMode.NEAREST
TENSOR_MODES = [BILINEAR, BICUBIC, NEAREST, InterpolationMode.NEAREST_EXACT]
if tuple(map(int, torchvision.__version__.split(".")[:2])) >= (0, 27):
    TENSOR_MODES.append(InterpolationMode.LANCZOS)

sides = st.integers(2, 90)  # torch has defects at a width of 1
sizes = sides | st.lists(sides, min_size=1, max_size=2) | st.tuples(sides, sides)


def planes(*shape):
    return torch.from_numpy(noise(*shape))


@st.composite
def tensors(draw):
    kind = draw(st.sampled_from([torch.Tensor, tv_tensors.Image, tv_tensors.Video, tv_tensors.Mask]))
    batch = draw(st.sampled_from([(), (), (1,), (3,), (2, 2)])) or (2,) * (kind is tv_tensors.Video)
    channels, height, width = draw(st.sampled_from([1, 2, 3, 3, 4, 6])), draw(st.integers(1, 60)), draw(sides)
    margin = draw(st.sampled_from([0, 0, 3]))
    if draw(st.booleans()):
        tensor = planes(*batch, height + margin, width + margin, channels).movedim(-1, -3)
    else:
        tensor = planes(*batch, channels, height + margin, width + margin)
    if kind is tv_tensors.Mask:
        tensor = tensor.to(draw(st.sampled_from([torch.uint8, torch.bool, torch.int16, torch.int64])))
    tensor = tensor[..., margin:, margin:]
    if kind is tv_tensors.Mask and not batch and draw(st.booleans()):
        tensor = tensor[0]
    if batch and draw(st.integers(0, 5)) == 0:
        tensor = tensor[:1].expand_as(tensor)
    return tensor.as_subclass(kind)


@st.composite
def windows(draw, height, width):
    top, left = draw(st.integers(0, height - 1)), draw(st.integers(0, width - 1))
    return top, left, draw(st.integers(1, height - top)), draw(st.integers(1, width - left))


def check_tensor_call(runs, name, tensor, old_size, *arguments, **options):
    theirs = getattr(their_v2.functional, name)(tensor, *arguments, **options)
    assume(theirs.numel() < 1_000_000)
    runs.clear()
    assert facts(getattr(v2.functional, name)(tensor, *arguments, **options)) == facts(theirs)
    if theirs.shape[-2:] != old_size:
        runs.take()


@settings(max_examples=300)
@given(tensors(), sizes, st.sampled_from(TENSOR_MODES), st.sampled_from([True, True, False, None]))
def test_v2_resize_of_tensors(isa, runs, tensor, size, mode, antialias):
    antialias = antialias or mode.value == "lanczos" or antialias
    check_tensor_call(runs, "resize", tensor, tensor.shape[-2:], size, mode, antialias=antialias)


@settings(max_examples=500)
@given(tensors(), sizes, st.sampled_from(TENSOR_MODES), st.data())
def test_v2_resized_crop_of_tensors(runs, tensor, size, mode, data):
    window = data.draw(windows(*tensor.shape[-2:]))
    check_tensor_call(runs, "resized_crop", tensor, window[2:], *window, size, mode)


@pytest.mark.parametrize(("ours", "theirs"), [(v1, their_v1), (v2, their_v2)], ids=["v1", "v2"])
@settings(max_examples=150)
@given(st.sampled_from(SERVED_MODES), sides, sides, sizes, st.sampled_from([*InterpolationMode, *range(6)]), st.data())
def test_functionals_on_pil_images(runs, ours, theirs, mode, width, height, size, interpolation, data):
    image, window = picture(mode, width, height), data.draw(windows(height, width))
    for name, arguments, old_size in (("resize", (), (height, width)), ("resized_crop", window, window[2:])):
        expected = getattr(theirs.functional, name)(image, *arguments, size, interpolation)
        assert facts(getattr(ours.functional, name)(image, *arguments, size, interpolation)) == facts(expected)
        if expected.size[::-1] != old_size:
            runs.take()


INPUTS = {
    "PIL": picture("RGB", 40, 30),
    "deep PIL": picture("F", 40, 30),
    "tensor": planes(3, 30, 40),
    "float": planes(3, 30, 40).float(),
    "gradient": planes(3, 30, 40).float().requires_grad_(),
    "int16": planes(3, 30, 40).short(),
    "flat": planes(30, 40),
    "HWC": planes(30, 40, 3),
    "no frames": planes(0, 3, 30, 40),
    "no rows": planes(3, 0, 40),
    "thin": planes(3, 2, 90),
    "mask": tv_tensors.Mask(planes(30, 40)),
    "float mask": tv_tensors.Mask(planes(30, 40).float()),
    "no masks": tv_tensors.Mask(planes(0, 30, 40)),
    "boxes": tv_tensors.BoundingBoxes([[1, 2, 30, 20]], format="XYXY", canvas_size=(30, 40)),
    "ndarray": noise(30, 40, 3),
}
ODD_SIZES = [0, -3, [0, 5], [], [5, 6, 7], 5.0, [5.0, 6], None, "ab", np.int64(9), [np.int64(9), 7], torch.Size([9, 7])]
ODD_OPTIONS = [
    *[{"size": size} for size in (*ODD_SIZES, [30, 40], 30)],
    *[{"interpolation": each} for each in ("bicubic", "nearest-exact", "BICUBIC", "box", 3, 9, True, None, [], 2.0)],
    *[{"interpolation": mode, "antialias": flag} for mode in InterpolationMode for flag in (True, False, None, 1)],
]
ODD_LIMITS = [(20, 22), (20, 20), ([20], 99), ([9, 7], 22), (None, 22), (None, np.int64(22)), (20, 22.0), (20, 0)]
ODD_WINDOWS = [(-2, -3, 20, 20), (20, 30, 20, 20), (0, 0, 0, 5), (1, 1, 9, 7), (1.0, 1, 9, 9), (np.int64(1), 1, 9, 9)]


@pytest.mark.parametrize(("ours", "theirs"), [(v1, their_v1), (v2, their_v2)], ids=["v1", "v2"])
@pytest.mark.parametrize("kind", INPUTS)
def test_functionals_take_refuse_and_warn_as_torchvision_does(ours, theirs, kind):
    calls = [("resize", (), {"size": size, "max_size": limit}) for size, limit in ODD_LIMITS]
    calls += [("resized_crop", window, {}) for window in ODD_WINDOWS]
    calls += [(*call, each) for each in ODD_OPTIONS for call in (("resize", ()), ("resized_crop", (1, 2, 20, 25)))]
    for name, arguments, options in calls:
        got, expected = (
            outcome(getattr(module.functional, name), INPUTS[kind], *arguments, **{"size": [9, 7], **options})
            for module in (ours, theirs)
        )
        assert got == expected, (name, arguments, options)


def test_an_unchanged_size_returns_the_input():
    for image in (INPUTS["PIL"], INPUTS["tensor"]):
        assert v2.functional.resize(image, [30, 40]) is image
        assert v1.functional.resize(image, 30) is image


def test_what_is_left_to_torchvision(runs):
    v1.Resize(9)(INPUTS["tensor"])
    for kind in ("float", "gradient", "float mask", "boxes"):
        v2.Resize(9)(INPUTS[kind])
    assert v2.Resize(9)(INPUTS["tensor"].to("meta")).shape == (3, 9, 12)
    assert not runs


def test_a_result_too_large_for_memory_raises_what_torch_raises():
    frames = INPUTS["tensor"].expand(1000, -1, -1, -1)  # more than an address space
    for package in (v2, their_v2):
        assert outcome(package.functional.resize, frames, [2**20, 2**20], NEAREST)[0] is RuntimeError


def test_a_large_label_is_kept():
    mask = tv_tensors.Mask(torch.full((4, 4), 2**24 + 1))
    assert v2.Resize(2)(mask).tolist() == [[2**24 + 1] * 2] * 2


RESIZING = [
    ("Resize", {"size": 24}),
    ("Resize", {"size": (17, 50), "interpolation": BICUBIC}),
    ("Resize", {"size": 24, "max_size": 28}),
    ("RandomResizedCrop", {"size": 21}),
    ("RandomResizedCrop", {"size": (9, 31), "scale": (0.5, 1), "interpolation": NEAREST}),
]
V2_CLASSES = [
    *RESIZING,
    ("Resize", {"size": None, "max_size": 28}),
    ("RandomResize", {"min_size": 9, "max_size": 29}),
    ("RandomShortestSize", {"min_size": [12, 20, 44], "max_size": 50}),
    ("ScaleJitter", {"target_size": (20, 20), "scale_range": (0.5, 1.4), "interpolation": BICUBIC}),
]
SAMPLES = {
    "PIL": INPUTS["PIL"],
    "tensor": INPUTS["tensor"],
    "video": tv_tensors.Video(planes(3, 30, 40, 3).movedim(-1, 1)),
    "label after the image": (INPUTS["tensor"], planes(3, 30, 40), 7),
    "detection": {
        "image": tv_tensors.Image(planes(3, 30, 40)),
        "targets": [{"boxes": INPUTS["boxes"], "masks": tv_tensors.Mask(planes(5, 30, 40).long())}, "name"],
        "points": tv_tensors.KeyPoints([[3.0, 4.0]], canvas_size=(30, 40)),
        "labels": planes(1, 2, 2),
    },
}


def drawn(transform, sample, seed):
    torch.manual_seed(seed)
    return facts(transform(sample)), torch.get_rng_state().tolist()


def check_class(runs, ours, theirs, sample):
    assert isinstance(ours, type(theirs))
    assert repr(ours) == repr(theirs)
    for seed, each in enumerate([ours, ours, copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))]):
        assert drawn(each, sample, seed) == drawn(theirs, sample, seed)
        runs.take()


@pytest.mark.parametrize(("name", "options"), V2_CLASSES)
@pytest.mark.parametrize("sample", SAMPLES)
def test_v2_classes_give_the_same_samples_and_draws(runs, name, options, sample):
    check_class(runs, getattr(v2, name)(**options), getattr(their_v2, name)(**options), SAMPLES[sample])


@pytest.mark.parametrize(("name", "options"), RESIZING)
def test_v1_classes_give_the_same_images_and_draws(runs, name, options):
    ours, theirs = getattr(v1, name)(**options), getattr(their_v1, name)(**options)
    check_class(runs, ours, theirs, INPUTS["PIL"])
    assert drawn(ours, INPUTS["tensor"], 0) == drawn(theirs, INPUTS["tensor"], 0)


@pytest.mark.parametrize(("ours", "theirs"), [(v1, their_v1), (v2, their_v2)], ids=["v1", "v2"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("RandomRotation", {"degrees": 40, "expand": True, "fill": 9}),
        ("RandomAffine", {"degrees": 40, "translate": (0.1, 0.2), "shear": 9, "interpolation": BILINEAR}),
        ("RandomPerspective", {"p": 1.0, "fill": (1, 2, 3)}),
    ],
)
def test_warping_classes_give_the_same_draws_and_pil_images(runs, ours, theirs, name, options):
    ours, theirs = getattr(ours, name)(**options), getattr(theirs, name)(**options)
    check_class(runs, ours, theirs, INPUTS["PIL"])
    assert drawn(ours, INPUTS["tensor"], 0)[1] == drawn(theirs, INPUTS["tensor"], 0)[1]
    runs.take()


@pytest.mark.parametrize("owner", ["ours", "theirs"])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_our_compose_fuses_its_steps(runs, version, owner):
    def steps(package):
        to_float = (
            [package.ToTensor()] if version == "v1" else [package.ToImage(), package.ToDtype(torch.float32, True)]
        )
        normalize = package.Normalize([0.4, 0.5, 0.6], [0.2, 0.3, 0.4])
        return [package.RandomResizedCrop(21), package.RandomHorizontalFlip(), *to_float, normalize]

    ours, theirs = (v1, their_v1) if version == "v1" else (v2, their_v2)
    pipeline = ours.Compose(steps(ours if owner == "ours" else theirs))
    check_class(runs, pipeline, theirs.Compose(steps(theirs)), INPUTS["PIL"])
    pipeline(INPUTS["PIL"])
    assert len(runs) == 1
    assert "convert" in runs.take()


def test_attributes_are_read_on_each_call():
    for transform in (v1.Resize(9), v2.Resize(9)):
        transform(INPUTS["PIL"])
        transform.size = [5, 6]
        assert transform(INPUTS["PIL"]).size == (6, 5)


def test_an_ndarray_comes_back_with_one_warning():
    array = INPUTS["ndarray"]
    for resize in (v2.Resize(9), v2.Compose([v2.Resize(9)])):
        with pytest.warns(UserWarning, match=r"rf\.resize") as caught:
            assert resize(array) is resize(array) is array
        assert len(caught) == 1
    assert outcome(v2.Resize(9), INPUTS["PIL"], np.arange(3))[1] == []


@pytest.mark.parametrize("path", ["", ".functional", ".transforms", ".autoaugment", ".v2", ".v2.functional"])
def test_every_name_is_there(path):
    ours, theirs = (importlib.import_module(f"{package}.transforms{path}") for package in ("resizefast", "torchvision"))
    for name in (name for name in vars(theirs) if not name.startswith("__")):
        mine, original = getattr(ours, name), getattr(theirs, name)
        if inspect.isclass(original) and mine is not original:
            assert mine.__name__ == name
            assert issubclass(mine, original)
        elif callable(original) and mine is not original:
            assert inspect.signature(mine) == inspect.signature(original)
            assert pickle.loads(pickle.dumps(mine)) is mine
    starred = {}
    exec(f"from {ours.__name__} import *", starred)
    assert set(getattr(theirs, "__all__", ())) <= starred.keys()
    assert not hasattr(ours, "no_such_name")


def test_submodules_are_ours():
    assert v1.v2 is v2
    assert v1.Resize is v1.transforms.Resize is not their_v1.Resize
    assert v1.functional.resize is not their_v1.functional.resize
    assert v2.functional.resize is not their_v2.functional.resize
