"""torch's random draws of one number, from its own generator, without making a tensor for each."""

import functools
import math
import threading
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch

from resizefast._engine.view import Rect

# A generous bound on the relative error of torch's exp.
_EXP_ERRORS = {
    dtype: 8 * torch.finfo(dtype).eps for dtype in (torch.float32, torch.float64, torch.half, torch.bfloat16)
}


class _Cells(threading.local):
    def __init__(self) -> None:
        with torch.inference_mode(False):
            self.floats = {dtype: torch.empty(1, dtype=dtype, device="cpu") for dtype in _EXP_ERRORS}
            self.whole = torch.empty(1, dtype=torch.int64, device="cpu")


_cells = _Cells()
_default_dtype = torch.get_default_dtype


def uniform(low: Any, high: Any) -> float:
    """Return `torch.empty(1).uniform_(low, high).item()`."""
    return _cells.floats[_default_dtype()].uniform_(low, high).item()


def below(limit: int) -> int:
    """Return `torch.randint(limit, (1,)).item()`."""
    return _cells.whole.random_(0, limit).item()


@functools.lru_cache(64)
def _rounded(chance: float, dtype: Any) -> float:
    return torch.tensor(chance, dtype=dtype).item()


def versus(chance: Any) -> float:
    """Return a number with the sign of `torch.rand(1) - chance`, which compares in the draw's precision."""
    dtype = _default_dtype()
    drawn = _cells.floats[dtype].uniform_()
    if type(chance) is float and dtype is torch.float32:
        return drawn.item() - _rounded(chance, dtype)
    return -1 if drawn < chance else 1 if drawn > chance else 0 if drawn == chance else math.nan


@functools.lru_cache(64, typed=True)
def logarithms(dtype: Any, *ratio: float) -> list[float]:
    return torch.log(torch.tensor(ratio)).tolist()


@functools.lru_cache(64)
def as_list(tensor: Any, version: int) -> list[float]:
    return tensor.tolist()


def crop_window(height: int, width: int, scale: Sequence[float], ratio: Sequence[float], logs: Sequence[float]) -> Rect:
    """Return what RandomResizedCrop draws: ten tries at an area and a shape that fit, and otherwise the middle."""
    cell, doubt = _cells.floats[dtype := _default_dtype()], _EXP_ERRORS[dtype]
    for _ in range(10):
        area = height * width * cell.uniform_(scale[0], scale[1]).item()
        shape = math.exp(cell.uniform_(logs[0], logs[1]).item())
        rows, columns = math.sqrt(area / shape), math.sqrt(area * shape)
        if abs(rows % 1 - 0.5) < rows * doubt or abs(columns % 1 - 0.5) < columns * doubt:
            shape = cell.exp_().item()  # torch's own rounding decides. Calling it takes longer than all the rest
            rows, columns = math.sqrt(area / shape), math.sqrt(area * shape)
        rows, columns = round(rows), round(columns)
        if 0 < rows <= height and 0 < columns <= width:
            return Rect(below(height - rows + 1), below(width - columns + 1), rows, columns)
    rows, columns = height, width
    if width / height < min(ratio):
        rows = round(width / min(ratio))
    elif width / height > max(ratio):
        columns = round(height * max(ratio))
    return Rect((height - rows) // 2, (width - columns) // 2, rows, columns)


def jitter(ranges: Sequence[Any]) -> list[Any]:
    """Return what ColorJitter draws: the order of its four changes, then the factor of each, or None."""
    return [torch.randperm(4).tolist(), *(each and uniform(each[0], each[1]) for each in ranges)]


class _Chance:
    def __le__(self, chance: Any) -> bool:
        return versus(chance) <= 0


# Stands in for the module in code that only takes `int(torch.randint(n, ()))` and `torch.rand(()) <= p`.
single = SimpleNamespace(randint=lambda limit, size: below(limit), rand=lambda size: _Chance())
