"""What one call leaves for the next: plans, and the memory of dropped PIL results."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

import resizefast as rf
from resizefast._adapters import pil_results
from resizefast._engine import axes
from tests.support.images import assert_same, noise, pil_noise
from tests.support.peers import array_by_pillow, by_pillow
from tests.support.processes import pillow_aside, run_python

SIZE = (17, 19)


@pytest.fixture(autouse=True)
def no_earlier_results(monkeypatch):
    monkeypatch.setattr(pil_results, "_recent", [])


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


def test_kept_plans_are_few_and_hold_only_cached_axes(monkeypatch):
    row = noise(1, 9)
    for width in range(10, 400):
        rf.resize(row, (1, width))
        assert 0 < len(axes.holders) <= 256
    monkeypatch.setattr(axes, "CACHE_BYTES", 200_000)
    for width in range(1400, 1420):
        rf.resize(row, (1, width), "hamming")
        assert all(plan[1] in axes._cache.values() for *_, plan in axes.holders.values())


def test_a_loop_that_keeps_its_last_result_needs_two_images():
    image, cores = pil_noise("RGB", 30, 40), []
    for _ in range(6):
        result = rf.resize(image, SIZE)
        cores.append(id(result.im))
    assert cores == [id(core) for core in reversed(pil_results._recent)] * 3


def test_a_large_result_is_not_kept():
    rf.resize(pil_noise("L", 9, 9), (2049, 2048))
    assert not pil_results._recent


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


@pytest.mark.parametrize("version", ["11.3.0", "12.3.0", None])
def test_a_result_exported_to_arrow_never_changes(version):
    code = """
        import resizefast as rf
        from PIL import Image
        from resizefast._adapters import pil_results

        class Exported:
            capsules = rf.resize(Image.new("L", (40, 30), 7), (17, 19)).__arrow_c_array__()

            def __arrow_c_array__(self):
                return self.capsules

        for _ in range(3):
            rf.resize(Image.new("L", (40, 30), 200), (17, 19))
        print(Image.fromarrow(Exported(), "L", (19, 17)).getextrema(), len(pil_results._recent))
    """
    assert run_python(code, *[pillow_aside(version)] if version else []) == "(7, 7) 2\n"


def test_the_results_of_a_later_pillow_are_not_kept():
    code = """
        import PIL.Image, resizefast as rf

        PIL.__version__ = "99.0.0"
        rf.resize(PIL.Image.new("L", (40, 30)), (17, 19))
        from resizefast._adapters import pil_results
        print(pil_results._recent)
    """
    assert run_python(code) == "[]\n"


@pytest.mark.parametrize(
    ("mode", "change"), [("RGB", lambda image: image.putalpha(9)), ("L", lambda image: image.putpalette(b"abc"))]
)
def test_a_result_whose_mode_was_changed_does_not_serve_again(mode, change):
    image = pil_noise(mode, 30, 40)
    changed = rf.resize(image, SIZE)
    change(changed)
    changed.load()
    del changed
    assert_same(rf.resize(image, SIZE), by_pillow(image, SIZE, "bilinear"))


OPERATIONS = {
    "both axes": lambda image: rf.resize(image, SIZE),
    "one axis": lambda image: rf.resize(image, (17, 40)),
    "nearest": lambda image: rf.resize(image, SIZE, "nearest"),
    "a box": lambda image: rf.pil.resize(image, (9, 9), box=(2, 3, 11, 12)),
    "reduce": lambda image: rf.pil.reduce(image, 3),
    "a nearest turn": lambda image: rf.pil.rotate(image, 33),
    "a bilinear turn": lambda image: rf.pil.rotate(image, 33, Image.Resampling.BILINEAR, fillcolor=5),
}


def all_bytes(image):
    """Return the spare bytes of 4-byte pixels too."""
    return image.tobytes("raw", "RGBX" if image.mode == "RGB" else image.mode)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_nothing_of_a_dropped_result_shows_in_the_next(isa, mode, operation):
    image = pil_noise(mode, 30, 40)
    result = OPERATIONS[operation](image)
    expected, core = all_bytes(result), id(result.im)
    result.paste(Image.new(mode, result.size, 123 if mode == "L" else (123,) * (2 if mode == "LA" else 4)))
    del result
    result = OPERATIONS[operation](image)
    assert id(result.im) == core
    assert all_bytes(result) == expected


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


def test_under_the_patch_pillow_allocates_every_result():
    image = pil_noise("L", 30, 40)

    def allocations():
        before = Image.core.get_stats()["new_count"]
        for _ in range(3):
            image.resize(SIZE, Image.Resampling.BILINEAR)
            image.resize(SIZE, Image.Resampling.BILINEAR, (2, 3, 31, 22))
        return Image.core.get_stats()["new_count"] - before

    with rf.patch():
        allocations()  # a release that is probed allocates for that too
        assert allocations() == 6
