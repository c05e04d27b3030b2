"""What arrays and tensors share: shapes and strides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from resizefast._adapters.source import Output, Pixels, Source, too_large
from resizefast._engine.view import Axis, View, view


class Memory(NamedTuple):
    address: int
    shape: Sequence[int]
    strides: Sequence[int]  # in bytes
    item: int


def channels_last(kind: str, shape: Sequence[int], layout: str | None, default: bool) -> bool:
    """Say whether the channels are the last axis; an HW image counts as either."""
    if len(shape) < 2:
        raise ValueError(f"an image has a height and a width, but this {kind} has the shape {tuple(shape)}")
    if layout is not None:
        if layout not in ("HWC", "CHW"):
            raise ValueError(f"layout={layout!r} is not known; use 'HWC' or 'CHW'")
        return layout == "HWC"
    if len(shape) > 2 and shape[-1 if default else -3] > 4 >= shape[-3 if default else -1]:
        assumed, other = ("HWC", "CHW") if default else ("CHW", "HWC")
        raise ValueError(
            f"this {kind} is read as {assumed}, but its shape {tuple(shape)} looks like {other}; "
            f"pass layout={other!r}, or layout={assumed!r} if it does have that many channels"
        )
    return default


def image_axes(values: Sequence[int], last: bool, flat: int) -> tuple[int, int, int]:
    """Return what a shape, or its strides, holds for the rows, the columns and the channels. An HW image has `flat`."""
    if len(values) == 2:
        return values[0], values[1], flat
    return (values[-3], values[-2], values[-1]) if last else (values[-2], values[-1], values[-3])


def view_and_batch(shape: Sequence[int], strides: Sequence[int], item: int, last: bool) -> tuple[View, list[Axis]]:
    one = view(*image_axes(shape, last, 1), item, *image_axes(strides, last, item))
    return one, list(map(Axis, shape[:-3], strides))


def source(
    kind: str, shape: Sequence[int], strides: Sequence[int], dtype: Any, last: bool, locate: Callable[[Any], Pixels]
) -> Source:
    one, batch = view_and_batch(shape, strides, dtype.itemsize, last)
    described = Source(kind, one, dtype, locate)
    described.batch, described.leading = batch, tuple(shape[:-3])
    described.is_flat, described.channels_last = len(shape) == 2, last
    return described


def shape_of(leading: Sequence[int], height: int, width: int, channels: int | None, last: bool) -> tuple[int, ...]:
    if channels is None:
        return height, width
    return (*leading, height, width, channels) if last else (*leading, channels, height, width)


def dense_strides(shape: Sequence[int], item: int, interleaved: bool) -> list[int]:
    """An `interleaved` ...CHW shape has its channels last in memory."""
    inward_out = list(range(len(shape)))[::-1]
    if interleaved and len(shape) > 2:
        inward_out.insert(0, inward_out.pop(2))
    strides = [0] * len(shape)
    for axis in inward_out:
        strides[axis] = item
        item *= shape[axis] or 1
    return strides


class Dense(Output):
    """A new array or tensor, with the strides of a dense one of the shape `room`."""

    def __init__(self, shape: tuple[int, ...], dtype: Any, last: bool, interleaved: bool, room: Sequence[int]) -> None:
        self.shape, self.dtype, self.channels_last = shape, dtype, last
        self.strides = dense_strides(room, dtype.itemsize, interleaved and not last)
        try:
            self.view, self.batch = view_and_batch(shape, self.strides, dtype.itemsize, last)
        except OverflowError:
            raise too_large(shape, dtype.itemsize) from None


class Given(Output):
    """The caller's `out`, in place of a new array or tensor."""

    is_shared = False

    def __init__(self, out: Any, memory: Memory, wanted: Dense) -> None:
        if tuple(memory.shape) != wanted.shape or out.dtype != wanted.dtype:
            raise ValueError(
                f"out has shape {tuple(memory.shape)} and dtype {out.dtype}; pass one of shape {wanted.shape} "
                f"and dtype {wanted.dtype}"
            )
        self._pixels = memory.address, out
        self.view, self.batch = view_and_batch(memory.shape, memory.strides, memory.item, wanted.channels_last)

    def new(self, like: Any) -> Pixels:
        return self._pixels
