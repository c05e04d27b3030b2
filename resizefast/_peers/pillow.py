"""The installed Pillow: which arithmetic it has, and resizing by it where we have none that matches."""

import functools
import platform
import warnings
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from resizefast import _conventions
from resizefast._adapters import array
from resizefast._conventions import NEWEST_PILLOW, PILLOW_RELEASES, Box, Convention, Release
from resizefast._engine import resample

_Candidate = TypeVar("_Candidate")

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
    (3, 23, 41, 9, 15, (0.7, 1.3, 39.7, 22.1)),
    (1, 23, 41, 17, 19, None),
    (2, 23, 41, 17, 19, None),
    (4, 23, 41, 17, 19, None),
)


def installed_release() -> Release | None:
    """Return the installed Pillow's major and minor version, or None if there is none."""
    try:
        from PIL import __version__
    except ImportError:
        return None
    major, minor = __version__.split(".")[:2]
    return int(major), int(minor)


def is_known() -> bool:
    """Say whether the installed Pillow is a build whose bytes have been checked, so that it needs no probe."""
    from PIL import __version__

    plain = __version__.replace(".", "").isdigit()  # Pillow-SIMD's versions end in .postN
    return (
        plain
        and installed_release() in PILLOW_RELEASES
        and (platform.system(), platform.machine()) == ("Linux", "x86_64")
    )


def fuses() -> bool:
    """Say whether Pillow's wheels for this CPU fuse multiply-adds."""
    return platform.machine().lower() in ("aarch64", "arm64")


def first_that_agrees(
    operation: str, candidates: Iterable[_Candidate], agrees: Callable[[_Candidate], bool]
) -> _Candidate | None:
    """Return the arithmetic that gives an unknown Pillow's bytes, or warn that there is none. Cache the answer."""
    from PIL import __version__

    for candidate in candidates:
        if agrees(candidate):
            return candidate
    warnings.warn(
        f"resizefast cannot reproduce the bytes of Pillow {__version__} for {operation}, so Pillow does that work "
        "at its own speed; upgrade resizefast, or pin a Pillow that it knows",
        RuntimeWarning,
        stacklevel=2,
    )
    return None


def resampling(interpolation: str) -> Any:
    """Return the installed Pillow's constant for a filter."""
    from PIL import Image, __version__

    name = "NEAREST" if interpolation in _conventions.NEAREST_NAMES else interpolation.upper()
    if name not in Image.Resampling.__members__:
        raise ValueError(f"Pillow {__version__} has no interpolation={interpolation!r}; upgrade it, or use another")
    return Image.Resampling[name]


def original(method: str) -> Callable[..., Any]:
    """Return Pillow's own method of an image, also while patch() has replaced it."""
    from PIL import Image

    function = getattr(Image.Image, method)
    return getattr(function, "_resizefast_original", function)


def _agrees(interpolation: str, convention: Convention) -> bool:
    from PIL import Image

    noise = np.random.default_rng(0)
    for channels, height, width, new_height, new_width, box in _PROBES:
        pixels = noise.integers(0, 256, (height, width, channels) if channels > 1 else (height, width), np.uint8)
        theirs = original("resize")(Image.fromarray(pixels), (new_width, new_height), resampling(interpolation), box)
        target, _, ours = array.create(pixels, None, new_height, new_width)
        plan = convention.plan_box(height, width, new_height, new_width, box or (0, 0, width, height))
        resample.run(array.read(pixels, None, False)[0], target, plan, resample.ALPHA if channels in (2, 4) else 0)
        if not np.array_equal(ours, np.asarray(theirs)):
            return False
    return True


@functools.cache
def resize_convention(interpolation: str) -> Convention | None:
    """Return how the installed Pillow resizes with a filter, or None if it must do so itself."""
    release = installed_release()
    if release is None:
        return _conventions.pillow(NEWEST_PILLOW, interpolation)
    if is_known():
        return _conventions.pillow(release, interpolation)
    resampling(interpolation)
    releases = [NEWEST_PILLOW] if interpolation.startswith("mks") else [release, NEWEST_PILLOW, (12, 3), (12, 1)]
    candidates = (
        _conventions.pillow(each, interpolation, fused=fused) for each in releases for fused in (fuses(), not fuses())
    )
    return first_that_agrees(f"{interpolation} resizing", candidates, functools.partial(_agrees, interpolation))


def resize_values(source: NDArray[Any], target: NDArray[Any], interpolation: str, alpha: bool) -> None:
    """Have Pillow resize one HWC array into another."""
    from PIL import Image

    height, width = target.shape[:2]

    def resized(pixels: NDArray[Any], size: tuple[int, int] = (width, height)) -> NDArray[Any]:
        image = Image.fromarray(np.ascontiguousarray(pixels))
        return np.asarray(original("resize")(image, size, resampling(interpolation)))

    if interpolation in _conventions.NEAREST_NAMES:  # its picks, applied to any dtype
        rows = resized(np.arange(source.shape[0], dtype=np.int32)[:, None], (1, height))
        columns = resized(np.arange(source.shape[1], dtype=np.int32)[None, :], (width, 1))
        target[...] = source[rows, columns]
    elif alpha:
        target[...] = resized(source)
    else:
        for channel in range(source.shape[2]):
            target[..., channel] = resized(source[..., channel])
