"""Shrinks a view by whole factors into another."""

from resizefast._engine import native
from resizefast._engine.native import ffi, lib
from resizefast._engine.view import CHANNELS, HEIGHT, View, fields

PREMULTIPLY: int = lib.RF_REDUCE_PREMULTIPLY
UNPREMULTIPLY: int = lib.RF_REDUCE_UNPREMULTIPLY

CELL_LIMIT = 1 << 24  # pixels; a cell has fewer


def run(source: View, target: View, cell_height: int, cell_width: int, flags: int = 0) -> None:
    """Fill `target` with the mean of each cell of `source`. The C trusts its caller: reduce.h has the terms."""
    request = fields(source), fields(target), (0, 0, *source[HEIGHT:CHANNELS]), cell_height, cell_width, flags
    native.call(lib.rf_reduce, ffi.new("rf_reduce_request *", request), 0, 0)
