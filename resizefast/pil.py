"""Pillow's methods as functions: the image comes first, and sizes are (width, height).

Each gives the installed Pillow's result and raises its exceptions. Of modes with more than 8 bits, the kernels
resize; Pillow reduces them, and warps them with a filter.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PIL import Image

from resizefast._dropins import attempt, pillow_reduce, pillow_resize, pillow_warps
from resizefast._peers.pillow import original

__all__ = ["reduce", "resize", "rotate", "thumbnail", "transform"]


def _by_pillow(method: str, *arguments: Any) -> Any:
    return original(method)(*arguments)


_pillows_resize, _pillows_reduce, _pillows_transform, _pillows_rotate = (
    partial(_by_pillow, method) for method in ("resize", "reduce", "transform", "rotate")
)


def resize(
    image: Image.Image,
    size: Sequence[int],
    resample: int | None = None,
    box: tuple[float, float, float, float] | None = None,
    reducing_gap: float | None = None,
) -> Image.Image:
    """Return `image.resize(size, resample, box, reducing_gap)`."""
    return attempt(pillow_resize.resize, _pillows_resize, image, size, resample, box, reducing_gap)


def reduce(
    image: Image.Image, factor: int | tuple[int, int], box: tuple[int, int, int, int] | None = None
) -> Image.Image:
    """Return `image.reduce(factor, box)`."""
    return attempt(pillow_reduce.reduce, _pillows_reduce, image, factor, box)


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
    return attempt(pillow_warps.transform, _pillows_transform, image, size, method, data, resample, fill, fillcolor)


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
    return attempt(pillow_warps.rotate, _pillows_rotate, image, angle, resample, expand, center, translate, fillcolor)
