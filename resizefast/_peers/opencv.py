"""The installed OpenCV: which of its interpolations the kernels can stand in for."""

import functools
import platform
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from resizefast._adapters import array
from resizefast._conventions.opencv import OpenCV
from resizefast._declined import Declined
from resizefast._engine.native import lib
from resizefast._peers import probe
from resizefast._plan import job
from resizefast._plan.plan import Plan

# Each interpolation's name, and the rules that a release may follow.
_RULES = {
    cv2.INTER_NEAREST: ("INTER_NEAREST", [lib.RF_PICK_CORNER_INVERSE]),
    cv2.INTER_NEAREST_EXACT: ("INTER_NEAREST_EXACT", [lib.RF_PICK_RUNNING_SUM, lib.RF_PICK_CENTRE_FIXED]),
    cv2.INTER_LINEAR: ("INTER_LINEAR", [lib.RF_CV_LINEAR]),
    cv2.INTER_LINEAR_EXACT: ("INTER_LINEAR_EXACT", [lib.RF_CV_LINEAR_EXACT]),
    cv2.INTER_AREA: ("INTER_AREA", [lib.RF_CV_AREA]),
    cv2.INTER_LANCZOS4: ("INTER_LANCZOS4", [lib.RF_CV_LANCZOS4]),
}
# Builds for other CPUs pass these to their vendors' libraries, at sizes that no probe can list.
_ONLY_ON_X86 = (cv2.INTER_LINEAR, cv2.INTER_AREA)
_MOST_CHANNELS = 128

# Whether this thread has been told to use IPP's inexact code.
is_inexact = getattr(getattr(cv2, "ipp", None), "useIPP_NotExact", bool)

# A source's shape, and a new height and width or two factors: each algorithm, and each way to choose between them.
_PROBES: tuple[tuple[tuple[int, int, int], Any], ...] = (
    ((47, 83, 3), (19, 37)),
    ((19, 37, 1), (47, 83)),
    ((36, 14, 4), (27, 49)),
    ((2, 700, 1), (3, 650)),
    *(((24, 80, channels), (12, 40)) for channels in (1, 2, 3, 4)),
    ((24, 80, 3), (8, 20)),
    ((23, 71, 3), (0.5, 0.5)),
    ((23, 71, 1), (0.25, 0.2)),
    ((23, 71, 3), (0.37, 0.61)),
)


def original() -> Callable[..., Any]:
    """Return OpenCV's own resize, also while patch() has replaced it."""
    return getattr(cv2.resize, "_resizefast_original", cv2.resize)


def _agrees(interpolation: int, rule: int) -> bool:
    for shape, (down, across) in _PROBES:
        pixels, by_factors = probe.noise(*shape), type(down) is float
        size = {"dsize": None, "fx": across, "fy": down} if by_factors else {"dsize": (across, down)}
        theirs = np.atleast_3d(original()(pixels, **size, interpolation=interpolation))
        plan = Plan(array.describe(pixels, "HWC"))
        plan.resize(theirs.shape[0], theirs.shape[1], OpenCV(rule, factors=(down, across) if by_factors else None))
        if not np.array_equal(
            job.render(plan, array.locate(pixels), array.output(theirs.shape, array.UINT8, True)), theirs
        ):
            return False
    return True


@probe.remembered
def _rule(interpolation: int) -> int:
    """Every build is probed: the same release comes with and without Intel's and other back ends."""
    if interpolation not in _RULES:
        raise Declined("the kernels lack this interpolation; the bytes of INTER_CUBIC depend on Intel's IPP")
    name, rules = _RULES[interpolation]
    if interpolation in _ONLY_ON_X86 and platform.machine().lower() not in ("x86_64", "amd64"):
        raise Declined(f"OpenCV's {name} has other bytes on this CPU")
    return probe.first_that_agrees(cv2, name, rules, functools.partial(_agrees, interpolation))


@probe.remembered
def convention(interpolation: Any, channels: int, factors: tuple[float, float] | None) -> OpenCV:
    """Return how `cv2.resize` works, given a size or else the factors (fy, fx), unless it `is_inexact`."""
    if type(interpolation) is not int:
        raise Declined("its interpolation is not understood")
    if channels > (4 if interpolation == cv2.INTER_AREA else _MOST_CHANNELS):
        raise Declined(f"OpenCV refuses {channels} channels in some releases, or at some sizes")
    return OpenCV(_rule(interpolation), factors=factors)
