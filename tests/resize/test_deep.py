"""uint16, float32 and Pillow's modes I;16, I and F, against Pillow."""

import numpy as np
import PIL
import pytest
from PIL import Image

import resizefast as rf
from resizefast._adapters import pil_memory
from resizefast._peers import pillow
from tests.support.cases import cases
from tests.support.images import FILTERS, assert_same
from tests.support.peers import array_by_pillow, by_pillow, by_torchvision
from tests.support.processes import pillow_aside, run_python

torch = pytest.importorskip("torch")
v2 = pytest.importorskip("torchvision.transforms.v2.functional")
pytestmark = pytest.mark.skipif(pillow.fuses(), reason="this CPU's Pillow fuses its sums, and so has other bytes")

DTYPES = {"I;16": "<u2", "I;16L": "<u2", "I;16B": ">u2", "I;16N": "=u2", "I": "i4", "F": "f4"}


def values(dtype, *shape, seed=0):
    """Noise over the whole range, with so many extremes that a sharp filter overshoots."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "f":
        return (random.standard_normal(shape) * 10.0 ** random.integers(-40, 30)).astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return random.integers(2 * low - high, 2 * high - low, shape).clip(low, high).astype(dtype)


def picture(mode, height, width, seed=0):
    return Image.frombytes(mode, (width, height), values(DTYPES[mode], height, width, seed=seed).tobytes())


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "<f4", ">f4"])
def test_arrays_equal_pillow_channel_by_channel(isa, runs, dtype):
    for random, source, size, arrange in cases(dtype):
        pixels = values(dtype, *source, random.choice((1, 2, 3, 4, 5, 13)), seed=random.integers(999))
        name = str(random.choice(FILTERS))
        expected = array_by_pillow(pixels.astype(dtype[1:]), size, name).astype(dtype)
        assert rf.resize(arrange(pixels), size, name, layout="HWC").tobytes() == expected.tobytes()
    assert {"strips", "rows"} <= runs.take()


@pytest.mark.parametrize("mode", ["I;16", "I", "F"])
def test_pil_images_equal_pillow(isa, runs, mode):
    for random, source, size, _ in cases(mode):
        image, name = picture(mode, *source, random.integers(999)), str(random.choice(("nearest", *FILTERS)))
        assert_same(rf.resize(image, size, name), by_pillow(image, size, name))
        corners = np.sort(random.random((2, 2)), axis=0) * source[::-1]
        arguments = size[::-1], Image.Resampling[name.upper()], tuple(corners.ravel().tolist())
        runs.clear()
        assert_same(rf.pil.resize(image, *arguments), image.resize(*arguments))
        assert runs


@pytest.mark.parametrize("mode", ["I;16L", "I;16B", "I;16N"])
def test_the_other_16_bit_modes_are_right_here_and_as_pillow_has_them_in_the_drop_in(runs, mode):
    image = picture(mode, 30, 40)
    for name in ("bicubic", "nearest"):
        expected = by_pillow(Image.fromarray(values("u2", 30, 40)), (9, 13), name)
        ours = rf.resize(image, (9, 13), name)
        assert (ours.mode, ours.tobytes()) == (mode, np.asarray(expected).astype(DTYPES[mode]).tobytes())
        assert runs.take()
        assert_same(rf.pil.resize(image, (13, 9), pillow.resampling(name)), by_pillow(image, (9, 13), name))


@pytest.mark.parametrize("name", FILTERS)
def test_a_nan_spreads_as_far_as_in_pillow(isa, name):
    pixels = np.ones((90, 120, 2), np.float32)
    pixels[[0, 41, 89], [119, 60, 0], 0] = np.nan
    pixels[20, 30, 1] = np.inf
    for size in ((30, 40), (41, 53), (20, 100), (90, 50), (180, 240)):
        expected = array_by_pillow(pixels, size, name)
        assert np.isfinite(expected).mean() > 0.8
        np.testing.assert_array_equal(rf.resize(pixels, size, name), expected)


@pytest.mark.parametrize("size", [(3, 4), (4, 11), (14, 15)])
def test_hundreds_of_bands(isa, size):
    pixels = values("u2", 9, 11, 300)
    assert_same(rf.resize(pixels, size, "bicubic", layout="HWC"), array_by_pillow(pixels, size, "bicubic"))


@pytest.mark.parametrize("mode", DTYPES)
def test_a_pillow_whose_memory_is_out_of_reach(monkeypatch, mode):
    image = picture(mode, 30, 40)
    expected = rf.resize(image, 9)
    monkeypatch.setattr(pil_memory, "LAYOUT", None)
    assert_same(rf.resize(image, 9), expected)


def test_tensors_batches_threads_and_out(isa, runs):
    pixels = values("u2", 2, 700, 500, 3)
    expected = torch.from_numpy(array_by_pillow(pixels, (150, 300), "lanczos")).permute(0, 3, 1, 2)
    tensor = torch.from_numpy(pixels).permute(0, 3, 1, 2)
    assert_same(rf.resize(tensor, (150, 300), "lanczos"), expected)
    out = torch.zeros(3, 150, 300, dtype=torch.uint16)
    assert_same(rf.resize(tensor[1], (150, 300), "lanczos", out=out, threads=2), expected[1])
    assert len(runs) == 4


def test_float_tensors_stay_with_torchvision_unless_pillow_is_named(runs):
    tensor = torch.rand(3, 30, 40)
    assert_same(rf.resize(tensor, (9, 13)), by_torchvision(tensor, [9, 13], "bilinear"))
    assert not runs
    expected = array_by_pillow(tensor.permute(1, 2, 0).numpy(), (9, 13), "bilinear")
    assert_same(rf.resize(tensor, (9, 13), match="pillow"), torch.from_numpy(expected).permute(2, 0, 1))


@pytest.mark.parametrize(
    ("option", "way_out"),
    [
        ({"antialias": False}, "this antialias; drop it"),
        ({"match": "torchvision"}, "this match; drop it"),
        ({"interpolation": "area"}, "use 'box'"),
        ({"alpha": True}, "drop alpha"),
        ({"linear_light": True}, "8-bit sRGB.*drop linear_light"),
    ],
)
def test_what_only_bytes_have_is_an_error(option, way_out):
    for image in (values("u2", 30, 40, 4), values("f4", 30, 40, 2), picture("F", 30, 40)):
        with pytest.raises(ValueError, match=way_out):
            rf.resize(image, 9, **option)


@pytest.mark.parametrize("name", ["nearest", "bicubic"])
@pytest.mark.parametrize("sample", ["<u2", ">u2", "f4"])
def test_preprocess_scales_as_torchvision_does(isa, runs, sample, name):
    pixels = values(sample, 50, 70, 3) if sample != "f4" else np.random.default_rng(0).random((50, 70, 3), "f4") * 9
    statistics = {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.25]}
    resized = rf.resize(pixels[5:45, 3:63], (22, 33), name).astype(sample[-2:])
    canvas = np.tile(np.array([0, 114, 255], "f4") * np.float32(257 if sample != "f4" else 1 / 255), (33, 33, 1))
    canvas[5:27] = resized
    planes = torch.from_numpy(canvas.astype(sample[-2:])[:, ::-1].copy()).permute(2, 0, 1)
    expected = v2.normalize(v2.to_dtype(planes, torch.float32, scale=True), **statistics)
    options = {"crop": (5, 3, 40, 60), "letterbox": True, "fill": (0, 114, 255), "hflip": True}
    runs.clear()
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        out = torch.zeros(1, 3, 33, 33, dtype=dtype)
        assert torch.equal(
            rf.preprocess([pixels], 33, name, dtype=dtype, out=out, **options, **statistics)[0], expected.to(dtype)
        )
    assert "convert" in runs.take()
    if sample == "<u2":
        assert_same(rf.preprocess(pixels, 33, name, dtype="uint16", **options), planes.numpy())


@pytest.mark.parametrize(("mode", "top"), [("I;16", 65535), ("I;16B", 65535), ("I", 1), ("F", 1)])
def test_preprocess_of_pil_images(mode, top):
    image = picture(mode, 30, 40)
    expected = np.asarray(rf.resize(image, (9, 13))).astype("f4") * np.float32(1 / top)
    assert_same(rf.preprocess(image, (9, 13)), expected[None])


def test_preprocess_keeps_what_is_no_number_and_takes_floats_of_any_range(isa):
    pixels = np.tile(np.array([np.nan, np.inf, -np.inf, 1e30, 1e-3, 3e-7, 65519, 65520, -0.0], "f4"), (2, 3))
    for dtype in (torch.float16, torch.bfloat16):
        ours = rf.preprocess(pixels, None, dtype=dtype, out=torch.zeros(1, 2, 27, dtype=dtype))
        torch.testing.assert_close(ours[0], torch.from_numpy(pixels).to(dtype), rtol=0, atol=0, equal_nan=True)
    assert rf.preprocess(np.full((2, 2), 440, "f4"), None, mean=40, std=400).tolist() == [[[1, 1], [1, 1]]]


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        (values("u2", 9, 9), {"mean": 3000}, "divide it by 65535"),
        (values("u2", 9, 9), {"dtype": "uint8"}, "holds uint16; use a float dtype"),
        (np.zeros((9, 9), "u1"), {"dtype": "uint16"}, "holds uint8; use a float dtype"),
        (values("f4", 9, 9), {"antialias": False}, "this antialias; drop it"),
        ([values("u2", 9, 9), values("f4", 9, 9)], {}, r"images\[1\].*float32.*uint16"),
    ],
)
def test_preprocess_mistakes(images, options, message):
    with pytest.raises(ValueError, match=message):
        rf.preprocess(images, 5, **options)


@pytest.mark.parametrize("fuses", [False, True])
def test_an_unknown_pillow_is_probed_and_one_that_fuses_keeps_the_work(monkeypatch, fresh_probes, runs, fuses):
    monkeypatch.setattr(PIL, "__version__", "99.0.0")
    monkeypatch.setattr(pillow, "fuses", lambda: fuses)
    pillow.resize_convention("bicubic")
    for mode in ("I;16", "I", "F"):
        image = picture(mode, 30, 40)
        runs.clear()
        assert_same(rf.pil.resize(image, (13, 9)), image.resize((13, 9)))
        assert bool(runs) != fuses


@pytest.mark.parametrize("version", ["10.4.0", "12.1.1", "12.3.0"])
def test_under_an_old_pillow_the_drop_in_follows_it_and_resize_does_not(version):
    code = """
        import numpy as np, resizefast as rf
        from PIL import Image
        from tests.dropins.support import outcome

        for dtype in ("u2", "i4", "f4"):
            image = Image.fromarray((np.indices((90, 40)).sum(0) // 7 % 2 * 65535).astype(dtype))
            for resample in range(6):
                assert outcome(rf.pil.resize, image, (33, 31), resample) == outcome(image.resize, (33, 31), resample)
            print(np.asarray(rf.resize(image, (31, 33), "lanczos")).tobytes().hex())
    """
    stripes = np.indices((90, 40, 1)).sum(0) // 7 % 2 * 65535
    expected = [
        array_by_pillow(stripes.astype(dtype), (31, 33), "lanczos").tobytes().hex() for dtype in ("u2", "i4", "f4")
    ]
    assert run_python(code, pillow_aside(version)).split() == expected
