"""JPEGs that are cut short, damaged in their metadata, of rare kinds, or decoded as drafts."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageOps, JpegImagePlugin

from tests.cli.images.support import LANCZOS, SIZE, assert_same, encoded, failure, read, resized, result_of
from tests.cli.support import SRGB, noise, orientation

END = b"\xff\xd9"
KINDS = {
    "baseline": ("RGB", {}),
    "optimised": ("RGB", {"optimize": True, "subsampling": 0}),
    "grey": ("L", {}),
    "CMYK": ("CMYK", {}),
    "progressive": ("RGB", {"progressive": True}),
    "restarts": ("RGB", {"restart_marker_blocks": 1}),
    "progressive with restarts": ("L", {"progressive": True, "restart_marker_rows": 1}),
}


@pytest.fixture(params=KINDS)
def whole(request):
    mode, options = KINDS[request.param]
    return encoded(noise(mode), "jpeg", quality=95, **options)


def segment(marker, body):
    return bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + body


@pytest.mark.parametrize("ending", [END, b"", bytes(9000)], ids=["end marker", "nothing", "zeros"])
def test_a_cut_anywhere_fails(written, whole, ending):
    # Before an end marker, a progressive file may lack the last bits of its last few blocks.
    for length in range(100, len(whole) - (200 if ending == END else 4), len(whole) // 19):
        assert "truncated" in failure(written(whole[:length] + ending)), length


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_cut_in_the_last_block_fails(written, mode):
    whole = encoded(noise(mode), "jpeg", quality=95)
    for lost in range(2, 24):
        assert "truncated" in failure(written(whole[: -2 - lost] + END)), lost


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_our_decoder_reads_a_baseline_file(written, runs, mode):
    path = written(encoded(noise(mode), "jpeg"))
    resized(path)  # for the probe
    runs.clear()
    assert_same(resized(path, "--format", "png"), read(path).resize(SIZE, LANCZOS))
    assert "idct" in runs.take()


def test_a_cut_between_two_scans_fails(written):
    whole = encoded(noise(), "jpeg", progressive=True)
    assert "truncated" in failure(written(whole[: whole.rindex(b"\xff\xc4")] + END))


def test_a_cut_at_a_restart_marker_fails(written):
    for progressive in (False, True):
        whole = encoded(noise(), "jpeg", restart_marker_rows=1, progressive=progressive)
        assert "truncated" in failure(written(whole[: whole.rindex(b"\xff\xd1")] + END))


def test_a_lost_restart_interval_fails(written):
    whole = encoded(noise(), "jpeg", restart_marker_blocks=1)
    assert "truncated" in failure(written(whole[: whole.index(b"\xff\xd2")] + whole[whole.index(b"\xff\xd3") :]))


@pytest.mark.parametrize("ending", [END, b"", b"\xff", bytes(99), b"\xff\xff" + END, END + b"a video\xff\xd8\xff"])
def test_a_whole_picture_is_resized_however_its_file_ends(written, whole, ending):
    expected = read(written(whole)).resize(SIZE, LANCZOS)
    assert_same(resized(written(whole[:-2] + ending), "--format", "tiff"), expected)


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_a_flat_picture_is_not_taken_for_a_cut_one(saved, options):
    for side in (1, 8, 200):
        assert resized(saved(Image.new("L", (side, side), 128), "a.jpg", **options)).getextrema() == (128, 128)


@pytest.mark.parametrize(
    "extra",
    [
        segment(0xE0, b"JFIF\0"),
        segment(0xEE, b"Adobe"),
        segment(0xED, b"Photoshop 3.0\08BIM\x04\x04"),
        segment(0xE2, b"ICC_PROFILE\0"),
        segment(0xFE, b"\xff\xd9" * 30000) * 20,
        segment(0xE1, b"a thumbnail" + encoded(noise(seed=1), "jpeg")),
        segment(0xFE, b"") + b"junk\xff\x01",
    ],
    ids=range(7),
)
def test_metadata_that_is_dropped_cannot_fail_the_picture(written, extra):
    whole = encoded(noise(), "jpeg")
    assert result_of(written(whole[:2] + extra + whole[2:])).read_bytes() == result_of(written(whole)).read_bytes()


def test_a_profile_is_found_in_pieces_twice_and_after_the_frame(written):
    whole = encoded(noise(), "jpeg")
    pieces = [
        segment(0xE2, b"ICC_PROFILE\0" + head + part) for head, part in ((b"\2\2", SRGB[99:]), (b"\1\2", SRGB[:99]))
    ]
    scan = whole.index(b"\xff\xda")
    assert resized(written(whole[:scan] + b"".join(pieces * 2) + whole[scan:])).info["icc_profile"] == SRGB
    resized(written(whole[:scan] + pieces[0] + whole[scan:]), warning="profile is damaged")


@pytest.mark.parametrize(("subsampling", "expected"), [("4:4:4", 0), ("4:2:2", 2), ("4:2:0", 2)])
def test_full_chroma_is_kept(saved, subsampling, expected):
    assert JpegImagePlugin.get_sampling(resized(saved(noise(), "a.jpg", subsampling=subsampling))) == expected


@pytest.mark.parametrize(
    ("frame", "name"), [(b"\xff\xc1\0\x11\x0c", "12-bit JPEG"), (b"\xff\xf7\0\x11\x08", "JPEG-LS")]
)
def test_a_kind_that_pillow_cannot_read_is_named(written, frame, name):
    message = failure(written(encoded(noise(), "jpeg").replace(b"\xff\xc0\0\x11\x08", frame), "a.jpg"))
    assert name in message and "convert it" in message


def test_a_draft_is_decoded_at_a_smaller_scale(saved):
    path = saved(noise(height=400, width=1000), "a.jpg")
    drafted = read(path)
    drafted.draft(None, (60, 24))
    assert drafted.size == (125, 50)
    assert_same(resized(path, "--draft", "--format", "png"), drafted.resize((60, 24), LANCZOS))


@pytest.mark.parametrize("value", range(1, 9))
def test_a_draft_keeps_the_picture_in_place(saved, value):
    pixels = np.zeros((129, 137), np.uint8)
    pixels[96:], pixels[:, 104:] = 120, 250
    path = saved(Image.fromarray(pixels), "a.jpg", quality=100, exif=orientation(value))
    full = ImageOps.exif_transpose(read(path)).resize((16, 16), LANCZOS)
    result = resized(path, "--draft", "--size", "16x16", "--format", "png")
    assert np.abs(np.asarray(result, int) - full).max() <= 24


def test_a_draft_shows_no_padding(written):
    """Some encoders fill the last blocks with black."""
    padded = Image.new("L", (136, 136))
    padded.paste(200, (0, 0, 129, 130))
    data = encoded(padded, "jpeg", quality=100).replace(struct.pack(">HH", 136, 136), struct.pack(">HH", 130, 129), 1)
    assert resized(written(data), "--draft", "--size", "16", "--format", "png").getextrema() == (200, 200)


def test_pixels_that_are_not_square_stay_so(saved):
    path = saved(noise(), "a.jpg", dpi=(200, 100), exif=orientation(6))
    assert resized(path).info["dpi"] == (100, 200)
    assert "dpi" not in resized(saved(noise(), "b.jpg", dpi=(300, 300))).info
    assert resized(path, "--format", "webp", warning="not square").size == (24, 32)
