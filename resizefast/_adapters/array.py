"""NumPy arrays: HW or ...HWC."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import base
from resizefast._adapters.base import ONE_IMAGE, Pixels
from resizefast._adapters.overlap import Memory, check_apart
from resizefast._engine import native

KIND = "ndarray"

_UINT8 = np.dtype(np.uint8)


def _asked_address(array: NDArray[Any]) -> int:
    return array.__array_interface__["data"][0]


def _can_peek() -> bool:
    """NumPy's ABI fixes the first fields of an array. Reading them is many times as fast as asking."""
    if sys.implementation.name != "cpython":
        return False
    sample = np.zeros(8, np.uint8)[3:]
    fields = (ctypes.c_size_t * 6).from_address(id(sample) + object.__basicsize__)
    return (fields[0], fields[4], fields[5]) == (_asked_address(sample), id(sample.base), id(_UINT8))


address_of: Callable[[Any], int] = (lambda array: native.words[id(array) >> 3]) if _can_peek() else _asked_address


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
        return np.empty(shape, dtype)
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
