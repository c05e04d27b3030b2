"""NumPy arrays: HW or ...HWC."""

import ctypes
import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import strided
from resizefast._adapters.overlap import check_apart
from resizefast._adapters.source import ARRAY, PIXELS, PLANES, Order, Output, Pixels, Source, too_large
from resizefast._adapters.strided import Dense, Given, Memory
from resizefast._declined import Declined
from resizefast._engine.native import words

KIND = ARRAY
UINT8 = np.dtype(np.uint8)

_empty = np.empty


def _ask(array: NDArray[Any]) -> Pixels:
    return array.__array_interface__["data"][0], array


def _peek(array: NDArray[Any]) -> Pixels:
    return words[id(array) >> 3], array


def _can_peek() -> bool:
    """NumPy's ABI fixes the first fields of an array. Reading them is many times as fast as asking."""
    if sys.implementation.name != "cpython" or object.__basicsize__ != 16:
        return False
    sample = np.zeros(8, np.uint8)[3:]
    address, _, _, _, base, dtype = (ctypes.c_size_t * 6).from_address(id(sample) + object.__basicsize__)
    return (address, base, dtype) == (_ask(sample)[0], id(sample.base), id(UINT8))


locate = _peek if _can_peek() else _ask


def memory_of(array: NDArray[Any]) -> Memory:
    return Memory(locate(array)[0], array.shape, array.strides, array.itemsize)


def labels_of(image: NDArray[Any]) -> None:
    return None


def describe(image: NDArray[Any], layout: str | None) -> Source:
    return _source(image.shape, image.strides, image.dtype, layout and str(layout))


@functools.lru_cache(256)
def _source(shape: tuple[int, ...], strides: tuple[int, ...], dtype: np.dtype[Any], layout: str | None) -> Source:
    if dtype.kind not in "biufc":
        raise Declined(f"a {dtype} array holds no numbers")
    source = strided.source(KIND, shape, strides, dtype, strided.channels_last(KIND, shape, layout, True), locate)
    source.order = PIXELS if source.channels_last else PLANES
    return source


class NewArray(Dense):
    """`interleaved` is for a CHW shape."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any], last: bool, interleaved: bool = False) -> None:
        super().__init__(shape, dtype, last, interleaved, shape)
        self._moves_channels = interleaved and not last and len(shape) > 2
        self._shape = (*shape[:-3], *shape[-2:], shape[-3]) if self._moves_channels else shape

    def new(self, like: Any) -> Pixels:
        try:
            return locate(_empty(self._shape, self.dtype))
        except (MemoryError, ValueError):
            raise too_large(self.shape, self.dtype.itemsize) from None

    def finish(self, owner: Any, like: Any) -> Any:
        return np.moveaxis(owner, -1, -3) if self._moves_channels else owner


output = functools.lru_cache(256)(NewArray)


def dtype_named(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        raise ValueError("NumPy has no bfloat16; pass tensors, or a bfloat16 tensor as out, or use float16")
    return np.dtype(name)


def output_like(source: Source, height: int, width: int, order: Order) -> Dense:
    channels = None if source.is_flat else source.channels
    shape = strided.shape_of(source.leading, height, width, channels, source.channels_last)
    return output(shape, source.dtype, source.channels_last)


def given(out: Any, wanted: Dense, sources: Sequence[Memory]) -> Output:
    """Check the caller's `out`."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}; for an ndarray, pass an ndarray")
    checked = Given(out, memory := memory_of(out), wanted)
    if not out.flags.writeable:
        raise ValueError("out is read-only; pass a writeable array")
    check_apart(memory, sources)
    return checked


def given_like(out: Any, wanted: Dense, like: NDArray[Any]) -> Output:
    return given(out, wanted, [memory_of(like)])
