"""Every byte of the colour and blur kernels equals the installed Pillow's and torchvision's, on every kernel set."""

import os
import platform

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from resizefast._engine import native
from resizefast._engine.native import ffi, lib
from tests.support.images import assert_same, noise
from tests.support.strategies import seeds

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms.functional")
v2 = pytest.importorskip("torchvision.transforms.v2.functional")

ARM = platform.machine() in ("aarch64", "arm64")
PILLOW = lib.RF_FUSED if ARM else 0
TORCH = lib.RF_TORCH | (lib.RF_FUSED if ARM or torch.backends.cpu.get_cpu_capability() != "DEFAULT" else 0)

# Each red level is 65,536 colours. `make test-colour-long` takes them all.
REDS = range(256) if os.environ.get("ALL_COLOURS") else (0, 37, 128, 250)
ROUND_FACTORS = [tenths / 10 for tenths in range(21)]


def adjusted(planes, flags, *operations):
    """Return a CHW array after operations such as ("box_blur", 1, 2), or None if the kernels are in doubt."""
    planes = np.array(planes, order="C")
    listed = ffi.new("rf_operation[]", len(operations))
    for entry, (kind, *arguments) in zip(listed, operations, strict=True):
        entry.kind, entry.flags = getattr(lib, f"RF_{kind.upper()}"), flags
        if arguments and isinstance(arguments[-1], np.ndarray):
            entry.table = ffi.cast("uint8_t *", arguments.pop().ctypes.data)
        entry.a, entry.b = (*arguments, 0, 0)[:2]
    request = ffi.new("rf_adjust_request *", (*planes.shape[1:], len(planes), listed, len(listed)))
    statuses = []

    def adjust(*arguments):
        statuses.append(lib.rf_adjust(*arguments))
        return lib.RF_DONE if statuses[-1] == lib.RF_DOUBTFUL else statuses[-1]

    native.call(adjust, request, planes.ctypes.data, 0)
    return planes if statuses[-1] == lib.RF_DONE else None


def as_pil(planes):
    mode = ("L", "LA", "RGB", "RGBA")[len(planes) - 1]
    return Image.frombytes(mode, planes.shape[:0:-1], np.moveaxis(planes, 0, -1).tobytes())


def pillow_hue(image, shift):
    if image.mode == "L":
        return image
    hue, *others = image.convert("HSV").split()
    return Image.merge("HSV", (hue.point(lambda level: (level + shift) % 256), *others)).convert("RGB")


BY_PILLOW = {
    "brightness": lambda image, factor: ImageEnhance.Brightness(image).enhance(factor),
    "contrast": lambda image, factor: ImageEnhance.Contrast(image).enhance(factor),
    "saturation": lambda image, factor: ImageEnhance.Color(image).enhance(factor),
    "sharpness": lambda image, factor: ImageEnhance.Sharpness(image).enhance(factor),
    "hue": pillow_hue,
    "grey": lambda image: image.convert("L").convert(image.mode),
    "invert": ImageOps.invert,
    "posterize": ImageOps.posterize,
    "solarize": ImageOps.solarize,
    "autocontrast": lambda image, low=0, high=0: ImageOps.autocontrast(image, (low, high)),
    "equalize": ImageOps.equalize,
    "box_blur": lambda image, *radii: image.filter(ImageFilter.BoxBlur(radii)),
    "gaussian_blur": lambda image, *radii: image.filter(ImageFilter.GaussianBlur(radii)),
    "smooth": lambda image: image.filter(ImageFilter.SMOOTH),
}


def by_pillow(planes, *operations):
    image = as_pil(planes)
    for kind, *arguments in operations:
        image = BY_PILLOW[kind](image, *arguments)
    return np.moveaxis(np.atleast_3d(image), -1, 0)


def by_torchvision(planes, *operations, functional=v2):
    tensor = torch.from_numpy(planes)
    for kind, *arguments in operations:
        if kind == "grey":
            tensor = functional.rgb_to_grayscale(tensor, len(tensor))
        else:
            tensor = (getattr(functional, f"adjust_{kind}", None) or getattr(functional, kind))(tensor, *arguments)
    return tensor.numpy()


PEERS = {"pillow": (PILLOW, by_pillow), "torchvision": (TORCH, by_torchvision)}


def check(peer, planes, *operations):
    flags, by_peer = PEERS[peer]
    assert_same(adjusted(planes, flags, *operations), by_peer(planes, *operations))


def is_in_doubt(peer, planes, *operations):
    """Return whether torchvision must take the case, and check it if not."""
    if adjusted(planes, PEERS[peer][0], *operations) is not None:
        check(peer, planes, *operations)
        return False
    assert peer == "torchvision"
    assert any(kind == "contrast" for kind, *_ in operations)
    return True


@st.composite
def images(draw, channels=(1, 3, 3)):
    sides = st.integers(1, 5) | st.integers(1, 140)
    values = noise(draw(st.sampled_from(channels)), draw(sides), draw(sides), seed=draw(seeds))
    low = draw(st.integers(0, 100))
    return values // draw(st.sampled_from((2, 9))) + np.uint8(low) if draw(st.booleans()) else values


def operation(kind, *arguments):
    return st.tuples(st.just(kind), *arguments)


factors = st.sampled_from(ROUND_FACTORS) | st.floats(0, 2) | st.floats(0, 100)
radii = st.sampled_from((0, 0.5, 1, 2)) | st.floats(0, 2.5) | st.floats(0, 200)
cutoffs = st.integers(0, 100) | st.floats(0, 30)
SHARED = [
    *(operation(kind, factors) for kind in ("brightness", "contrast", "saturation", "sharpness")),
    *(operation(kind) for kind in ("grey", "invert", "autocontrast", "equalize")),
    operation("posterize", st.integers(1, 8)),
    operation("solarize", st.integers(0, 255) | st.floats(0, 255)),
]
BLURS = [operation("box_blur", radii, radii), operation("gaussian_blur", radii, radii), operation("smooth")]
OPERATIONS = {
    "pillow": [*SHARED, *BLURS, operation("hue", st.integers(0, 255)), operation("autocontrast", cutoffs, cutoffs)],
    "torchvision": [*SHARED, operation("hue", st.floats(-0.5, 0.5))],
}


@pytest.mark.parametrize("peer", PEERS)
@given(st.data(), images())
def test_each_operation_alone_and_in_a_list(isa, runs, peer, data, planes):
    operations = data.draw(st.permutations([data.draw(strategy) for strategy in OPERATIONS[peer]]))
    for one in operations:
        is_in_doubt(peer, planes, one)
    for length in (2, 4, len(operations)):
        is_in_doubt(peer, planes, *operations[:length])
    assert "table" in runs.take()


@given(images(channels=(2, 4)), st.one_of(BLURS))
def test_blurs_take_alpha_as_a_plain_channel(isa, planes, blur):
    check("pillow", planes, blur)


@given(images(channels=(1, 2, 3, 4)), seeds)
def test_tables_and_swaps(isa, runs, planes, seed):
    tables = noise(len(planes), 256, seed=2 * seed)
    order = np.random.default_rng(seed).permutation(len(planes)).astype(np.uint8)
    got = adjusted(planes, 0, ("invert",), ("table", tables), ("swap_channels", order))
    assert_same(got, np.stack([table[255 - plane] for table, plane in zip(tables, planes, strict=True)])[order])
    assert runs.take() == {"table", "colour"}


def colours_with(red):
    return np.stack([np.full((256, 256), red), *np.indices((256, 256))]).astype(np.uint8)


@pytest.mark.parametrize("peer", PEERS)
def test_every_colour(isa, runs, peer):
    random = np.random.default_rng(0)
    for red in REDS:
        shifts = (0, 25, int(random.integers(256))) if peer == "pillow" else (0, -0.1, 0.5, random.uniform(-0.5, 0.5))
        saturations = [("saturation", factor) for factor in (0.7, 1.3, random.uniform(0, 2))]
        for one in (("grey",), *saturations, *(("hue", shift) for shift in shifts)):
            check(peer, colours_with(red), one)
    assert "colour" in runs.take()


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize("kind", ["brightness", "contrast", "saturation", "sharpness"])
def test_blends_at_round_and_random_factors(isa, runs, peer, kind):
    factors = [*ROUND_FACTORS, *np.random.default_rng(1).uniform(0, 2, len(REDS) * 4)]
    doubts = sum(
        is_in_doubt(peer, noise(3, 101, 103, seed=seed), (kind, factor)) for seed, factor in enumerate(factors)
    )
    assert doubts <= len(factors) // 100
    assert ("shorts" in runs.take()) == (isa != "scalar" and (peer == "pillow" or kind in ("brightness", "sharpness")))


def test_gaussian_blur_at_the_sigmas_of_training(isa, runs):
    for seed, sigma in enumerate([*ROUND_FACTORS, *np.random.default_rng(2).uniform(0.1, 2, len(REDS) * 20)]):
        check("pillow", noise(3, 96, 96, seed=seed), ("gaussian_blur", sigma, sigma))
    assert runs.take() == ({"blur"} if isa == "scalar" else {"blur", "shorts"})


@pytest.mark.parametrize("peer", PEERS)
def test_autocontrast_between_any_two_levels(isa, peer):
    for low in REDS:
        for high in range(low, 256):
            check(peer, np.clip(np.arange(256, dtype=np.uint8), low, high).reshape(1, 16, 16), ("autocontrast",))


def test_torchvision_contrast_of_a_large_image_is_equal_or_in_doubt(isa):
    factors = np.random.default_rng(3).uniform(0.5, 1.5, 40)
    doubts = sum(
        is_in_doubt("torchvision", noise(1, 400, 401, seed=seed), ("contrast", factor))
        for seed, factor in enumerate(factors)
    )
    assert doubts <= 8
    # With a mean of 200 exactly, half of the results lie on whole numbers.
    assert adjusted(np.full((1, 400, 401), 200, np.uint8), TORCH, ("contrast", 0.5)) is None
    check("torchvision", np.full((1, 256, 257), 255, np.uint8), ("contrast", 0.5))


def test_torchvision_contrast_where_the_end_of_its_loop_is_not_fused():
    """These 45 values end in 12 that torch with AVX2 rounds twice."""
    doubts = sum(
        is_in_doubt("torchvision", noise(3, 3, 5, seed=2 * seed), ("contrast", factor))
        for seed in range(600)
        for factor in (0.1, 1.3, 1.6, 1.9)
    )
    assert doubts < 600


def torch_blur(planes, size, sigmas):
    from torchvision.transforms.v2.functional._misc import _get_gaussian_kernel1d

    kernels = [_get_gaussian_kernel1d(*axis, torch.float32, "cpu") for axis in zip(size, sigmas, strict=True)]
    return adjusted(planes, TORCH, ("convolve", *size, torch.cat(kernels).numpy()))


@pytest.mark.skipif(ARM or not TORCH & lib.RF_FUSED, reason="the order of torch's convolution is known for AVX2")
@pytest.mark.parametrize("size", [(3, 3), (5, 9), (9, 9), (23, 23), (13, 1)])
def test_torchvision_blur(isa, runs, size):
    random = np.random.default_rng(4)
    for seed in range(len(REDS) if isa == "scalar" and size[1] > 9 else len(REDS) * 3):
        planes = noise(3, *random.integers(max(size) // 2 + 1, 130, 2), seed=seed)
        sigmas = random.uniform(0.1, 3, 2).tolist()
        assert_same(torch_blur(planes, size, sigmas), v2.gaussian_blur(torch.from_numpy(planes), size, sigmas).numpy())
    assert runs.take() == {"convolve"}


@given(images(), st.data())
def test_torchvision_v1_is_the_unfused_form_but_for_hue_sharpness_and_autocontrast(planes, data):
    for one in (data.draw(strategy) for strategy in SHARED):
        if one[0] not in ("sharpness", "autocontrast"):
            assert_same(adjusted(planes, lib.RF_TORCH, one), by_torchvision(planes, one, functional=v1))
