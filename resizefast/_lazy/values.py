"""The steps that act on each value alone, as a table: they are run once, on all 256 bytes of each channel."""

import sys
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from resizefast._declined import Declined
from resizefast._engine.convert import Convert

_FLOATS = ("float32", "float16", "bfloat16")
_NOT_PLAIN = "its mean or std is not one plain number for each channel"
_MOST_TABLES = 256  # a mean that changes with every sample must not fill the memory


class Formula(NamedTuple):
    """Only a hint: the engine uses (v * gain - mean) / std where that proves to give the table."""

    gain: Any = 1.0
    mean: Any = 0.0
    std: Any = 1.0


class ValueTable:
    """What the steps so far have made of a ramp of bytes, as a (channels, 16, 16) tensor or array."""

    __slots__ = ("convert", "dtype", "formula", "values")

    def __init__(self, values: Any, formula: Formula, channels: int) -> None:
        self.values, self.formula = values, formula
        self.dtype = str(values.dtype).removeprefix("torch.")
        if self.dtype not in _FLOATS:
            raise Declined(f"it gives {self.dtype}, and the kernels write {', '.join(_FLOATS)}")
        if tuple(values.shape) != (channels, 16, 16):
            raise Declined("it changes the number of channels")
        if not isinstance(values, np.ndarray):
            values = (values.view(sys.modules["torch"].int16) if self.dtype == "bfloat16" else values).numpy()
        self.convert = Convert(self.dtype, values.reshape(-1, 256), *formula)


class _StatisticsFields(NamedTuple):
    numbers: tuple[Any, ...]
    kind: type
    types: tuple[Any, ...]  # of each number, or an array's dtype and device


class Statistics(_StatisticsFields):
    """A mean or a deviation as a key. Its types are part of that: they decide the precision of what follows."""

    __slots__ = ()

    def __new__(cls, given: Any) -> "Statistics":
        kind = type(given)
        if kind is list or kind is tuple:
            return tuple.__new__(cls, (tuple(given), kind, tuple(map(type, given))))
        if kind is float or kind is int:
            return tuple.__new__(cls, ((given,), kind, ()))
        if getattr(given, "ndim", None) != 1 or getattr(given, "requires_grad", False):
            raise Declined(_NOT_PLAIN)
        return tuple.__new__(cls, (tuple(given.tolist()), kind, (given.dtype, getattr(given, "device", None))))

    @property
    def given(self) -> Any:
        if not all(isinstance(number, float | int | np.floating) for number in self.numbers):
            raise TypeError(_NOT_PLAIN)
        if self.kind in (list, tuple):
            return self.kind(self.numbers)
        if self.kind in (float, int):
            return self.numbers[0]
        dtype, device = self.types
        if issubclass(self.kind, np.ndarray):
            return np.array(self.numbers, dtype)
        return sys.modules["torch"].tensor(self.numbers, dtype=dtype, device=device)


_tables: dict[Hashable, ValueTable] = {}


def extended(
    table: ValueTable | None, channels: int, step: Callable[..., tuple[Any, Formula]], *settings: Hashable
) -> ValueTable:
    """Return `table` with one more step. `step(values, formula, *settings)` depends on nothing else.

    It gets the values so far, which it may overwrite; the first step gets an array of bytes.
    """
    key = (table, channels, step, settings)
    try:
        if found := _tables.get(key):
            return found
    except TypeError:  # not hashable
        raise Declined("its settings are not plain values") from None
    if table is None:
        values, formula = np.tile(np.arange(256, dtype=np.uint8).reshape(16, 16), (channels, 1, 1)), Formula()
    else:
        values = table.values.copy() if type(table.values) is np.ndarray else table.values.clone()
        formula = table.formula
    try:
        values, formula = step(values, formula, *settings)
    except Exception as error:  # the step raises it again, on the real image
        raise Declined(f"it fails on {channels} channels ({error})") from None
    found = ValueTable(values, formula, channels)
    if len(_tables) >= _MOST_TABLES:
        _tables.clear()
    _tables[key] = found
    return found
