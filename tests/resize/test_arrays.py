"""Inputs on which other resizers fail their users, and the kinds of ndarray."""

import warnings

import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from tests.support.images import FILTERS, assert_same, noise
from tests.support.peers import array_by_pillow

MATCHES = ["torchvision", "pillow-12.1", "pillow-13"]


@pytest.mark.parametrize("match", MATCHES)
def test_overshoot_is_clipped(isa, match):
    row = np.array([[0, 0, 255, 255]], np.uint8)
    assert rf.resize(row, (1, 8), "bicubic", match=match).tolist() == [[0, 0, 0, 52, 203, 255, 255, 255]]


@pytest.mark.parametrize(("length", "new_length", "interpolation"), [(1868, 215, "bicubic"), (1879, 52, "bilinear")])
def test_the_largest_weight_at_the_top_of_its_range(isa, runs, length, new_length, interpolation):
    for shape, size in [((20, length), (20, new_length)), ((length, 20), (new_length, 20))]:
        values = noise(*shape, 3, seed=1)
        assert_same(
            rf.resize(values, size, interpolation, match="pillow"), array_by_pillow(values, size, interpolation)
        )
        runs.take()


def test_pillow_12_and_13_differ_widely():
    old, new = (rf.resize(noise(500, 333, 3), (224, 224), "bicubic", match=match) for match in MATCHES[1:])
    assert 0.2 < np.mean(old != new) < 0.26


def test_nearest_keeps_a_mask_in_place():
    row = np.arange(6, dtype=np.uint8)[None]
    assert rf.resize(row, (1, 2), "nearest").tolist() == [[1, 4]]
    assert rf.resize(row, (1, 2), "nearest", match="torchvision").tolist() == [[0, 3]]


@pytest.mark.parametrize("label", [np.int64(2**24 + 1), np.uint64(2**64 - 1), np.True_])
def test_nearest_keeps_labels(isa, label):
    assert_same(rf.resize(np.full((8, 8), label), (3, 13), "nearest"), np.full((3, 13), label))


def test_a_fourth_channel_is_not_alpha_unless_asked(isa):
    pixel = np.array([200, 100, 50, 0], np.uint8)
    assert_same(rf.resize(np.tile(pixel, (8, 8, 1)), (5, 3)), np.tile(pixel, (5, 3, 1)))


@pytest.mark.parametrize("interpolation", ["bilinear", "lanczos"])
def test_a_transparent_colour_leaves_no_fringe(isa, interpolation):
    values = np.tile(np.array([[255, 0, 0, 255], [0, 255, 0, 0]], np.uint8).repeat(8, axis=0), (16, 1, 1))
    image = Image.fromarray(values)
    for result in (rf.resize(values, 7, interpolation, alpha=True), np.asarray(rf.resize(image, 7, interpolation))):
        assert ((result[..., 3] > 0) & (result[..., 3] < 255)).any()
        assert not result[..., 1].any()
    assert rf.resize(values, 7, interpolation)[..., 1].any()


@pytest.mark.parametrize("channels", [1, 2, 5, 13, 600])
@pytest.mark.parametrize("interpolation", ["nearest", "bicubic"])
def test_each_channel_is_resized_as_if_alone(isa, channels, interpolation):
    values = noise(30, 40, channels)
    alone = [rf.resize(values[..., channel].copy(), (11, 13), interpolation) for channel in range(channels)]
    assert alone[0].shape == (11, 13)
    assert_same(rf.resize(values, (11, 13), interpolation), np.stack(alone, axis=-1))


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("shape", [(70000, 1), (1, 70000)])
def test_an_extreme_reduction_keeps_white(isa, match, shape):
    assert rf.resize(np.full(shape, 255, np.uint8), (1, 1), match=match).tolist() == [[255]]


def test_a_thin_image_keeps_one_row():
    assert rf.resize(noise(1, 900), None, max_size=100).shape == (1, 100)


def test_the_longest_side(isa):
    values = noise(1, 1 << 20, 1)
    for source, size in [(values, (1, 1000)), (values[:, :1000], (1, 1 << 20))]:
        assert_same(rf.resize(source, size, match="pillow", layout="HWC"), array_by_pillow(source, size, "bilinear"))


@pytest.mark.parametrize("interpolation", FILTERS)
def test_the_default_match(interpolation):
    values = noise(150, 133, 3)
    match, other = MATCHES[::2] if interpolation in ("bilinear", "bicubic", "lanczos") else MATCHES[:0:-1]
    ours = rf.resize(values, (60, 110), interpolation)
    assert_same(ours, rf.resize(values, (60, 110), interpolation, match=match))
    if not interpolation.startswith("mks"):
        assert (ours != rf.resize(values, (60, 110), interpolation, match=other)).any()


def test_an_unchanged_size_gives_a_copy():
    values = noise(9, 9, 4)
    ours = rf.resize(values, 9, "mks2013", alpha=True)
    assert_same(ours, values)
    assert not np.shares_memory(ours, values)


def test_read_only_memory_works_silently(tmp_path):
    values = noise(30, 40, 3)
    values.tofile(tmp_path / "pixels")
    mapped = np.memmap(tmp_path / "pixels", np.uint8, "r", shape=values.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for source in (mapped, np.frombuffer(values.tobytes(), np.uint8).reshape(values.shape)):
            assert_same(rf.resize(source, 9), rf.resize(values, 9))


def test_out_may_be_a_memory_map(tmp_path):
    out = np.memmap(tmp_path / "pixels", np.uint8, "w+", shape=(9, 12, 3))
    assert rf.resize(noise(30, 40, 3), 9, out=out) is out
    out.flush()
    assert (tmp_path / "pixels").read_bytes() == rf.resize(noise(30, 40, 3), 9).tobytes()


def test_a_subclass_gives_a_plain_array():
    class Tagged(np.ndarray):
        pass

    assert_same(rf.resize(noise(30, 40, 3).view(Tagged), 9), rf.resize(noise(30, 40, 3), 9))


def test_a_dtype_that_only_equals_uint8():
    values = noise(30, 40, 3)
    assert_same(rf.resize(values.view(np.dtype("u1", metadata={"unit": "level"})), 9), rf.resize(values, 9))


@pytest.mark.parametrize("batch", [(0,), (2, 0), (2**40, 0)])
@pytest.mark.parametrize("threads", [1, 2])
def test_an_empty_batch(runs, batch, threads):
    values, expected = np.empty((*batch, 30, 40, 3), np.uint8), np.empty((*batch, 9, 12, 3), np.uint8)
    assert_same(rf.resize(values, 9, threads=threads), expected)
    assert rf.resize(values, 9, threads=threads, out=expected) is expected
    assert not runs


def test_out_may_lie_between_the_sources_values():
    both = noise(30, 80, 3)
    source, out = both[:, :40], both[:9, 40:52]
    expected = rf.resize(source.copy(), 9)
    assert_same(rf.resize(source, 9, out=out), expected)
