"""The installed torchvision: which arguments it takes, and whether its v2 gives bytes that we can compute.

Every answer is cached. None draws a random number or goes through patch(). Do not ask while torch is recording.
"""

import functools
import inspect
import platform
import warnings
from typing import Any

import numpy as np
import torch
import torchvision
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

from resizefast import _conventions
from resizefast._adapters import array
from resizefast._conventions import NEAREST_NAMES, Convention
from resizefast._engine import resample

_KNOWN_RELEASES = (("0", "24"), ("0", "29"))
_PILLOW_NUMBERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")

# Channels, height, width, new height and new width. torch has other kernels for over 4 channels and large results.
_PROBES = ((3, 23, 41, 17, 19), (1, 41, 23, 9, 31), (4, 9, 11, 25, 31), (5, 31, 17, 13, 11), (3, 14, 58, 35, 145))


def is_known() -> bool:
    """Say whether the installed torchvision's bytes have been checked on such a machine, so that it needs no probe."""
    return (
        tuple(torchvision.__version__.split(".")[:2]) in _KNOWN_RELEASES
        and (platform.system(), platform.machine()) == ("Linux", "x86_64")
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    )


def _accepts(interpolation: Any, antialias: bool, side: int) -> bool:
    image = torch.from_numpy(np.zeros((1, 2, 2), np.uint8))
    try:
        functional.resize_image(image, [side, side], interpolation, antialias=antialias)
    except (ValueError, TypeError, KeyError, RuntimeError):
        return False
    return True


@functools.cache
def _takes_name(name: str) -> bool:
    return _accepts(name, True, 2)


def interpolation_name(interpolation: Any, v2: bool) -> str | None:
    """Return our name for an `interpolation` argument, or None for one that this torchvision may refuse."""
    if type(interpolation) is InterpolationMode:
        return interpolation.value
    if isinstance(interpolation, int):
        return _PILLOW_NUMBERS[interpolation] if 0 <= interpolation < len(_PILLOW_NUMBERS) else None
    if v2 and type(interpolation) is str and _takes_name(interpolation):
        return interpolation
    return None


@functools.cache
def mask_interpolation(interpolation: str) -> str:
    """Return how v2's `resize` picks a Mask's pixels when asked for this filter. `resized_crop` is always nearest."""
    honoured = (
        interpolation in NEAREST_NAMES and "interpolation" in inspect.signature(functional.resize_mask).parameters
    )
    return interpolation if honoured else "nearest"


def _agrees(interpolation: str, antialias: bool, convention: Convention) -> bool:
    noise = np.random.default_rng(0)
    for channels, height, width, new_height, new_width in _PROBES:
        planes = noise.integers(0, 256, (channels, height, width), np.uint8)
        target, _, ours = array.create(planes, "CHW", new_height, new_width)
        resample.run(array.read(planes, "CHW", False)[0], target, convention.plan(height, width, new_height, new_width))
        theirs = functional.resize_image(
            torch.from_numpy(planes), [new_height, new_width], InterpolationMode(interpolation), antialias=antialias
        )
        if not np.array_equal(ours, theirs.numpy()):
            return False
    return True


@functools.cache
def resize_convention(interpolation: str, antialias: bool) -> Convention | None:
    """Return how the installed v2 resizes uint8 tensors with a filter, or None if it must resize, or refuse, itself."""
    if not (_conventions.torchvision_has(interpolation) and _accepts(InterpolationMode(interpolation), antialias, 3)):
        return None
    if interpolation == "lanczos" and not antialias:
        return None
    convention = _conventions.torchvision(interpolation, antialias)
    if is_known() or _agrees(interpolation, antialias, convention):
        return convention
    warnings.warn(
        f"resizefast cannot reproduce the bytes of torchvision {torchvision.__version__} on this CPU for "
        f"{interpolation} resizing of tensors, so torchvision does that work at its own speed; "
        "rf.resize gives its AVX2 bytes everywhere",
        RuntimeWarning,
        stacklevel=2,
    )
    return None
