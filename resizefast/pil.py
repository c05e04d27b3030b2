"""Pillow's methods as functions: the image comes first, and sizes are (width, height).

Each gives the installed Pillow's result and raises its exceptions. Modes of more than 8 bits go to Pillow.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PIL import Image

from resizefast._peers.pillow import original
from resizefast._pil.reduce import try_reduce
from resizefast._pil.resize import try_resize
from resizefast._pil.warps import try_rotate, try_transform

__all__ = ["reduce", "resize", "rotate", "thumbnail", "transform"]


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


def transform(
    image: Image.Image,
    size: tuple[int, int],
    method: Any,
    data: Sequence[Any] | None = None,
    resample: int = Image.Resampling.NEAREST,
    fill: int = 1,
    fillcolor: float | tuple[float, ...] | str | None = None,
) -> Image.Image:
    """Return `image.transform(size, method, data, resample, fill, fillcolor)`."""
    result = try_transform(image, size, method, data, resample, fill, fillcolor)
    return original("transform")(image, size, method, data, resample, fill, fillcolor) if result is None else result


def rotate(
    image: Image.Image,
    angle: float,
    resample: Image.Resampling = Image.Resampling.NEAREST,
    expand: int | bool = False,
    center: tuple[float, float] | None = None,
    translate: tuple[int, int] | None = None,
    fillcolor: float | tuple[float, ...] | str | None = None,
) -> Image.Image:
    """Return `image.rotate(angle, resample, expand, center, translate, fillcolor)`."""
    arguments = image, angle, resample, expand, center, translate, fillcolor
    result = try_rotate(*arguments)
    return original("rotate")(*arguments) if result is None else result
