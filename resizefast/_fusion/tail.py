"""The steps that act on each value alone, as a table: they are run once, on all 256 bytes of each channel."""

import sys
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from resizefast._engine import native
from resizefast._engine.convert import Convert
from resizefast._fusion.notes import Unfused

_FLOATS = ("float32", "float16", "bfloat16")
_MOST_TAILS = 256  # a mean that changes with every sample must not fill the memory

# A gain, a mean and a deviation. They are only a hint: the engine uses them where they prove to give the table.
Formula = tuple[Any, Any, Any]
PLAIN: Formula = (1.0, 0.0, 1.0)


class Tail:
    """What the steps so far have made of a ramp of bytes, as a (channels, 16, 16) tensor or array."""

    __slots__ = ("_converts", "dtype", "formula", "values")

    def __init__(self, values: Any, formula: Formula) -> None:
        self.values, self.formula = values, formula
        self.dtype = str(values.dtype).removeprefix("torch.")
        self._converts: dict[int, Convert] = {}

    def convert(self) -> Convert:
        convert = self._converts.get(native.isa)
        if convert is None:
            table = self.values
            if not isinstance(table, np.ndarray):
                table = (table.view(sys.modules["torch"].int16) if self.dtype == "bfloat16" else table).numpy()
            convert = self._converts[native.isa] = Convert(self.dtype, table.reshape(-1, 256), *self.formula)
        return convert


_tails: dict[Hashable, Tail] = {}


def extended(tail: Tail | None, channels: int, step: Callable[..., tuple[Any, Formula]], *settings: Hashable) -> Tail:
    """Return `tail` with one more step. `step(values, formula, *settings)` depends on nothing else.

    It gets the values so far, which it may overwrite; the first step gets an array of bytes.
    """
    key = (tail, channels, step, settings)
    if found := _tails.get(key):
        return found
    if tail is None:
        values, formula = np.tile(np.arange(256, dtype=np.uint8).reshape(16, 16), (channels, 1, 1)), PLAIN
    else:
        values, formula = tail.values.copy() if type(tail.values) is np.ndarray else tail.values.clone(), tail.formula
    try:
        found = Tail(*step(values, formula, *settings))
    except Exception as error:  # the step raises it again, on the real image
        raise Unfused(f"it fails on {channels} channels ({error})") from None
    if found.dtype not in _FLOATS:
        raise Unfused(f"it gives {found.dtype}, and the kernels write {', '.join(_FLOATS)}")
    if tuple(found.values.shape) != (channels, 16, 16):
        raise Unfused("it changes the number of channels")
    if len(_tails) >= _MOST_TAILS:
        _tails.clear()
    _tails[key] = found
    return found


def statistics(values: Any) -> float | tuple[float, ...]:
    """Return a mean or a deviation as it is now, in a form that can be a key."""
    kind = type(values)
    if kind is not list and kind is not tuple:
        if kind is float or kind is int:
            return values
        if getattr(values, "ndim", None) != 1 or getattr(values, "requires_grad", False):
            raise Unfused("its mean or std is not one plain number for each channel")
        return tuple(values.tolist())
    for value in values:
        if not isinstance(value, (float, int, np.floating)):
            raise Unfused("its mean or std is not one plain number for each channel")
    return tuple(values)
