"""One plain image takes a route through C that must give what the long one does, and keep nothing."""

import gc
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from resizefast._adapters import adapter_for
from resizefast._engine import native
from resizefast._ops.method import method_for
from tests.support.images import assert_same, noise, pil_noise
from tests.support.peers import by_pillow

SIZE = (17, 19)


def tensor(values):
    return pytest.importorskip("torch").from_numpy(values)


IMAGES = {
    "HWC array": lambda: noise(30, 40, 3),
    "HW array": lambda: noise(30, 40),
    "array view": lambda: noise(70, 50, 5)[::-2, 3:, 1:],
    "planar tensor": lambda: tensor(noise(3, 30, 40)),
    "channels-last tensor": lambda: tensor(noise(30, 40, 4)).permute(2, 0, 1),
    "cropped tensor": lambda: tensor(noise(30, 40, 3)).permute(2, 0, 1)[:, 2:, 5:],
    "RGB": lambda: pil_noise("RGB", 30, 40),
    "L": lambda: pil_noise("L", 30, 40),
    "CMYK": lambda: pil_noise("CMYK", 30, 40),
}


@pytest.fixture(params=IMAGES)
def image(request):
    return IMAGES[request.param]()


def short_route(image, size, interpolation="bilinear"):
    adapter = adapter_for(image)
    return adapter.resize_usual(image, *size, method_for(adapter.KIND, interpolation, True, None).convention)


@pytest.mark.parametrize("interpolation", ["nearest-exact", "bicubic"])
@pytest.mark.parametrize("size", [SIZE, (90, 91), (1, 1)])
def test_it_gives_what_the_long_route_does(isa, runs, image, size, interpolation):
    short = short_route(image, size, interpolation)
    runs.take()
    long = rf.resize(image, list(size), interpolation)
    assert_same(short, long)
    assert np.asarray(short).strides == np.asarray(long).strides


@pytest.mark.parametrize("side", [0, -1, 4097, 1 << 32 | 5, 1 << 64 | 5, -(1 << 70)])
def test_it_leaves_other_sizes_to_the_long_route(image, side):
    assert short_route(image, (side, 5)) is None
    assert short_route(image, (5, side)) is None


def fail(function, request):
    raise KeyboardInterrupt


@pytest.mark.parametrize("interrupted", [False, True])
def test_it_keeps_no_reference_and_no_memory(monkeypatch, image, interrupted):
    def resize_often():
        for i in range(1200):  # more sizes than plans are kept
            try:
                short_route(image, (2 + i % 20, 257 + i // 20 % 20))  # ints over 256 are allocated
            except KeyboardInterrupt:
                assert interrupted
            else:
                assert not interrupted
        gc.collect()

    short_route(image, SIZE)
    if interrupted:
        monkeypatch.setattr(native, "call", fail)
    resize_often()
    held = [image, getattr(image, "im", image), getattr(image, "info", image), getattr(image, "dtype", image)]
    references = [sys.getrefcount(each) for each in held]
    tracemalloc.start()
    try:
        resize_often()
        first = tracemalloc.get_traced_memory()[0]
        for _ in range(4):
            resize_often()
        growth = tracemalloc.get_traced_memory()[0] - first
    finally:
        tracemalloc.stop()
    assert [sys.getrefcount(each) for each in held] == references
    assert growth < 4 * 1200 * 16  # any object has more bytes


@pytest.mark.parametrize("info", [{}, {"dpi": (72, 72), "comment": b"x"}, {"listed": [1, 2]}])
def test_a_pil_result_has_the_attributes_that_pillow_gives(info):
    source = pil_noise("RGB", 30, 40)
    source.info.update(info)
    ours = short_route(source, SIZE)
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
    result = short_route(source, SIZE)
    assert result.tag == "kept"
    assert_same(result, by_pillow(source, SIZE, "bilinear"))


def test_a_closed_image_is_refused():
    source = pil_noise("RGB", 30, 40)
    source.close()
    with pytest.raises(ValueError, match="closed"):
        rf.resize(source, SIZE)
