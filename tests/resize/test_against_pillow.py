"""Every byte equals the installed Pillow's, on every kernel set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import resizefast as rf
from tests.support.images import ARRANGEMENTS, SERVED_MODES, assert_same, noise, pil_noise
from tests.support.peers import PILLOW_FILTERS, array_by_pillow, by_pillow
from tests.support.strategies import resizes, seeds

filters = st.sampled_from(PILLOW_FILTERS)
arrangements = st.sampled_from(list(ARRANGEMENTS))


@pytest.mark.parametrize("mode", SERVED_MODES)
@given(shapes=resizes(), interpolation=filters, seed=seeds)
def test_pil_images(isa, runs, mode, shapes, interpolation, seed):
    image, size = pil_noise(mode, *shapes[0], seed), shapes[1]
    ours = rf.resize(image, size, interpolation)
    runs.take()
    assert_same(ours, by_pillow(image, size, interpolation))


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@given(shapes=resizes(), channels=st.integers(1, 6), interpolation=filters, alpha=st.booleans(), seed=seeds)
def test_arrays_with_any_strides(isa, runs, arrangement, shapes, channels, interpolation, alpha, seed):
    values, size, alpha = noise(*shapes[0], channels, seed=seed), shapes[1], alpha and channels in (2, 4)
    ours = rf.resize(ARRANGEMENTS[arrangement](values), size, interpolation, match="pillow", layout="HWC", alpha=alpha)
    runs.take()
    assert ours.flags.c_contiguous
    assert_same(ours, array_by_pillow(values, size, interpolation, alpha))


@pytest.mark.parametrize("target", ARRANGEMENTS)
@given(shapes=resizes(), channels=st.integers(1, 5), interpolation=filters, source=arrangements, data=st.data())
def test_out_is_filled_and_nothing_around_it(isa, runs, target, shapes, channels, interpolation, source, data):
    values, size = noise(*shapes[0], channels, seed=data.draw(seeds)), shapes[1]
    alpha = channels in (2, 4) and data.draw(st.booleans())
    out = ARRANGEMENTS[target](noise(*size, channels))
    expected = ARRANGEMENTS[target](array_by_pillow(values, size, interpolation, alpha))
    options = {"match": "pillow", "layout": "HWC", "alpha": alpha, "out": out}
    assert rf.resize(ARRANGEMENTS[source](values), size, interpolation, **options) is out
    runs.take()
    assert_same(out, expected)
    if out.base is not None:
        assert_same(out.base, expected.base)


@given(
    shapes=resizes(),
    batch=st.lists(st.integers(1, 3), max_size=2),
    channels=st.integers(1, 5),
    interpolation=filters,
    arrangement=arrangements,
    planar=st.booleans(),
)
def test_batches_in_both_layouts(isa, runs, shapes, batch, channels, interpolation, arrangement, planar):
    values, size = ARRANGEMENTS[arrangement](noise(*batch, *shapes[0], channels)), shapes[1]
    expected = array_by_pillow(values, size, interpolation)
    if planar:
        values, expected = np.moveaxis(values, -1, -3), np.moveaxis(expected, -1, -3)
    ours = rf.resize(values, size, interpolation, match="pillow", layout="CHW" if planar else "HWC")
    assert len(runs) == np.prod(batch)
    runs.take()
    assert_same(ours, expected)


@pytest.mark.parametrize("threads", [2, 3, 64])
@pytest.mark.parametrize("interpolation", ["nearest", "lanczos"])
@pytest.mark.parametrize("size", [(97, 333), (333, 97), (2, 400), (700, 701)])
def test_threads_share_the_work_and_change_nothing(isa, runs, threads, interpolation, size):
    image, batch = pil_noise("RGBA", 600, 611, seed=1), noise(3, 400, 411, 3)
    ours = rf.resize(image, size, interpolation, threads=threads)
    assert len(runs) > 1
    runs.take()
    assert_same(ours, by_pillow(image, size, interpolation))
    ours = rf.resize(batch, size, interpolation, match="pillow", threads=threads)
    runs.take()
    assert_same(ours, array_by_pillow(batch, size, interpolation))


@pytest.mark.parametrize(
    ("mode", "size", "interpolation", "kernels"),
    [
        ("RGB", (150, 50), "bicubic", {"across", "down"}),
        ("RGB", (50, 100), "bicubic", {"down_first"}),
        ("RGB", (50, 50), "nearest", {"shuffle"}),
        ("RGBA", (150, 50), "bicubic", {"premultiply", "across", "down", "unpremultiply"}),
    ],
)
def test_the_kernels_that_run(isa, runs, mode, size, interpolation, kernels):
    rf.resize(pil_noise(mode, 100, 100), size, interpolation)
    assert runs.take() - {"direct"} == kernels


@pytest.mark.parametrize("isa", ["avx2"], indirect=True)
@pytest.mark.parametrize(
    ("mode", "width", "interpolation", "kernel"),
    [
        *((mode, width, "bilinear", "direct") for mode in ("L", "RGB", "CMYK") for width in (700, 250, 140)),
        *((mode, width, "bilinear", "stacks") for mode in ("L", "RGB", "CMYK") for width in (22, 19)),
        ("RGB", 22, "lanczos", "stacks"),
    ],
)
def test_the_horizontal_pass_that_avx2_chooses(isa, runs, mode, width, interpolation, kernel):
    image = pil_noise(mode, 300, 300)
    ours = rf.resize(image, (280, width), interpolation)
    assert runs.take() & {"direct", "stacks"} == {kernel}
    assert_same(ours, by_pillow(image, (280, width), interpolation))


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
@pytest.mark.parametrize("size", [(61, 77), (120, 140), (431, 503), (60, 99)])
def test_avx2_enlarges_bilinearly_in_int16(isa, runs, mode, size):
    image = pil_noise(mode, 60, 70)
    ours = rf.resize(image, size)
    assert ("interpolate" in runs.take()) == (isa == "avx2")
    assert_same(ours, by_pillow(image, size, "bilinear"))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize(
    ("source", "size"),
    [((40, 26001), (21, 24000)), ((3000, 700), (3, 650)), ((3000, 700), (5, 9)), ((3, 5), (40, 26001))],
)
def test_images_that_take_several_tiles(isa, runs, mode, source, size):
    image = pil_noise(mode, *source)
    for interpolation in ("nearest", "bicubic"):
        ours = rf.resize(image, size, interpolation)
        runs.take()
        assert_same(ours, by_pillow(image, size, interpolation))


def test_every_pair_of_colour_and_alpha(isa, runs):
    values = np.moveaxis(np.indices((256, 256), np.uint8), 0, -1)
    image = Image.fromarray(values.repeat(2, axis=1))
    ours = rf.resize(image, (256, 256), "box")
    assert {"premultiply", "unpremultiply"} <= runs.take()
    assert_same(ours, by_pillow(image, (256, 256), "box"))


@pytest.mark.parametrize("mode", ["I", "F"])
@given(shapes=resizes())
def test_nearest_on_modes_of_32_bits(isa, runs, mode, shapes):
    image = pil_noise(mode, *shapes[0])
    ours = rf.resize(image, shapes[1], "nearest")
    runs.take()
    assert_same(ours, by_pillow(image, shapes[1], "nearest"))


@given(shapes=resizes(), channels=st.integers(1, 4), broadcast=st.sets(st.integers(0, 2), min_size=1), name=filters)
def test_broadcast_sources(isa, runs, shapes, channels, broadcast, name):
    shape = (*shapes[0], channels)
    values = np.broadcast_to(noise(*(1 if axis in broadcast else n for axis, n in enumerate(shape))), shape)
    ours = rf.resize(values, shapes[1], name, match="pillow")
    runs.take()
    assert_same(ours, array_by_pillow(values, shapes[1], name))
