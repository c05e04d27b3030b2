"""rf.cv2.resize and patch(), against the installed OpenCV."""

import inspect
import platform

import cv2
import numpy as np
import pytest

import resizefast as rf
from resizefast._peers import opencv
from tests.dropins.support import outcome
from tests.support.cases import cases
from tests.support.images import assert_same, noise
from tests.support.processes import run_python

IS_X86 = platform.machine() in ("x86_64", "AMD64")
PICKS = ["NEAREST", "NEAREST_EXACT"]
SERVED = [*PICKS, "LINEAR_EXACT", "LANCZOS4", *(["LINEAR", "AREA"] if IS_X86 else [])]
FACTORS = (0.5, 0.25, 1 / 3, 0.2, 1, 2, 1.5)
IMAGE = noise(30, 40, 3)


@pytest.fixture(autouse=True, scope="module")
def probed():
    """A probe runs kernels too, and a refusal would warn."""
    for name in SERVED:
        rf.cv2.resize(IMAGE, (9, 9), interpolation=getattr(cv2, f"INTER_{name}"))


@pytest.mark.parametrize("name", SERVED)
def test_any_array_size_and_factor(isa, runs, name):
    interpolation = getattr(rf.cv2, f"INTER_{name}")
    for random, source, size, arrange in cases(f"cv2 {name}"):
        pixels = noise(*source, random.integers(1, 5 if name == "AREA" else 8), seed=random.integers(999))
        pixels = arrange(
            pixels.astype(random.choice(("u1", "i1", "u2", "i2", "i4", "f4", "f8")) if name in PICKS else "u1")
        )
        pixels = pixels[..., 0] if random.integers(5) == 0 else pixels
        options = {"dsize": size[::-1], "interpolation": interpolation}
        if random.integers(3) == 0 and min(source) > 4:
            fx, fy = (random.choice(FACTORS) if random.integers(3) else random.uniform(0.2, 2) for _ in range(2))
            options |= {"dsize": None, "fx": fx, "fy": fx if random.integers(2) else fy}
        assert_same(rf.cv2.resize(pixels, **options), cv2.resize(pixels, **options))
        runs.take()


@pytest.mark.parametrize("name", SERVED)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_cells_that_the_edge_cuts(isa, name, channels):
    for shape, factor in (((23, 71), 0.5), ((21, 69), 0.5), ((3, 3), 0.5), ((23, 71), 0.25), ((20, 20), 1.01)):
        arguments = noise(*shape, channels), None, None, factor, factor, getattr(cv2, f"INTER_{name}")
        assert_same(rf.cv2.resize(*arguments), cv2.resize(*arguments))


ODD_CALLS = [
    *((IMAGE, size) for size in ((0, 5), (-3, 5), (5.0, 5), (5,), (5, 5, 5), 5, None, "ab", (True, 4), [9, 7], (0, 0))),
    *((IMAGE, size) for size in (np.array([9, 7]), (np.int64(9), np.uint8(7)), (40, 30), ([], 3), (2**31, 1))),
    *((IMAGE, None, None, *factors) for factors in ((0.5, 0), (-1, -1), (0.001, 0.5), ("a", 1), (np.nan, 1), (2, 3))),
    *((IMAGE, (9, 7), None, 0, 0, kind) for kind in (cv2.INTER_CUBIC, 7, 99, -1, None, 1.0, True, np.int32(3), [])),
    *((IMAGE.astype(dtype), (9, 7), None, 0, 0, kind) for dtype in ("u2", "f4", "i8", "?", ">u2") for kind in (0, 1)),
    *((image, (9, 7)) for image in (None, IMAGE[0, 0], IMAGE[None], IMAGE[:0], IMAGE.tolist(), noise(4, 4, 600))),
    (noise(30, 40, 5), (9, 7), None, 0, 0, cv2.INTER_AREA),
    (IMAGE, (9, 7), None, None, None),
    (IMAGE, (9, 7), None, 3, 3),
    (IMAGE, (9, 7), cv2.INTER_AREA),
]


@pytest.mark.parametrize("arguments", ODD_CALLS)
def test_odd_arguments_have_opencvs_outcome(arguments):
    expected = outcome(cv2.resize, *arguments)
    assert outcome(rf.cv2.resize, *arguments) == expected
    with rf.patch():
        assert outcome(cv2.resize, *arguments) == expected


def test_dst(runs):
    expected = cv2.resize(IMAGE, (9, 7), interpolation=cv2.INTER_LANCZOS4)
    dst = np.zeros_like(expected)
    assert rf.cv2.resize(IMAGE, (9, 7), dst, interpolation=cv2.INTER_LANCZOS4) is dst
    assert_same(dst, expected)
    runs.take()
    for make in (
        lambda: np.zeros((8, 9, 3), "u1"),
        lambda: np.zeros((7, 9, 3), "f4"),
        lambda: np.zeros((7, 12, 3), "u1")[:, :9],
        lambda: np.zeros((7, 18, 3), "u1")[:, ::2],
        lambda: np.frombuffer(bytes(7 * 9 * 3), "u1").reshape(7, 9, 3),
    ):
        ours, theirs = make(), make()
        assert outcome(rf.cv2.resize, IMAGE, (9, 7), ours) == outcome(cv2.resize, IMAGE, (9, 7), theirs)
        assert_same(ours, theirs)


@pytest.mark.parametrize(("threads", "bands"), [(0, 1), (2, 2)])
def test_a_large_result_takes_the_threads_that_opencv_would(runs, threads, bands):
    before = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        arguments = IMAGE, (1200, 900), None, 0, 0, cv2.INTER_LINEAR_EXACT
        assert_same(rf.cv2.resize(*arguments), cv2.resize(*arguments))
    finally:
        cv2.setNumThreads(before)
    assert len(runs) == bands


def test_what_cannot_be_matched_stays_with_opencv(runs, monkeypatch, fresh_probes):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    for kind in (cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_AREA):
        assert_same(rf.cv2.resize(IMAGE, (9, 7), interpolation=kind), cv2.resize(IMAGE, (9, 7), interpolation=kind))
    monkeypatch.setattr(opencv, "is_inexact", lambda: True)
    rf.cv2.resize(IMAGE, (9, 7), interpolation=cv2.INTER_LANCZOS4)
    assert not runs


def test_an_opencv_with_other_bytes_warns_once_and_does_the_work(monkeypatch, fresh_probes):
    original = cv2.resize
    monkeypatch.setattr(cv2, "resize", lambda *args, **kwargs: original(*args, **kwargs) ^ 1)
    arguments = IMAGE, (9, 7), None, 0, 0, cv2.INTER_LANCZOS4
    with pytest.warns(RuntimeWarning, match="cannot reproduce.*INTER_LANCZOS4") as caught:
        for _ in range(2):
            assert_same(rf.cv2.resize(*arguments), cv2.resize(*arguments))
    assert len(caught) == 1


def test_patch_reaches_cv2_and_leaves_again(runs):
    original, options = cv2.resize, {"dsize": (9, 7), "interpolation": cv2.INTER_LANCZOS4}
    mistakes = [lambda: cv2.resize(IMAGE), lambda: cv2.resize(IMAGE, (9, 7), size=3), lambda: cv2.resize()]
    expected = [outcome(call) for call in mistakes]
    with rf.patch():
        assert_same(cv2.resize(IMAGE, **options), original(IMAGE, **options))
        assert "strips" in runs.take()
        assert [outcome(call) for call in mistakes] == expected
    assert cv2.resize is original


def test_patch_before_the_import_of_cv2():
    code = """
        import sys, numpy as np, resizefast as rf
        rf.patch()
        assert "cv2" not in sys.modules
        import cv2
        print(hasattr(cv2.resize, "_resizefast_original"), cv2.resize(np.ones((4, 4), "u1"), (2, 1)).tolist())
        rf.unpatch()
        print(type(cv2.resize).__name__, "PIL" in sys.modules)
    """
    assert run_python(code).split("\n")[:2] == ["True [[1, 1]]", "builtin_function_or_method False"]


def test_its_arguments_are_opencvs():
    documented = cv2.resize.__doc__.partition("(")[2].partition(")")[0].replace("[", "").replace("]", "")
    assert list(inspect.signature(rf.cv2.resize).parameters) == documented.split(", ")
