"""TIFFs as tifffile writes them: each keeps its values, or is refused by name."""

import io
import itertools
import struct

import numpy as np
import pytest
from PIL import Image

from tests.cli.images.support import EXACT, LANCZOS, SIZE, encoded, failure, resized, result_of
from tests.cli.support import SRGB, noise

tifffile = pytest.importorskip("tifffile")
GREY = np.full((48, 64), 90, np.uint8)


def tiff(*pages, **options):
    """A page is its pixels, or its pixels and its own options."""
    file = io.BytesIO()
    with tifffile.TiffWriter(
        file, **{key: options.pop(key) for key in ("byteorder", "bigtiff") if key in options}
    ) as out:
        for page in pages:
            pixels, own = page if isinstance(page, tuple) else (page, {})
            out.write(pixels, metadata=None, **options, **own)
    return file.getvalue()


@pytest.mark.parametrize(
    ("photometric", "bands", "extra"),
    [
        ("minisblack", 1, ()),
        ("miniswhite", 1, ()),
        ("minisblack", 2, ("unassalpha",)),
        ("minisblack", 2, ("unspecified",)),
        ("minisblack", 3, ("unspecified",) * 2),
        ("rgb", 3, ()),
        ("rgb", 4, ("unassalpha",)),
        ("rgb", 4, ("unspecified",)),
        ("rgb", 5, ("unassalpha", "unspecified")),
        ("separated", 4, ()),
    ],
)
def test_values_come_through(written, photometric, bands, extra):
    for dtype in ("u1", "i1", "u2", "i2", "f2", "u4", "i4", "f4", "f8") if bands == 1 else ("u1", "i1", "u2", "f4"):
        check_every_layout(written, photometric, bands, extra, dtype)


def check_every_layout(written, photometric, bands, extra, dtype):
    pixels = np.random.default_rng(0).integers(0, 1 << 32, (20, 24, bands)).astype(dtype if "f" not in dtype else "i2")
    pixels = pixels.astype(dtype)
    for order, compression, planes, tile in itertools.product("<>", (None, "zlib"), (False, True), (None, (16, 16))):
        stored = pixels[..., 0] if bands == 1 else pixels.transpose(2, 0, 1) if planes else pixels
        options = {"planarconfig": 1 + planes, "extrasamples": extra} if bands > 1 else {}
        data = tiff(stored, photometric=photometric, byteorder=order, compression=compression, tile=tile, **options)
        with tifffile.TiffFile(result_of(written(data), "--size", "40x48", *EXACT)) as file:
            page = file.pages[0]
            assert (page.photometric.name.lower(), page.dtype) == (photometric, pixels.dtype)
            assert tuple(sample.name.lower() for sample in page.extrasamples) == extra
            result = page.asarray().transpose(1, 2, 0) if page.axes == "SYX" else page.asarray()
            assert np.array_equal(result[::2, ::2].reshape(pixels.shape), pixels)


@pytest.mark.parametrize(
    ("dtype", "wide", "low", "high"),
    [
        ("u1", "u1", 0, 255),
        ("i1", "i4", -128, 127),
        ("u2", "i4", 0, 65535),
        ("i2", "i4", -32768, 32767),
        ("u4", "i4", 0, 1 << 30),
        ("i8", "i4", -(1 << 30), 1 << 30),
        ("f2", "f4", -100, 100),
        ("f4", "f4", -1e30, 1e30),
        ("f8", "f4", -1e30, 1e30),
    ],
)
def test_each_band_is_filtered_as_pillow_does_it(written, runs, dtype, wide, low, high):
    # Far from the ends of the range, as Pillow clamps I;16 between its passes, and I nowhere.
    pixels = (
        np.random.default_rng(0).uniform(low + (high - low) / 4, high - (high - low) / 4, (48, 64, 7)).astype(dtype)
    )
    path = written(tiff(pixels, photometric="minisblack", planarconfig="contig", compression="lzw"))
    result = tifffile.imread(result_of(path, warning="float32" if dtype == "f8" else None))
    assert result.dtype == dtype and runs.take()
    for band in range(7):
        expected = Image.fromarray(pixels[..., band].astype(wide)).resize(SIZE, LANCZOS)
        assert np.array_equal(result[..., band], np.asarray(expected).astype(dtype))


@pytest.mark.parametrize(("dtype", "low", "high"), [("i1", -128, 127), ("i2", -32768, 32767), ("f2", -65504, 65504)])
def test_overshoot_stops_at_the_end_of_the_range(written, dtype, low, high):
    row = tifffile.imread(result_of(written(tiff(np.tile(np.repeat(np.array([low, high], dtype), 32), (48, 1))))))[0]
    assert (row[:15] < 0).all() and (row[17:] > 0).all() and (row.min(), row.max()) == (low, high)


@pytest.mark.parametrize("extra", [["unassalpha"], ["unspecified", "unassalpha"]])
def test_transparent_pixels_of_16_bits_tint_nothing(written, extra):
    pixels = np.full((48, 64, 3 + len(extra)), 1000, "u2")
    pixels[:, ::2, :3], pixels[:, ::2, -1] = 60000, 0
    result = tifffile.imread(result_of(written(tiff(pixels, photometric="rgb", extrasamples=extra))))
    assert (result[..., :-1] == 1000).all() and result[12, 16, -1] == 500


def test_the_tags_of_bands_are_heeded(written):
    pixels = np.random.default_rng(0).integers(0, 65536, (48, 64, 3), "u2")
    tags = [(274, "H", 1, 6), (42113, "s", 0, "7")]
    path = written(tiff(pixels, photometric="rgb", extratags=tags, resolution=(200, 100), iccprofile=SRGB))
    assert "nearest" in failure(path)
    assert np.array_equal(tifffile.imread(result_of(path, "--size", "100%", "--no-orient", *EXACT)), pixels)
    with tifffile.TiffFile(result_of(path, "--size", "100%", *EXACT)) as result:
        page = result.pages[0]
        assert np.array_equal(page.asarray(), np.rot90(pixels, -1)) and 274 not in page.tags
        assert (page.nodata, page.resolution, page.iccprofile) == (7, (100, 200), SRGB)


def test_bands_count_towards_the_limit_and_a_cut_is_noticed(written):
    data = tiff(np.ones((48, 64, 8), "u2"), photometric="minisblack", planarconfig="contig", tile=(16, 16))
    assert "--max-pixels" in failure(written(data), "--max-pixels", str(48 * 64 * 4 - 1))
    assert result_of(written(data), "--max-pixels", str(48 * 64 * 4))
    assert "truncated" in failure(written(data[:-10]))


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((8, 8, 4), "u1"), {"photometric": "rgb", "extrasamples": ["unspecified"]}, "4 bands"),
        (np.zeros((8, 8, 13), "u2"), {"photometric": "minisblack", "planarconfig": "contig"}, "13 bands"),
        (np.zeros((8, 8), "i1"), {}, "int8 samples"),
        (np.zeros((8, 8), "u4"), {}, "uint32 samples"),
        (np.zeros((8, 8), "u2"), {"photometric": "miniswhite"}, "white-is-zero"),
        (np.zeros((8, 8), "f4"), {"byteorder": ">", "compression": "zlib"}, "big-endian"),
        (np.zeros((3, 8, 8), "u2"), {"photometric": "rgb", "planarconfig": "separate"}, "separate planes"),
    ],
)
def test_what_only_tiff_holds_is_refused_for_another_format(written, pixels, options, cause):
    message = failure(written(tiff(pixels, **options)), "--format", "png")
    assert cause in message and "--format tiff" in message


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((8, 8), "c8"), {}, "complex64 samples"),
        (np.zeros((4, 16, 16), "u1"), {"photometric": "minisblack", "volumetric": True, "tile": (16, 16)}, "volume"),
        (GREY, {"bigtiff": True, "byteorder": ">"}, "BigTIFF"),
        (GREY, {"description": "ImageJ=1.54\nimages=40\n"}, "ImageJ stack of 40"),
        (GREY, {"extratags": [(50706, "B", 4, b"\1\4\0\0")]}, "camera raw"),
    ],
)
def test_the_refusal_names_the_cause(written, pixels, options, cause):
    assert cause in failure(written(tiff(pixels, **options)))


def test_a_later_page_is_checked_too(written):
    with tifffile.TiffFile(result_of(written(tiff(GREY, -GREY.astype("i1"))))) as result:
        assert [page.asarray()[0, 0] for page in result.pages] == [90, -90]
    assert "transparency mask" in failure(written(tiff(GREY, (GREY > 0, {"subfiletype": 4, "photometric": "mask"}))))


def test_a_stack_that_has_lost_its_last_pages_fails(written):
    data = tiff(GREY, GREY, GREY)
    assert "truncated" in failure(written(data[: len(data) * 2 // 3]))


@pytest.mark.parametrize("order", [1, -1])
def test_overviews_are_left_out(written, order):
    path = written(tiff(*[GREY, (GREY[::2, ::4] // 2, {"subfiletype": 1})][::order], bigtiff=True))
    assert np.array_equal(tifffile.imread(result_of(path)), GREY[::2, ::2])
    assert resized(path, "--format", "png").size == (32, 24)


def test_a_profile_stays_with_its_page(written):
    colour = np.asarray(noise())
    with tifffile.TiffFile(result_of(written(tiff((colour, {"iccprofile": SRGB}), GREY)))) as result:
        assert [page.iccprofile for page in result.pages] == [SRGB, None]


def test_a_fax_keeps_its_shape_on_paper(saved):
    path = saved(Image.new("1", (204, 98), 1), "a.tif", compression="group3", dpi=(204, 98))
    for name in ("tiff", "png", "jpeg", "bmp"):
        result = resized(path, "--size", "49", "--format", name)
        across, down = map(float, result.info["dpi"])
        assert result.width / across == pytest.approx(result.height / down, rel=0.01)
    assert "not square" in failure(path, "--format", "webp")
    assert resized(path, "--format", "webp", "--size", "20x20").size == (20, 20)


def test_white_is_zero_looks_the_same_or_keeps_its_values(written):
    path = written(tiff(GREY, photometric="miniswhite"))
    assert tifffile.imread(result_of(path))[0, 0] == 90
    assert resized(path, "--format", "png").getpixel((0, 0)) == 165
    assert "inverted" in failure(path, "--format", "png", *EXACT)


def test_the_value_for_no_data_is_not_blended(written):
    path = written(tiff(GREY.astype("f4"), extratags=[(42113, "s", 0, "-9999")]))
    assert "nearest" in failure(path)
    with tifffile.TiffFile(result_of(path, *EXACT)) as result:
        assert result.pages[0].nodata == -9999


def test_32_bit_values_do_not_overflow(written):
    step = np.tile(np.repeat(np.array([0, 2**31 - 1], "i4"), 32), (48, 1))
    for pixels in (step, step.astype("u4"), step * 1e30):
        assert "overflow" in failure(written(tiff(pixels)))


def test_a_damaged_pointer_to_exif_does_not_fail_the_picture(written):
    data = encoded(noise(), "tiff", tiffinfo={40000: 1 << 30})
    for pointer in (34665, 34853, 40965):
        assert resized(written(data.replace(struct.pack("<HH", 40000, 4), struct.pack("<HH", pointer, 4)))).width == 32
