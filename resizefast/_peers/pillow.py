"""The installed Pillow: which arithmetic it resizes with, and resizing by it where we have none that matches."""

import itertools
import platform
from collections.abc import Callable, Iterable, Iterator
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
# The deep samples that Pillow's filters read right, each with its highest value.
_SAMPLES: dict[str, Any] = {"I;16": np.uint16(65535), "int32": np.int32(2**31 - 1), "float32": np.float32(1e30)}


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


def _agrees_on(
    pixels: NDArray[Any], height: int, width: int, box: Box | None, interpolation: str, convention: Convention
) -> bool:
    image = as_image(pixels)
    theirs = original("resize")(image, (width, height), resampling(interpolation), box)
    plan = Plan(array.describe(pixels, None) if pixels.ndim > 2 else load("._adapters.pil").describe(image))
    source = plan.source
    how = convention.box_resampling(source.height, source.width, height, width, box or Box(0, 0, *image.size))
    plan.resample(height, width, how, source.channels in (2, 4))
    output = array.output((height, width, *pixels.shape[2:]), pixels.dtype, True)
    return np.array_equal(job.render(plan, source.locate(pixels if pixels.ndim > 2 else image), output), theirs)


def _agrees(interpolation: str, convention: Convention) -> bool:
    for channels, height, width, new_height, new_width, box in _PROBES:
        pixels = probe.noise(height, width, channels) if channels > 1 else probe.noise(height, width)
        if not _agrees_on(pixels, new_height, new_width, box, interpolation, convention):
            return False
    return True


def _agrees_on_sample(interpolation: str, convention: Convention, sample: str) -> bool:
    """The values are the sample's extremes, so that a filter overshoots its range."""
    serving, top = convention.serving(sample), np.atleast_1d(_SAMPLES[sample])
    try:
        return serving is not None and all(
            _agrees_on((probe.noise(height, width) > 99) * top, new_height, new_width, box, interpolation, serving)
            for _, height, width, new_height, new_width, box in _PROBES[:-3]
        )
    except ValueError:  # it does not filter this mode
        return False


def _agreeing(interpolation: str, releases_to_try: Iterable[Release]) -> Iterator[Convention]:
    """A fused sum differs too rarely for a probe to be sure of it, so on such a CPU Pillow keeps deep samples."""
    for release, fused in itertools.product(releases_to_try, (fuses(), not fuses())):
        every = releases.convention(release, interpolation, fused=fused)
        if _agrees(interpolation, every):
            samples = [each for each in _SAMPLES if not fuses() and _agrees_on_sample(interpolation, every, each)]
            yield releases.convention(release, interpolation, fused=fused, samples=samples)


@probe.remembered
def resize_convention(interpolation: str) -> Convention:
    """Return how the installed Pillow resizes with a filter, for the samples whose bytes we can give."""
    release = installed_release() or NEWEST
    if installed_release() is None or is_known():
        wraps = release < (12, 3) and interpolation not in NEAREST_NAMES  # an overshoot of I;16
        return releases.convention(release, interpolation, samples=list(_SAMPLES)[wraps:])
    resampling(interpolation)  # for its error
    likely = [NEWEST] if interpolation.startswith("mks") else [release, NEWEST, (12, 3), (12, 1)]
    return probe.first_that_agrees(load("PIL"), f"{interpolation} resizing", _agreeing(interpolation, likely), bool)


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
