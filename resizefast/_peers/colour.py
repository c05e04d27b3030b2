"""Which arithmetic the installed Pillow and torchvision have for colours and blurs."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from resizefast._adapters import array
from resizefast._declined import Declined
from resizefast._engine.native import lib
from resizefast._engine.requests import Operation
from resizefast._loading import load
from resizefast._peers import pillow, probe
from resizefast._plan import job
from resizefast._plan.plan import Plan

_FUSED, _TORCH = lib.RF_FUSED, lib.RF_TORCH
_FACTORS = (0.3, 0.7, 1.3, 1.9)  # round ones put many values a rounding away from a whole number, where fusing shows
_ARGUMENTS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("brightness", "contrast", "saturation", "sharpness", "gaussian_blur", "box_blur"), _FACTORS),
    "hue": (0, 0.25),
    "posterize": (3,),
    "solarize": (99,),
}


@functools.cache
def kind_of(name: str) -> int:
    return getattr(lib, f"RF_{name.upper()}")


def pillow_hue_shift(factor: float) -> int:
    return int(factor * 255) % 256


def _by_pillow(name: str, planes: Any, value: float) -> Any:
    image = pillow.as_image(np.moveaxis(planes, 0, 2))
    enhance, filters, ops = load("PIL.ImageEnhance"), load("PIL.ImageFilter"), load("PIL.ImageOps")
    if name in ("brightness", "contrast", "saturation", "sharpness"):
        image = getattr(enhance, "Color" if name == "saturation" else name.title())(image).enhance(value)
    elif name.endswith("blur"):
        image = image.filter(getattr(filters, name.title().replace("_", ""))(value))
    elif name == "smooth":
        image = image.filter(filters.SMOOTH)
    elif name == "grey":
        image = image.convert("L").convert("RGB")
    elif name == "hue":
        image = load("torchvision.transforms.functional").adjust_hue(image, value)
    else:
        image = getattr(ops, name)(image, *[value] * (name in _ARGUMENTS))
    return np.moveaxis(np.asarray(image), 2, 0)


def _by_torchvision(module: str, name: str, planes: Any, value: float) -> Any:
    functional, image = load(module), load("torch").from_numpy(planes)
    if name == "grey":
        return functional.rgb_to_grayscale(image, 3).numpy()
    theirs = getattr(functional, name, None) or getattr(functional, f"adjust_{name}")
    return theirs(image, *[value] * (name in _ARGUMENTS)).numpy()


def _agrees(theirs: Callable[[str, Any, float], Any], name: str, flags: int) -> bool:
    planes = probe.noise(3, 61, 67) // 4 * 3 + 20  # short of both ends, or a stretch would do nothing
    for value in _ARGUMENTS.get(name, (0,)):
        plan, ours = Plan(array.describe(planes, "CHW")), pillow_hue_shift(value) if name == "hue" else value
        plan.operations = (Operation(kind_of(name), flags, value if flags & _TORCH else ours, value),)
        result = job.render(plan, array.locate(planes), array.output(planes.shape, array.UINT8, False))
        if not np.array_equal(result, theirs(name, planes, value)):
            return False
    return True


def _probed(peer: str, what: str, theirs: Callable[..., Any], name: str, candidates: Iterable[int]) -> int:
    return probe.first_that_agrees(load(peer), what, candidates, functools.partial(_agrees, theirs, name))


@probe.remembered
def pillow_flags(name: str) -> int:
    if pillow.is_known() and (name != "hue" or load("._peers.torchvision").is_known_release()):
        return 0
    return _probed("PIL", name, _by_pillow, name, (_FUSED, 0) if pillow.fuses() else (0, _FUSED))


@probe.remembered
def torchvision_flags(name: str, v2: bool) -> int:
    """For uint8 tensors."""
    if not v2 and name in ("hue", "sharpness", "autocontrast"):
        raise Declined(f"v1's {name} of tensors has other bytes than the kernels; use v2, or PIL images")
    capability = load("torch").backends.cpu.get_cpu_capability()
    flags = _TORCH | (_FUSED if v2 and (capability != "DEFAULT" or pillow.fuses()) else 0)
    if load("._peers.torchvision").is_known() and capability == "AVX2":
        return flags
    theirs = functools.partial(_by_torchvision, f"torchvision.transforms{'.v2' * v2}.functional")
    return _probed("torchvision", f"{'' if v2 else 'v1 '}{name} of tensors", theirs, name, [flags])


@probe.remembered
def convolution_flags(rows: int, columns: int) -> int:
    """The order of torch's sums belongs to oneDNN and the CPU. Bytes rarely show it, so this compares floats."""
    torch, pixels = load("torch"), probe.noise(1, 3, rows + 4, columns + 18).astype(np.float32)
    kernel = np.random.default_rng(1).random((rows, columns), np.float32)

    def agrees(flags: int) -> bool:
        sums = np.zeros((1, 3, 5, 19), np.float32)
        for y, x in np.ndindex(rows, columns):
            sums = (pixels[..., y : y + 5, x : x + 19].astype(np.float64) * kernel[y, x] + sums).astype(np.float32)
        weights = torch.from_numpy(kernel).expand(3, 1, rows, columns)
        return np.array_equal(sums, torch.nn.functional.conv2d(torch.from_numpy(pixels), weights, groups=3).numpy())

    return probe.first_that_agrees(torch, f"convolving with {rows}x{columns} weights", [_FUSED], agrees)
