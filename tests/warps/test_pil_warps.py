"""Image.transform and Image.rotate against the installed Pillow."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageTransform

from resizefast._conventions import warps as warp
from resizefast._dropins import attempt
from resizefast._dropins.pillow_warps import rotate, transform
from resizefast._peers import pillow, pillow_warps

AFFINE, EXTENT, PERSPECTIVE = Image.Transform.AFFINE, Image.Transform.EXTENT, Image.Transform.PERSPECTIVE
FILTERS = [Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC]
MODES = ["1", "L", "P", "LA", "La", "PA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "LAB"]
TURN = (0.9, 0.31, -4.2, -0.29, 1.07, 6.1)

# These return None for what they leave to Pillow.
try_rotate, try_transform = (partial(attempt, ours, lambda *args, **kwargs: None) for ours in (rotate, transform))


def noise(mode, width=53, height=37):
    image = Image.frombytes(mode, (width, height), np.random.default_rng(0).bytes(4 * width * height))
    if mode in ("P", "PA"):
        image.putpalette(np.random.default_rng(1).bytes(768))
    image.info["note"] = "kept"
    return image


def assert_same(ours, theirs):
    assert ours is not None, "left to Pillow"
    assert (type(ours), ours.mode, ours.size, ours.info) == (type(theirs), theirs.mode, theirs.size, theirs.info)
    assert ours.getpalette() == theirs.getpalette()
    assert ours.tobytes() == theirs.tobytes()


def decimals(low, high):
    return st.floats(low, high) | st.integers(int(10 * low), int(10 * high)).map(lambda tenths: tenths / 10)


@pytest.mark.parametrize("resample", FILTERS)
@given(
    mode=st.sampled_from(["L", "RGB", "RGBA"]),
    size=st.tuples(st.integers(1, 140), st.integers(1, 50)),
    across=st.tuples(decimals(0.5, 2), decimals(-0.4, 0.4), decimals(-9, 9)),
    down=st.tuples(decimals(-0.4, 0.4), decimals(0.5, 2), decimals(-9, 9)),
    tilt=st.tuples(st.floats(0, 0.001), st.floats(0, 0.001)),
    method=st.sampled_from([AFFINE, PERSPECTIVE, EXTENT]),
)
def test_transform(isa, runs, resample, mode, size, across, down, tilt, method):
    image = noise(mode)
    data = (across[2], down[2], 30 * across[0], 20 * down[1]) if method == EXTENT else across + down + tilt
    assert_same(try_transform(image, size, method, data, resample), image.transform(size, method, data, resample))
    runs.take()


@pytest.mark.parametrize("resample", FILTERS)
@given(
    angle=st.floats(-400, 400).filter(lambda angle: angle % 360 % 90),
    expand=st.booleans(),
    center=st.none() | st.tuples(decimals(-5, 60), decimals(-5, 40)),
    translate=st.none() | st.tuples(st.integers(-9, 9), st.integers(-9, 9)),
)
def test_rotate(isa, runs, resample, angle, expand, center, translate):
    image, options = noise("RGB"), (angle, resample, expand, center, translate, "teal")
    assert_same(try_rotate(image, *options), image.rotate(*options))
    runs.take()


@pytest.mark.parametrize("resample", FILTERS)
@pytest.mark.parametrize("mode", [*MODES, "I", "F"])
def test_every_mode_and_kind_of_colour(resample, mode):
    image, bands = noise(mode), Image.getmodebands(mode)
    for colour in (None, 1, 300, 0x80402010, 2.5, "red", "#10203080", (200, 100, 50, 128)[:bands], (1, 2, 3), [4]):
        ours = try_rotate(image, 33, resample, fillcolor=colour)
        try:
            theirs = image.rotate(33, resample, fillcolor=colour)
        except (TypeError, ValueError):
            assert ours is None
            continue
        if mode in ("I", "F") and resample:
            assert ours is None
        else:
            assert_same(ours, theirs)


@pytest.mark.parametrize("resample", FILTERS)
def test_a_photo_under_randaugments_warps(isa, runs, photo, resample):
    image = Image.fromarray(photo).resize((224, 224))
    for data in ((1, 0.27, 0, 0, 1, 0), (1, 0, 0, -0.2163, 1, 0), (1, 0, 90.72, 0, 1, 0), (1, 0, 0, 0, 1, -33.1)):
        options = (image.size, AFFINE, data, resample, 1, (124, 116, 104))
        assert_same(try_transform(image, *options), image.transform(*options))
    runs.take()


def test_transform_objects_and_arrays_of_coefficients():
    image = noise("RGBA")
    for method, data in ((ImageTransform.AffineTransform(TURN), None), (AFFINE, np.float32([*TURN, 5]))):
        options = ((40, np.int64(30)), method, data, Image.Resampling.BILINEAR, 1, "red")
        assert_same(try_transform(image, *options), image.transform(*options))


@pytest.mark.parametrize(
    "options",
    [
        ((9, 9), Image.Transform.QUAD, (0, 0, 0, 9, 9, 9, 9, 0)),
        ((9, 9), Image.Transform.MESH, [((0, 0, 9, 9), (0, 0, 0, 9, 9, 9, 9, 0))]),
        ((9, 9), AFFINE),
        ((9, 9), AFFINE, TURN[:5]),
        ((9, 9), AFFINE, ("1", 0, 0, 0, 1, 0)),
        ((9, 9), AFFINE, (math.nan, 0, 0, 0, 1, 0)),
        ((9, 9), AFFINE, (1e308, -1e308, 0, 0, 1, 0)),
        ((9, 9), PERSPECTIVE, (0, -2, 1, 0, -2, 1, 0, -2)),
        ((9, 9), AFFINE, TURN, Image.Resampling.LANCZOS),
        ((9, 9), AFFINE, TURN, "bilinear"),
        ((0, 9), EXTENT, (0, 0, 5, 5)),
        ((9.0, 9), AFFINE, TURN),
        ((9, 9, 9), AFFINE, TURN),
        (9, AFFINE, TURN),
    ],
)
def test_other_methods_and_mistakes_are_left_to_pillow(runs, options):
    assert try_transform(noise("RGB"), *options) is None
    assert not runs


@pytest.fixture
def unknown_pillow(monkeypatch, fresh_probes):
    monkeypatch.setattr(pillow, "is_known", lambda: False)


@pytest.mark.parametrize("name", ["nearest", "bilinear", "bicubic"])
def test_the_probe_tells_fused_from_unfused(unknown_pillow, monkeypatch, name):
    fuses = pillow.fuses()
    monkeypatch.setattr(pillow, "fuses", lambda: not fuses)  # so the wrong one is tried first
    assert pillow_warps.installed_flags(name, False) == (warp.FUSED if fuses else 0)


def test_a_pillow_that_differs_only_with_alpha_keeps_only_those_warps(unknown_pillow, monkeypatch):
    theirs = Image.Image.convert
    monkeypatch.setattr(Image.Image, "convert", lambda *args: theirs(*args).point(lambda v: v | 1))
    assert try_rotate(noise("RGB"), 10, Image.Resampling.BILINEAR) is not None
    with pytest.warns(RuntimeWarning, match="warps with alpha"):
        assert try_rotate(noise("RGBA"), 10, Image.Resampling.BILINEAR) is None


def test_a_pillow_with_other_bytes_does_its_own_warps(unknown_pillow, monkeypatch):
    theirs = Image.Image.transform
    monkeypatch.setattr(
        Image.Image, "transform", lambda *args, **kwargs: theirs(*args, **kwargs).point(lambda v: v | 1)
    )
    with pytest.warns(RuntimeWarning, match="bilinear warps") as caught:
        assert try_rotate(noise("L"), 10, Image.Resampling.BILINEAR) is None
        assert try_rotate(noise("L"), 20, Image.Resampling.BILINEAR) is None
    assert len(caught) == 1
