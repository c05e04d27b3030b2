"""The installed torchvision: which arguments it takes, and whether it resizes to bytes that we can compute.

No question draws a random number or goes through patch(). Ask none while torch is recording.
"""

import functools
import inspect
import platform
from typing import Any

import numpy as np
import torch
import torchvision
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

from resizefast._adapters import array
from resizefast._adapters.source import PIL
from resizefast._conventions import NEAREST_NAMES, Convention, filter_for
from resizefast._conventions import torchvision as conventions
from resizefast._declined import Declined
from resizefast._peers import pillow, probe
from resizefast._plan import job

_KNOWN_RELEASES = (("0", "24"), ("0", "29"))
_PILLOW_NUMBERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")

# Channels, height, width, new height and new width. torch has other kernels for over 4 channels and large results.
_PROBES = ((3, 23, 41, 17, 19), (1, 41, 23, 9, 31), (4, 9, 11, 25, 31), (5, 31, 17, 13, 11), (3, 14, 58, 35, 145))


@probe.remembered
def is_known_release() -> bool:
    return tuple(torchvision.__version__.split(".")[:2]) in _KNOWN_RELEASES


def is_known() -> bool:
    """Say whether the installed torchvision's bytes have been checked on such a machine, so that it needs no probe."""
    return (
        is_known_release()
        and (platform.system(), platform.machine()) == ("Linux", "x86_64")
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    )


@probe.remembered
def _accepts(interpolation: Any, antialias: bool, side: int) -> bool:
    image = torch.from_numpy(np.zeros((1, 2, 2), np.uint8))
    try:
        functional.resize_image(image, [side, side], interpolation, antialias=antialias)
    except (ValueError, TypeError, KeyError, RuntimeError):
        return False
    return True


def interpolation_name(interpolation: Any, v2: bool) -> str:
    """Return our name for an `interpolation` argument, unless this torchvision may refuse it."""
    if type(interpolation) is InterpolationMode:
        return interpolation.value
    if isinstance(interpolation, int) and 0 <= interpolation < len(_PILLOW_NUMBERS):
        return _PILLOW_NUMBERS[interpolation]
    if v2 and type(interpolation) is str and _accepts(interpolation, True, 2):
        return interpolation
    raise Declined(f"interpolation={interpolation!r} is not known")


def _agrees(interpolation: str, antialias: bool, convention: Convention) -> bool:
    for channels, height, width, new_height, new_width in _PROBES:
        planes = probe.noise(channels, height, width)
        resizing, output = job.resizing(array, array.describe(planes, "CHW"), new_height, new_width, convention, False)
        theirs = functional.resize_image(
            torch.from_numpy(planes), [new_height, new_width], InterpolationMode(interpolation), antialias=antialias
        )
        if not np.array_equal(job.run(resizing, array.locate(planes), output, planes), theirs.numpy()):
            return False
    return True


@probe.remembered
def _tensor_convention(interpolation: str, antialias: bool) -> Convention:
    has_it = interpolation in conventions.RULES and (antialias or interpolation != "lanczos")
    if not (has_it and _accepts(InterpolationMode(interpolation), antialias, 3)):
        raise Declined(f"the installed torchvision has no such {interpolation} resize of tensors")
    convention = conventions.convention(interpolation, antialias)
    if is_known():
        return convention
    agrees = functools.partial(_agrees, interpolation, antialias)
    return probe.first_that_agrees(torchvision, f"{interpolation} resizing of tensors", [convention], agrees)


def choose(kind: str, labels: str | None, interpolation: Any, antialias: Any, v2: bool, crops: bool) -> Convention:
    """Return how `resize`, or `resized_crop` if it `crops`, treats a kind of image given these arguments."""
    try:
        return _choose(kind, labels, interpolation, antialias, v2, crops)
    except TypeError:
        raise Declined("its interpolation or antialias is not a plain value") from None


@probe.remembered
def _choose(kind: str, labels: str | None, interpolation: Any, antialias: Any, v2: bool, crops: bool) -> Convention:
    name = interpolation_name(interpolation, v2)
    if not (antialias is None or type(antialias) is bool):
        raise Declined(f"antialias={antialias!r} is not known")
    if kind == PIL:
        return pillow.resize_convention(filter_for(name, labels))
    if not v2:
        raise Declined("v1 resizes tensors in float32, which no integer kernel can match; use v2, or PIL images")
    if labels and (crops or "interpolation" not in inspect.signature(functional.resize_mask).parameters):
        name = labels  # these tell a mask no interpolation, not even the other nearest
    name = filter_for(name, labels)
    return _tensor_convention(name, bool(antialias) and name not in NEAREST_NAMES)


def has_kernel(name: str, tensor_type: type) -> bool:
    """Say whether a functional of v2 takes this type. None of the colours takes a mask, and the greys take no video."""
    try:
        return tensor_type in functional._utils._KERNEL_REGISTRY[getattr(functional, name)]
    except (AttributeError, KeyError):
        raise Declined("this release of torchvision keeps its kernels elsewhere") from None
