"""What a file says of its colours reaches the result, or its pixels, or the user."""

import struct

import pytest
from PIL import Image

from tests.cli.images.support import EXACT, WRITABLE, encoded, failure, resized, result_of
from tests.cli.support import SRGB, chunk, noise, png

HDR = chunk(b"cICP", bytes([9, 16, 0, 1]))
SWAPPED = SRGB.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")  # red is blue


def tagged(tags):
    return png(64, 48, 8, 2, [bytes([200, 100, 50]) * 64] * 48, tags)


def test_png_keeps_its_hdr_tags(written):
    tags = HDR + chunk(b"mDCV", bytes(range(24))) + chunk(b"cLLI", bytes(range(8)))
    assert tags in result_of(written(tagged(tags))).read_bytes()


@pytest.mark.parametrize("name", [name for name in ("avif", "heif") if name in WRITABLE])
def test_code_points_travel_between_formats(written, name):
    there = result_of(result_of(written(tagged(HDR)), "--format", name))
    assert b"nclx\0\x09\0\x10" in there.read_bytes()
    assert HDR in result_of(there, "--format", "png").read_bytes()
    assert "HDR" in failure(there, "--format", "jpeg")


@pytest.mark.parametrize("tag", [HDR, chunk(b"gAMA", struct.pack(">I", 100_000))], ids=["cICP", "gAMA"])
def test_a_tag_that_the_format_cannot_hold_is_a_refusal(written, tag):
    assert "--format png" in failure(written(tagged(tag)), "--format", "webp")
    assert resized(written(tagged(tag)), "--format", "bmp", *EXACT, warning="dropped").getpixel((0, 0)) == (
        200,
        100,
        50,
    )


@pytest.mark.parametrize(
    "tag", [chunk(b"cICP", bytes([1, 13, 0, 1])), chunk(b"gAMA", struct.pack(">I", 45455))], ids=["cICP", "gAMA"]
)
def test_a_tag_that_says_srgb_may_go(written, tag):
    assert resized(written(tagged(tag)), "--format", "bmp").getpixel((0, 0)) == (200, 100, 50)


@pytest.mark.parametrize("name", ["bmp", "gif", "ppm", "tga"])
def test_a_profile_is_applied_where_it_cannot_be_written(saved, name):
    path = saved(Image.new("RGB", (64, 48), (200, 100, 50)), "a.png", icc_profile=SWAPPED)
    result = resized(path, "--format", name, warning="converted to sRGB").convert("RGB")
    assert result.getpixel((0, 0)) == pytest.approx((50, 100, 200), abs=1)


def test_jpeg_2000_keeps_its_profile(saved):
    there = result_of(result_of(saved(noise(), "a.png", icc_profile=SWAPPED), "--format", "jpeg2000"))
    assert b"colr\2\0\0" + SWAPPED in there.read_bytes()
    assert resized(there, "--format", "png").info["icc_profile"] == SWAPPED


def bmp(pixel, masks, profile=b""):
    pixels = pixel * 24 * 24
    header = struct.pack("<IiiHHII16x4I", 124, 24, 24, 1, 32, 3, len(pixels), *masks)
    header += struct.pack("<4s52xII4x", b"DEBM" if profile else b"BGRs", 124 + len(pixels), len(profile))
    return b"BM" + struct.pack("<I4xI", 138 + len(pixels) + len(profile), 138) + header + pixels + profile


def test_a_bmp_loses_neither_its_profile_nor_its_alpha(written):
    masks = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
    assert resized(written(bmp(b"\1\2\3\xff", masks, SWAPPED)), "--format", "png").info["icc_profile"] == SWAPPED
    clear = written(bmp(b"\1\2\3\x80", masks))
    assert "--format png" in failure(clear)
    assert resized(clear, "--format", "png").getpixel((0, 0)) == (3, 2, 1, 128)


def test_a_damaged_profile_does_not_fail_the_picture(written):
    assert resized(written(tagged(chunk(b"iCCP", b"name\0\0junk"))), warning="profile is damaged").size == (32, 24)
    path = written(encoded(noise("CMYK"), "jpeg", icc_profile=bytes(200)))
    assert resized(path, "--format", "png", warning="profile is damaged").mode == "RGB"
