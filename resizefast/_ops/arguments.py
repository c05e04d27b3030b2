"""Checks of the arguments that the library's own functions share."""

import operator
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from resizefast._conventions import INTERPOLATIONS
from resizefast._engine.view import CHANNELS, HEIGHT, MAX_SIDE, WIDTH, View

SizeLike = int | Sequence[int] | None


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


def check_source(view: View) -> None:
    height, width, channels = view[HEIGHT], view[WIDTH], view[CHANNELS]
    if not (height and width and channels):
        raise ValueError(f"the image is empty: {height}x{width} with {channels} channels; pass one that has pixels")
    if max(height, width, channels) > MAX_SIDE:
        raise ValueError(f"the image is {height}x{width}x{channels}, but a side is at most {MAX_SIDE:,}; cut it up")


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
            f"pass one of {', '.join(INTERPOLATIONS)}"
        )
    if interpolation not in INTERPOLATIONS:
        raise ValueError(f"interpolation={interpolation!r} is not known; pass one of {', '.join(INTERPOLATIONS)}")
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
