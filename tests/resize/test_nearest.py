"""Which pixel each peer picks, and that any dtype comes through unchanged."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import resizefast as rf
from tests.support.images import ARRANGEMENTS, FORWARD_ARRANGEMENTS, assert_same, noise, pil_noise
from tests.support.peers import by_pillow, by_torchvision
from tests.support.strategies import resizes

SHORT_AXES = list(itertools.product(range(1, 141), repeat=2))
LONG_AXES = [
    *map(tuple, np.random.default_rng(0).integers(1, 6000, (600, 2)).tolist()),
    *itertools.product((3, 1000, 99_999, 1 << 20), repeat=2),
]
# The centre of one result pixel lies exactly on the edge between the first two source pixels.
TIED_AXES = [(2 * k, k * odd) for k in (1, 3, 50) for odd in range(3, 700, 2)]


def positions(length):
    return np.arange(length, dtype=np.float32)[None]


def assert_same_picks(axes, interpolation, match, peer):
    for length, new_length in axes:
        ours = rf.resize(positions(length), (1, new_length), interpolation, match=match)
        assert np.array_equal(ours, peer(positions(length), new_length)), (length, new_length)


@pytest.mark.parametrize("interpolation", ["nearest", "nearest-exact"])
def test_pillows_picks(interpolation):
    def peer(row, length):
        return by_pillow(Image.fromarray(row), (1, length), "nearest")

    assert_same_picks(SHORT_AXES[::3] + LONG_AXES, interpolation, "pillow", peer)


@pytest.mark.parametrize("interpolation", ["nearest", "nearest-exact"])
def test_opencvs_picks(interpolation):
    cv2 = pytest.importorskip("cv2", minversion="5.1")
    flag = cv2.INTER_NEAREST if interpolation == "nearest" else cv2.INTER_NEAREST_EXACT
    assert_same_picks(
        SHORT_AXES + LONG_AXES, interpolation, "opencv", lambda row, n: cv2.resize(row, (n, 1), interpolation=flag)
    )


def test_scikit_images_picks():
    transform = pytest.importorskip("skimage.transform")

    def peer(row, length):
        return transform.resize(row, (1, length), order=0, anti_aliasing=False)

    assert_same_picks(SHORT_AXES[::3] + LONG_AXES, "nearest", "skimage", peer)


@pytest.fixture
def torch():
    pytest.importorskip("torchvision")
    return pytest.importorskip("torch")


def picks_of(torch, tensor, size, interpolation):
    ours = rf.resize(tensor, size, interpolation, layout="CHW")
    assert torch.equal(ours, by_torchvision(tensor, size, interpolation)), (tensor.shape, tensor.stride(), size)
    return ours


@pytest.mark.parametrize("interpolation", ["nearest", "nearest-exact"])
@pytest.mark.parametrize("kernel", ["small result", "large result", "wide pixels"])
def test_torchs_picks_on_both_axes(torch, interpolation, kernel):
    """Every pair of short lengths, the ties, and a sample of long ones."""
    channels = 4 if kernel == "wide pixels" else 1
    total = 0 if kernel == "small result" else 129  # of the sides of the result, at least
    short_axes = SHORT_AXES if interpolation == "nearest-exact" else SHORT_AXES[::11]
    for length, new_length in short_axes + TIED_AXES + LONG_AXES:
        row = torch.from_numpy(positions(length)[..., None].repeat(channels, -1)).movedim(-1, 0)
        picks_of(torch, row, (max(total - new_length, 1), new_length), interpolation)
    for length, new_length in TIED_AXES:
        column = torch.from_numpy(positions(length).T[..., None].repeat(channels, -1)).movedim(-1, 0)
        picks_of(torch, column, (new_length, max(total - new_length, 1)), interpolation)


def test_torch_breaks_a_tie_by_the_size_of_the_result(torch):
    row = torch.tensor([[[0, 1]]], dtype=torch.uint8)
    small, large = (picks_of(torch, row, (height, 41), "nearest-exact")[0, 0, 20] for height in (87, 88))
    assert (small, large) == (0, 1)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "int64", "bool"])
@pytest.mark.parametrize("arrangement", FORWARD_ARRANGEMENTS)
@pytest.mark.parametrize("channels", [3, 4, 5])
def test_torch_breaks_a_tie_by_the_memory_format(torch, dtype, arrangement, channels):
    for height in (1, 2):
        values = ARRANGEMENTS[arrangement]((noise(2, 4, height, 2, channels) % 2).astype(dtype))
        batches = torch.from_numpy(values).movedim(-1, -3)
        for tensor in (batches, batches[0], batches[0, 0], batches[0, :1], batches[0, ::2], batches[:, :3]):
            picks_of(torch, tensor, (123, 41), "nearest-exact")


@pytest.mark.parametrize("mode", ["LA", "RGB", "RGBA"])
def test_a_pil_image_breaks_a_tie_as_its_tensor_does(torch, mode):
    from torchvision.transforms.v2.functional import pil_to_tensor

    image = pil_noise(mode, 2, 2)
    ours = rf.resize(image, (123, 41), "nearest-exact", match="torchvision")
    assert_same(pil_to_tensor(ours), by_torchvision(pil_to_tensor(image), (123, 41), "nearest-exact"))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">u2", "f2", ">i4", "f4", "i8", ">f8", "c16", "g", "G"])
@given(shapes=resizes(), channels=st.integers(1, 5), arrangement=st.sampled_from(list(ARRANGEMENTS)))
def test_any_dtype_is_copied(isa, runs, dtype, shapes, channels, arrangement):
    (height, width), size = shapes
    values = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 30000, (height, width, channels)).astype(dtype)
    places = Image.fromarray(np.arange(height * width, dtype=np.int32).reshape(height, width))
    ours = rf.resize(ARRANGEMENTS[arrangement](values), size, "nearest", match="pillow", layout="HWC")
    runs.take()
    assert_same(ours, values.reshape(-1, channels)[np.asarray(by_pillow(places, size, "nearest"))])


def test_unaligned_values(isa):
    values = noise(1 + 8 * 20 * 30)[1:].view(np.int64).reshape(20, 30)
    assert not values.flags.aligned
    assert_same(rf.resize(values, (10, 10), "nearest"), values[1::2, 1::3])
