"""preprocess() against the pipelines that it stands for."""

import io
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode
from torchvision.transforms import functional as v1
from torchvision.transforms.v2 import functional as v2

import resizefast as rf
from resizefast._declined import Declined
from resizefast._ops import normalise
from resizefast._peers import pillow, probe
from tests.support.images import noise

MEAN, STD = (0.485, 0.456, 0.406, 0.5, 0.1), (0.229, 0.224, 0.225, 0.25, 0.9)
IMAGENET = {"mean": MEAN[:3], "std": STD[:3]}
sides = st.integers(2, 90)


def as_pil(pixels, mode):
    return Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())


def assert_same_bits(ours, theirs):
    ours = torch.as_tensor(ours)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    bits = {1: torch.uint8, 2: torch.int16, 4: torch.int32}[ours.element_size()]
    assert torch.equal(ours.view(bits), theirs.view(bits))


@st.composite
def requests(draw, filters):
    height, width = draw(sides), draw(sides)
    options = {"interpolation": draw(st.sampled_from(filters)), "hflip": draw(st.booleans())}
    options["size"] = draw(sides | st.tuples(sides, sides) | st.just((height, width)))
    if draw(st.booleans()):
        top, left = draw(st.integers(0, height - 2)), draw(st.integers(0, width - 2))
        options["crop"] = (top, left, draw(st.integers(2, height - top)), draw(st.integers(2, width - left)))
    frame = draw(st.sampled_from(("none", "center_crop", "letterbox")))
    if frame == "center_crop":
        options["center_crop"] = draw(sides | st.tuples(sides, sides))
    elif frame == "letterbox":
        options.update(letterbox=True, fill=draw(st.integers(0, 255)))
    return height, width, options


def stock_geometry(F, image, size, interpolation, hflip, crop=None, center_crop=None, letterbox=False, fill=0):
    image = F.crop(image, *crop) if crop else image
    mode = InterpolationMode(interpolation)
    if letterbox:
        rows, columns = (size, size) if isinstance(size, int) else size
        top, left, height, width = rf.letterbox_region(F.get_dimensions(image)[1:], size)
        image = F.resize(image, [height, width], mode)
        image = F.pad(image, [left, top, columns - left - width, rows - top - height], fill)
    else:
        image = F.resize(image, size, mode)
    image = F.center_crop(image, center_crop) if center_crop else image
    return F.hflip(image) if hflip else image


@given(
    case=requests(("nearest", "box", "bilinear", "bicubic", "lanczos")),
    mode=st.sampled_from(("RGB", "L", "RGBA", "LA", "CMYK")),
    dtype=st.sampled_from(("float32", "float16", "uint8")),
    out_layout=st.sampled_from(("CHW", "HWC")),
)
def test_pil_images_equal_the_v1_pipeline(isa, runs, case, mode, dtype, out_layout):
    height, width, options = case
    channels = len(mode)
    image = as_pil(noise(height, width, channels), mode)
    stock = stock_geometry(v1, image, **options)
    if dtype == "uint8":
        expected, statistics = v1.pil_to_tensor(stock), {}
    else:
        statistics = {"mean": MEAN[:channels], "std": STD[:channels]}
        expected = v1.normalize(v1.to_tensor(stock), **statistics).to(getattr(torch, dtype))
    ours = rf.preprocess(image, **options, **statistics, dtype=dtype, out_layout=out_layout)
    assert type(ours) is np.ndarray
    assert_same_bits(ours, expected if out_layout == "CHW" else expected.permute(1, 2, 0))
    assert ("convert" in runs.take()) == (dtype != "uint8")


@given(
    case=requests(("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos")),
    channels=st.integers(1, 5),
    interleaved=st.booleans(),
    dtype=st.sampled_from((torch.float32, torch.float16, torch.bfloat16)),
    out_layout=st.sampled_from(("CHW", "HWC")),
)
def test_tensors_equal_the_v2_pipeline(isa, runs, case, channels, interleaved, dtype, out_layout):
    height, width, options = case
    image = torch.from_numpy(noise(height, width, channels)).permute(2, 0, 1)
    image = image if interleaved else image.contiguous()
    statistics = {"mean": MEAN[:channels], "std": STD[:channels]}
    stock = stock_geometry(v2, image, **options)
    expected = v2.normalize(v2.to_dtype(stock, torch.float32, scale=True), **statistics).to(dtype)
    ours = rf.preprocess(image, **options, **statistics, dtype=dtype, layout="CHW", out_layout=out_layout)
    assert_same_bits(ours, expected if out_layout == "CHW" else expected.permute(1, 2, 0))
    assert "convert" in runs.take()


@pytest.mark.parametrize("match", ["pillow", "torchvision"])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_usual_statistics_take_the_formula_in_simd(isa, match, dtype):
    for mean, std in ((MEAN[:3], STD[:3]), ((0.5,), (0.5,)), (None, None)):
        assert normalise.convert_for(dtype, match == "torchvision", 3, mean, std).uses_formula == (isa != "scalar")


@given(mean=st.floats(-2, 2), std=st.floats(1e-3, 5) | st.floats(-4, -0.01))
def test_every_byte_is_normalised_as_each_peer_does(isa, mean, std):
    ramp = torch.arange(256, dtype=torch.uint8).reshape(1, 4, 64)
    as_v1 = v1.normalize(v1.convert_image_dtype(ramp), [mean], [std])
    as_v2 = v2.normalize(v2.to_dtype(ramp, scale=True), [mean], [std])
    assert_same_bits(rf.preprocess(ramp, None, mean=mean, std=std, match="pillow"), as_v1)
    assert_same_bits(rf.preprocess(ramp, None, mean=mean, std=std), as_v2)


def test_without_statistics_values_are_scaled_only():
    pixels = noise(9, 11)
    assert_same_bits(rf.preprocess(pixels, None, match="pillow"), v1.to_tensor(pixels))


@pytest.mark.parametrize("threads", [1, 3])
def test_lists_and_batches_equal_their_images_one_by_one(isa, threads):
    crops, flips = [(1, 2, 20, 21), None, (0, 0, 9, 30)], [True, False, True]
    different = [noise(30 + 7 * i, 50 - 3 * i, 3, seed=i) for i in range(3)]
    for images in (
        different,
        [Image.fromarray(each) for each in different],
        noise(3, 30, 40, 3),
        noise(3, 2, 30, 40, 3),
    ):
        ours = rf.preprocess(images, 16, center_crop=18, crop=crops, hflip=np.array(flips), threads=threads, **IMAGENET)
        singly = [
            rf.preprocess(image, 16, center_crop=18, crop=crop, hflip=flip, **IMAGENET)
            for image, crop, flip in zip(images, crops, flips, strict=True)
        ]
        np.testing.assert_array_equal(ours, np.stack(singly), strict=True)


def test_an_empty_batch_gives_an_empty_result():
    assert rf.preprocess(noise(0, 30, 40, 3), 15).shape == (0, 3, 15, 20)


def test_a_bgr_view_and_wide_padding(isa):
    pixels = noise(40, 30, 3)
    ours = rf.preprocess(pixels[..., ::-1], (20, 5000), letterbox=True, fill=(1, 2, 3), dtype="uint8", out_layout="HWC")
    expected = np.tile(np.uint8([1, 2, 3]), (20, 5000, 1))
    expected[:, 2492:2507] = rf.resize(pixels[..., ::-1].copy(), (20, 15))
    np.testing.assert_array_equal(ours, expected)


def test_out_is_filled_and_nothing_around_it(isa):
    images = [Image.fromarray(noise(30, 40 + i, 3, seed=i)) for i in range(2)]
    whole = torch.full((4, 3, 20, 24), 7.0).share_memory_()
    out = whole[1:3, :, 2:18, 4:20]
    assert rf.preprocess(images, 16, letterbox=True, hflip=True, out=out, **IMAGENET) is out
    assert_same_bits(rf.preprocess(images, 16, letterbox=True, hflip=True, **IMAGENET), out)
    out.fill_(7)
    assert (whole == 7).all()


def test_masks_are_not_blended():
    mask = tv_tensors.Mask(torch.from_numpy(noise(1, 30, 40)))
    assert torch.equal(rf.preprocess(mask, (9, 13), dtype="uint8"), v2.resize(mask, [9, 13]))


@pytest.mark.parametrize(
    ("source", "size", "region"),
    [((375, 500), 640, (80, 0, 480, 640)), ((500, 333), (224, 300), (0, 75, 224, 149)), ((1, 900), 9, (4, 0, 1, 9))],
)
def test_letterbox_region(source, size, region):
    assert rf.letterbox_region(source, size) == region


def test_tensors_that_we_do_not_serve_go_to_torch():
    images = torch.from_numpy(noise(2, 3, 30, 40))
    options = {"letterbox": True, "fill": 114, "hflip": [True, False], "crop": (1, 2, 20, 35), **IMAGENET}
    expected = rf.preprocess(images, 24, **options)
    subclass = type("Subclass", (torch.Tensor,), {})
    assert_same_bits(rf.preprocess(images.as_subclass(subclass), 24, **options), expected)
    assert rf.preprocess(images.to("meta"), 24, hflip=True).shape == (2, 3, 24, 32)
    floats = images / 255
    assert_same_bits(rf.preprocess(floats, 24, **IMAGENET), v2.normalize(v2.resize(floats, 24), **IMAGENET))


def test_a_pillow_that_we_cannot_reproduce_does_the_resize(monkeypatch, fresh_probes):
    image = as_pil(noise(30, 40, 4), "RGBA")
    options = {"crop": (1, 2, 20, 35), "center_crop": 12, "hflip": True}
    expected = rf.preprocess(image, 14, **options)
    monkeypatch.setattr(pillow, "resize_values", Mock(wraps=pillow.resize_values))
    monkeypatch.setattr(pillow, "resize_convention", Mock(side_effect=Declined))
    probe.forget()
    np.testing.assert_array_equal(rf.preprocess(image, 14, **options), expected)
    pillow.resize_values.assert_called_once()


RGB, GOOD = Image.new("RGB", (40, 30)), noise(30, 40, 3)


def truncated():
    file = io.BytesIO()
    Image.fromarray(GOOD).save(file, "PNG")
    return Image.open(io.BytesIO(file.getvalue()[:500]))


@pytest.mark.parametrize(
    ("images", "options", "error", "words"),
    [
        ([GOOD, noise(30, 50, 3)], {"size": 8}, ValueError, r"images\[1\].*8x13.*8x10.*letterbox"),
        ([RGB, Image.new("L", (9, 9))], {}, ValueError, r"images\[1\].*mode L.*mode RGB"),
        ([RGB, Image.new("P", (9, 9))], {}, ValueError, r"images\[1\].*palette.*convert"),
        ([RGB, Image.new("I;16", (9, 9))], {}, ValueError, r"images\[1\].*I;16"),
        ([RGB, truncated()], {}, OSError, r"images\[1\].*truncated"),
        ([GOOD, RGB], {}, TypeError, r"images\[1\].*one kind"),
        ([GOOD, "cat.jpg"], {}, TypeError, r"images\[1\].*str"),
        ([GOOD, noise(30, 40)], {}, ValueError, r"images\[1\].*1-channel"),
        ([GOOD, noise(0, 40, 3)], {}, ValueError, r"images\[1\].*empty"),
        ([GOOD, GOOD / 2], {}, TypeError, r"images\[1\].*float64"),
        ([GOOD, GOOD], {"crop": [None, (0, 1, 30, 40)]}, ValueError, r"images\[1\].*outside"),
        ([GOOD, GOOD], {"crop": (-1, 0, 5, 5)}, ValueError, "outside"),
        ([GOOD, GOOD], {"crop": (0, 0, 0, 5)}, ValueError, "empty"),
        ([GOOD, GOOD], {"crop": (0, 0, 5.5, 5)}, TypeError, "whole"),
        ([GOOD, GOOD], {"hflip": [True]}, ValueError, "1 entries.*2 images"),
        ([GOOD, GOOD], {"hflip": 0.5}, TypeError, "True or False"),
        ([GOOD, GOOD], {"std": (1, 0, 1)}, ValueError, "zero"),
        ([GOOD, GOOD], {"std": 1e-60}, ValueError, "zero"),
        ([GOOD, GOOD], {"mean": float("nan")}, ValueError, "finite"),
        ([GOOD, GOOD], {"mean": (0, 1)}, ValueError, "2 values.*3 channels"),
        ([GOOD, GOOD], {"mean": "0.5"}, TypeError, "number"),
        ([GOOD, GOOD], {"mean": 0.5, "dtype": "uint8"}, ValueError, "uint8"),
        ([GOOD, GOOD], {"dtype": "float64"}, ValueError, "float32"),
        ([GOOD, GOOD], {"dtype": "float16"}, ValueError, "out has"),
        ([GOOD, GOOD], {"fill": 0.5}, ValueError, "0 to 255"),
        ([GOOD, GOOD], {"fill": 256}, ValueError, "0 to 255"),
        ([GOOD, GOOD], {"letterbox": True, "center_crop": 4}, ValueError, "drop center_crop"),
        ([GOOD, GOOD], {"center_crop": 0}, ValueError, "at least 1"),
        ([GOOD, GOOD], {"out_layout": "NCHW"}, ValueError, "out_layout"),
        ([GOOD], {}, ValueError, "out has"),
        ([], {}, ValueError, "empty"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(images, options, error, words):
    out = np.full((2, 3, 8, 8), 7, np.float32)
    with pytest.raises(error, match=words):
        rf.preprocess(images, **{"size": (8, 8), **options}, out=out)
    assert (out == 7).all()


def test_unusable_outs_are_refused():
    pixels = noise(8, 8, 3)
    for out, words in (
        (pixels, "overlaps"),
        (np.broadcast_to(np.uint8(0), (8, 8, 3)), "read-only"),
        (torch.zeros(1, dtype=torch.uint8).expand(8, 8, 3), "share memory"),
        (torch.zeros((8, 8, 3), dtype=torch.uint8, device="meta"), "CPU"),
    ):
        with pytest.raises(ValueError, match=words):
            rf.preprocess(pixels, None, dtype="uint8", out_layout="HWC", out=out)
    with pytest.raises(ValueError, match="bfloat16"):
        rf.preprocess(pixels, None, dtype="bfloat16")


@pytest.mark.parametrize(("shape", "fitted"), [((30, 40), (15, 20)), ((40, 30), (20, 15))])
def test_a_letterbox_at_the_top_left(runs, shape, fitted):
    pixels, expected = noise(*shape, 3), np.full((20, 20, 3), 114, np.uint8)
    ours = rf.preprocess(pixels, 20, letterbox="top-left", fill=114, dtype="uint8", out_layout="HWC")
    assert len(runs) == 1
    expected[: fitted[0], : fitted[1]] = rf.resize(pixels, fitted)
    np.testing.assert_array_equal(ours, expected)
    assert rf.letterbox_region(shape, 20, "top-left") == (0, 0, *fitted)
    with pytest.raises(ValueError, match="'top-left'"):
        rf.preprocess(pixels, 20, letterbox="corner")
