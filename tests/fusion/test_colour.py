"""Random pipelines with colours, blurs and policies: equal, and fused."""

import os

import pytest
import timm.data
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

many = settings(max_examples=int(os.environ.get("FUSION_EXAMPLES", "120")), phases=[Phase.generate])

seeds = st.integers(0, 9999)
chances = st.sampled_from((0.5, 1.0, 1.0))
strengths = st.sampled_from((0, 0.4, (0.7, 0.7), (1.3, 1.3)))
filters = st.sampled_from((InterpolationMode.NEAREST, InterpolationMode.BILINEAR))
fills = st.sampled_from((None, 128, (10, 20, 30)))


def value_steps(T):
    steps = [
        st.builds(T.ColorJitter, strengths, strengths, strengths, st.sampled_from((0, 0.1, (0.5, 0.5)))),
        st.builds(T.Grayscale, st.just(3)),
        st.builds(T.RandomGrayscale, chances),
        st.builds(T.GaussianBlur, st.sampled_from((3, 5, (5, 9))), st.sampled_from(((0.1, 2.0), 0.7))),
        st.builds(T.RandomInvert, chances),
        st.builds(T.RandomPosterize, st.integers(1, 8), chances),
        st.builds(T.RandomSolarize, st.sampled_from((0, 100, 127.5)), chances),
        st.builds(T.RandomAdjustSharpness, st.sampled_from((0, 0.7, 1.3, 2)), chances),
        st.builds(T.RandomAutocontrast, chances),
        st.builds(T.RandomEqualize, chances),
    ]
    if T is v2:
        steps += [st.builds(v2.RandomPhotometricDistort), st.builds(v2.RandomChannelPermutation)]
    return st.one_of(steps)


def geometry(T):
    steps = [
        st.builds(T.RandomResizedCrop, st.integers(12, 30)),
        st.builds(T.CenterCrop, st.integers(10, 40)),
        st.builds(T.Pad, st.just(2), st.just(77)),
        st.builds(T.RandomHorizontalFlip, chances),
        st.builds(T.RandomVerticalFlip, chances),
    ]
    return st.one_of(steps + [st.builds(v2.RandomZoomOut, side_range=st.just((1.2, 1.6)))] * (T is v2))


def with_warps(T):
    policies = (T.RandAugment, T.TrivialAugmentWide, T.AutoAugment)
    return st.one_of(
        *(st.builds(policy, interpolation=filters, fill=fills) for policy in policies),
        st.builds(T.RandomRotation, st.just((10, 40)), filters),
        st.builds(T.RandomAffine, st.just(20), shear=st.just(9), interpolation=filters),
        st.builds(T.RandomPerspective, p=chances),
    )


def tail(T, from_pil):
    floats = [v1.ToTensor()] if T is v1 else [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    floats = floats if from_pil or T is v2 else [v1.ConvertImageDtype(torch.float32)]
    erasing = st.builds(T.RandomErasing, chances, value=st.sampled_from((0, "random")))
    return st.just([]) | erasing.map(lambda last: [*floats, T.Normalize([0.4], [0.3]), last])


def photo_of(seed, channels=3):
    image = Image.fromarray(noise(20 + seed % 23, 20 + seed % 31, 3, seed=seed) // 4 * 3 + 9)
    image.info["note"] = 1
    return image if channels == 3 else image.convert("L")


def tensor_of(seed, leading=(), channels=3):
    image = torch.from_numpy(noise(*leading, 20 + seed % 23, 20 + seed % 31, channels, seed=seed) // 4 * 3 + 9)
    return image.movedim(-1, -3).contiguous() if seed % 3 else image.movedim(-1, -3)


@pytest.mark.parametrize("T", [v1, v2])
@many
@given(data=st.data(), seed=seeds)
def test_everything_fuses_on_pil_images(compare, T, data, seed):
    steps = data.draw(st.lists(value_steps(T) | geometry(T) | with_warps(T), min_size=1, max_size=5))
    unfused = compare(T.Compose(steps + data.draw(tail(T, True))), photo_of(seed), seeds=[seed])
    assert unfused <= {"RandAugment", "TrivialAugmentWide", "AutoAugment"}  # which may turn by 0 degrees


@many
@given(
    steps=st.lists(value_steps(v2) | geometry(v2), min_size=1, max_size=5),
    last=tail(v2, False),
    kind=st.sampled_from((torch.Tensor, tv_tensors.Image, tv_tensors.Video)),
    seed=seeds,
)
def test_everything_but_warps_fuses_on_tensors(compare, steps, last, kind, seed):
    unfused = compare(v2.Compose(steps + last), tensor_of(seed).as_subclass(kind), seeds=[seed])
    # At a round factor, torch's contrast can hang on a rounding that the kernels cannot foresee.
    is_round = any(getattr(step, "contrast", None) in ((0.7, 0.7), (1.3, 1.3)) for step in steps)
    assert unfused <= ({"ColorJitter"} if is_round else set())


@pytest.mark.parametrize("T", [v1, v2])
@many
@given(data=st.data(), seed=seeds, form=st.sampled_from(("L", "RGBA", "P", (), (1,), (3,), "one plane")))
def test_other_inputs_are_equal(compare, T, data, seed, form):
    rare = st.builds(T.Grayscale) | st.builds(T.AugMix, mixture_width=st.just(1))
    steps = data.draw(st.lists(value_steps(T) | geometry(T) | with_warps(T) | rare, min_size=1, max_size=4))
    if isinstance(form, tuple) or form == "one plane":
        image = tensor_of(seed, channels=1) if form == "one plane" else tensor_of(seed, form)
    else:
        image = photo_of(seed).convert(form)
    pipeline = T.Compose(steps + data.draw(tail(T, isinstance(image, Image.Image))))
    compare(pipeline, image, seeds=[seed], may_fail=True)


@pytest.mark.parametrize("T", [v1, v2])
def test_a_pixel_goes_from_the_resize_to_the_float_in_three_calls(compare, isa, runs, photo, T):
    colours = [T.ColorJitter(0.4, 0.4, 0.2, 0.1), T.RandomGrayscale(), T.GaussianBlur(5), T.RandomSolarize(128, 1)]
    steps = [T.RandomResizedCrop(40), T.RandomHorizontalFlip(), *colours, T.ToTensor(), T.Normalize([0.4], [0.3])]
    assert compare(T.Compose(steps), photo, seeds=range(9)) == set()
    assert len(runs) == 3 * 9
    assert {"across", "colour", "table", "convolve", "convert"} <= runs.take()


@pytest.mark.parametrize("kind", [tv_tensors.Image, tv_tensors.Video])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("step", [v2.RGB(), v2.Grayscale(), v2.Grayscale(3), v2.RandomGrayscale(1)])
def test_greys_reach_only_the_types_that_torchvision_has_a_kernel_for(compare, kind, channels, step):
    clip = kind(torch.from_numpy(noise(2, channels, 9, 12)))
    assert compare(v2.Compose([v2.Resize(7), step]), clip) == set()


def test_the_drop_in_for_grey_refuses_a_video_as_torchvision_does():
    clip = tv_tensors.Video(torch.from_numpy(noise(2, 3, 9, 12)))
    for functional in (v2.functional, rf.transforms.v2.functional):
        with pytest.raises(TypeError, match="Video"):
            functional.rgb_to_grayscale(clip)


@pytest.mark.parametrize("T", [v1, v2])
def test_a_batch_of_one_gets_the_stride_that_decides_a_later_layout(compare, T):
    image = tensor_of(3)[None]
    jitters = [T.ColorJitter(**{name: 0.3}) for name in ("brightness", "contrast", "saturation", "hue")]
    values = [T.RandomInvert(1), T.RandomPosterize(4, 1), T.RandomSolarize(99, 1), T.RandomAutocontrast(1)]
    for step in (*jitters, *values, T.RandomEqualize(1), T.RandomAdjustSharpness(2, 1), T.GaussianBlur(3)):
        compare(T.Compose([step, T.Pad(2)]), image)
        assert rf.accelerate(step)(image).stride() == step(image).stride(), step


def test_the_contrast_of_a_large_tensor(compare):
    image = torch.from_numpy(noise(3, 500, 600))
    compare(v2.Compose([v2.ColorJitter(0.3, 0.5), v2.RandomHorizontalFlip(1)]), image, seeds=range(12))


def test_a_detection_recipe(compare, runs, photo):
    boxes = tv_tensors.BoundingBoxes([[20.0, 15, 70, 60]], format="XYXY", canvas_size=(75, 100))
    steps = [v2.RandomPhotometricDistort(), v2.RandomZoomOut({tv_tensors.Mask: 9, "others": (123, 117, 104)})]
    steps += [v2.RandomIoUCrop(), v2.RandomHorizontalFlip(), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    target = {"boxes": boxes, "masks": tv_tensors.Mask(torch.from_numpy(noise(2, 75, 100)))}
    assert compare(v2.Compose(steps), photo, target, seeds=range(12)) == set()
    assert {"colour", "convert"} <= runs.take()


@pytest.mark.parametrize("name", ["RandAugment", "AugMix"])
def test_a_policy_takes_a_sample_and_a_clip(compare, runs, photo, name):
    pipeline = v2.Compose([v2.Resize(30), getattr(v2, name)()])
    compare(pipeline, {"image": photo, "label": 3}, seeds=range(9))
    compare(pipeline, tv_tensors.Video(tensor_of(1, (3,))), torch.tensor(3), seeds=range(9))
    assert "table" in runs.take()


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.parametrize("name", ["FiveCrop", "TenCrop"])
def test_several_crops(compare, runs, photo, T, name):
    assert compare(T.Compose([T.Resize(40), getattr(T, name)(24)]), photo) == set()
    assert runs.count_of("across") == 2  # the first crop alone, and the whole for the others
    compare(T.Compose([getattr(T, name)(12)]), tensor_of(0))


def test_a_video_preset(compare, runs):
    preset = models.video.R3D_18_Weights.DEFAULT.transforms()
    assert compare(preset, tensor_of(1, (4,))) == {"VideoClassification"}  # v1 resizes tensors in float
    assert "convert" in runs.take()


@pytest.mark.parametrize("policy", [None, "rand-m9-mstd0.5-inc1", "rand-m7-n4-t3aw", "original", "v0r", "augmix-m5-w2"])
def test_timms_policies(compare, runs, photo, policy):
    pipeline = timm.data.create_transform(32, is_training=True, auto_augment=policy, interpolation="random")
    unfused = compare(pipeline, photo, seeds=range(40))
    assert unfused <= {"RandAugment", "AutoAugment"}  # which may turn by 0 degrees
    assert {"colour", "table"} & runs.take()


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.parametrize("route", ["classes", "patch"])
@settings(max_examples=60, phases=[Phase.generate])
@given(data=st.data(), seed=seeds, is_pil=st.booleans())
def test_each_step_alone_through_the_drop_ins(compare, T, route, data, seed, is_pil):
    policies = [st.builds(getattr(T, name)) for name in ("RandAugment", "TrivialAugmentWide", "AutoAugment", "AugMix")]
    step, image = data.draw(st.one_of(value_steps(T), *policies)), photo_of(seed) if is_pil else tensor_of(seed)
    expected = compare.seeded(seed, step, image)
    if route == "classes":
        step.__class__ = getattr(rf.transforms if T is v1 else rf.transforms.v2, type(step).__name__)
        compare.assert_same(compare.seeded(seed, step, image), expected)
    else:
        with rf.patch():
            compare.assert_same(compare.seeded(seed, step, image), expected)


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.parametrize("route", ["classes", "patch"])
@pytest.mark.parametrize(
    ("name", "arguments", "kernel"),
    [("ColorJitter", (0, 0, 0, 0.3), "colour"), ("GaussianBlur", (5,), "convolve"), ("RandAugment", (30,), "table")],
)
def test_the_drop_ins_reach_the_kernels(runs, photo, T, route, name, arguments, kernel):
    torch.manual_seed(0)
    if route == "classes":
        getattr(rf.transforms if T is v1 else rf.transforms.v2, name)(*arguments)(photo)
    else:
        with rf.patch():
            getattr(T, name)(*arguments)(photo)
    assert kernel in runs.take()


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_unknown_releases_pass_their_probes(compare, fresh_probes, monkeypatch, photo, T):
    monkeypatch.setattr("PIL.__version__", "99.0.0")
    monkeypatch.setattr("torchvision.__version__", "99.0.0")
    steps = [T.RandomResizedCrop(30), T.ColorJitter(0.4, 0.4, 0.4, 0.1), T.Grayscale(3), T.RandomPosterize(3, 1)]
    steps += [T.RandomSolarize(99, 1), T.RandomAdjustSharpness(2, 1), T.RandomAutocontrast(1), T.RandomEqualize(1)]
    assert compare(T.Compose([*steps, T.RandomInvert(1)]), photo) == set()
    assert compare(T.Compose(steps), tensor_of(0)) <= (set() if T is v2 else {type(step).__name__ for step in steps})


def test_a_peer_with_other_colours_keeps_that_operation(compare, fresh_probes, monkeypatch, photo):
    monkeypatch.setattr("PIL.__version__", "99.0.0")
    blend = Image.blend
    monkeypatch.setattr(Image, "blend", lambda first, second, factor: blend(first, second, factor * 1.01))
    with pytest.warns(RuntimeWarning, match="for brightness"):
        assert compare(v1.Compose([v1.ColorJitter(0.4), v1.RandomInvert(1)]), photo) == {"ColorJitter"}
