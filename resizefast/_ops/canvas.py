"""Puts part of a resized picture on a target that may be larger, and pads the rest."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters.array import address_of
from resizefast._engine import resample
from resizefast._engine.convert import Convert
from resizefast._engine.resample import NO_RESIZE, Plan
from resizefast._engine.view import HEIGHT, WIDTH, View, cropped

# The part's top, left, height and width in the resized picture, then its top and left on the target.
Part = tuple[int, int, int, int, int, int]

_FILL_WIDTH = 2048


def centred(length: int, wanted: int) -> int:
    """Return where torchvision's centre crop starts on one axis; below 0 where it pads."""
    return round((length - wanted) / 2) if wanted <= length else -((wanted - length) // 2)


def draw(
    source: View, target: View, plan: Plan, flags: int, part: Part, fill: tuple[int, ...], convert: Convert | None
) -> None:
    """Write every value of `target` once. The part may be empty; `fill` has a byte for each channel."""
    top, left, height, width, y, x = part
    rows, columns = target[HEIGHT], target[WIDTH]
    if height == rows and width == columns:
        resample.run(source, target, plan, flags, top, left, convert)
        return
    if not (height and width):
        _pad(target, fill, convert)
        return
    resample.run(source, cropped(target, y, x, height, width), plan, flags, top, left, convert)
    bottom, right = y + height, x + width
    borders = (
        (0, 0, y, columns),
        (y, 0, height, x),
        (y, right, height, columns - right),
        (bottom, 0, rows - bottom, columns),
    )
    for border in borders:
        if border[2] and border[3]:
            _pad(cropped(target, *border), fill, convert)


@functools.lru_cache(maxsize=16)
def _row_of(fill: tuple[int, ...]) -> NDArray[Any]:
    return np.repeat(np.array(fill, np.uint8)[:, None], _FILL_WIDTH, axis=1)


def _pad(target: View, fill: tuple[int, ...], convert: Convert | None) -> None:
    """The engine copies one row over and over, so that padding gets the picture's layout and rounding."""
    row, height = _row_of(fill), target[HEIGHT]
    for left in range(0, target[WIDTH], _FILL_WIDTH):
        width = min(target[WIDTH] - left, _FILL_WIDTH)
        source = (address_of(row), 0, height, width, len(fill), 1, 0, 1, _FILL_WIDTH, 0)
        resample.run(source, cropped(target, 0, left, height, width), NO_RESIZE, 0, 0, 0, convert)
