"""Nothing that one call leaves for the next shows in a result."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

import resizefast as rf
from tests.support.images import assert_same, noise
from tests.support.peers import array_by_pillow

SIZE = (17, 19)


def test_a_repeated_request_follows_its_source_and_the_kernel_set(isa, runs):
    frames = noise(3, 30, 40, 3)
    for frame in (*frames, frames[0, ::-1], frames[0, ..., ::-1]):
        assert_same(rf.resize(frame, SIZE, match="pillow"), array_by_pillow(frame, SIZE, "bilinear"))
        runs.take()


def test_an_array_and_a_tensor_of_one_shape_are_two_requests():
    torch = pytest.importorskip("torch")
    values = noise(3, 4, 4)
    assert rf.resize(values, SIZE).shape == (*SIZE, 4)
    assert rf.resize(torch.from_numpy(values), SIZE).shape == (3, *SIZE)


@pytest.mark.parametrize("options", [{"size": (1.0, 1)}, {"size": (1, True)}, {"threads": True}, {"antialias": 1}])
def test_a_wrong_argument_is_refused_after_an_equal_right_one(options):
    right = {"size": (1, 1), "threads": 1, "antialias": True}
    rf.resize(noise(9, 9), **right)
    with pytest.raises(TypeError, match=next(iter(options))):
        rf.resize(noise(9, 9), **right | options)


HOLDERS = {
    "the image": (lambda image: image, lambda image: image.getpixel((3, 4))),
    "its core": (lambda image: image.im, lambda core: core.getpixel((3, 4))),
    "its pixel access": (lambda image: image.load(), lambda pixels: pixels[3, 4]),
    "a pen": (ImageDraw.Draw, lambda pen: pen.im.getpixel((3, 4))),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_result_that_is_still_held_never_changes(holder):
    hold, read = HOLDERS[holder]
    held = hold(rf.resize(Image.new("L", (40, 30), 7), SIZE))
    for _ in range(3):
        rf.resize(Image.new("L", (40, 30), 200), SIZE)
    assert read(held) == 7


def test_threads_never_share_a_result():
    def work(value):
        image = Image.new("L", (40, 30), value)
        return {int(each) for _ in range(300) for each in np.unique(rf.resize(image, SIZE))}

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(work, range(8))) == [{value} for value in range(8)]
    finally:
        sys.setswitchinterval(interval)
