"""Frames, their timing and the loop count."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from resizefast._cli.formats import FORMATS
from tests.cli.images.support import WRITABLE, failure, read, resized, result_of
from tests.cli.support import noise, save_animation

ANIMATED = [name for name in WRITABLE if FORMATS[name].frames == "animation"]


@pytest.mark.parametrize("to", ANIMATED)
@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_animations_keep_frames_timing_and_transparency(tmp_path, suffix, to):
    save_animation(tmp_path / f"a.{suffix}")
    result = resized(tmp_path / f"a.{suffix}", "--format", to)
    seen = []
    for frame in ImageSequence.Iterator(result):
        alpha = frame.convert("RGBA").getchannel("A")
        seen.append((frame.size, [alpha.getpixel((x, 12)) > 127 for x in (8, 24, 40)], frame.info["duration"]))
    assert seen == [((48, 24), [x == index for x in range(3)], time) for index, time in enumerate([50, 120, 300])]


def test_an_animated_webp_of_opaque_rectangles_keeps_its_transparency(tmp_path):
    save_animation(tmp_path / "a.webp")
    assert resized(tmp_path / "a.webp", "--interpolation", "nearest").getpixel((40, 12))[3] == 0


@pytest.mark.parametrize(("options", "plays"), [({}, 1), ({"loop": 0}, 0), ({"loop": 2}, 3)])
def test_animations_play_as_often_as_before(tmp_path, options, plays):
    save_animation(tmp_path / "a.gif", **options)
    assert resized(tmp_path / "a.gif").info.get("loop") == options.get("loop")
    assert resized(tmp_path / "a.gif", "--format", "webp").info["loop"] == plays


def test_the_still_picture_of_an_apng_stays_out_of_the_animation(tmp_path):
    save_animation(tmp_path / "a.png", default_image=True, duration=[120, 300])
    result = resized(tmp_path / "a.png")
    assert (result.default_image, result.n_frames) == (True, 3)
    assert resized(tmp_path / "a.png", "--format", "gif", warning="still picture").n_frames == 2


@pytest.mark.parametrize("to", ANIMATED)
@pytest.mark.parametrize("plays", [0, 1, 3])
def test_the_loop_count_survives_every_format(tmp_path, to, plays):
    save_animation(tmp_path / "a.webp", loop=plays)
    there = result_of(tmp_path / "a.webp", "--format", to)
    assert resized(there, "--format", "webp").info["loop"] == plays


@pytest.mark.skipif("avif" not in WRITABLE, reason="this Pillow has no AVIF")
def test_an_avif_track_lasts_for_all_its_plays_and_has_no_date(tmp_path):
    save_animation(tmp_path / "a.webp", loop=3)
    data = result_of(tmp_path / "a.webp", "--format", "avif").read_bytes()
    assert struct.unpack_from(">QQ8xQ", data, data.index(b"tkhd") + 8) == (0, 0, 3 * 470)


@pytest.mark.parametrize("to", ANIMATED)
def test_rounding_does_not_add_up_over_the_frames(saved, to):
    first, *rest = (noise(seed=seed) for seed in range(30))
    path = saved(first, "a.png", save_all=True, append_images=rest, duration=33.4)

    def length(image):
        return sum(frame.copy().info["duration"] for frame in ImageSequence.Iterator(image))

    assert length(resized(path, "--format", to, "--size", "8")) == pytest.approx(length(read(path)), abs=3)


def test_a_16_bit_animation_keeps_its_values(saved):
    first, second = (Image.fromarray(np.full((48, 64), value, np.uint16)) for value in (100, 40000))
    result = resized(saved(first, "a.png", save_all=True, append_images=[second]))
    assert [frame.getpixel((3, 3)) for frame in ImageSequence.Iterator(result)] == [100, 40000]


def test_an_animation_cut_short_fails(tmp_path, written):
    for suffix in ("gif", "png", "webp"):
        save_animation(tmp_path / f"a.{suffix}")
        data = (tmp_path / f"a.{suffix}").read_bytes()
        for length in range(20, len(data) - 24, 7):
            is_between_frames = suffix == "gif" and data[length - 1 : length + 1] in (b"\0!", b"\0,")
            assert is_between_frames or failure(written(data[:length], f"cut.{suffix}")), length
