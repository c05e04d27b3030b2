"""Refuses an `out` whose values share memory with the source, or with each other."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters.strided import Memory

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


def check_apart(out: Memory, sources: Sequence[Memory]) -> None:
    _, shape, strides, reach = out
    if 0 in shape:
        return
    for stride, length in sorted((abs(stride), length) for stride, length in zip(strides, shape, strict=True)):
        if length > 1 and stride < reach:
            raise ValueError("out has values that share memory, as after a broadcast or expand; pass one that has not")
        reach += (length - 1) * stride
    if any(_overlap(out, source) for source in sources):
        raise ValueError("out overlaps the source, and would change it while it is read; pass separate memory")


def _overlap(out: Memory, source: Memory) -> bool:
    (out_low, out_high), (low, high) = _bounds(out), _bounds(source)
    if 0 in source.shape or out_high <= low or high <= out_low:
        return False
    try:
        return np.shares_memory(_outline(out), _outline(source), max_work=_MOST_WORK)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True
