"""Checks of the arguments that the library's own functions share."""

import operator
import sys
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from resizefast._adapters import strided
from resizefast._conventions import AREA, INTERPOLATIONS
from resizefast._engine.view import MAX_SIDE

SizeLike = int | Sequence[int] | None

_NAMES = (*INTERPOLATIONS, AREA)
_SPELLINGS = {"linear": "bilinear", "cubic": "bicubic", "lanczos4": "lanczos"}  # OpenCV's names for ours


def whole_number(value: Any, argument: str, example: str = "a whole number") -> int:
    if type(value) is int:
        return value
    try:
        if not isinstance(value, bool | np.bool_):
            return operator.index(value)
    except TypeError:
        pass
    raise TypeError(f"{argument} holds {value!r}; pass {example}")


def side(value: Any, argument: str, example: str = "a whole number") -> int:
    length = whole_number(value, argument, example)
    if length < 1:
        raise ValueError(f"{argument} holds {length}, but a side is at least 1 pixel")
    if length > MAX_SIDE:
        raise ValueError(f"{argument} holds {length}, but a side is at most {MAX_SIDE:,} pixels")
    return length


def check_source(height: int, width: int, channels: int = 1) -> None:
    if not (height and width and channels):
        raise ValueError(f"the image is empty: {height}x{width} with {channels} channels; pass one that has pixels")
    if max(height, width, channels) > MAX_SIDE:
        raise ValueError(f"the image is {height}x{width}x{channels}, but a side is at most {MAX_SIDE:,}; cut it up")


def check_array_shape(image: Any, layout: Any) -> None:
    check_source(*strided.image_axes(image.shape, strided.channels_last("ndarray", image.shape, layout, True), 1))


def thread_count(threads: Any) -> int:
    count = whole_number(threads, "threads")
    if count < 1:
        raise ValueError(f"threads={count}, but at least 1 must do the work")
    return count


def flag(value: Any, argument: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{argument}={value!r}; pass True or False")
    return bool(value)


def interpolation_name(interpolation: Any) -> str:
    """Take a name, or a member of torchvision's InterpolationMode or Pillow's Resampling."""
    if isinstance(interpolation, Enum) and type(interpolation).__name__ in ("InterpolationMode", "Resampling"):
        interpolation = interpolation.name.lower().replace("_", "-")
    if not isinstance(interpolation, str):
        raise TypeError(
            f"interpolation={interpolation!r} is not a name, and libraries number their filters differently; "
            f"pass one of {', '.join(_NAMES)}"
        )
    if ours := _SPELLINGS.get(interpolation):
        opencv = "" if ours == "bicubic" else ", with antialias=False and match='opencv' for OpenCV's bytes"
        raise ValueError(f"interpolation={interpolation!r} is not known; pass {ours!r}{opencv}")
    if interpolation not in _NAMES:
        raise ValueError(f"interpolation={interpolation!r} is not known; pass one of {', '.join(_NAMES)}")
    return str(interpolation)


def has_alpha(alpha: Any, channels: int, by_default: bool) -> bool:
    """Say whether the last channel is to weigh the others."""
    if alpha is None:
        return by_default
    if flag(alpha, "alpha") and channels not in (2, 4):
        raise ValueError(f"alpha=True needs 2 or 4 channels, the last being alpha, not {channels}; drop alpha")
    return bool(alpha)


def output_size(height: int, width: int, size: Any, max_size: Any) -> tuple[int, int]:
    """Return the (height, width) that torchvision would resize to, but never an empty side.

    A single number is the shorter side; the longer side is rounded down.
    """
    if type(size) is tuple and len(size) == 2 and max_size is None:
        rows, columns = size
        if type(rows) is type(columns) is int and 0 < rows <= MAX_SIDE and 0 < columns <= MAX_SIDE:
            return size  # the usual case, in few steps
    example = "(height, width) or one whole number for the shorter side"
    if isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1:
        if len(size) == 2:
            if max_size is not None:
                raise ValueError(
                    f"max_size={max_size} limits the longer side, but size={size} fixes both; "
                    "pass one number as size, or drop max_size"
                )
            return side(size[0], "size", example), side(size[1], "size", example)
        if len(size) != 1:
            raise ValueError(f"size={size} has {len(size)} values; pass {example}")
        size = size[0]
    short, long = (width, height) if width <= height else (height, width)
    limit = None if max_size is None else side(max_size, "max_size")
    if size is None and limit:
        new_short, new_long = int(limit * short / long), limit
    else:
        new_short = side(size, "size", example)
        new_long = int(new_short * long / short)
        if limit and limit <= new_short:
            raise ValueError(f"max_size={limit} limits the longer side, so it must be above size={new_short}")
        if limit and new_long > limit:
            new_short, new_long = int(limit * new_short / new_long), limit
    new_short, new_long = new_short or 1, side(new_long, "the longer side of the result")
    return (new_long, new_short) if width <= height else (new_short, new_long)


def fill_bytes(values: Sequence[Any], dtype: Any) -> bytes:
    """Return the values as a pixel of this dtype. Floats are rounded to it; a label that would change is refused."""
    if not any(values) and all(type(value) is int for value in values):  # the usual case, in few steps
        return bytes(len(values) * dtype.itemsize)
    if not isinstance(dtype, np.dtype):  # torch's
        if (name := str(dtype).removeprefix("torch.")) not in np.sctypeDict:
            torch = sys.modules["torch"]
            return torch.tensor(values, device="cpu").to(dtype).view(torch.uint8).numpy().tobytes()
        dtype = np.dtype(name)
    if dtype.kind in "biu":
        bits = 8 * dtype.itemsize
        low = -(1 << bits - 1) if dtype.kind == "i" else 0
        high = 1 if dtype.kind == "b" else low + (1 << bits) - 1
        for value in values:
            if isinstance(value, complex) or not (low <= value <= high and value == int(value)):
                raise ValueError(f"fill holds {value!r}, but {dtype} has whole numbers from {low} to {high}; pass one")
    elif dtype.kind == "f" and any(isinstance(value, complex) for value in values):
        raise ValueError(f"fill is complex, but the image is {dtype}; pass a real number")
    return np.array(values, dtype).tobytes()
