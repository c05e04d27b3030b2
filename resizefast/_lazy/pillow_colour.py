"""Pillow's operations on colours and values, and its blurs."""

import math
from typing import Any

from PIL import ImageFilter

from resizefast._declined import Declined
from resizefast._engine.requests import Operation
from resizefast._lazy.image import LazyImage
from resizefast._peers import colour

_LARGEST = 1e6


def number(value: Any, least: float = -_LARGEST, most: float = _LARGEST) -> float:
    if not (isinstance(value, float | int) and least <= value <= most):
        raise Declined(f"{value!r:.40} is not a plain number from {least:g} to {most:g}")
    return value


def operate(image: LazyImage, name: str, a: float = 0, b: float = 0, modes: tuple[str, ...] = ("RGB", "L")) -> None:
    if image.mode not in modes:
        raise Declined(f"the kernels have no {name} for mode {image.mode}")
    image.operate(Operation(colour.kind_of(name), colour.pillow_flags(name), a, b))


def enhance(name: str, image: LazyImage, factor: Any) -> None:
    """ImageEnhance blends with a base image, and the result has the `info` of that."""
    if name == "saturation":
        image.check_opaque()
    operate(image, name, number(factor))
    if name in ("brightness", "contrast"):
        image.drop_info()


def to_grey(image: LazyImage) -> None:
    image.check_opaque()
    operate(image, "grey")
    image.keep_one_channel()


def convert(image: LazyImage, mode: Any = None, *args: Any, **kwargs: Any) -> None:
    if args or kwargs or mode not in ("RGB", "L") or image.mode not in ("RGB", "L"):
        raise Declined(f"the kernels do not convert mode {image.mode} to {mode}")
    image.check_opaque()
    if mode == image.mode:
        image.is_new = True
    elif mode == "L":
        to_grey(image)
    else:
        image.to_rgb()


def autocontrast(
    image: LazyImage, cutoff: Any = 0, ignore: Any = None, mask: Any = None, preserve_tone: Any = False
) -> None:
    if not (ignore is None and mask is None and preserve_tone is False):
        raise Declined("it looks at only some pixels, or preserves the tone")
    low, high = cutoff if type(cutoff) is tuple and len(cutoff) == 2 else (cutoff, cutoff)
    operate(image, "autocontrast", number(low, 0, 100), number(high, 0, 100))


def equalize(image: LazyImage, mask: Any = None) -> None:
    if mask is not None:
        raise Declined("it has a mask")
    operate(image, "equalize")


def invert(image: LazyImage) -> None:
    operate(image, "invert")


def posterize(image: LazyImage, bits: Any) -> None:
    if type(bits) is not int:
        raise Declined(f"bits={bits!r} is not a whole number")
    operate(image, "posterize", number(bits, 1, 8))


def solarize(image: LazyImage, threshold: Any = 128) -> None:
    operate(image, "solarize", number(threshold, -math.inf, math.inf))


def point(image: LazyImage, lut: Any, mode: Any = None) -> None:
    try:
        table = bytes(lut if type(lut) in (list, tuple) else ())
    except (TypeError, ValueError):
        table = b""
    if mode is not None or image.mode not in ("RGB", "L") or len(table) != 256 * image.channels:
        raise Declined("its table is not a list of bytes for each channel")
    image.operate(Operation(colour.kind_of("table"), table=table))


def filter(image: LazyImage, filter: Any) -> None:
    name = {ImageFilter.GaussianBlur: "gaussian_blur", ImageFilter.BoxBlur: "box_blur"}.get(type(filter))
    if filter is ImageFilter.SMOOTH:
        return operate(image, "smooth")
    if name is None or vars(filter).keys() != {"radius"}:
        raise Declined("the kernels have Pillow's Gaussian and box blurs, and no other filters")
    radius = filter.radius
    across, down = radius if type(radius) in (tuple, list) and len(radius) == 2 else (radius, radius)
    return operate(image, name, number(across, 0), number(down, 0), ("RGB", "L", "RGBA", "CMYK"))
