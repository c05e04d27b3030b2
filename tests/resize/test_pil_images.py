"""What a PIL image is besides its pixels, and the slower route to those."""

import io
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import resizefast as rf
from resizefast._adapters import pil_memory
from tests.support.images import SERVED_MODES, assert_same, noise, pil_noise
from tests.support.peers import PILLOW_FILTERS, by_pillow
from tests.support.strategies import resizes


def hide_memory(monkeypatch):
    monkeypatch.setattr(pil_memory, "LAYOUT", None)


@pytest.fixture(params=["in place", "through copies"])
def route(request, monkeypatch):
    assert pil_memory.LAYOUT is not None
    if request.param == "through copies":
        hide_memory(monkeypatch)


def reopened(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return Image.open(file)


@pytest.mark.parametrize("mode", [*SERVED_MODES, "I", "F"])
@settings(max_examples=20)
@given(shapes=resizes(), interpolation=st.sampled_from(PILLOW_FILTERS))
def test_the_slower_route(monkeypatch, runs, mode, shapes, interpolation):
    hide_memory(monkeypatch)
    image, interpolation = pil_noise(mode, *shapes[0]), "nearest" if mode in ("I", "F") else interpolation
    ours = rf.resize(image, shapes[1], interpolation)
    runs.take()
    assert_same(ours, by_pillow(image, shapes[1], interpolation))


def with_rgba_palette():
    image = pil_noise("P", 30, 40)
    image.putpalette(noise(1024).tobytes(), "RGBA")
    return image


COLOURED = {
    "P": lambda: pil_noise("P", 30, 40),
    "PA": lambda: pil_noise("PA", 30, 40),
    "no palette": lambda: Image.frombytes("P", (40, 30), noise(1200).tobytes()),
    "RGBA palette": with_rgba_palette,
    "quantised": lambda: pil_noise("RGBA", 30, 40).quantize(17),
    "GIF": lambda: reopened(pil_noise("RGB", 30, 40).quantize(5), "GIF", transparency=2),
    "PNG, one clear index": lambda: reopened(pil_noise("RGB", 30, 40).quantize(5), "PNG", transparency=2),
    "PNG, alpha per index": lambda: reopened(pil_noise("P", 30, 40), "PNG", transparency=noise(256).tobytes()),
    "PNG, one clear grey": lambda: reopened(pil_noise("L", 30, 40), "PNG", transparency=128),
    "BMP": lambda: reopened(pil_noise("P", 30, 40), "BMP"),
    "JPEG": lambda: reopened(pil_noise("RGB", 30, 40), "JPEG", dpi=(300, 300), icc_profile=b"profile"),
}


def assert_same_colours(ours, source):
    theirs = by_pillow(source, ours.size[::-1], "bicubic")
    if source.mode == "PA":  # Pillow's filters lose the palette
        theirs.putpalette(source.getpalette())
    assert_same(ours, theirs)
    assert ours.info == theirs.info
    assert ours.getpalette(None) == theirs.getpalette(None)
    assert ours.has_transparency_data == theirs.has_transparency_data
    assert_same(ours.convert("RGBA"), theirs.convert("RGBA"))
    if ours.mode != "PA":
        assert_same(reopened(ours, "PNG").convert("RGBA"), reopened(theirs, "PNG").convert("RGBA"))


@pytest.mark.parametrize("kind", COLOURED)
def test_palette_transparency_and_info_are_kept(route, runs, kind):
    image = COLOURED[kind]()
    ours = rf.resize(image, (17, 19), "bicubic")
    runs.take()
    assert ours.info is not image.info
    assert ours.palette is None or ours.palette is not image.palette
    assert_same_colours(ours, COLOURED[kind]())


@pytest.mark.parametrize("kind", COLOURED)
def test_out_takes_them_too(kind):
    image = COLOURED[kind]()
    out = Image.new(image.mode, (19, 17))
    assert rf.resize(image, (17, 19), "bicubic", out=out) is out
    assert_same_colours(out, image)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("size", [(17, 19), (30, 40)])
def test_the_result_is_an_ordinary_image(route, mode, size):
    image = pil_noise(mode, 30, 40)
    ours, theirs = rf.resize(image, size), by_pillow(image, size, "bilinear")
    assert not ours.readonly
    for result in (ours, theirs):
        result.load()[3, 4] = result.getpixel((0, 0))
        ImageDraw.Draw(result).line((0, 0, 9, 9), "white")
    assert_same(pickle.loads(pickle.dumps(ours)), theirs)
    assert_same(ours.convert("RGBA"), theirs.convert("RGBA"))
    assert_same(image, pil_noise(mode, 30, 40))


@pytest.mark.parametrize("shape", [(40, 50), (40, 50, 4)])
def test_borrowed_memory(route, shape):
    image = Image.fromarray(noise(*shape))
    assert image.readonly
    assert_same(rf.resize(image, (9, 11)), by_pillow(image, (9, 11), "bilinear"))


def test_borrowed_memory_with_padded_rows_from_the_bottom_up(route):
    image = Image.frombuffer("L", (50, 40), noise(40 * 64), "raw", "L", 64, -1)
    assert_same(rf.resize(image, (9, 11)), by_pillow(image, (9, 11), "bilinear"))


def test_a_source_and_a_result_of_several_blocks(runs):
    image = pil_noise("RGB", 2100, 2100)
    ours = rf.resize(image, (2090, 2110), threads=2)
    runs.take()
    assert_same(ours, by_pillow(image, (2090, 2110), "bilinear"))


def test_a_drafted_jpeg_is_resized_from_its_reduced_size():
    image = reopened(pil_noise("RGB", 64, 128), "JPEG")
    image.draft("L", (32, 16))
    assert_same(rf.resize(image, 8), by_pillow(image, (8, 16), "bilinear"))


def test_alpha_can_be_turned_off():
    image = pil_noise("RGBA", 30, 40)
    bands = [by_pillow(band, (9, 11), "bilinear") for band in image.split()]
    assert_same(rf.resize(image, (9, 11), alpha=False), Image.merge("RGBA", bands))


def test_without_antialiasing_the_bytes_are_torchvisions():
    values = noise(30, 40, 3)
    ours = rf.resize(Image.fromarray(values), 9, antialias=False)
    assert_same(np.asarray(ours), rf.resize(values, 9, antialias=False, match="torchvision"))


def test_a_wrong_out_is_refused_untouched():
    image = pil_noise("L", 30, 40)
    for out, size, message in [
        (Image.new("L", (9, 9)), (9, 8), "pass an image that is L"),
        (Image.new("RGB", (9, 9)), (9, 9), "pass an image that is L"),
        (Image.fromarray(noise(9, 9)), (9, 9), "read-only"),
        (image, (30, 40), "overlaps"),
    ]:
        before = out.copy()
        with pytest.raises(ValueError, match=message):
            rf.resize(image, size, out=out)
        assert_same(out, before)


def test_a_closed_image_is_an_error():
    image = pil_noise("L", 30, 40)
    image.close()
    with pytest.raises(ValueError, match="closed"):
        rf.resize(image, 9)


@pytest.mark.parametrize("info", [{}, {"dpi": (72, 72), "comment": b"x"}, {"listed": [1, 2]}])
def test_a_pil_result_has_the_attributes_that_pillow_gives(info):
    source = pil_noise("RGB", 30, 40)
    source.info.update(info)
    ours = rf.resize(source, (17, 19))
    theirs = source._new(ours.im)
    assert type(ours) is Image.Image
    assert vars(ours) == vars(theirs)
    assert ours.info is not source.info
    assert [ours.info[key] is info[key] for key in info] == [theirs.info[key] is info[key] for key in info]


def test_a_subclass_may_make_its_own_results():
    class Tagged(Image.Image):
        def _new(self, core):
            result = super()._new(core)
            result.tag = "kept"
            return result

    source = pil_noise("RGB", 30, 40)
    source.__class__ = Tagged
    result = rf.resize(source, (17, 19))
    assert result.tag == "kept"
    assert_same(result, by_pillow(source, (17, 19), "bilinear"))


def test_a_closed_image_is_refused():
    source = pil_noise("RGB", 30, 40)
    source.close()
    with pytest.raises(ValueError, match="closed"):
        rf.resize(source, (17, 19))
