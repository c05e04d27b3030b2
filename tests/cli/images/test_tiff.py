"""TIFFs as tifffile writes them: each keeps its values, or is refused by name."""

import io
import itertools
import struct

import numpy as np
import pytest
from PIL import Image

from resizefast._cli.job import Status
from tests.cli.images.support import EXACT, attempt, encoded, failure, resized, result_of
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
def test_values_come_through_or_the_file_is_refused(written, photometric, bands, extra):
    for dtype in ("u1", "i1", "u2", "i2", "f2", "u4", "i4", "f4", "f8") if bands == 1 else ("u1", "i1", "u2", "f4"):
        check_every_layout(written, photometric, bands, extra, dtype)


def check_every_layout(written, photometric, bands, extra, dtype):
    pixels = np.random.default_rng(0).integers(0, 1 << 32, (20, 24, bands)).astype(dtype if "f" not in dtype else "i2")
    pixels = pixels.astype(dtype)
    for order, compression, planes, tile in itertools.product("<>", (None, "zlib"), (False, True), (None, (16, 16))):
        stored = pixels[..., 0] if bands == 1 else pixels.transpose(2, 0, 1) if planes else pixels
        options = {"planarconfig": 1 + planes, "extrasamples": extra} if bands > 1 else {}
        data = tiff(stored, photometric=photometric, byteorder=order, compression=compression, tile=tile, **options)
        outcome, result = attempt(written(data), "--size", "40x48", *EXACT)
        if outcome.status is Status.RESIZED:
            with tifffile.TiffFile(result) as file:
                assert file.pages[0].photometric.name.lower() == photometric
                assert np.array_equal(file.asarray()[::2, ::2].reshape(pixels.shape), pixels)
        else:
            assert "cannot carry" in outcome.messages[0] or "more than 8 bits" in outcome.messages[0]
            is_grey = (photometric, bands) == ("minisblack", 1)
            is_usual = dtype == "u1" or (is_grey and dtype in ("u2", "i2", "i4", "f4"))
            assert not is_usual or "unspecified" in extra or planes or order == ">"


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((8, 8, 4), "u1"), {"photometric": "rgb", "extrasamples": ["unspecified"]}, "4 bands"),
        (np.zeros((8, 8, 13), "u2"), {"photometric": "minisblack", "planarconfig": "contig"}, "13 bands"),
        (np.zeros((8, 8), "i1"), {}, "int8 samples"),
        (np.zeros((8, 8), "u4"), {}, "uint32 samples"),
        (np.zeros((8, 8), "c8"), {}, "complex64 samples"),
        (np.zeros((8, 8), "u2"), {"photometric": "miniswhite"}, "white-is-zero"),
        (np.zeros((8, 8), "f4"), {"byteorder": ">", "compression": "zlib"}, "big-endian"),
        (np.zeros((3, 8, 8), "u2"), {"photometric": "rgb", "planarconfig": "separate"}, "separate planes"),
        (np.zeros((4, 16, 16), "u1"), {"photometric": "minisblack", "volumetric": True, "tile": (16, 16)}, "volume"),
        (GREY, {"bigtiff": True, "byteorder": ">"}, "BigTIFF"),
        (GREY, {"description": "ImageJ=1.54\nimages=40\n"}, "ImageJ stack of 40"),
        (GREY, {"extratags": [(50706, "B", 4, b"\1\4\0\0")]}, "camera raw"),
    ],
)
def test_the_refusal_names_the_cause(written, pixels, options, cause):
    assert cause in failure(written(tiff(pixels, **options)))


def test_a_later_page_is_checked_too(written):
    assert "int8" in failure(written(tiff(GREY, GREY.astype("i1"))))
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
    assert "overflow" in failure(written(tiff(step)))


def test_a_damaged_pointer_to_exif_does_not_fail_the_picture(written):
    data = encoded(noise(), "tiff", tiffinfo={40000: 1 << 30})
    for pointer in (34665, 34853, 40965):
        assert resized(written(data.replace(struct.pack("<HH", 40000, 4), struct.pack("<HH", pointer, 4)))).width == 32
