"""Refuses an `out` whose values share memory with the source, or with each other."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

# An address, a shape, byte strides and the size of a value.
Memory = tuple[int, Sequence[int], Sequence[int], int]

_MOST_WORK = 10_000  # an exact answer can take exponential time


def _outline(memory: Memory) -> NDArray[Any]:
    address, shape, strides, item = memory
    interface = {"data": (address, True), "shape": tuple(shape), "strides": tuple(strides), "typestr": f"|V{item}"}
    return np.asarray(SimpleNamespace(__array_interface__={**interface, "version": 3}))


def _bounds(memory: Memory) -> tuple[int, int]:
    low, shape, strides, item = memory
    high = low + item
    for length, stride in zip(shape, strides, strict=True):
        if stride < 0:
            low += (length - 1) * stride
        else:
            high += (length - 1) * stride
    return low, high


def check_apart(out: Memory, source: Memory) -> None:
    _, shape, strides, reach = out
    if 0 in shape or 0 in source[1]:
        return
    for stride, length in sorted((abs(stride), length) for stride, length in zip(strides, shape, strict=True)):
        if length > 1 and stride < reach:
            raise ValueError("out has values that share memory, as after a broadcast or expand; pass one that has not")
        reach += (length - 1) * stride
    (out_low, out_high), (low, high) = _bounds(out), _bounds(source)
    if out_high <= low or high <= out_low:
        return
    try:
        overlaps = np.shares_memory(_outline(out), _outline(source), max_work=_MOST_WORK)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        overlaps = True
    if overlaps:
        raise ValueError("out overlaps the source, and would change it while it is read; pass separate memory")
