"""Telling images from other files, and the containers and metadata of PNG, AVIF, HEIF and JPEG 2000."""

import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from resizefast._cli.job import Status
from tests.cli.images.support import LANCZOS, SIZE, WRITABLE, assert_same, attempt, encoded, failure, resized, result_of
from tests.cli.support import chunk, noise, orientation, png

HEIC = struct.pack(">I4s4sI8s", 24, b"ftyp", b"heic", 0, b"mif1heic") + bytes(64)


def needs(name):
    return pytest.mark.skipif(name not in WRITABLE, reason=f"no codec for {name} goes with this Pillow")


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.jxl", b"\xff\x0a\0\1", "JPEG XL"),
        ("a.jpg", b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"),
        ("a.NEF", b"MM\0*\0\0\0\x08", "camera raw"),
        ("a.tif", b"II*\0\x10\0\0\0CR\x02\0", "camera raw"),
        ("a", b"\0\0\0\x18ftypcrx ", "camera raw"),
        ("IM0001", bytes(128) + b"DICM", "DICOM"),
        ("a.exr", b"v/1\x01\2\0", "OpenEXR"),
        ("a.pfm", b"PF\n4 4\n-1.0\n" + bytes(192), "colour PFM"),
        ("a.psd", b"8BPS\0\1", "Photoshop"),
    ],
)
def test_an_image_that_cannot_be_read_fails_under_its_name(written, name, data, kind):
    message = failure(written(data, name))
    assert kind in message and "convert it" in message


@pytest.mark.parametrize("name", ["a.heic", "a.jpg", "a"])
def test_heic_without_its_plug_in_says_what_to_install(written, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.delitem(Image.OPEN, "HEIF", raising=False)
    assert "pip install pillow-heif" in failure(written(HEIC, name))


@needs("heif")
def test_heic_is_turned_once(saved):
    picture = Image.new("RGB", (64, 48))
    picture.paste("white", (0, 0, 32, 48))
    path = saved(picture, "a.heic", exif=orientation(6).tobytes())
    for flags in ((), ("--format", "png")):
        result = resized(path, *flags).convert("L")
        assert (result.size, result.getpixel((20, 2)) > 200, result.getpixel((2, 30)) > 200) == ((24, 32), True, False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "P2 10 20 110 220\n"),
        ("a.txt", "P6 10 20 110 220\n" * 999),
        ("labels", "P1 3 4 0 1\n"),
        ("a.caption", "GIF89a, the café's logo"),
        ("a.csv", "RIFF,12,WEBP"),
        ("a.hdr", "ENVI\nsamples = 5\n"),
        ("a.ras", "0 0 1\n"),
    ],
    ids=range(7),
)
def test_text_is_no_image(written, name, text):
    assert attempt(written(text.encode(), name))[0].status is Status.SKIPPED


def test_a_plain_pgm_is_one_by_its_suffix(written):
    assert resized(written(b"P2 2 2 255 9 9 9 9\n", "a.pgm")).getextrema() == (9, 9)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"<html>404</html>", "text"), (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull")],
)
def test_what_stands_in_for_an_image_is_named(written, data, cause):
    assert cause in failure(written(data, "a.jpg"))


@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b"x" * 2_000_000)),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b"x" * 2_000_000)),
        chunk(b"zTXt", b"Comment\0\7"),
        chunk(b"tEXt", b"Comment\0text")[:-1] + b"?",
        chunk(b"tEXt", b"transparency\0yes") + chunk(b"tEXt", b"icc_profile\0none") + chunk(b"tEXt", b"interlace\0no"),
        chunk(b"pHYs", b"\0") + chunk(b"gAMA", b""),
    ],
    ids=range(6),
)
def test_png_metadata_cannot_fail_the_picture(written, extra):
    whole = encoded(noise(), "png")
    for place in (33, len(whole) - 12):
        assert_same(resized(written(whole[:place] + extra + whole[place:])), noise().resize(SIZE, LANCZOS))


def test_a_png_has_its_orientation_in_any_of_three_places(written):
    whole, exif = encoded(noise(), "png"), orientation(6).tobytes()
    for extra in (
        chunk(b"eXIf", exif[6:]),
        chunk(
            b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(b"\nexif\n%d\n%b" % (len(exif), exif.hex().encode()))
        ),
        chunk(b"iTXt", b'XML:com.adobe.xmp\0\0\0\0\0<x tiff:Orientation="6"/>'),
    ):
        assert resized(written(whole[:-12] + extra + whole[-12:])).size == SIZE[::-1]


def test_a_png_that_lacks_rows_fails(written):
    assert "truncated" in failure(written(png(24, 24, 8, 0, [b"\xff" * 24] * 23)))
    assert resized(written(png(24, 24, 8, 0, [bytes(24)] * 24))).getextrema() == (0, 0)


def test_an_interlaced_png_is_whole_with_all_its_passes(written):
    def interlaced(rows):
        return png(3, 3, 8, 0, rows).replace(
            chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 3, 8, 0, 0, 0, 0)),
            chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 3, 8, 0, 0, 0, 1)),
        )

    rows = [b"\7" * length for length in (1, 1, 2, 1, 1, 3)]
    assert resized(written(interlaced(rows))).getextrema() == (7, 7)
    assert "truncated" in failure(written(interlaced(rows[:-1])))


def test_a_webp_that_is_cut_within_its_metadata_is_resized(written):
    data = encoded(noise(), "webp", lossless=True, exif=orientation(1), xmp=bytes(100))
    assert_same(resized(written(data[:-50])), noise().resize(SIZE, LANCZOS))
    assert_same(resized(written(data[:-115]), warning="EXIF"), noise().resize(SIZE, LANCZOS))


@needs("avif")
def test_avif_with_damaged_exif_is_resized_and_turned(written):
    exif = orientation(6)
    exif[0x010F] = "a maker"
    data = encoded(noise(), "avif", exif=exif)
    assert resized(written(data.replace(b"MM\0*", b"????"))).size == SIZE[::-1]


@needs("avif")
def test_avif_is_known_by_a_compatible_brand_and_keeps_full_chroma(written):
    data = encoded(noise(), "avif", subsampling="4:4:4").replace(b"ftypavif", b"ftypmif1")
    result = result_of(written(data)).read_bytes()
    assert result[4:12] == b"ftypavif" and result[result.index(b"av1C") + 6] & 0x0C == 0


@pytest.mark.parametrize(("name", "is_bare"), [("a.jp2", False), ("a.j2k", True), ("a.j2c", True)])
def test_jpeg_2000_keeps_its_container(written, name, is_bare):
    data = encoded(noise("RGBA"), "jpeg2000", no_jp2=is_bare)
    assert result_of(written(data, name)).read_bytes()[:4] == data[:4]


def test_jpeg_2000_that_would_lose_its_meaning_is_refused(written):
    assert "signed" in failure(written(encoded(noise("L"), "jpeg2000", signed=True)))
    assert "4 bands" in failure(written(encoded(noise("RGBA"), "jpeg2000").replace(b"cdef", b"free")))


def test_a_pfm_keeps_its_scale(written):
    path = written(b"Pf\n24 24\n0.5\n" + np.full(24 * 24, 3, ">f4").tobytes(), "a.pfm")
    assert (resized(path).info["scale"], resized(path).getpixel((0, 0))) == (0.5, 3)
