"""What tensors and arrays do alike without looking at a value: views, copies, joins and padding."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from resizefast._declined import Declined
from resizefast._fusion.transformers.deferred import Deferred
from resizefast._plan.pieces import Piece, along_axes, cut, dense_steps, moved, pasted, shifted, whole

_FEWEST_VALUES = 4096  # of a constant that is worth deferring


def pieces_of(value: Any) -> list[Piece]:
    if not isinstance(value, Deferred):
        raise Declined("it gets values that exist already")
    return value.pieces()


def _on_axes(value: Any) -> list[Piece]:
    return along_axes(pieces_of(value), value.shape)


def integers(values: Sequence[Any]) -> list[int]:
    """Take a shape or axes, as one argument or as several."""
    return list(map(operator.index, values[0] if len(values) == 1 and isinstance(values[0], list | tuple) else values))


def steps_in_order(shape: Sequence[int], order: Sequence[int]) -> list[int]:
    steps = dense_steps(tuple(shape[axis] for axis in order))
    return [steps[order.index(axis)] for axis in range(len(shape))]


def copied(x: Any, keeps_order: bool = False, pieces: list[Piece] | None = None, item_type: Any = None) -> Any:
    copy = type(x)(x.shape, item_type or x.item_type, pieces or pieces_of(x))
    if not keeps_order or x.is_dense():
        return copy
    if 0 in x.steps:
        raise Declined("its order in memory is open")
    return copy.laid_out(steps_in_order(x.shape, x.order()))


def contiguous(x: Any) -> Any:
    return x if pieces_of(x) and x.is_dense() else copied(x)


def _steps_of_view(x: Deferred, shape: list[int]) -> list[int] | None:
    """Return the steps of another shape on the same memory, if there are any."""
    old = [(length, step) for length, step in zip(x.shape, x.steps, strict=True) if length > 1]
    steps, left, step = [], 1, 1
    for length in reversed(shape):
        if left == 1 and length > 1:
            left, step = old.pop()
            while old and old[-1][1] == left * step:
                left *= old.pop()[0]
        if left % length:
            return None
        steps.append(step)
        left, step = left // length, step * length
    return steps[::-1]


def reshaped(x: Any, shape: Sequence[int], may_copy: bool = True) -> Any:
    pieces, shape, size = pieces_of(x), list(shape), math.prod(x.shape)
    if shape.count(-1) == 1 and 0 not in shape:
        shape[shape.index(-1)] = size // -math.prod(shape)
    if math.prod(shape) != size or min(shape) < 1:
        raise Declined("the shapes do not fit")
    if x.is_dense():
        return x.viewed(shape, pieces, None)
    if steps := _steps_of_view(x, shape):
        return x.viewed(shape, pieces, steps)
    if not may_copy:
        raise Declined("there is no such view")
    return type(x)(shape, x.item_type, pieces)


def unsqueezed(x: Any, axis: int) -> Any:
    pieces, axis = pieces_of(x), range(len(x.shape) + 1)[axis]
    step = x.steps[axis] * x.shape[axis] if axis < len(x.shape) else 1
    return x.viewed((*x.shape[:axis], 1, *x.shape[axis:]), pieces, (*x.steps[:axis], step, *x.steps[axis:]))


def permuted(x: Any, axes: Sequence[int]) -> Any:
    pieces, axes = _on_axes(x), [range(x.ndim)[axis] for axis in axes]
    if sorted(axes) != list(range(x.ndim)):
        raise Declined("the axes do not fit")
    pieces = moved(pieces, x.shape, steps_in_order(x.shape, axes))
    return x.viewed([x.shape[axis] for axis in axes], pieces, [x.steps[axis] for axis in axes])


def axis_moved(x: Any, source: int, destination: int) -> Any:
    axes = list(range(x.ndim))
    axes.insert(range(x.ndim)[destination], axes.pop(source))
    return permuted(x, axes)


def expanded(x: Any, shape: Sequence[int]) -> Any:
    pieces, added = _on_axes(x), len(shape) - x.ndim
    old, old_steps = (1,) * added + tuple(x.shape), (0,) * added + x.steps
    if len(old) != len(shape) or any(new < 1 or length not in (1, new) for length, new in zip(old, shape, strict=True)):
        raise Declined("the shapes do not fit")
    steps = dense_steps(tuple(shape))
    repeats = [(new, step, 0) for length, new, step in zip(old, shape, steps, strict=True) if length != new]
    in_memory = [step * (length == new) for length, new, step in zip(old, shape, old_steps, strict=True)]
    return x.viewed(shape, moved(pieces, old, steps, 0, repeats), in_memory)


def _window(x: Deferred, key: Any) -> tuple[list[tuple[int, int]], list[int], list[int]]:
    """Return what a plain index selects, and the shape and the steps of that."""
    keys = key if type(key) is tuple else (key,)
    if list(map(type, keys)).count(type(...)) != 1:
        keys = (*keys, ...)
    window: list[tuple[int, int]] = []
    shape: list[int] = []
    steps: list[int] = []
    for at, each in enumerate(keys):
        axis = len(window)
        if type(each) is slice and each.step in (None, 1) and (kept := range(x.shape[axis])[each]):
            window.append((kept.start, kept.stop))
            shape.append(len(kept))
            steps.append(x.steps[axis])
        elif each is ... and all(other is not ... for other in keys[at + 1 :]):
            skipped = slice(axis, len(x.shape) - sum([other is not None for other in keys[at + 1 :]]))
            window += [(0, length) for length in x.shape[skipped]]
            shape += x.shape[skipped]
            steps += x.steps[skipped]
        elif each is None:
            shape.append(1)
            steps.append(1)
        elif type(each) is int or isinstance(each, np.integer):
            start = range(x.shape[axis])[each]
            window.append((start, start + 1))
        else:
            raise Declined("its index is not made of numbers and ranges")
    if not shape:
        raise Declined("it takes a single value")
    return window, shape, steps


def indexed(x: Any, key: Any) -> Any:
    pieces = pieces_of(x)
    if type(key) is int and key == 0 and x.shape[0] == 1 and len(x.shape) > 1:  # the usual batch of one
        return x.viewed(x.shape[1:], pieces, x.steps[1:])
    if getattr(key, "ndim", 0) == 1 and str(key.dtype).endswith(("int32", "int64")) and x.is_dense():  # some frames
        return joined([indexed(x, each) for each in key.tolist()], 0, True)
    window, shape, steps = _window(x, key)
    if math.prod(shape) < math.prod(x.shape):
        pieces = cut(pieces, x.shape, window)
    return x.viewed(shape, pieces, steps)


def _constant(shape: Sequence[int], item_type: np.dtype[Any], value: Any) -> list[Piece]:
    is_float = item_type in (np.float32, np.float64)
    if type(value) not in (bool, int, float) or not (abs(value) < 1 << 24 if is_float else value in range(256)):
        raise Declined(f"its fill of {value!r} is no plain number")
    return [whole(tuple(shape), value if is_float else int(value), [0] * len(shape))]


def assign(x: Any, key: Any, value: Any) -> None:
    pieces_of(x)
    if x.made_by is not None:
        raise Declined("it writes to a view")
    window, shape, _ = _window(x, key)
    if type(value) is not type(x):
        pieces = _constant(shape, x.item_type, value)
    elif (pieces := value.pieces()) and (list(value.shape), value.item_type) != (shape, x.item_type):
        raise Declined("it broadcasts or converts")
    pieces = pasted(x.pieces(), x.shape, window, pieces)
    x._pieces = pieces if x.is_dense() else along_axes(pieces, x.shape)


def filled(kind: type, shape: Sequence[int], item_type: Any, value: Any) -> Any:
    if math.prod(shape) < _FEWEST_VALUES or min(shape) < 1 or item_type.char not in "?Bilqfd":
        raise Declined("it is small")
    return kind(shape, item_type, _constant(shape, item_type, value))


def padded(x: Any, widths: Sequence[Sequence[int]], value: Any) -> Any:
    """Return it in C order, with a pair of widths for each axis."""
    pieces, pairs = pieces_of(x), [integers(pair) for pair in widths]
    if min(map(min, pairs)) < 0:
        raise Declined("it crops")
    shape = [before + length + after for (before, after), length in zip(pairs, x.shape, strict=True)]
    window = [(before, before + length) for (before, _), length in zip(pairs, x.shape, strict=True)]
    return type(x)(shape, x.item_type, pasted(_constant(shape, x.item_type, value), tuple(shape), window, pieces))


def joined(parts: Sequence[Any], axis: int, is_new_axis: bool, kind: Any = None) -> Any:
    """Concatenate or stack, in C order."""
    if type(parts) not in (list, tuple):
        raise Declined("it gets no list")
    all_pieces, like = [pieces_of(each) for each in parts], parts[0]
    axis = range(len(like.shape) + is_new_axis)[axis]
    shapes = [(*each.shape[:axis], *(1,) * is_new_axis, *each.shape[axis:]) for each in parts]
    shape = (*shapes[0][:axis], sum([each[axis] for each in shapes]), *shapes[0][axis + 1 :])
    steps, pieces, first = dense_steps(shape), [], 0
    for each, own, own_pieces in zip(parts, shapes, all_pieces, strict=True):
        fits = own[:axis] == shape[:axis] and own[axis + 1 :] == shape[axis + 1 :]
        if not fits or type(each) is not type(like) or each.item_type != like.item_type:
            raise Declined("its parts differ in shape or type")
        if math.prod(shape[:axis]) == 1:
            pieces += shifted(own_pieces, first)
        else:
            pieces += moved(along_axes(own_pieces, own), own, steps, first)
        first += own[axis] * steps[axis]
    return (kind or type(like))(shape, like.item_type, pieces)
