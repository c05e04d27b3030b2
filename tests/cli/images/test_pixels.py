"""What comes out of each kind of image, against Pillow itself."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from resizefast._cli.arguments import parse
from resizefast._cli.formats import FORMATS, named_by
from resizefast._cli.images.sizes import result_size
from resizefast._cli.job import Status
from resizefast._conventions import INTERPOLATIONS
from tests.cli.images.support import (
    LANCZOS,
    SIZE,
    WRITABLE,
    assert_same,
    attempt,
    failure,
    read,
    resized,
    through,
)
from tests.cli.support import SRGB, label_map, noise, orientation, png, save_animation


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize(("flags", "quality"), [((), 95), (("--quality", "60"), 60)])
def test_jpeg_is_what_a_pillow_script_writes(saved, runs, mode, flags, quality):
    path = saved(noise(mode), "a.jpg")
    assert_same(resized(path, *flags), through(read(path).resize(SIZE, LANCZOS), "jpeg", quality=quality))
    assert runs.take()


def test_linear_light_keeps_the_brightness_of_a_chequerboard(saved):
    board = Image.fromarray((np.indices((48, 64)).sum(0) % 2 * 255).astype(np.uint8))
    path = saved(board, "a.png")
    assert resized(path, "--interpolation", "box").getextrema() == (128, 128)
    assert resized(path, "--interpolation", "box", "--linear-light").getextrema() == (188, 188)
    gamma = PngImagePlugin.PngInfo()
    gamma.add(b"gAMA", struct.pack(">I", 100000))
    for other in (saved(noise("CMYK"), "b.jpg"), saved(noise("F"), "b.tif"), saved(board, "b.png", pnginfo=gamma)):
        assert "--linear-light" in failure(other, "--linear-light")
    with pytest.raises(SystemExit):
        parse(["a", "b", "--size", "9", "--linear-light", "--draft"])


@pytest.mark.parametrize("name", INTERPOLATIONS)
def test_every_interpolation(saved, name):
    member = name.removesuffix("-exact").upper()
    if member not in Image.Resampling.__members__:
        pytest.skip(f"this Pillow has no {member}")
    result = resized(saved(noise(), "a.png"), "--interpolation", name)
    assert_same(result, noise().resize(SIZE, Image.Resampling[member]))


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *[(mode, "a.png") for mode in ("L", "LA", "RGBA")],
        *[(mode, "a.tif") for mode in ("RGBA", "CMYK", "F")],
        *[("RGB", f"a.{suffix}") for suffix in ("bmp", "ppm", "tga", "jp2")],
    ],
)
def test_lossless_formats_keep_mode_and_pixels(saved, mode, name):
    path = saved(noise(mode), name)
    result = resized(path)
    assert result.format == read(path).format
    assert_same(result, noise(mode).resize(SIZE, LANCZOS))


def test_lossless_webp_stays_lossless_even_behind_a_long_profile(saved):
    path = saved(noise(), "a.webp", lossless=True, icc_profile=SRGB + bytes(9001))
    assert_same(resized(path), noise().resize(SIZE, LANCZOS))


def test_lossy_webp_takes_the_quality(saved):
    path = saved(noise(), "a.webp")
    assert_same(resized(path), through(read(path).resize(SIZE, LANCZOS), "webp", quality=95))


@pytest.mark.parametrize("value", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_orientation_is_applied_once(saved, name, value):
    path = saved(noise(), name, exif=orientation(value))
    upright = ImageOps.exif_transpose(read(path))
    result = resized(path, "--format", "png")
    assert_same(result, upright.resize(SIZE[::-1] if value > 4 else SIZE, LANCZOS))
    assert resized(path).getexif().get(0x0112, 1) == 1


@pytest.mark.parametrize("value", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_no_orient_gives_every_reader_the_stored_pixels(saved, name, value):
    path = saved(noise(), name, exif=orientation(value))
    stored = read(saved(noise(), f"plain-{name}"))
    assert_same(resized(path, "--no-orient", "--format", "png"), stored.resize(SIZE, LANCZOS))
    assert resized(path, "--no-orient").getexif().get(0x0112, 1) == 1


def test_height_and_width_are_those_of_the_upright_picture(saved):
    path = saved(noise(height=480, width=640), "a.jpg", exif=orientation(6))
    assert resized(path, "--size", "100x30").size == resized(path, "--size", "100x30", "--draft").size == (30, 100)


def test_damaged_exif_does_not_cost_the_picture(saved):
    path = saved(noise(), "a.png", exif=b"Exif\0\0not a directory")
    assert_same(resized(path, warning="EXIF"), noise().resize(SIZE, LANCZOS))


@pytest.mark.parametrize("name", [name for name in WRITABLE if "profile" in FORMATS[name].holds and name != "jpeg2000"])
def test_colour_profile_is_kept(saved, name):
    flags = ("--format", name, "--interpolation", "box")
    assert resized(saved(noise(), "a", name, icc_profile=SRGB)).info["icc_profile"] == SRGB
    assert resized(saved(label_map(), "b.png", icc_profile=SRGB), *flags).info["icc_profile"] == SRGB


def test_png_gamma_and_primaries_are_kept(saved):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 55555))
    chunks.add(b"cHRM", struct.pack(">8I", *range(10001, 90001, 10000)))
    path = saved(noise(), "a.png", pnginfo=chunks)
    assert resized(path).info == read(path).info != {}


def test_a_grey_profile_is_applied_when_the_format_has_only_rgb(saved):
    tags = {b"kTRC": b"curv" + struct.pack(">III", 0, 0, 0), b"wtpt": b"XYZ " + bytes(4) + SRGB[68:80]}
    table, data = struct.pack(">I", 2), b""
    for name, value in tags.items():
        table += name + struct.pack(">II", 156 + len(data), len(value))
        data += value
    linear_grey = struct.pack(">I", 156 + len(data)) + SRGB[4:16] + b"GRAY" + SRGB[20:128] + table + data
    path = saved(Image.new("L", (64, 48), 128), "a.png", icc_profile=linear_grey)
    result = resized(path, "--format", "webp", warning="from L to RGB")
    assert not result.info.get("icc_profile")
    assert result.getpixel((5, 5)) == pytest.approx((188, 188, 188), abs=2)  # half the light, in sRGB


@pytest.mark.parametrize("name", ["a.png", "a.tif", "big-endian.tif", "a.pgm"])
def test_16_bit_grey_keeps_its_depth_and_does_not_wrap(saved, name):
    step = np.tile(np.repeat(np.array([1000, 65535], np.uint16), 32), (48, 1))
    stored = step.astype({"big-endian.tif": ">u2", "a.pgm": np.int32}.get(name, "<u2"))
    exact = np.asarray(Image.fromarray(step.astype(np.float32)).resize(SIZE, LANCZOS))
    assert exact.max() > 66000
    result = np.asarray(resized(saved(Image.fromarray(stored), name)))
    assert np.abs(result - exact.clip(0, 65535)).max() <= 1


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(png(4, 4, 16, 2, [bytes(24)] * 4), id="RGB"),
        pytest.param(png(4, 4, 16, 4, [bytes(16)] * 4), id="grey and alpha"),
        pytest.param(png(4, 4, 16, 6, [bytes(32)] * 4), id="RGBA"),
        pytest.param(b"P6\n# remark\n4 4\n65535\n" + bytes(96), id="PPM"),
    ],
)
def test_16_bit_colour_loses_its_low_bits_only_to_a_format_of_8_bits(written, data):
    path = written(data)
    assert "more than 8 bits" in failure(path) and "--format jpeg" in failure(path, "--format", "tiff")
    assert "values would change" in failure(path, "--format", "tga", "--interpolation", "nearest")
    assert resized(path, "--format", "tga", warning="more than 8 bits").size == (24, 24)


@pytest.mark.parametrize("name", ["a.tif", "a.jp2", "a.avif"])
def test_deep_colour_is_reported_in_other_formats(tmp_path, name):
    cv2 = pytest.importorskip("cv2", reason="OpenCV writes these files")
    if not cv2.haveImageWriter(name) or named_by(name).name not in WRITABLE:
        pytest.skip(f"this OpenCV cannot write {name}, or this Pillow cannot read it")
    flags = [cv2.IMWRITE_AVIF_DEPTH, 10] if name == "a.avif" else []
    assert cv2.imwrite(str(tmp_path / name), np.full((48, 64, 3), 1000, np.uint16), flags)
    assert resized(tmp_path / name, "--format", "webp", warning="more than 8 bits").size == SIZE
    assert attempt(tmp_path / name)[0].status is (Status.FAILED if name == "a.jp2" else Status.RESIZED)


def test_palette_is_filtered_in_colour_if_a_filter_is_named(saved):
    result = resized(saved(label_map(), "a.png"), "--interpolation", "lanczos")
    assert_same(result, label_map().convert("RGB").resize(SIZE, LANCZOS))


@pytest.mark.parametrize(
    ("image", "key", "mode"),
    [(label_map(), 3, "RGBA"), (label_map().convert("L"), 0, "LA"), (noise(), noise().getpixel((1, 1)), "RGBA")],
)
def test_a_transparent_colour_becomes_alpha_or_stays_a_key(saved, image, key, mode):
    path = saved(image, "a.png", transparency=key)
    assert_same(resized(path, "--interpolation", "lanczos"), read(path).convert(mode).resize(SIZE, LANCZOS))
    assert resized(path, "--interpolation", "nearest").info["transparency"] == key


def test_one_bit_images_are_filtered_in_grey(saved):
    assert_same(resized(saved(noise("1"), "a.png")), noise("1").convert("L").resize(SIZE, LANCZOS))


@pytest.mark.parametrize("name", WRITABLE)
@pytest.mark.parametrize("interpolation", ["nearest", "lanczos"])
@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16"])
def test_every_mode_reaches_every_format_looking_the_same(saved, mode, interpolation, name):
    if mode == "I;16":
        image = Image.fromarray(np.full((48, 64), 100 * 257, np.uint16))
    else:
        image = Image.new("L", (64, 48), 255 if mode == "1" else 100).convert(mode)
    outcome, path = attempt(saved(image, "a.tif"), "--format", name, "--interpolation", interpolation)
    if (mode, interpolation) == ("I;16", "nearest") and mode not in FORMATS[name].modes:
        assert outcome.status is Status.FAILED and "16-bit values" in outcome.messages[0]
        return
    assert outcome.status is Status.RESIZED, outcome
    result = read(path)
    grey = np.asarray(result) / 257 if result.mode.startswith("I") else np.asarray(result.convert("L"))
    assert (result.format.lower(), result.size) == (name, SIZE)
    assert grey == pytest.approx(np.full((24, 32), 255 if mode == "1" else 100), abs=2)


def test_what_a_format_cannot_hold_is_reported(saved):
    clear = saved(Image.new("RGBA", (64, 48)), "clear.png")
    assert resized(clear, "--format", "jpeg", warning="over white").getpixel((0, 0)) == (255, 255, 255)
    resized(saved(noise("I;16"), "a.png"), "--format", "jpeg", warning="scaled to 8 bits")
    resized(saved(noise("CMYK"), "a.jpg"), "--format", "png", warning="from CMYK to RGB")
    resized(saved(noise(), "b.jpg", icc_profile=SRGB), "--format", "bmp", warning="converted to sRGB")
    resized(saved(label_map(), "b.png"), "--format", "jpeg", "--interpolation", "nearest", warning="in colour")


def test_floats_are_not_squeezed_into_8_bits(saved):
    assert "--format tiff" in failure(saved(noise("F"), "a.tif"), "--format", "png")


def test_frames_are_never_dropped_in_silence(tmp_path, saved):
    pair = saved(noise(), "pair.jpg", "mpo", save_all=True, append_images=[noise()])
    save_animation(tmp_path / "a.gif")
    assert "cannot hold this file's animation" in failure(tmp_path / "a.gif", "--format", "jpeg")
    assert resized(pair, warning="only the main picture").format == "JPEG"


def test_each_page_of_a_tiff_keeps_its_shape_and_mode(saved):
    path = saved(noise(), "a.tif", save_all=True, append_images=[noise("L", 80, 40)], compression="tiff_lzw")
    result = resized(path)
    assert_same(result, noise().resize(SIZE, LANCZOS))
    result.seek(1)
    assert_same(result, noise("L", 80, 40).resize((24, 48), LANCZOS))


def test_the_pixel_limit_covers_source_result_and_frames(tmp_path, saved):
    path = saved(noise(), "a.png")
    save_animation(tmp_path / "a.gif")
    assert "(48x64) has more than 3071 pixels; raise --max-pixels" in failure(path, "--max-pixels", "3071")
    assert "more than 100 pixels; raise --max-pixels" in failure(path, "--max-pixels", "100")
    assert "the result (100000x100000)" in failure(path, "--size", "100000x100000")
    assert "all its frames" in failure(tmp_path / "a.gif", "--size", "48", "--max-pixels", "10000")
    assert resized(path, "--max-pixels", "3072").size == SIZE


@pytest.mark.parametrize("name", WRITABLE)
def test_a_file_cut_short_fails(saved, name):
    path = saved(noise(), f"a{FORMATS[name].suffixes[0]}")
    data = path.read_bytes()
    for length in (0, 3, 30, len(data) // 2):
        path.write_bytes(data[:length])
        assert failure(path)


@pytest.mark.parametrize(
    ("flags", "shape", "expected"),
    [
        ("--size 256", (375, 500), (256, 341)),
        ("--size 256", (500, 375), (341, 256)),
        ("--size 20X30", (500, 375), (20, 30)),
        ("--size 256 --max-size 300", (375, 500), (225, 300)),
        ("--max-size 100", (1, 900), (1, 100)),
        ("--size 256 --no-enlarge", (100, 500), (100, 500)),
        ("--size 256 --max-size 300 --no-enlarge", (100, 600), (50, 300)),
        ("--size 50%", (375, 501), (188, 251)),
        ("--size 0.1%", (375, 5000), (1, 5)),
        ("--size 250%", (10, 20), (25, 50)),
        ("--size 250% --no-enlarge", (10, 20), (10, 20)),
        ("--size 50% --max-size 100", (300, 400), (75, 100)),
        ("--size 50% --max-size 999", (300, 400), (150, 200)),
        ("--size 200x200 --no-enlarge", (100, 500), (100, 200)),
    ],
)
def test_sizes(flags, shape, expected):
    assert result_size(*shape, parse(["source", "target", *flags.split()]).settings) == expected
