"""The installed Pillow: which arithmetic it resizes with, and resizing by it where we have none that matches."""

import functools
import platform
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import array
from resizefast._conventions import NEAREST_NAMES, Box, Convention
from resizefast._conventions import pillow as releases
from resizefast._conventions.pillow import NEWEST, Release
from resizefast._loading import load
from resizefast._peers import probe
from resizefast._plan import job
from resizefast._plan.plan import Plan

# Channels, height, width, new height, new width and box: both sides of each rule for the order of the passes, and
# each of Pillow's pixel formats.
_PROBES: tuple[tuple[int, int, int, int, int, Box | None], ...] = (
    (3, 23, 41, 17, 19, None),
    (3, 41, 23, 17, 19, None),
    (3, 38, 29, 18, 19, None),
    (3, 39, 29, 18, 19, None),
    (3, 9, 11, 25, 31, None),
    (3, 803, 8, 790, 3, None),
    (3, 803, 8, 802, 7, None),
    (3, 23, 41, 9, 15, Box(0.7, 1.3, 39.7, 22.1)),
    (1, 23, 41, 17, 19, None),
    (2, 23, 41, 17, 19, None),
    (4, 23, 41, 17, 19, None),
)


def installed_release() -> Release | None:
    """Return the installed Pillow's major and minor version, or None if there is none."""
    try:
        major, minor = load("PIL").__version__.split(".")[:2]
    except ImportError:
        return None
    return int(major), int(minor)


def is_known() -> bool:
    """Say whether the installed Pillow is a build whose bytes have been checked, so that it needs no probe."""
    return (
        load("PIL").__version__.replace(".", "").isdigit()  # Pillow-SIMD's versions end in .postN
        and installed_release() in releases.RELEASES
        and (platform.system(), platform.machine()) == ("Linux", "x86_64")
    )


def fuses() -> bool:
    """Say whether Pillow's wheels for this CPU fuse multiply-adds."""
    return platform.machine().lower() in ("aarch64", "arm64")


def resampling(interpolation: str) -> Any:
    """Return the installed Pillow's constant for a filter."""
    filters, name = load("PIL.Image").Resampling, "NEAREST" if interpolation in NEAREST_NAMES else interpolation.upper()
    if name not in filters.__members__:
        raise ValueError(
            f"Pillow {load('PIL').__version__} has no interpolation={interpolation!r}; upgrade it, or use another"
        )
    return filters[name]


def original(method: str) -> Callable[..., Any]:
    """Return Pillow's own method of an image, also while patch() has replaced it."""
    function = getattr(load("PIL.Image").Image, method)
    return getattr(function, "_resizefast_original", function)


def as_image(pixels: NDArray[Any]) -> Any:
    """Return an HW or HWC array as a PIL image."""
    return load("PIL.Image").fromarray(np.ascontiguousarray(pixels))


def _agrees(interpolation: str, convention: Convention) -> bool:
    for channels, height, width, new_height, new_width, box in _PROBES:
        pixels = probe.noise(height, width, channels) if channels > 1 else probe.noise(height, width)
        theirs = original("resize")(as_image(pixels), (new_width, new_height), resampling(interpolation), box)
        plan = Plan(array.describe(pixels, None))
        how = convention.box_resampling(height, width, new_height, new_width, box or Box(0, 0, width, height))
        plan.resample(new_height, new_width, how, channels in (2, 4))
        output = array.output_like(plan.source, new_height, new_width, plan.order)
        if not np.array_equal(job.render(plan, array.locate(pixels), output), np.asarray(theirs)):
            return False
    return True


@probe.remembered
def resize_convention(interpolation: str) -> Convention:
    """Return how the installed Pillow resizes with a filter."""
    release = installed_release()
    if release is None or is_known():
        return releases.convention(release or NEWEST, interpolation)
    resampling(interpolation)  # for its error
    likely = [NEWEST] if interpolation.startswith("mks") else [release, NEWEST, (12, 3), (12, 1)]
    candidates = (
        releases.convention(each, interpolation, fused=fused) for each in likely for fused in (fuses(), not fuses())
    )
    agrees = functools.partial(_agrees, interpolation)
    return probe.first_that_agrees(load("PIL"), f"{interpolation} resizing", candidates, agrees)


def resize_values(source: NDArray[Any], target: NDArray[Any], interpolation: str, alpha: bool) -> None:
    """Have Pillow resize one HWC array into another."""
    height, width = target.shape[:2]

    def resized(pixels: NDArray[Any], size: tuple[int, int] = (width, height)) -> NDArray[Any]:
        return np.asarray(original("resize")(as_image(pixels), size, resampling(interpolation)))

    if interpolation in NEAREST_NAMES:  # its picks, applied to any dtype
        rows = resized(np.arange(source.shape[0], dtype=np.int32)[:, None], (1, height))
        columns = resized(np.arange(source.shape[1], dtype=np.int32)[None, :], (width, 1))
        target[...] = source[rows, columns]
    elif alpha:
        target[...] = resized(source)
    else:
        for channel in range(source.shape[2]):
            target[..., channel] = resized(source[..., channel])


def through_mode(mode: str, image: Any, work: Callable[[Any], Any]) -> Any:
    """Return `work(image)`, done in mode I or I;16 if the image has 16 bits: Pillow misreads the other such modes."""
    if image.mode == mode or not image.mode.startswith("I;16"):
        return work(image)
    values = np.asarray(image)
    worked = np.asarray(work(as_image(values.astype("i4" if mode == "I" else "<u2"))))
    packed = worked.clip(0, 65535).astype(values.dtype).tobytes()
    result = load("PIL.Image").frombytes(image.mode, worked.shape[::-1], packed)
    result.info = image.info.copy()
    return result
