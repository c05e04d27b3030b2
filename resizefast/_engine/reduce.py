"""Shrinks a view by whole factors into another."""

import struct

from resizefast._engine import native
from resizefast._engine.native import lib
from resizefast._engine.view import View

PREMULTIPLY: int = lib.RF_REDUCE_PREMULTIPLY
UNPREMULTIPLY: int = lib.RF_REDUCE_UNPREMULTIPLY

CELL_LIMIT = 1 << 24  # pixels; a cell has fewer

_pack = struct.Struct("24q").pack
_reduce = native.entry_point("rf_reduce")


def run(source: View, target: View, cell_height: int, cell_width: int, flags: int = 0) -> None:
    """Fill `target` with the mean of each cell of `source`. The C trusts its caller: reduce.h has the terms."""
    native.call(_reduce, _pack(*source, *target, cell_height, cell_width, flags, native.isa))
