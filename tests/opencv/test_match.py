"""match="opencv" and "area", against the installed OpenCV's x86-64 wheel."""

import io
import platform

import cv2
import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from tests.support.cases import cases
from tests.support.images import assert_same, noise, pil_noise
from tests.support.processes import run_python

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="its other wheels differ")

FILTERS = {"bilinear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA, "lanczos": cv2.INTER_LANCZOS4}
OPENCV = {"antialias": False, "match": "opencv"}


def by_opencv(pixels, size, name):
    return cv2.resize(pixels, size[::-1], interpolation=FILTERS[name]).reshape(*size, *pixels.shape[2:])


@pytest.mark.parametrize("name", FILTERS)
def test_any_array(isa, runs, name):
    for random, source, size, arrange in cases(name):
        pixels = noise(*source, random.integers(1, 5 if name == "area" else 8), seed=random.integers(999))
        assert_same(rf.resize(arrange(pixels), size, name, layout="HWC", **OPENCV), by_opencv(pixels, size, name))
    assert {"rows", "pairs" if name == "bilinear" else "strips"} <= runs.take()


def test_area_implies_opencv_and_takes_any_channels_and_threads(runs):
    pixels = noise(700, 900, 6)
    expected = np.dstack([by_opencv(half.copy(), (130, 211), "area") for half in np.split(pixels, 2, 2)])
    assert_same(rf.resize(pixels, (130, 211), "area", threads=2), expected)
    assert len(runs) == 2


@pytest.mark.parametrize("shape", [(300, 300), (3, 70_000), (70_000, 3)])
def test_cells_whose_sums_are_more_than_a_float_holds(isa, shape):
    pixels = noise(*shape) | 128
    assert_same(rf.resize(pixels, (1, 1), "area"), by_opencv(pixels, (1, 1), "area"))


@pytest.mark.parametrize("name", FILTERS)
def test_pil_images(name):
    for mode in ("L", "LA", "RGB", "RGBA"):
        image = pil_noise(mode, 30, 40)
        for size in ((15, 20), (9, 13)):
            ours = rf.resize(image, size, name, alpha=False, **OPENCV)
            assert_same(np.asarray(ours), by_opencv(np.asarray(image), size, name))
    weighed = by_opencv(np.asarray(image.convert("RGBa")), (9, 13), name)
    expected = Image.frombytes("RGBa", (13, 9), weighed.tobytes()).convert("RGBA")
    assert_same(rf.resize(image, (9, 13), name, **OPENCV), expected)
    palette = pil_noise("P", 30, 40)
    assert_same(rf.resize(palette, 9, name, **OPENCV), rf.resize(palette, 9, "nearest-exact", match="opencv"))


def yolo(frame, side):
    """Its letterbox of a BGR frame, and the steps from there to the model's input."""
    factor = min(side / frame.shape[0], side / frame.shape[1])
    height, width = round(frame.shape[0] * factor), round(frame.shape[1] * factor)
    above, before = round((side - height) / 2 - 0.1), round((side - width) / 2 - 0.1)
    borders = above, side - height - above, before, side - width - before
    canvas = cv2.copyMakeBorder(cv2.resize(frame, (width, height)), *borders, cv2.BORDER_CONSTANT, value=(114,) * 3)
    return canvas[..., ::-1].transpose(2, 0, 1).astype(np.float32) / 255


# An exact half, a side that lies halfway between two lengths, a factor of 3, and a file of several bands.
@pytest.mark.parametrize("shape", [(360, 640), (361, 640), (540, 960), (150, 101), (1500, 1100)])
def test_yolos_letterbox_from_a_frame_and_from_a_file(isa, runs, shape):
    file = io.BytesIO()
    Image.fromarray(noise(40, 40, 3)).resize(shape[::-1]).save(file, "JPEG", quality=95)
    frame = cv2.imdecode(np.frombuffer(file.getvalue(), np.uint8), cv2.IMREAD_COLOR)
    expected = yolo(frame, 320)
    assert_same(rf.preprocess(frame[..., ::-1], 320, letterbox=True, fill=114, **OPENCV), expected)
    assert_same(rf.preprocess(file, 320, letterbox=True, fill=114, **OPENCV), expected)
    assert {"idct", "pairs", "convert"} <= runs.take()
    for name in ("area", "lanczos"):
        ours = rf.preprocess(
            file, (50, 91), name, crop=(7, 9, 100, 90), hflip=True, dtype="uint8", out_layout="HWC", **OPENCV
        )
        assert_same(ours, by_opencv(frame[7:107, 9:99], (50, 91), name)[:, ::-1, ::-1])
        assert_same(
            rf.preprocess(file, (200, 150), name, dtype="uint8", out_layout="HWC", **OPENCV),
            by_opencv(frame, (200, 150), name)[..., ::-1],
        )


def test_it_needs_no_opencv():
    code = """
        import sys, numpy as np, resizefast as rf
        sys.modules["cv2"] = None
        print(rf.resize(np.arange(5, dtype="u1")[None] * 50, (1, 2), "area").tolist())
    """
    assert run_python(code).strip() == "[[40, 160]]"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"interpolation": "linear"}, "pass 'bilinear', with antialias=False and match='opencv'"),
        ({"interpolation": "cubic"}, "pass 'bicubic'$"),
        ({"interpolation": "bicubic", **OPENCV}, "depend on Intel's IPP"),
        ({"match": "opencv"}, "does not antialias; pass antialias=False, or interpolation='area'"),
        ({"interpolation": "area", "match": "pillow"}, "has no interpolation='area'"),
    ],
)
def test_mistakes(options, message):
    for function in (rf.resize, rf.preprocess):
        with pytest.raises(ValueError, match=message):
            function(noise(9, 9), 5, **options)
