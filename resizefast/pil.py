"""Pillow's methods as functions: the image comes first, and sizes are (width, height).

Each gives the installed Pillow's result and raises its exceptions. Modes of more than 8 bits go to Pillow.
"""

from collections.abc import Sequence
from functools import partial

from PIL import Image

from resizefast._peers.pillow import original
from resizefast._pil.reduce import try_reduce
from resizefast._pil.resize import try_resize

__all__ = ["reduce", "resize", "thumbnail"]


def resize(
    image: Image.Image,
    size: Sequence[int],
    resample: int | None = None,
    box: tuple[float, float, float, float] | None = None,
    reducing_gap: float | None = None,
) -> Image.Image:
    """Return `image.resize(size, resample, box, reducing_gap)`."""
    result = try_resize(image, size, resample, box, reducing_gap)
    return original("resize")(image, size, resample, box, reducing_gap) if result is None else result


def reduce(
    image: Image.Image, factor: int | tuple[int, int], box: tuple[int, int, int, int] | None = None
) -> Image.Image:
    """Return `image.reduce(factor, box)`."""
    result = try_reduce(image, factor, box)
    return original("reduce")(image, factor, box) if result is None else result


def thumbnail(
    image: Image.Image,
    size: tuple[float, float],
    resample: Image.Resampling = Image.Resampling.BICUBIC,
    reducing_gap: float | None = 2.0,
) -> None:
    """Do `image.thumbnail(size, resample, reducing_gap)`: shrink the image in place, keeping its proportions."""
    # Pillow's own method picks the size and drafts a JPEG, as releases differ in that. It finds our resize.
    attributes = vars(image)
    attributes["resize"] = partial(resize, image)
    try:
        image.thumbnail(size, resample, reducing_gap)
    finally:
        del attributes["resize"]
