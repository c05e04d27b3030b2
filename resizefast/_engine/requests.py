"""The requests that the C takes. It trusts them: the headers in src/include have their terms."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from resizefast._engine.convert import Convert
from resizefast._engine.native import ffi, lib
from resizefast._engine.view import Rect, View
from resizefast._engine.weights import Weights

# Six coefficients for an affine map from the result to the source, and eight with perspective.
Matrix = Sequence[float]

_new = ffi.new
_RESIZE, _WARP, _BYTES = map(ffi.typeof, ("rf_resize_request *", "rf_warp_request *", "uint8_t[]"))
_ADJUST, _OPERATIONS = map(ffi.typeof, ("rf_adjust_request *", "rf_operation[]"))


class Resampling(NamedTuple):
    """How a rectangle of a source is resized."""

    down: Weights
    across: Weights
    flags: int


class Sampling(NamedTuple):
    """How a warp reads its source."""

    rule: int
    taps: int  # on each axis
    flags: int


class Operation(NamedTuple):
    """An rf_operation: src/include/adjust.h says what each kind takes."""

    kind: int
    flags: int = 0
    a: float = 0
    b: float = 0
    table: bytes = b""


def constant(data: bytes) -> Any:
    """Return bytes in a form that a request can point at. Keep that for as long as the request."""
    return ffi.from_buffer(_BYTES, data)


def floats(values: Sequence[float]) -> Any:
    return _new("float[]", values) if values else ffi.NULL


def resize(
    source: View,
    crop: Rect,
    resampling: Resampling,
    top: int,
    left: int,
    target: View,
    place: Rect,
    flags: int = 0,
    convert: Convert | None = None,
    fill: Any = None,
) -> Any:
    request = _new(_RESIZE)
    request.source, request.crop, request.target, request.place = source, crop, target, place
    request.down, request.across = resampling.down.axis, resampling.across.axis
    request.top, request.left, request.flags = top, left, resampling.flags | flags
    if convert is not None:
        request.convert = convert.pointer
    if fill is not None:
        request.fill = fill
    return request


def warp(
    source: View, target: View, top: int, rows: int, matrix: Matrix, sampling: Sampling, fill: Any, backdrop: Any
) -> Any:
    request = _new(_WARP)
    request.source, request.target, request.top, request.rows = source, target, top, rows
    request.rule, request.taps, request.matrix = sampling.rule, sampling.taps, list(matrix)
    request.flags = sampling.flags | (lib.RF_WARP_PERSPECTIVE if len(matrix) == 8 else 0)
    request.fill, request.backdrop = fill, backdrop
    return request


def reduce(source: View, crop: Rect, target: View, cell_height: int, cell_width: int, flags: int) -> Any:
    request = _new("rf_reduce_request *")
    request.source, request.crop, request.target = source, crop, target
    request.cell_height, request.cell_width, request.flags = cell_height, cell_width, flags
    return request


def adjust(height: int, width: int, channels: int, operations: Sequence[Operation]) -> tuple[Any, Any]:
    """Return the request, and what must be kept for as long."""
    listed = _new(_OPERATIONS, [(*each[:-1], constant(each.table) if each.table else ffi.NULL) for each in operations])
    request = _new(_ADJUST)
    request.height, request.width, request.channels = height, width, channels
    request.operations, request.count = listed, len(operations)
    return request, (listed, operations)
