"""rf.pil against the installed Pillow. test_other_peers.py runs this file again on older releases."""

import inspect
import io

import numpy as np
import PIL
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import resizefast as rf
from tests.dropins.support import facts, outcome, picture
from tests.support.images import SERVED_MODES

Resampling = Image.Resampling
filters = st.sampled_from([None, *Resampling])
sides = st.integers(1, 70)


@st.composite
def boxes(draw, width, height, fractions=(1, 1, 2, 7)):
    parts = draw(st.sampled_from(fractions))
    (left, right), (top, bottom) = (
        sorted(draw(st.lists(st.integers(0, length * parts), min_size=2, max_size=2, unique=True)))
        for length in (width, height)
    )
    return tuple(edge / parts if parts > 1 else edge for edge in (left, top, right, bottom))


@settings(max_examples=250)
@given(st.sampled_from(SERVED_MODES), sides, sides, st.tuples(sides, sides), filters, st.data())
def test_resize_equals_pillow(isa, runs, mode, width, height, size, resample, data):
    image, box = picture(mode, width, height), data.draw(st.none() | boxes(width, height))
    assert facts(rf.pil.resize(image, size, resample, box)) == facts(image.resize(size, resample, box))
    if size != image.size:
        runs.take()


@settings(max_examples=250)
@given(st.sampled_from(SERVED_MODES), st.integers(30, 200), st.integers(30, 200), filters, st.data())
def test_reducing_gap_equals_pillow(isa, runs, mode, width, height, resample, data):
    image, box = picture(mode, width, height), data.draw(st.none() | boxes(width, height))
    size = data.draw(st.tuples(st.integers(1, 29), st.integers(1, 29)))
    gap = data.draw(st.sampled_from([1, 1.0, 1.1, 2.0, 3.0]))
    assert facts(rf.pil.resize(image, size, resample, box, gap)) == facts(image.resize(size, resample, box, gap))
    runs.take()


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_reducing_gap_reduces_on_our_kernels(runs, mode):
    rf.pil.resize(picture(mode, 200, 150), (20, 15), reducing_gap=2.0)
    pillow_reduces = mode != "RGBA" or int(PIL.__version__.split(".")[0]) >= 13
    assert ("reduce" in runs.take()) == pillow_reduces


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA"])
@pytest.mark.parametrize("resample", Resampling)
@pytest.mark.parametrize(
    ("shape", "size", "box"),
    [
        ((40, 30), (20, 10), (3, 4, 23, 14)),  # a plain crop, even where the filter sharpens
        ((40, 30), (20, 10), (3, 4, 23, 24)),
        ((40, 30), (20, 10), (3.5, 4, 23.5, 14)),
        ((40, 30), (20, 10), (3, 4, 23 + 1e-9, 14)),  # whole in float32
        ((40, 30), (40, 30), [0, 0, 40, 30]),  # a list is not the default box, so alpha takes its round trip
        ((40, 30), (40, 30), (0, 0, 40, 30)),
        ((5, 700), (3, 90), None),  # Pillow 12.2 and 12.3 resize these twice
        ((5, 700), (3, 90), (1, 7, 4, 97)),
        ((5, 700), (3, 90), (0.5, 7, 4, 97)),
        ((5, 700), (3, 90), (1, 7.5, 4, 650)),
    ],
)
def test_shortcuts_equal_pillow(mode, resample, shape, size, box):
    image = picture(mode, *shape)
    assert facts(rf.pil.resize(image, size, resample, box)) == facts(image.resize(size, resample, box))


@settings(max_examples=250)
@given(
    st.sampled_from([mode for mode in SERVED_MODES if mode not in ("1", "P")]),
    st.integers(1, 400),
    st.integers(1, 90),
    st.integers(2, 9) | st.tuples(st.integers(1, 40), st.integers(2, 40)) | st.tuples(st.integers(2, 500), st.just(1)),
    st.data(),
)
def test_reduce_equals_pillow(isa, runs, mode, width, height, factor, data):
    image, box = picture(mode, width, height), data.draw(st.none() | boxes(width, height, [1]))
    assert facts(rf.pil.reduce(image, factor, box)) == facts(image.reduce(factor, box))
    assert "reduce" in runs.take()


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("factor", [2, 3, (16, 16), (17, 15), (257, 1), (1, 257), (2, 129), (5000, 2), (4000, 4000)])
def test_reduce_of_white_fills_its_sums_and_spans_tiles(isa, mode, factor):
    image = Image.new(mode, (5003, 300), "white")
    assert facts(rf.pil.reduce(image, factor)) == facts(image.reduce(factor))


def test_an_image_in_several_blocks_of_memory(runs):
    image = picture("RGB", 2100, 2100)
    assert facts(rf.pil.reduce(image, 3)) == facts(image.reduce(3))
    assert facts(rf.pil.resize(image, (99, 77), reducing_gap=3)) == facts(image.resize((99, 77), reducing_gap=3))
    runs.take()


def opened(mode, kind, **options):
    file = io.BytesIO()
    picture(mode, 31, 23).resize((620, 460)).save(file, kind, **options)
    return lambda: Image.open(io.BytesIO(file.getvalue()))


FILES = {
    "JPEG": opened("RGB", "JPEG", icc_profile=b"profile"),
    "grey JPEG": opened("L", "JPEG"),
    "CMYK JPEG": opened("CMYK", "JPEG"),
    "PNG": opened("RGBA", "PNG", dpi=(150, 150)),
    "palette PNG": opened("P", "PNG", transparency=3),
    "GIF": opened("P", "GIF"),
    "turned TIFF": opened("RGB", "TIFF", tiffinfo={274: 6}),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_is_not_loaded_yet(runs, kind):
    assert facts(rf.pil.resize(FILES[kind](), (50, 40))) == facts(FILES[kind]().resize((50, 40)))
    runs.take()
    loaded = FILES[kind]()
    loaded.load()  # Pillow 10.4's reduce takes a turned TIFF's size before it is turned, and fails
    assert outcome(rf.pil.reduce, FILES[kind](), 3) == outcome(loaded.reduce, 3)


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("arguments", [((64, 64),), ((99.9, 41), Resampling.LANCZOS, 1.0), ((200, 30), 2, None)])
def test_thumbnail_equals_pillow(runs, kind, arguments):
    ours, theirs = FILES[kind](), FILES[kind]()
    assert rf.pil.thumbnail(ours, *arguments) is None
    theirs.thumbnail(*arguments)
    assert facts(ours) == facts(theirs)
    assert vars(ours).keys() == vars(theirs).keys()
    runs.take()


def test_thumbnail_drafts_a_jpeg():
    drafted, loaded = FILES["JPEG"](), FILES["JPEG"]()
    loaded.load()
    rf.pil.thumbnail(drafted, (64, 64))
    rf.pil.thumbnail(loaded, (64, 64))
    assert drafted.size == loaded.size
    assert drafted.tobytes() != loaded.tobytes()


def test_a_failed_thumbnail_leaves_the_image_alone():
    image = picture("RGB", 40, 30)
    with pytest.raises(ValueError, match="filter"):
        rf.pil.thumbnail(image, (9, 9), 99)
    assert facts(image) == facts(picture("RGB", 40, 30))
    assert "resize" not in vars(image)


@pytest.mark.parametrize("mode", ["I", "F", "I;16"])
def test_pillow_reduces_the_deeper_modes(runs, mode):
    image = picture(mode, 40, 30)
    assert outcome(rf.pil.resize, image, (9, 7), reducing_gap=1) == outcome(image.resize, (9, 7), reducing_gap=1)
    assert outcome(rf.pil.reduce, image, 3) == outcome(image.reduce, 3)
    assert not runs


ODD_SIZES = [(0, 5), (-3, 5), (5.0, 5), (5,), (5, 5, 5), 5, None, "ab", (2**31, 1), (True, 4), np.array([9, 7]), [9, 7]]
ODD_BOXES = [
    *[(-1, 0, 9, 9), (0, 0, 41, 9), (9, 0, 3, 9), (3, 3, 3, 3), (40, 0, 40, 9), (0, 0, 9), (), "abcd", 4],
    *[(0, 0, 40 + 1e-9, 9), (0, 0, 1e300, 9), (0, 0, 9.5, 9), (0, None, 9, 9), [1, 2, 30, 20], tuple(np.arange(4) * 5)],
]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
@pytest.mark.parametrize(
    "arguments",
    [
        *[{"size": size} for size in ODD_SIZES],
        *[{"resample": resample} for resample in (99, -1, "bilinear", 2.0, True, [], np.int64(3))],
        *[{"box": box, "reducing_gap": gap} for box in ODD_BOXES for gap in (None, 1.0)],
        *[{"reducing_gap": gap} for gap in (0, 0.5, float("nan"), float("inf"), "2", True, np.float32(1.5))],
    ],
    ids=repr,
)
def test_resize_takes_and_refuses_what_pillow_does(mode, arguments):
    image, arguments = picture(mode, 40, 30), {"size": (5, 4), **arguments}
    assert outcome(rf.pil.resize, image, **arguments) == outcome(image.resize, **arguments)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1"])
@pytest.mark.parametrize(
    "arguments",
    [
        *[{"factor": each} for each in (1, 0, -2, (-2, -2), 2.0, (2,), (2, 0), [2, 3], [1, 1], None, 99, np.int8(3))],
        *[{"factor": factor, "box": box} for box in ODD_BOXES for factor in (1, 3)],
    ],
    ids=repr,
)
def test_reduce_takes_and_refuses_what_pillow_does(mode, arguments):
    image = picture(mode, 40, 30)
    assert outcome(rf.pil.reduce, image, **arguments) == outcome(image.reduce, **arguments)


def test_empty_and_closed_images():
    closed = picture("RGB", 4, 4)
    closed.close()
    for image in (Image.new("RGB", (0, 0)), Image.new("L", (0, 5)), closed):
        assert outcome(rf.pil.resize, image, (3, 3)) == outcome(image.resize, (3, 3))
        assert outcome(rf.pil.reduce, image, 2) == outcome(image.reduce, 2)


def test_borrowed_memory_is_only_read():
    for pixels in (np.asarray(picture("L", 40, 30)), np.asarray(picture("RGBA", 40, 30))):
        image, before = Image.fromarray(pixels), pixels.copy()
        assert facts(rf.pil.reduce(image, 2)) == facts(image.reduce(2))
        assert facts(rf.pil.resize(image, (5, 4), reducing_gap=1)) == facts(image.resize((5, 4), reducing_gap=1))
        assert np.array_equal(pixels, before)


@pytest.mark.parametrize("name", rf.pil.__all__)
def test_parameters_and_defaults_are_pillows(name):
    ours, theirs = (inspect.signature(getattr(each, name)).parameters.values() for each in (rf.pil, Image.Image))
    assert [(each.name, each.default) for each in ours][1:] == [(each.name, each.default) for each in theirs][1:]


@pytest.mark.parametrize("mode", ["RGBA", "I;16"])
def test_warps_are_served_or_handed_over(runs, mode):
    image = picture(mode, 40, 30)
    turn, shear = (17, 0, True, (3, 4), (5, 6), 99), ((20, 25), Image.Transform.AFFINE, (1, 0.2, 3, 0, 1, -4), 0, 1, 99)
    assert facts(rf.pil.rotate(image, *turn)) == facts(image.rotate(*turn))
    assert facts(rf.pil.transform(image, *shear)) == facts(image.transform(*shear))
    assert len(runs) == (2 if mode == "RGBA" else 0)
