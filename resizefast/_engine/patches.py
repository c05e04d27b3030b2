"""Bytes to floats, in a layout that no view describes."""

from collections.abc import Sequence

from resizefast._engine import native
from resizefast._engine.convert import Convert
from resizefast._engine.native import ffi, lib

MOST_LOOPS: int = lib.RF_MOST_LOOPS
OVERREAD: int = lib.RF_PATCH_OVERREAD

_REQUEST = ffi.typeof("rf_patches_request *")


def write(loops: Sequence[tuple[int, int, int]], channel_loop: int, convert: Convert, source: int, target: int) -> None:
    """src/include/resize.h has the terms."""
    request = ffi.new(_REQUEST, (loops, len(loops), channel_loop, convert.pointer))
    native.call(lib.rf_write_patches, request, source, target)
