"""What every kind of image must tell the engine, and the parts that arrays and tensors share."""

from collections.abc import Sequence
from typing import Any, Protocol

from resizefast._engine.view import CHANNELS, HEIGHT, MAX_SIDE, View

# The view of the first image, the byte offset of each image of the batch, and what keeps that memory alive.
Pixels = tuple[View, Sequence[int], Any]

ONE_IMAGE = (0,)


class Adapter(Protocol):
    """Takes one kind of image to views and back. Each adapter is a module."""

    KIND: str

    def read(self, image: Any, layout: str | None, picks: bool) -> Pixels | None:
        """Return the pixels, or None if the image's own library must do the work. `picks` allows any dtype."""

    def create(self, like: Any, layout: str | None, height: int, width: int) -> Pixels:
        """Return new, unset memory for a result."""

    def wrap(self, out: Any, like: Any, layout: str | None, height: int, width: int) -> Pixels:
        """Check the caller's `out`, and return its pixels."""

    def finish(self, owner: Any, like: Any) -> Any:
        """Return what `create` allocated as the same kind of object as `like`."""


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


def strided(address: int, shape: Sequence[int], strides: Sequence[int], item: int, last: bool, owner: Any) -> Pixels:
    """Return the pixels of an array with these byte strides."""
    if len(shape) == 2:
        return (address, 0, shape[0], shape[1], 1, item, strides[0], strides[1], item, 0), ONE_IMAGE, owner
    if last:
        view = (address, 0, shape[-3], shape[-2], shape[-1], item, strides[-3], strides[-2], strides[-1], 0)
    else:
        view = (address, 0, shape[-2], shape[-1], shape[-3], item, strides[-2], strides[-1], strides[-3], 0)
    if len(shape) == 3:
        return view, ONE_IMAGE, owner
    if max(view[HEIGHT : CHANNELS + 1]) > MAX_SIDE or 0 in shape[:-3]:  # refused, or empty: list no images
        return view, (), owner
    offsets = [0]
    for axis in range(len(shape) - 3):
        offsets = [offset + i * strides[axis] for offset in offsets for i in range(shape[axis])]
    return view, offsets, owner


def resized_shape(shape: Sequence[int], last: bool, height: int, width: int) -> tuple[int, ...]:
    return (*shape[:-3], height, width, shape[-1]) if last and len(shape) > 2 else (*shape[:-2], height, width)


def too_large(shape: Sequence[int], item: int) -> MemoryError:
    size = item
    for length in shape:
        size *= length
    return MemoryError(f"a result of shape {tuple(shape)} needs {size:,} bytes, which is too many; ask for less")


def check_out(shape: Sequence[int], dtype: object, wanted_shape: Sequence[int], wanted_dtype: object) -> None:
    if tuple(shape) != tuple(wanted_shape) or dtype != wanted_dtype:
        raise ValueError(
            f"out has shape {tuple(shape)} and dtype {dtype}; pass one of shape {tuple(wanted_shape)} "
            f"and dtype {wanted_dtype}"
        )
