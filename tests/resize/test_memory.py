"""No byte outside an image is touched, and scratch, copies and the plan cache stay small."""

import ctypes
import itertools
import mmap
import sys

import numpy as np
import pytest

import resizefast as rf
from resizefast._engine import native, weights
from tests.support.images import assert_same, noise
from tests.support.processes import run_python

LIMIT = 32_000_000

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="measures and limits memory as Linux does")


def guarded(size):
    """Return whole pages of at least `size` bytes, between two that cannot be touched."""
    size = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * mmap.PAGESIZE), np.uint8)
    for offset in (0, mmap.PAGESIZE + size):
        page = ctypes.c_void_p(memory.ctypes.data + offset)
        assert ctypes.CDLL(None).mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    return memory[mmap.PAGESIZE : -mmap.PAGESIZE]


@on_linux
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("at_end", [False, True])
def test_images_beside_unreadable_pages(isa, channels, at_end):
    def placed(memory, shape):
        count = np.prod(shape)
        return (memory[-count:] if at_end else memory[:count]).reshape(shape)

    sources, targets = guarded(9 * 70 * 5), guarded(13 * 77 * 5)
    methods = [("nearest", "pillow-13"), ("bilinear", "torchvision"), ("lanczos", "pillow-13")]
    for width, (name, match) in itertools.product(range(1, 71), methods):
        source = placed(sources, (9, width, channels))
        source[...] = noise(*source.shape)
        options = {"match": match, "alpha": channels in (2, 4) and width % 3 == 0}
        for size in ((4, width), (9, width // 2 + 1), (4, width + 7), (13, width // 3 + 1)):
            out = rf.resize(source, size, name, out=placed(targets, (*size, channels)), **options)
            assert np.array_equal(out, rf.resize(source.copy(), size, name, **options))


class Asked(Exception):
    """Carries the scratch that a run asked for before it began."""


def first_request(function, request, source, target):
    workspace = native.ffi.new("rf_workspace *")
    assert function is native.lib.rf_resize
    assert function(request, source, target, native.isa, workspace) == native.lib.RF_NEEDS_SCRATCH
    raise Asked(workspace.needed)


def repeated_row(height, width, channels, arrangement, dtype="u1"):
    """Return an image of any size whose rows are all the same memory."""
    if arrangement == "planar":
        row = np.zeros((channels, width), dtype).T
    else:
        row = np.zeros((width, channels), dtype)[:: -1 if arrangement == "mirrored" else 1]
    return np.broadcast_to(row, (height, width, channels))


@pytest.mark.parametrize("arrangement", ["interleaved", "planar", "mirrored"])
@pytest.mark.parametrize(
    ("interpolation", "match"), [("mks2021", "pillow-13"), ("lanczos", "pillow-12.3"), ("lanczos", "torchvision")]
)
def test_the_scratch_asked_for_by_shapes_too_large_to_run(isa, monkeypatch, arrangement, interpolation, match):
    monkeypatch.setattr(native, "call", first_request)
    sources = [(100_000, 100_000), (100_000, 900), (49_000, 900), (900, 100_000), (24_000, 24_000), (5, 5)]
    sizes = [size for size in itertools.product((1, 9, 40, 1000, 99_999), repeat=2) if size != (99_999, 99_999)]
    asked = {}
    for source, size, (channels, alpha) in itertools.product(sources, sizes, [(1, False), (4, False), (4, True)]):
        with pytest.raises(Asked) as caught:
            rf.resize(repeated_row(*source, channels, arrangement), size, interpolation, match=match, alpha=alpha)
        asked[source, size, channels, alpha] = caught.value.args[0]
    assert min(asked.values()) > 0
    assert {case: size for case, size in asked.items() if size >= LIMIT} == {}


@pytest.mark.parametrize("arrangement", ["interleaved", "planar", "mirrored"])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        (">u2", {"interpolation": "mks2021"}),
        ("f4", {"interpolation": "mks2021"}),
        ("f4", {"interpolation": "lanczos", "match": "pillow-12.1"}),
        ("u1", {"interpolation": "mks2021", "linear_light": True}),
        ("u1", {"interpolation": "area"}),
        ("u1", {"interpolation": "lanczos", "antialias": False, "match": "opencv"}),
    ],
)
def test_the_scratch_of_the_other_families(monkeypatch, arrangement, dtype, options):
    monkeypatch.setattr(native, "call", first_request)
    sources = [(100_000, 100_000), (100_000, 900), (45_000, 900), (900, 45_000), (16_000, 16_000), (5, 5)]
    sizes = [(1, 1), (1, 1000), (9, 9), (40, 1), (1000, 40), (1, 30_000), (30_000, 9)]
    for source, size, channels in itertools.product(sources, sizes, (1, 4, 13)):
        image = repeated_row(*source, channels, arrangement, dtype)
        with pytest.raises(Asked) as caught:
            rf.resize(image, size, layout="HWC", alpha=dtype == "u1" and channels == 4, **options)
        assert 0 < caught.value.args[0] < LIMIT, (source, size, channels)


def peak_growth(setup, work):
    """Return the most bytes that `work` adds to a new process."""
    code = f"""
        import re, numpy as np, resizefast as rf
        from PIL import Image

        def resident(field):
            return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

        rf.resize(Image.new("L", (9, 9)), 5)
        {setup}
        before = resident("VmRSS")
        with open("/proc/self/clear_refs", "w") as file:
            file.write("5")  # resets the peak
        {work}
        print(resident("VmHWM") - before)
    """
    return int(run_python(code))


def test_tiles_that_differ_a_little_share_one_scratch(monkeypatch):
    sizes, allocate = [], native._workspace
    monkeypatch.setattr(native, "_workspace", lambda size: sizes.append(size) or allocate(size))
    rf.resize(repeated_row(100_000, 40, 4, "interleaved"), (9, 39), "mks2021", alpha=True, linear_light=True)
    assert sum(size > 1 << 23 for size in sizes) == 1


@on_linux
def test_the_measure_sees_a_passing_copy():
    assert peak_growth("", "np.ones(40_000_000, np.uint8)") > LIMIT


@on_linux
@pytest.mark.parametrize(
    ("shape", "size", "options"),
    [
        ((20000, 20000, 1), (8, 8), "'bilinear'"),
        ((20000, 20000, 1), (8, 19999), "'bilinear'"),
        ((20000, 20000, 1), (8, 19999), "'bilinear', match='pillow-13'"),
        ((100_000, 300, 4), (9, 299), "'mks2021', alpha=True"),
        ((100_000, 300, 4), (1, 299), "'lanczos', alpha=True"),
        ((300, 100_000, 4), (299, 9), "'mks2021', alpha=True"),
        ((300, 100_000, 4), (1, 99_999), "'mks2021', alpha=True"),
        ((100_000, 40, 4), (99_999, 39), "'mks2021', alpha=True"),
        ((5, 5, 4), (40, 100_000), "'mks2021', alpha=True"),
        ((100_000, 40, 4), (9, 39), "'mks2021', alpha=True, linear_light=True"),
        ((40, 100_000, 4), (39, 99_999), "'mks2021', alpha=True, linear_light=True"),
    ],
)
def test_all_that_a_resize_needs_beyond_its_images(shape, size, options):
    setup = f"image = np.broadcast_to(np.ones({shape[1:]}, 'u1'), {shape}); out = np.ones({(*size, shape[2])}, 'u1')"
    assert peak_growth(setup, f"rf.resize(image, {size}, {options}, out=out)") < LIMIT


@on_linux
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_12_megapixel_pil_image_is_not_copied(mode):
    assert peak_growth(f"image = Image.new('{mode}', (4032, 3024), 'red')", "rf.resize(image, 224)") < 4_000_000


@on_linux
def test_ten_thousand_sizes_take_flat_memory():
    """Their plans add up to over a gigabyte. The first two thousand sizes fill the cache; then only the heap frays."""
    calls = "[rf.resize(image, (1, width), match='pillow-13').size for width in widths[{}]]"
    setup = "image = np.ones((1, 5000), 'u1'); widths = np.random.default_rng(0).permutation(12_000) + 1; "
    assert peak_growth(setup + calls.format(":2000"), calls.format("2000:")) < weights.CACHE_BYTES / 2


def test_the_plan_cache_counts_its_bytes_and_keeps_to_its_bound():
    row = noise(1, 9)
    first = rf.resize(row, (1, 200_000))
    for width in range(200_001, 200_030):
        rf.resize(row, (1, width))
        assert sum(axis.cost for axis in weights._cache.values()) == weights._cached_bytes <= LIMIT
    lengths = [key[3] for key in weights._cache]
    assert 200_000 not in lengths
    assert 200_029 in lengths
    assert_same(rf.resize(row, (1, 200_000)), first)


@on_linux
@pytest.mark.parametrize(
    ("image", "message"),
    [
        ("np.ones((9, 9, 3), 'u1')", "(100000, 100000, 3) needs 30,000,000,000 bytes"),
        ("Image.new('RGB', (9, 9))", "(100000, 100000, 4) needs 40,000,000,000 bytes"),
    ],
)
def test_a_result_too_large_for_memory(image, message):
    code = f"""
        import resource, numpy as np, resizefast as rf
        from PIL import Image

        resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
        try:
            rf.resize({image}, 100_000)
        except MemoryError as error:
            print(error)
        print(np.shape(rf.resize({image}, 5)))
    """
    refusal, shape = run_python(code).splitlines()
    assert message in refusal
    assert shape == "(5, 5, 3)"
