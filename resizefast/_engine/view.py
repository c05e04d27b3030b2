"""Where an image's values lie, counted from its address."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from resizefast._engine.native import ffi

MAX_SIDE = 1 << 20

View = Any  # an rf_view: src/include/resizefast.h has its fields

_new = ffi.new
_VIEW = ffi.typeof("rf_view *")
_POINTER_BYTES = ffi.sizeof("void *")


class Rect(NamedTuple):
    """An rf_rect."""

    top: int
    left: int
    height: int
    width: int

    @property
    def size(self) -> tuple[int, int]:
        return self.height, self.width

    def lies_in(self, height: int, width: int) -> bool:
        """Say whether it holds pixels, and only those of an image of this size."""
        return 0 <= self.top < self.top + self.height <= height and 0 <= self.left < self.left + self.width <= width


class Axis(NamedTuple):
    """One axis of an array."""

    length: int
    stride: int  # in bytes


def view(
    height: int,
    width: int,
    channels: int,
    item: int,
    row_stride: int | None,
    pixel_stride: int,
    channel_stride: int,
    padded: bool = False,
) -> View:
    """With no `row_stride`, the image's address is that of a table of its rows' addresses."""
    made = _new(_VIEW)[0]
    made.height, made.width, made.channels, made.item = height, width, channels, item
    made.pixel_stride, made.channel_stride, made.padded = pixel_stride, channel_stride, padded
    made.row_stride, made.by_rows = (_POINTER_BYTES, True) if row_stride is None else (row_stride, False)
    return made


def offsets(batch: Sequence[Axis]) -> list[int]:
    """Return how far each image of a batch lies from the first."""
    found = [0] if all(axis.length for axis in batch) else []
    for length, stride in batch:
        found = [offset + i * stride for offset in found for i in range(length)]
    return found
