"""linear_light=True, against the same work in float64."""

import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from tests.support.cases import cases
from tests.support.images import FILTERS, assert_same, noise, pil_noise

torch = pytest.importorskip("torch")


def weights(length, new_length, name, antialias):
    """Return the matrix of one axis, as the peer makes it of the unit vectors."""
    if not antialias:
        units = torch.eye(length, dtype=torch.float64)[None, None]
        return torch.nn.functional.interpolate(units, (length, new_length), mode=name)[0, 0].numpy()
    units = Image.fromarray(np.eye(length, dtype="i4") << 30)
    return np.asarray(units.resize((new_length, length), Image.Resampling[name.upper()])) / 2**30


def in_float64(pixels, size, name, antialias, weighs):
    values = pixels / 255
    colours = np.s_[..., : -1 if pixels.shape[2] in (2, 4) else None]
    values[colours] = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)[colours]
    values[colours] *= values[..., -1:] if weighs else 1
    down, across = (weights(length, new, name, antialias) for length, new in zip(pixels.shape, size, strict=False))
    values = np.einsum("yxc,yi,xj->ijc", values, down, across, optimize=True)
    if weighs:
        values[colours] /= np.where(values[..., -1:] < 0.5 / 255, np.inf, values[..., -1:])
    values = values.clip(0, 1)
    values[colours] = np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)[colours]
    return values * 255


def test_it_is_within_one_of_float64(isa, runs):
    for random, source, size, arrange in cases("light"):
        source = tuple(length % 200 + 1 for length in source)
        pixels = noise(*source, random.integers(1, 7), seed=random.integers(999)) >> random.choice((0, 3)).item()
        antialias, weighs = bool(random.integers(4)), pixels.shape[2] in (2, 4) and bool(random.integers(2))
        name = str(random.choice(FILTERS if antialias else ("bilinear", "bicubic")))
        if size != source:
            ours = rf.resize(
                arrange(pixels), size, name, None, antialias, layout="HWC", alpha=weighs, linear_light=True
            )
            expected = in_float64(pixels, size, name, antialias, weighs)
            is_undecided = weighs & (abs(expected[..., -1] - 0.5) < 1e-3)  # whether it is transparent
            assert abs(ours - expected)[~is_undecided].max() < 0.75
    assert {"strips", "rows"} <= runs.take()


def test_a_chequerboard_keeps_its_brightness_and_alpha_stays_linear(isa):
    board = np.repeat(np.indices((8, 8, 1)).sum(0) % 2 * 255, 4, 2).astype(np.uint8)
    assert (rf.resize(board, 4, "box", linear_light=True) == (188, 188, 188, 128)).all()
    assert (rf.resize(board, 4, "box") == 128).all()


@pytest.mark.parametrize("name", FILTERS)
def test_a_flat_colour_keeps_its_value(isa, name):
    flat = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None, None, None], (256, 23, 31, 2)).copy()
    flat[..., 1] = flat[::-1, ..., 0] | 1
    for size, alpha in (((7, 12), False), ((30, 40), True)):
        assert (rf.resize(flat, size, name, alpha=alpha, linear_light=True) == flat[:, :1, :1]).all()


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_pil_images_and_tensors_equal_arrays(mode):
    image = pil_noise(mode, 30, 40)
    pixels, alpha = np.atleast_3d(np.array(image)), "A" in mode
    expected = rf.resize(pixels, (9, 13), alpha=alpha, linear_light=True)
    assert_same(np.atleast_3d(np.asarray(rf.resize(image, (9, 13), linear_light=True))), expected)
    planes = torch.from_numpy(pixels).permute(2, 0, 1).contiguous()
    assert_same(rf.resize(planes, (9, 13), alpha=alpha, linear_light=True).permute(1, 2, 0).numpy(), expected)


def test_picks_are_unchanged():
    for image, name in ((pil_noise("P", 30, 40), "bicubic"), (noise(30, 40).astype("i8"), "nearest")):
        assert_same(rf.resize(image, 9, name, linear_light=True), rf.resize(image, 9, name))


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (pil_noise("CMYK", 9, 9), {}, ValueError, "8-bit sRGB.*drop linear_light"),
        (torch.rand(3, 9, 9), {}, ValueError, "8-bit sRGB.*drop linear_light"),
        (torch.empty(3, 9, 9, dtype=torch.uint8, device="meta"), {}, ValueError, "in memory"),
        (noise(9, 9), {"match": "pillow"}, ValueError, "drop match"),
        (noise(9, 9), {"interpolation": "area"}, ValueError, "use interpolation='box'"),
        (noise(9, 9), {"linear_light": "yes"}, TypeError, "True or False"),
    ],
)
def test_mistakes(image, options, error, message):
    with pytest.raises(error, match=message):
        rf.resize(image, 5, **{"linear_light": True, **options})
