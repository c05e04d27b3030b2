"""NumPy arrays: HW or ...HWC."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import base
from resizefast._adapters.base import ONE_IMAGE, Pixels
from resizefast._adapters.overlap import Memory, check_apart
from resizefast._conventions import Convention
from resizefast._engine import native, prepared
from resizefast._engine.native import WORDS
from resizefast._engine.prepared import Prepared, fill_in, find
from resizefast._engine.resample import RESIZE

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


def _prepare(key: tuple[Any, ...]) -> Prepared | None:
    _, shape, strides, new_height, new_width, convention = key
    if len(shape) == 3:
        (height, width, channels), new_shape = shape, (new_height, new_width, shape[2])
    elif len(shape) == 2:
        (height, width), channels, strides, new_shape = shape, 1, (*strides, 1), key[3:5]
    else:
        return None
    if not (0 < channels <= 4 and prepared.is_modest(height, width, new_height, new_width)):
        return None
    source = (height, width, channels, 1, *strides, 0)
    target = (new_height, new_width, channels, 1, new_width * channels, channels, 1, 0)
    plan = convention.plan(height, width, new_height, new_width, channels > 3)
    return prepared.add(key, source, target, plan, new_shape)


def resize_usual(image: NDArray[Any], new_height: int, new_width: int, convention: Convention) -> NDArray[Any] | None:
    if type(image) is not _ndarray or image.dtype is not _UINT8:
        return None
    key = (KIND, image.shape, image.strides, new_height, new_width, convention)
    if not (found := find(key) or _prepare(key)):
        return None
    source, rest, new_shape, _plan = found
    result = _empty(new_shape, _UINT8)
    native.call(RESIZE, fill_in(address_of(image), 0, source, address_of(result), 0, rest, native.isa))
    return result
