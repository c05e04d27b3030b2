"""Every byte equals the installed torchvision's, on every kernel set."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import resizefast as rf
from tests.support.images import ARRANGEMENTS, FORWARD_ARRANGEMENTS, assert_same, noise, pil_noise
from tests.support.peers import by_torchvision
from tests.support.strategies import resizes, seeds, sides

torch = pytest.importorskip("torch")
functional = pytest.importorskip("torchvision.transforms.v2.functional")

METHODS = [
    *((name, True) for name in ("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos")),
    *((name, False) for name in ("bilinear", "bicubic")),
]
methods = st.sampled_from(METHODS)
# torch has two defects at a result width of 1.
sound_resizes = resizes().filter(lambda shapes: shapes[1][1] > 1)


def as_tensor(values):
    return torch.from_numpy(values).movedim(-1, -3)


@pytest.mark.parametrize(("interpolation", "antialias"), METHODS)
@given(
    shapes=sound_resizes,
    batch=st.lists(st.integers(1, 2), max_size=2),
    channels=st.integers(1, 6),
    arrangement=st.sampled_from(list(FORWARD_ARRANGEMENTS)),
    seed=seeds,
)
def test_tensors(isa, runs, interpolation, antialias, shapes, batch, channels, arrangement, seed):
    tensor = as_tensor(ARRANGEMENTS[arrangement](noise(*batch, *shapes[0], channels, seed=seed)))
    ours = rf.resize(tensor, shapes[1], interpolation, antialias=antialias, layout="CHW")
    runs.take()
    if shapes[0][1] == 1 and not interpolation.startswith("nearest"):  # torch misreads a column with odd strides
        tensor = tensor.clone(memory_format=torch.contiguous_format)
    assert_same(ours, by_torchvision(tensor, shapes[1], interpolation, antialias=antialias))


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@given(shapes=sound_resizes, channels=st.integers(1, 4), method=methods, seed=seeds)
def test_arrays(isa, runs, arrangement, shapes, channels, method, seed):
    values, size, (name, antialias) = noise(*shapes[0], channels, seed=seed), shapes[1], method
    ours = rf.resize(ARRANGEMENTS[arrangement](values), size, name, antialias=antialias, match="torchvision")
    runs.take()
    assert_same(ours, by_torchvision(as_tensor(values), size, name, antialias=antialias).movedim(0, -1).numpy())


@given(shapes=sound_resizes, mode=st.sampled_from(["L", "LA", "RGB", "RGBA", "CMYK"]), method=methods)
def test_pil_images(isa, runs, shapes, mode, method):
    image, size, (name, antialias) = pil_noise(mode, *shapes[0]), shapes[1], method
    ours = rf.resize(image, size, name, antialias=antialias, match="torchvision", alpha=False)
    runs.take()
    expected = by_torchvision(functional.pil_to_tensor(image), size, name, antialias=antialias)
    assert_same(functional.pil_to_tensor(ours), expected)


@given(shapes=sound_resizes, channels=st.integers(1, 4), method=methods, data=st.data())
def test_out_and_channels_last(isa, runs, shapes, channels, method, data):
    source, target = (data.draw(st.sampled_from(list(FORWARD_ARRANGEMENTS.values()))) for _ in range(2))
    values, size, (name, antialias) = noise(2, *shapes[0], channels), shapes[1], method
    out = torch.from_numpy(target(noise(2, *size, channels)))
    assert rf.resize(torch.from_numpy(source(values)), size, name, antialias=antialias, layout="HWC", out=out) is out
    runs.take()
    assert_same(out, by_torchvision(as_tensor(values), size, name, antialias=antialias).movedim(1, -1))


@pytest.mark.parametrize("batch", [(), (1,), (2,)])
@pytest.mark.parametrize("arrangement", ["dense", "window", "planar", "planar window"])
@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_the_memory_format_is_torchvisions(batch, arrangement, interpolation):
    tensor = as_tensor(ARRANGEMENTS[arrangement](noise(*batch, 30, 40, 3)))
    ours, theirs = rf.resize(tensor, (11, 13), interpolation), by_torchvision(tensor, (11, 13), interpolation)
    assert ours.stride()[-3:] == theirs.stride()[-3:]


@given(height=sides, width=sides, size=st.none() | sides, margin=st.none() | sides)
def test_the_size_rule(height, width, size, margin):
    assume(size or margin)
    max_size = margin and (size or 0) + margin
    expected = functional._geometry._compute_resized_output_size((height, width), size and [size], max_size)
    ours = rf.resize(np.zeros((height, width), np.uint8), size, max_size=max_size)
    assert ours.shape == tuple(max(side, 1) for side in expected)


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
def test_every_pair_of_short_lengths(interpolation, antialias):
    for length in range(1, 65):
        tensor = torch.from_numpy(noise(1, 16, length, seed=length))
        for size in ((16, new_length) for new_length in range(2, 65)):
            ours = rf.resize(tensor, size, interpolation, antialias=antialias)
            assert torch.equal(ours, by_torchvision(tensor, size, interpolation, antialias=antialias)), (length, size)


def test_the_largest_weight_at_the_top_of_its_range(isa, runs):
    tensor = torch.from_numpy(noise(3, 20, 900, seed=1))
    ours = rf.resize(tensor, (20, 224))
    runs.take()
    assert_same(ours, by_torchvision(tensor, (20, 224), "bilinear"))


@pytest.mark.parametrize("channels", [1, 3, 5])
@pytest.mark.parametrize("height", [1, 7])
def test_a_result_one_pixel_wide_is_each_pass_in_turn(channels, height):
    """torch fails here, so its two passes are run apart, each across rows."""
    tensor = torch.from_numpy(noise(channels, 20, 9))
    column = by_torchvision(tensor.mT.contiguous(), (1, 20), "bilinear")
    assert_same(rf.resize(tensor, (height, 1), layout="CHW"), _along_a_row(column, height).mT)


def test_a_column_is_read_by_its_strides():
    """torch gives stray memory for the second row."""
    column = torch.tensor([[[95, 130]]], dtype=torch.uint8).mT
    assert rf.resize(column, (2, 2)).tolist() == [[[95, 95], [130, 130]]]


def _along_a_row(row, length):
    if length > 1:
        return by_torchvision(row, (1, length), "bilinear")
    return by_torchvision(row.mT.expand(-1, -1, 2), (1, 2), "bilinear")[..., :1]
