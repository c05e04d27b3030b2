"""Random pipelines of torchvision's steps, on every kind of input."""

import os

import numpy as np
import pytest
import torch
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image
from torchvision import models, tv_tensors
from torchvision import transforms as v1
from torchvision.transforms import InterpolationMode, v2

import resizefast as rf
from tests.support.images import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
many = settings(max_examples=int(os.environ.get("FUSION_EXAMPLES", "200")), phases=[Phase.generate])

sides = st.integers(4, 48)
sizes = sides | st.tuples(sides, sides)
fills = st.sampled_from((0, 0, 114, 255.0, (10, 20, 30), 0.5))
paddings = st.sampled_from((0, 2, [1, 3], (0, 1, 2, 3), (2, -1)))
padding_modes = st.sampled_from(("constant", "constant", "constant", "edge"))
filters = st.sampled_from([*InterpolationMode, InterpolationMode.BILINEAR, 3])
chances = st.sampled_from((0.0, 0.5, 1.0, 1.0))
floats = st.sampled_from((torch.float32, torch.float32, torch.float16, torch.bfloat16, torch.float64, torch.uint8))


def geometry(T):
    antialias = st.sampled_from((True, True, False, None))
    steps = [
        st.builds(T.Resize, sizes, filters, antialias=antialias),
        st.builds(T.Resize, sides, max_size=st.just(50)),
        st.builds(T.RandomResizedCrop, sizes, scale=st.just((0.3, 1)), interpolation=filters, antialias=antialias),
        st.builds(T.CenterCrop, sizes),
        st.builds(T.RandomCrop, sizes, st.none() | paddings, st.just(True), fills, padding_modes),
        st.builds(T.RandomCrop, st.integers(3, 9)),
        st.builds(T.Pad, paddings, fills, padding_modes),
        st.builds(T.RandomHorizontalFlip, chances),
        st.builds(T.RandomVerticalFlip, chances),
        st.builds(T.Lambda, st.just(lambda image: image)),
    ]
    if T is v2:
        steps += [
            st.builds(v2.RandomResize, st.just(8), st.just(40), st.sampled_from(("bicubic", "nearest-exact"))),
            st.builds(v2.RandomShortestSize, st.just([9, 30]), st.just(44)),
            st.builds(v2.ScaleJitter, st.just((30, 40)), st.just((0.7, 1.5))),
            st.builds(v2.RGB),
        ]
    plain = st.one_of(steps)
    several = st.lists(plain, min_size=1, max_size=3)
    containers = [st.builds(each, several) for each in (T.Compose, T.RandomApply, T.RandomChoice, T.RandomOrder)]
    return st.lists(st.one_of(*steps, *containers), max_size=4)


def normalize(T):
    return st.builds(T.Normalize, st.sampled_from((MEAN, [0.5], [0.5])), st.just([0.25]), st.booleans())


def tails(T):
    if T is v1:
        starts = [st.tuples(st.builds(v1.ToTensor))]
        starts += [st.tuples(st.builds(v1.PILToTensor), st.builds(v1.ConvertImageDtype, floats))]
    else:
        to_dtype = st.builds(v2.ToDtype, floats, st.booleans())
        by_type = st.just(v2.ToDtype({tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}))
        starts = [st.tuples(st.builds(v2.ToImage), to_dtype | by_type), st.tuples(st.builds(v2.ToTensor))]
        starts += [st.tuples(st.builds(v2.PILToTensor), st.builds(v2.ConvertImageDtype, floats))]
    after = st.builds(T.RandomHorizontalFlip, chances) | st.builds(T.CenterCrop, sides) | normalize(T)
    if T is v2:
        after |= st.builds(v2.ToPureTensor) | st.builds(v2.GaussianNoise) | to_dtype
    return st.just([]) | st.builds(lambda start, rest: [*start, *rest], st.one_of(starts), st.lists(after, max_size=3))


@st.composite
def pil_images(draw):
    mode = draw(st.sampled_from(("RGB", "RGB", "RGB", "L", "RGBA", "LA", "CMYK", "P", "1", "I", "F", "I;16")))
    pixels = np.random.default_rng(0).integers(0, 256, (draw(sides), draw(sides), 4), np.uint8)
    image = Image.fromarray(pixels).convert("L" if mode == "I;16" else "RGB" if mode in "1P" else "RGBA").convert(mode)
    image.info["note"] = 1
    return image


@st.composite
def tensors(draw):
    leading = draw(st.sampled_from(((), (), (), (1,), (2,), (2, 2))))
    shape = (*leading, draw(sides), draw(sides), draw(st.sampled_from((3, 3, 1, 4))))
    image = torch.from_numpy(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).movedim(-1, -3)
    image = image.contiguous() if draw(st.booleans()) else image
    return draw(st.sampled_from((image, image, image[..., 1:, :], image[..., 1:], image.transpose(-1, -2))))


@many
@given(image=pil_images(), steps=geometry(v1), tail=tails(v1))
def test_v1_on_pil_images(compare, image, steps, tail):
    compare(v1.Compose(steps + tail), image, may_fail=True)


@many
@given(image=tensors(), steps=geometry(v1), dtype=floats, last=normalize(v1))
def test_v1_on_tensors(compare, image, steps, dtype, last):
    compare(v1.Compose([*steps, v1.ConvertImageDtype(dtype), last]), image, may_fail=True)


@many
@given(image=pil_images(), before=geometry(v2), after=geometry(v2), tail=tails(v2))
def test_v2_on_pil_images(compare, image, before, after, tail):
    middle = [v2.ToImage(), *after] if after else []
    compare(v2.Compose([v2.Identity(), *before, *middle, *tail]), image, may_fail=True)


@many
@given(
    image=tensors(),
    wrap=st.sampled_from((None, tv_tensors.Image, tv_tensors.Video)),
    steps=geometry(v2),
    tail=tails(v2),
)
def test_v2_on_tensors(compare, image, wrap, steps, tail):
    image = wrap(image) if wrap and (image.ndim > 3 or wrap is tv_tensors.Image) else image
    compare(v2.Compose([v2.Identity(), *steps, *tail]), image, may_fail=True)


def fusing_steps(T):
    """Steps that must all fuse on an RGB image of at least 8 pixels a side, and leave it so."""
    size, filters = st.tuples(*[st.integers(8, 40)] * 2), st.sampled_from((InterpolationMode.BILINEAR, 3, 0))
    first = st.builds(T.Resize, size, filters) | st.builds(T.RandomResizedCrop, size, interpolation=filters)
    later = st.one_of(
        st.builds(T.CenterCrop, size),
        st.builds(T.RandomCrop, size, st.integers(1, 3), st.just(True)),
        st.builds(T.Pad, st.integers(1, 5)),
        st.builds(T.RandomHorizontalFlip, chances),
        st.builds(T.RandomVerticalFlip, chances),
    )
    nested = st.one_of(st.builds(each, st.lists(later, min_size=1, max_size=2)) for each in (T.Compose, T.RandomApply))
    return st.builds(lambda start, rest: [start, *rest], first, st.lists(later | nested, max_size=4))


@pytest.mark.parametrize(("T", "as_tensor"), [(v1, False), (v2, False), (v2, True)])
@many
@given(data=st.data(), height=sides, width=sides, seed=st.integers(0, 99))
def test_geometry_after_one_resize_and_the_floats_are_one_run(compare, runs, T, as_tensor, data, height, width, seed):
    image = Image.fromarray(noise(height + 8, width + 8, 3))
    pipeline = T.Compose([*data.draw(fusing_steps(T)), *usual(T, False).transforms[2:]])
    runs.clear()
    assert compare(pipeline, v2.functional.pil_to_tensor(image) if as_tensor else image, seeds=[seed]) == set()
    assert len(runs) == 1


def detection_sample(kind=tv_tensors.Image, dtype=torch.uint8, count=(5,)):
    pixels = noise(40, 52, 3)
    image = (
        Image.fromarray(pixels) if kind is Image.Image else torch.from_numpy(pixels).permute(2, 0, 1).as_subclass(kind)
    )
    return image, {
        "masks": tv_tensors.Mask(torch.from_numpy(noise(*count, 40, 52) % 3).to(dtype)),
        "boxes": tv_tensors.BoundingBoxes([[3.0, 4, 30, 25]], format="XYXY", canvas_size=(40, 52)),
        "points": tv_tensors.KeyPoints([[7.0, 9]], canvas_size=(40, 52)),
        "labels": torch.zeros((3, 2, 2), dtype=torch.uint8),
        "name": "cat",
    }


@many
@given(
    kind=st.sampled_from((Image.Image, torch.Tensor, tv_tensors.Image)),
    dtype=st.sampled_from((torch.uint8, torch.bool, torch.int64, torch.float32)),
    count=st.sampled_from(((), (0,), (1,), (5,))),
    spread=st.booleans(),
    steps=geometry(v2),
    tail=tails(v2),
)
def test_masks_boxes_and_keypoints_follow_their_image(compare, kind, dtype, count, spread, steps, tail):
    sample = detection_sample(kind, dtype, count)
    compare(v2.Compose([v2.Identity(), *steps, *tail]), *(sample if spread else [sample]), may_fail=True)


def usual(T, training):
    steps = [T.RandomResizedCrop(56), T.RandomHorizontalFlip()] if training else [T.Resize(64), T.CenterCrop(56)]
    tail = [v1.ToTensor()] if T is v1 else [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    return T.Compose([*steps, *tail, T.Normalize(MEAN, STD)])


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(("T", "as_tensor"), [(v1, False), (v2, False), (v2, True)])
def test_the_usual_pipelines_are_one_run(compare, isa, runs, photo, T, as_tensor, training):
    image = v2.functional.pil_to_tensor(photo) if as_tensor else photo
    assert compare(usual(T, training), image, seeds=range(20)) == set()
    assert len(runs) == 20
    assert {"across", "convert"} <= runs.take()


def test_a_detection_sample_is_one_run_for_the_image_and_one_for_its_masks(compare, runs):
    pipeline = v2.Compose([v2.RandomShortestSize([30, 60]), v2.RandomHorizontalFlip(), *usual(v2, True).transforms[2:]])
    assert compare(pipeline, *detection_sample(dtype=torch.int64), seeds=range(6)) == set()
    assert len(runs) == 12


def test_geometry_and_the_tail_fuse_alone_around_a_barrier(compare, runs, photo):
    pipeline = usual(v1, True)
    pipeline.transforms.insert(2, v1.ElasticTransform(9.0, 1.0))
    pipeline.transforms.append(v1.Lambda(torch.neg))
    assert compare(pipeline, photo, seeds=range(5)) == {"ElasticTransform", "Lambda"}
    assert len(runs) == 10


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.parametrize("shape", [(9, 11), (9, 11, 3)])
def test_the_tail_takes_arrays(compare, runs, T, shape):
    assert compare(T.Compose([*usual(T, False).transforms[2:-1], T.Normalize([0.4], [0.3])]), noise(*shape)) == set()
    assert len(runs) == 1


@pytest.mark.parametrize("weights", [models.ResNet50_Weights.DEFAULT, models.EfficientNet_B0_Weights.DEFAULT])
def test_presets(compare, runs, photo, weights):
    assert compare(weights.transforms(), photo) == set()
    assert len(runs) == 1
    assert compare(weights.transforms(), v2.functional.pil_to_tensor(photo)) == {"Resize"}


def test_sequential(compare, runs, photo):
    assert compare(torch.nn.Sequential(*usual(v2, True).transforms), photo) == set()
    assert len(runs) == 1


@pytest.mark.parametrize("dtype", [torch.bool, torch.int8, torch.int64])
def test_a_mask_made_plain_is_not_taken_for_bytes(compare, dtype):
    mask = tv_tensors.Mask(torch.from_numpy(noise(1, 20, 30)).to(dtype))
    for last in (v2.ToDtype(torch.float32), v2.Resize(7)):
        compare(v2.Compose([v2.Resize(12), v2.ToPureTensor(), last]), mask)


def test_nearest_ties_follow_the_order_in_memory(compare):
    """torch breaks them differently for dense channels-last tensors of over three channels."""
    images = torch.from_numpy(noise(3, 3, 14, 60, 4)).movedim(-1, -3)
    last = v2.Resize((35, 145), "nearest-exact")
    for first in ([], [v2.CenterCrop((14, 58))], [v2.Resize((14, 62)), v2.CenterCrop((14, 58)), v2.Identity()]):
        for image in (
            images[0, 0],
            images[0],
            images[:2, :2],
            images[..., :58].clone(),
            tv_tensors.Mask(images[0].int()),
        ):
            compare(v2.Compose([*first, last]), image)


def test_our_own_compose_fuses(compare, runs, photo):
    for theirs, ours in ((v1, rf.transforms), (v2, rf.transforms.v2)):
        stock = usual(theirs, True)
        own = ours.Compose([ours.RandomResizedCrop(56), *stock.transforms[1:]])
        for fused in (own, rf.accelerate(own, strict=True)):
            assert compare(stock, photo, fused=fused) == set()
            assert len(runs) == 1
            runs.clear()


def test_a_batch_of_one_keeps_the_stride_that_decides_its_layout(compare):
    image = torch.from_numpy(noise(1, 9, 11, 3)).movedim(-1, -3)
    compare(v2.Compose([v2.Resize((7, 13)), v2.CenterCrop(20)]), image)
    for pipeline in (
        v2.Compose([v2.Resize(7), v2.Identity(), v2.RandomVerticalFlip(1)]),
        usual(v2, False),
        usual(v2, True),
    ):
        ours, theirs = (compare.seeded(0, each, image)[0] for each in (rf.accelerate(pipeline), pipeline))
        assert ours.stride() == theirs.stride()
