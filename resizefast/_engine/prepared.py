"""Whole resizes of modest size, packed but for their addresses, so that a repeated one costs a look-up."""

from collections.abc import Hashable
from struct import Struct
from typing import Any

from resizefast._engine import axes
from resizefast._engine.resample import Plan

LONGEST_SIDE = 4096  # past it, Python's time no longer shows
MOST = 256

# The request after the source's addresses, and after the target's; what the adapter keeps; the plan, to keep it alive.
Prepared = tuple[bytes, bytes, Any, Plan]

_pack_source, _pack_rest = Struct("8q").pack, Struct("14q").pack
_known: dict[Hashable, Prepared] = axes.holders

find = _known.get

# The source's origin and rows, the first bytes, the target's origin and rows, the second bytes, and the kernel set.
fill_in = Struct("2q64s2q112sq").pack


def is_modest(height: int, width: int, new_height: int, new_width: int) -> bool:
    most = LONGEST_SIDE
    return 0 < height <= most and 0 < width <= most and 0 < new_height <= most and 0 < new_width <= most


def add(key: Hashable, source: tuple[int, ...], target: tuple[int, ...], plan: Plan, kept: Any) -> Prepared:
    """`source` and `target` are views from their height on."""
    down, across, flags = plan
    if len(_known) >= MOST:
        _known.clear()
    prepared = _known[key] = _pack_source(*source), _pack_rest(*target, down[0], across[0], 0, 0, flags, 0), kept, plan
    return prepared
