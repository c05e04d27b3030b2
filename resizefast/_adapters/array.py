"""NumPy arrays: HW or ...HWC."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import base
from resizefast._adapters.base import ONE_IMAGE, Pixels
from resizefast._adapters.overlap import Memory, check_apart
from resizefast._conventions import Convention
from resizefast._engine import native
from resizefast._engine.native import WORDS
from resizefast._engine.resample import RESIZE, pack
from resizefast._engine.view import MAX_SIDE

KIND = "ndarray"

_UINT8 = np.dtype(np.uint8)
_empty, _ndarray = np.empty, np.ndarray

# NumPy's ABI puts the data pointer first in the object. Reading it there is twenty times as fast as asking.
_DATA_WORD = object.__basicsize__ // 8 - 1


def _peeked_address(array: NDArray[Any]) -> int:
    return WORDS[(id(array) >> 3) + _DATA_WORD]


def _asked_address(array: NDArray[Any]) -> int:
    return array.__array_interface__["data"][0]


def _can_peek() -> bool:
    sample = np.zeros(8, np.uint8)[3:]
    return sys.implementation.name == "cpython" and _peeked_address(sample) == _asked_address(sample)


address_of = _peeked_address if _can_peek() else _asked_address


def memory_of(array: NDArray[Any]) -> Memory:
    return address_of(array), array.shape, array.strides, array.itemsize


def read(image: NDArray[Any], layout: str | None, picks: bool) -> Pixels:
    shape, dtype = image.shape, image.dtype
    if dtype is _UINT8 and layout is None and len(shape) == 3 and shape[2] <= 4:  # the usual case, in few steps
        height, width, channels = shape
        down, across, along = image.strides
        return (address_of(image), 0, height, width, channels, 1, down, across, along, 0), ONE_IMAGE, image
    if dtype != _UINT8 and not (picks and dtype.kind in "biufc"):
        raise TypeError(
            f"img has dtype {dtype}, but filters take uint8 and nearest takes numbers and bools; "
            "convert it to uint8, or pass interpolation='nearest' for a mask"
        )
    return base.strided(*memory_of(image), base.channels_last(KIND, shape, layout, True), image)


def allocate(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    try:
        return _empty(shape, dtype)
    except (MemoryError, ValueError):
        raise base.too_large(shape, dtype.itemsize) from None


def create(like: NDArray[Any], layout: str | None, height: int, width: int) -> Pixels:
    shape, dtype = like.shape, like.dtype
    if dtype is _UINT8 and layout is None and len(shape) == 3:
        channels = shape[2]
        result = allocate((height, width, channels), dtype)
        return (address_of(result), 0, height, width, channels, 1, width * channels, channels, 1, 0), ONE_IMAGE, result
    last = layout != "CHW"
    result = allocate(base.resized_shape(shape, last, height, width), dtype)
    return base.strided(*memory_of(result), last, result)


def wrap(out: Any, like: NDArray[Any], layout: str | None, height: int, width: int) -> Pixels:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}; for an ndarray, pass an ndarray")
    last = layout != "CHW"
    base.check_out(out.shape, out.dtype, base.resized_shape(like.shape, last, height, width), like.dtype)
    if not out.flags.writeable:
        raise ValueError("out is read-only; pass a writeable array")
    check_apart(memory_of(out), memory_of(like))
    return base.strided(*memory_of(out), last, out)


def finish(owner: NDArray[Any], like: NDArray[Any]) -> NDArray[Any]:
    return owner


def resize_usual(image: NDArray[Any], new_height: int, new_width: int, convention: Convention) -> NDArray[Any] | None:
    shape = image.shape
    if type(image) is not _ndarray or image.dtype is not _UINT8 or not 1 < len(shape) < 4:
        return None
    if len(shape) == 3:
        (height, width, channels), (down, across, along) = shape, image.strides
        shape = (new_height, new_width, channels)
    else:
        (height, width), (down, across), channels, along = shape, image.strides, 1, 1
        shape = (new_height, new_width)
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE and 0 < channels <= 4):
        return None
    result = allocate(shape, _UINT8)
    rows, columns, flags = convention.plan(height, width, new_height, new_width, channels > 3)
    request = pack(
        address_of(image), 0, height, width, channels, 1, down, across, along, 0,
        address_of(result), 0, new_height, new_width, channels, 1, new_width * channels, channels, 1, 0,
        rows[0], columns[0], 0, 0, flags, 0, native.isa,
    )  # fmt: skip
    native.call(RESIZE, request)
    return result
