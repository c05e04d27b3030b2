"""rf.warp and rf.rotate against Pillow's x86-64 arithmetic."""

import math
import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision import tv_tensors

import resizefast as rf
from resizefast._peers import pillow
from tests.support.images import noise

pytestmark = pytest.mark.skipif(pillow.fuses(), reason="this CPU's Pillow fuses multiply-adds; rf.warp never does")

FILTERS = ["nearest", "bilinear", "bicubic"]
TURN = [[0.9, 0.31, -4.2], [-0.29, 1.07, 6.1]]
TILT = [[1.1, 0.2, -3.0], [0.05, 1.3, -2.0], [0.004, 0.003, 1.0]]


def pillows(image, matrix, size, name, fill=None):
    flat = np.ravel(matrix).tolist()[:8]
    method = Image.Transform.AFFINE if len(flat) == 6 else Image.Transform.PERSPECTIVE
    return image.transform(size[::-1], method, flat, pillow.resampling(name), fillcolor=fill)


def by_channel(pixels, matrix, size, name, fill=0):
    fills = np.broadcast_to(fill, pixels.shape[2]).tolist()
    planes = [Image.fromarray(np.ascontiguousarray(pixels[..., c])) for c in range(pixels.shape[2])]
    return np.dstack([pillows(plane, matrix, size, name, value) for plane, value in zip(planes, fills, strict=True)])


@st.composite
def matrices(draw):
    angle, scale = draw(st.floats(-3.2, 3.2)), draw(st.floats(0.75, 2.5))
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    x, y = draw(st.floats(-9, 9)), draw(st.floats(-9, 9))
    rows = np.array([[cos, sin, 30 - 30 * cos - 20 * sin + x], [-sin, cos, 20 + 30 * sin - 20 * cos + y]])
    rows = rows.round(draw(st.sampled_from([0, 1, 1, 15, 15, 15])))
    if draw(st.booleans()):
        return rows
    return np.vstack([rows, [draw(st.floats(-0.011, 0.011)), draw(st.floats(-0.011, 0.011)), 1]])


@pytest.mark.parametrize("name", FILTERS)
@given(matrix=matrices(), shape=st.tuples(st.integers(1, 60), st.integers(1, 90), st.integers(1, 6)), data=st.data())
def test_noise_gets_pillows_bytes(isa, runs, name, matrix, shape, data):
    pixels, size = noise(*shape), data.draw(st.tuples(st.integers(1, 50), st.integers(1, 140)))
    fill = noise(shape[2], seed=1).tolist()
    ours = rf.warp(pixels, matrix, size, name, fill=fill, layout="HWC")
    runs.take()
    np.testing.assert_array_equal(ours, by_channel(pixels, matrix, size, name, fill))


PHOTO_MATRICES = {
    "turn": [[0.9513, 0.3127, -60.21], [-0.3127, 0.9513, 90.73]],
    "shear-x": [[1, 0.3, 0], [0, 1, 0]],
    "shear-y": [[1, 0, 0], [-0.27, 1, 0]],
    "shift-x": [[1, 0, 31.37], [0, 1, 0]],
    "whole-shift": [[1, 0, -17], [0, 1, 40]],
    "double": [[0.5, 0, 100], [0, 0.5, 0]],
    "decimals": [[0.9, 0.2, 0.1], [-0.1, 1.1, 0.3]],
    "tilt": [[1.2, 0.3, -40], [0.02, 1.5, -30], [0.0001, 0.0009, 1]],
    "horizon": [[1, 0.1, -200], [0.1, -1, 100], [0.0003, -0.005, 1]],
}


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("matrix", PHOTO_MATRICES.values(), ids=PHOTO_MATRICES)
def test_a_photo_with_flat_areas_gets_pillows_bytes(isa, runs, photo, name, matrix):
    expected = pillows(Image.fromarray(photo), matrix, (512, 512), name)
    np.testing.assert_array_equal(rf.warp(photo, matrix, None, name), expected)
    runs.take()


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA", "CMYK", "I", "F", "I;16"])
@pytest.mark.parametrize("angle", [0, 17.3, 90, 180, -90, 405])
def test_pil_images_turn_as_in_pillow(name, mode, angle):
    image = Image.fromarray(noise(37, 53, 3)).convert(mode if mode != "I;16" else "L").convert(mode)
    if mode in ("LA", "RGBA"):
        image.putalpha(Image.fromarray(noise(37, 53)))
    fill = (255, 100, 50, 200)[: len(image.getbands())]
    for options in ({}, {"expand": True}, {"center": (0, 0)}, {"center": (10.5, 30), "expand": True}):
        ours = rf.rotate(image, angle, name, fill=fill, **options)
        wide = image.convert("I") if mode == "I;16" and name != "nearest" else image  # Pillow filters I;16 as bytes
        theirs = wide.rotate(angle, pillow.resampling(name), fillcolor=fill if len(fill) > 1 else fill[0], **options)
        theirs = theirs if wide is image else theirs.convert(mode)
        assert (ours.mode, ours.size, ours.getpalette()) == (theirs.mode, theirs.size, theirs.getpalette())
        assert ours.tobytes() == theirs.tobytes()


VIEWS = {
    "window": lambda a: a[5:50, 7:60],
    "upside-down": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "bgr": lambda a: a[..., 2::-1],
    "three-of-four": lambda a: a[..., :3],
    "one-of-four": lambda a: a[..., 1:2],
    "every-other": lambda a: a[::2, ::2],
    "fortran": np.asfortranarray,
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
}


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_strides_give_the_bytes_of_a_copy(isa, runs, name, view):
    pixels = view(noise(60, 80, 4))
    np.testing.assert_array_equal(rf.warp(pixels, TURN, None, name), by_channel(pixels, TURN, pixels.shape[:2], name))
    runs.take()


@pytest.mark.parametrize("name", FILTERS)
def test_every_kind_and_layout_agrees(isa, runs, name):
    batch = noise(2, 3, 30, 70, 3)
    expected = np.array([[by_channel(each, TILT, (25, 66), name, 9) for each in clip] for clip in batch])

    def warped(image, **options):
        return rf.warp(image, TILT, (25, 66), name, fill=9, **options)

    np.testing.assert_array_equal(warped(batch), expected)
    np.testing.assert_array_equal(warped(batch[0, 0, ..., 0]), expected[0, 0, ..., 0])
    np.testing.assert_array_equal(
        warped(np.moveaxis(batch, -1, -3).copy(), layout="CHW"), np.moveaxis(expected, -1, -3)
    )
    np.testing.assert_array_equal(warped(torch.from_numpy(batch), layout="HWC"), expected)
    interleaved = torch.from_numpy(batch).movedim(-1, -3)
    for planes in (interleaved, interleaved.contiguous(), tv_tensors.Video(interleaved)):
        result = warped(planes)
        assert type(result) is type(planes)
        np.testing.assert_array_equal(result.movedim(-3, -1), expected)
    assert warped(batch[:0]).shape == (0, 3, 25, 66, 3)
    runs.take()


@pytest.mark.parametrize("name", FILTERS[1:])
@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_weighs_only_when_asked(isa, runs, name, channels):
    pixels = noise(40, 70, channels)
    fill = (100,) * (channels - 1) + (128,)
    weighed = pillows(Image.fromarray(pixels), TURN, (40, 70), name, fill)
    planes = torch.from_numpy(pixels).permute(2, 0, 1).contiguous()
    np.testing.assert_array_equal(rf.warp(pixels, TURN, None, name, fill=fill, alpha=True), weighed)
    np.testing.assert_array_equal(rf.warp(planes, TURN, None, name, fill=fill, alpha=True).permute(1, 2, 0), weighed)
    plain = by_channel(pixels, TURN, (40, 70), name, fill)
    np.testing.assert_array_equal(rf.warp(pixels, TURN, None, name, fill=fill), plain)
    np.testing.assert_array_equal(rf.warp(Image.fromarray(pixels), TURN, None, name, fill=fill, alpha=False), plain)
    runs.take()


@pytest.mark.parametrize("dtype", ["bool", "int8", ">u2", "int32", "int64", "float16", "float64", "complex128"])
@pytest.mark.parametrize("matrix", [TURN, TILT, [[0.7, 0, 2], [0, 1.3, -3]]])
def test_nearest_keeps_labels_of_any_dtype(isa, runs, dtype, matrix):
    labels = (noise(30, 40, 2) % 5).astype(dtype)
    if dtype == "int64":
        labels += 2**53 + 1
    numbers = Image.fromarray(np.arange(1200, dtype=np.int32).reshape(30, 40))
    picks = np.asarray(pillows(numbers, matrix, (30, 40), "nearest", -1))
    ours = rf.warp(labels, matrix, None, "nearest", fill=(1, 0))
    runs.take()
    assert ours.dtype == labels.dtype
    outside = np.array([1, 0], dtype)
    np.testing.assert_array_equal(ours, np.where(picks[..., None] < 0, outside, labels.reshape(-1, 2)[picks]))


def test_a_mask_is_never_blended_and_a_fill_keeps_its_dtype():
    mask = tv_tensors.Mask(torch.full((20, 20), 2**24 + 1))
    turned = rf.rotate(mask, 45, "bicubic", fill=-100)
    assert type(turned) is tv_tensors.Mask
    assert turned.unique().tolist() == [-100, 2**24 + 1]
    assert rf.rotate(torch.ones(9, 9, dtype=torch.bfloat16), 45, "nearest", fill=0.5).unique().tolist() == [0.5, 1]
    assert np.isnan(rf.rotate(np.ones((9, 9)), 45, "nearest", fill=math.nan)[0, 0])


@pytest.mark.parametrize("name", FILTERS)
def test_a_flat_image_has_no_seam(isa, name):
    assert rf.rotate(torch.full((3, 40, 40), 128, dtype=torch.uint8), 30, name, fill=128).unique().tolist() == [128]


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("matrix", [TURN, TILT, [[0.7, 0, 0.1], [0, 0.3, 0.1]], [[0.7, 0.1, 0.1], [60, 0.3, 0.1]]])
def test_threads_and_out_change_no_byte(runs, name, matrix):
    pixels, out = noise(300, 600, 3), np.zeros((700, 1200, 3), np.uint8)
    assert rf.warp(pixels, matrix, (700, 600), name, out=out[:, ::2], threads=3).base is out
    assert len(runs) == 3
    np.testing.assert_array_equal(out[:, ::2], pillows(Image.fromarray(pixels), matrix, (700, 600), name))
    assert not out[:, 1::2].any()


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("tall", [False, True])
def test_the_longest_side_works(isa, runs, name, tall):
    pixels = noise(2**20, 2) if tall else noise(2, 2**20)
    matrix = [[0.9, 1e-7, 0.1], [0.3, 0.99993, 0.2]] if tall else [[0.99993, 0.3, 0.2], [1e-7, 0.9, 0.1]]
    ours = rf.warp(pixels, matrix, None, name)
    runs.take()
    np.testing.assert_array_equal(ours, pillows(Image.fromarray(pixels), matrix, pixels.shape, name))


@pytest.mark.parametrize("name", FILTERS)
def test_a_pil_image_in_several_blocks(isa, runs, name):
    image = Image.fromarray(np.tile(noise(70, 70, 3), (31, 30, 1)))
    matrix = [[1.7, 0.3, 1900], [0.2, 1.3, 1900]]
    assert rf.warp(image, matrix, (200, 150), name).tobytes() == pillows(image, matrix, (200, 150), name).tobytes()
    runs.take()


@pytest.mark.parametrize("name", FILTERS)
def test_rows_beyond_32_bit_offsets(isa, runs, name):
    rows = np.zeros((5, 600_000_000), np.uint8)[:, :90]  # only the pages that are written exist
    rows[...] = noise(5, 90)
    matrix = [[0.9, 0.1, 0.3], [0.01, 0.1, 0.2]]
    expected = pillows(Image.fromarray(rows.copy()), matrix, (40, 90), name)
    np.testing.assert_array_equal(rf.warp(rows, matrix, (40, 90), name), expected)
    runs.take()


@pytest.mark.parametrize("name", FILTERS)
def test_degenerate_matrices(isa, name):
    pixels = noise(20, 30, 3)
    for far in ([[1e300, -1e300, 1e308], [0, 1, 0]], [[1, 0, 2**32], [0, 1, 0]], [[1, 0.5, -(2**31)], [0, 1, 2**16]]):
        assert (rf.warp(pixels, far, None, name, fill=7) == 7).all()
    assert (rf.warp(pixels, [[0, 0, 3.5], [0, 0, 4.5]], None, name) == pixels[4, 3]).all()
    zero_over_zero = rf.warp(pixels, [[0, -2, 1], [0, -2, 1], [0, -2, 1]], None, name, fill=7)
    assert (zero_over_zero[0] == 7).all()
    assert (zero_over_zero[1:] == zero_over_zero[1, 0]).all()


def test_a_3x3_matrix_is_divided_by_its_last_entry():
    pixels = noise(30, 40, 3)
    np.testing.assert_array_equal(rf.warp(pixels, torch.tensor(TILT, dtype=float) * -4), rf.warp(pixels, TILT))


def test_the_documented_conversion_of_an_opencv_matrix():
    cv2 = pytest.importorskip("cv2")
    pixels = cv2.GaussianBlur(noise(60, 80, 3), (0, 0), 1)
    forward = np.vstack([cv2.getRotationMatrix2D((30, 20), 33, 1.7), [0, 0, 1]])
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    ours = rf.warp(pixels, half @ np.linalg.inv(forward) @ np.linalg.inv(half))
    theirs = cv2.warpPerspective(pixels, forward, (80, 60))
    assert np.abs(ours.astype(int) - theirs)[10:40, 15:55].max() <= 2


def test_no_grid_is_built():
    pixels, out = noise(1000, 1000), np.empty((1000, 1000), np.uint8)
    rf.warp(pixels, TILT, out=out)
    tracemalloc.start()
    try:
        rf.warp(pixels, TILT, out=out)
        assert tracemalloc.get_traced_memory()[1] < 20_000
    finally:
        tracemalloc.stop()


def test_a_float_tensor_goes_to_torch_with_the_same_geometry(runs):
    pixels = noise(30, 40, 3)
    floats = torch.from_numpy(pixels).permute(2, 0, 1).float().requires_grad_()
    result = rf.warp(floats, TILT, (35, 44), fill=(1, 2, 3))
    picked = rf.rotate(floats, 90, expand=True)
    assert not runs
    assert result.requires_grad
    assert torch.equal(picked, floats.rot90(1, (1, 2)))
    difference = result.detach().permute(1, 2, 0).numpy() - rf.warp(pixels, TILT, (35, 44), fill=(1, 2, 3))
    assert -0.01 < difference.min() <= difference.max() < 1.01
    with pytest.raises(ValueError, match="torch, which cannot honour out"):
        rf.rotate(floats, 10, out=torch.empty(3, 30, 40))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"matrix": [1, 0, 0, 0, 1, 0]}, ValueError, r"shape \(6,\).*2x3 or 3x3"),
        ({"matrix": np.eye(2)}, ValueError, r"shape \(2, 2\)"),
        ({"matrix": [[1, 0, 0], [0, 1]]}, ValueError, "unequal length"),
        ({"matrix": [[1, 0, math.nan], [0, 1, 0]]}, ValueError, "not finite"),
        ({"matrix": np.diag([1, 1, math.inf])}, ValueError, "not finite"),
        ({"matrix": np.diag([1e300, 1, 1e-300])}, ValueError, "not finite"),
        ({"matrix": np.diag([1, 1, 0])}, ValueError, "last entry"),
        ({"matrix": None}, TypeError, "real numbers"),
        ({"matrix": [["1", "0", "0"], ["0", "1", "0"]]}, TypeError, "real numbers"),
        ({"size": (0, 5)}, ValueError, "size holds 0"),
        ({"size": (5, 2**31)}, ValueError, "1,048,576"),
        ({"size": (2**20, 2**20)}, MemoryError, "bytes"),
        ({"interpolation": "lanczos"}, ValueError, "nearest, bilinear or bicubic"),
        ({"interpolation": 2}, TypeError, "nearest, bilinear or bicubic"),
        ({"fill": 256}, ValueError, "0 to 255"),
        ({"fill": 0.5}, ValueError, "whole numbers"),
        ({"fill": math.nan}, ValueError, "whole numbers"),
        ({"fill": (1, 2)}, ValueError, "2 values for 3 channels"),
        ({"fill": "red"}, TypeError, "one number"),
        ({"alpha": True}, ValueError, "2 or 4 channels"),
        ({"threads": 0}, ValueError, "threads"),
        ({"out": np.empty((8, 8, 3), np.uint8)}, ValueError, "out has shape"),
        ({"img": np.zeros((8, 9, 3), np.float32)}, TypeError, "float32"),
        ({"img": np.zeros((0, 9, 3), np.uint8)}, ValueError, "empty"),
        ({"img": np.zeros((3, 40, 50), np.uint8)}, ValueError, "layout="),
        ({"img": tv_tensors.BoundingBoxes([[0, 0, 1, 1]], format="XYXY", canvas_size=(8, 8))}, TypeError, "no pixels"),
    ],
)
def test_mistakes_in_warp_are_named(options, error, words):
    with pytest.raises(error, match=words):
        rf.warp(**{"img": noise(8, 9, 3), "matrix": TURN, **options})


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"angle": math.inf}, ValueError, "angle holds inf"),
        ({"angle": 10**400}, ValueError, "angle"),
        ({"angle": "90"}, TypeError, "degrees"),
        ({"center": 3}, TypeError, r"\(x, y\)"),
        ({"center": (1, 2, 3)}, ValueError, "3 values"),
        ({"center": (1, math.nan)}, ValueError, "center holds nan"),
        ({"expand": "yes"}, TypeError, "True or False"),
        ({"img": np.broadcast_to(np.uint8(0), (2**20, 2**20)), "expand": True}, ValueError, "1,048,576"),
    ],
)
def test_mistakes_in_rotate_are_named(options, error, words):
    with pytest.raises(error, match=words):
        rf.rotate(**{"img": noise(8, 9, 3), "angle": 30, **options})


def test_warping_in_place_is_refused():
    pixels = noise(8, 9, 3)
    with pytest.raises(ValueError, match="overlaps"):
        rf.rotate(pixels, 30, out=pixels)
    np.testing.assert_array_equal(pixels, noise(8, 9, 3))
