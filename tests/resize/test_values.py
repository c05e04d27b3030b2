"""Values keep their meaning, or are refused."""

import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from tests.support.images import assert_same, noise

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("name", ["int8", "int16", "uint16", "int32", "uint32", "int64"])
@pytest.mark.parametrize("turn", [False, True])
def test_an_overshoot_is_clamped_in_every_integer_tensor(name, turn):
    limits = np.iinfo(name)
    step = np.full((1, 8, 16), limits.min, name)
    step[..., 8:] = limits.max
    image = torch.from_numpy(step)
    result = (
        rf.warp(image, [[0.5, 0, 0], [0, 1, 0]], (8, 32), "bicubic") if turn else rf.resize(image, (8, 32), "bicubic")
    )
    assert result.numpy()[0, 4, [13, 14, 17, 18]].tolist() == [limits.min] * 2 + [limits.max] * 2


@pytest.mark.parametrize("mode", ["I;16", "I;16L", "I;16B", "I;16N"])
@pytest.mark.parametrize("interpolation", ["nearest", "bicubic"])
def test_every_16_bit_mode_keeps_its_values(mode, interpolation):
    ramp = np.tile(np.arange(0, 1600, 100, dtype=np.uint16), (16, 1))
    image = Image.frombytes(mode, (16, 16), ramp.astype(">u2" if mode == "I;16B" else "<u2").tobytes())
    wide = Image.fromarray(ramp.astype(np.int32))
    for work in (
        lambda each: rf.resize(each, 8, interpolation),
        lambda each: rf.rotate(each, 20, interpolation, fill=300),
    ):
        result = work(image)
        assert result.mode == mode
        assert np.asarray(result).tolist() == np.asarray(work(wide)).clip(0).tolist()


def test_a_tensors_negative_bit_counts():
    negated = torch._neg_view(torch.from_numpy(noise(3, 9, 11)))
    assert_same(rf.resize(negated, (5, 6), "nearest"), rf.resize(negated.resolve_neg(), (5, 6), "nearest"))
    with pytest.raises(ValueError, match="out must be"):
        rf.resize(negated.resolve_neg(), (9, 11), out=negated)


def test_a_tensor_without_memory_is_not_read(runs):
    assert not rf.resize(torch._efficientzerotensor((3, 9, 11), dtype=torch.uint8), (9, 11)).any()
    assert not runs


def test_an_inference_tensor_is_written_only_in_inference_mode():
    image = torch.from_numpy(noise(3, 9, 11))
    with torch.inference_mode():
        out = torch.zeros((3, 5, 6), dtype=torch.uint8)
    for call in (
        lambda: rf.resize(image, (5, 6), out=out),
        lambda: rf.preprocess(image, (5, 6), dtype="uint8", out=out),
    ):
        with pytest.raises(ValueError, match="inference_mode"):
            call()
    assert not out.any()
    with torch.inference_mode():
        assert rf.resize(image, (5, 6), out=out).any()


@pytest.mark.parametrize("statistics", [{"mean": (123.675, 116.28, 103.53)}, {"std": 58.4}, {"mean": 127.5, "std": 1}])
@pytest.mark.parametrize("image", [noise(8, 8, 3), torch.zeros(3, 8, 8)], ids=["kernels", "torch"])
def test_statistics_on_the_scale_of_bytes_are_refused(image, statistics):
    with pytest.raises(ValueError, match="divide it by 255"):
        rf.preprocess(image, 4, **statistics)
