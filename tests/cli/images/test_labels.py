"""Label maps keep their values."""

import numpy as np
import pytest
from PIL import Image

from tests.cli.images.support import EXACT, NEAREST, SIZE, assert_same, encoded, failure, read, resized, result_of
from tests.cli.support import chunk, label_map, noise, png


@pytest.mark.parametrize("flags", [(), EXACT])
@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tif", "a.bmp", "a.tga"])
def test_a_palette_image_keeps_its_indices(saved, name, flags):
    result = resized(saved(label_map(), name, optimize=False), *flags)
    assert_same(result, label_map().resize(SIZE, NEAREST))
    assert result.getpalette() == label_map().getpalette()


def test_a_gif_whose_palette_is_its_indices_is_a_label_map_too(saved):
    labels = Image.fromarray(np.asarray(label_map()))
    result = resized(saved(labels, "a.gif", optimize=False))
    assert np.array_equal(result, labels.resize(SIZE, NEAREST))


@pytest.mark.parametrize("name", ["png", "gif", "bmp", "tiff"])
@pytest.mark.parametrize("palette", [b"\1\2\3\4\5\6", b"\0\0\0\xff\xff\xff"])
@pytest.mark.parametrize("highest", [1, 255])
def test_indices_survive_a_short_palette(written, name, palette, highest):
    path = written(png(24, 24, 8, 3, [bytes([0, 1, highest] * 8)] * 24, chunk(b"PLTE", palette)))
    assert np.asarray(resized(path, "--format", name))[0, :3].tolist() == [0, 1, highest]


def test_an_8_bit_bmp_of_black_and_white_is_read_by_its_depth(saved):
    mask = Image.frombytes("P", (24, 24), b"\0\1\1" * 8 * 24)
    mask.putpalette(b"\0\0\0\xff\xff\xff")
    result = resized(saved(mask, "a.bmp"))
    assert (result.tobytes(), result.getpalette()[:6]) == (mask.tobytes(), mask.getpalette())


@pytest.mark.parametrize("name", ["jpeg", "webp", "ppm"])
def test_a_format_without_a_palette_needs_a_word_from_the_user(saved, name):
    path = saved(label_map(), "a.png")
    assert "--interpolation lanczos" in failure(path, "--format", name)
    assert resized(path, "--format", name, "--interpolation", "lanczos").mode == "RGB"


@pytest.mark.parametrize(("depth", "row", "values"), [(2, b"\x1b", [0, 1, 2, 3]), (4, b"\x01\x2f", [0, 1, 2, 15])])
def test_few_greys_keep_their_depth_and_key(written, depth, row, values):
    key = chunk(b"tRNS", b"\0\1")
    path = written(png(24, 24, depth, 0, [row * 6] * 24, key))
    result = result_of(path, *EXACT)
    assert result.read_bytes()[24:26] == bytes([depth, 0]) and key in result.read_bytes()
    assert_same(read(result), read(path))
    assert np.asarray(resized(path))[0, :4, 1].tolist() == [255, 0, 255, 255]
    plain = written(png(24, 24, depth, 0, [row * 6] * 24))
    assert np.asarray(resized(plain, *EXACT, "--format", "tiff", warning="are kept"))[0, :4].tolist() == values


@pytest.mark.parametrize("key", [0, 1])
def test_one_bit_keeps_its_key(written, key):
    tag = chunk(b"tRNS", bytes([0, key]))
    path = written(png(24, 24, 1, 0, [b"\x55" * 3] * 24, tag))
    assert tag in result_of(path, *EXACT).read_bytes()
    assert np.asarray(resized(path))[0, :2, 1].tolist() == [255 * key, 255 * (1 - key)]


@pytest.mark.parametrize(("maximum", "dtype"), [(20, "u1"), (1023, ">u2")])
@pytest.mark.parametrize("flags", [(), EXACT])
def test_a_pgm_keeps_its_maximum(written, maximum, dtype, flags):
    step = np.tile(np.repeat(np.array([7, maximum], dtype), 32), (48, 1))
    path = written(b"P5\n# made by a sensor\n64 48\n%d\n" % maximum + step.tobytes(), "a.pgm")
    header, data = b"P5\n32 24\n%d\n" % maximum, result_of(path, *flags).read_bytes()
    values = np.frombuffer(data[len(header) :], dtype)
    assert data.startswith(header) and (values[0], values[-1], values.max()) == (7, maximum, maximum)
    other = np.asarray(resized(path, "--format", "png", *flags, warning="are kept" if flags else None))
    assert other[0, -1] == (maximum if flags else np.iinfo(dtype).max)


def test_a_12_bit_jpeg_2000_keeps_its_values(written):
    codecs = pytest.importorskip("imagecodecs")
    path = written(codecs.jpeg2k_encode(np.full((48, 64), 1001, np.uint16), bitspersample=12, level=0))
    assert resized(path, *EXACT, warning="0 to 4095 are kept").getpixel((0, 0)) == 1001
    assert resized(path).getpixel((0, 0)) == round(1001 / 4095 * 65535)


def test_16_bits_are_not_squeezed_or_blended_with_their_key(saved, written):
    assert "16-bit values" in failure(saved(noise("I;16"), "a.png"), "--format", "bmp", *EXACT)
    key = chunk(b"tRNS", b"\1\2")
    path = written(png(24, 24, 16, 0, [b"\1\2\3\4" * 12] * 24, key))
    assert "nearest" in failure(path)
    assert key in result_of(path, *EXACT).read_bytes()


def test_a_pbm_stays_one(written):
    page = Image.new("1", (64, 48), 1)
    page.paste(0, (0, 0, 32, 48))
    assert_same(resized(written(encoded(page, "ppm"), "a.pbm")), page.resize(SIZE))
