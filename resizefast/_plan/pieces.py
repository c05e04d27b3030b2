"""An array as pieces that cover it once. Each says which values go to which places, and holds no memory.

Places are counted in C order, so a reshape changes no piece. Slices, permutations and joins change only numbers.
"""

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from resizefast._declined import Declined

Window = Sequence[tuple[int, int]]  # a start and a stop for each axis
# A count of two or more, the step between places, and the step in the source.
Run = tuple[int, int, int]


class Piece(NamedTuple):
    """Nested loops, the widest step first, that copy from `origin` in the source to the place `first`."""

    first: int
    last: int
    runs: tuple[Run, ...]
    origin: int
    source: Any  # a Picture, counted as dense CHW; or a number, and then `origin` counts channels
    table: Any = None  # turns the source's bytes into floats


@functools.lru_cache(256)
def dense_steps(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def whole(shape: tuple[int, ...], source: Any, source_steps: Iterable[int]) -> Piece:
    runs = tuple([run for run in zip(shape, dense_steps(shape), source_steps, strict=False) if run[0] > 1])
    return Piece(0, math.prod(shape) - 1, runs, 0, source)


def shifted(pieces: list[Piece], by: int) -> list[Piece]:
    return [Piece(piece.first + by, piece.last + by, *piece[2:]) for piece in pieces] if by else pieces


def part(piece: Piece, index: int, start: int, stop: int) -> Piece:
    """Keep a range of one run."""
    first, last, runs, origin, source, table = piece
    count, step, source_step = runs[index]
    kept = ((stop - start, step, source_step),) if stop - start > 1 else ()
    runs = runs[:index] + kept + runs[index + 1 :]
    return Piece(first + start * step, last - (count - stop) * step, runs, origin + start * source_step, source, table)


def unrolled(piece: Piece, outer: Sequence[Run]) -> list[Piece]:
    """Return a piece for each turn of the `outer` runs."""
    pieces = [piece]
    for run in outer:
        pieces = [part(each, each.runs.index(run), turn, turn + 1) for each in pieces for turn in range(run[0])]
    return pieces


def _parted_at(piece: Piece, length: int) -> list[Piece]:
    """Return pieces in which no run steps across a multiple of `length`."""
    runs, reach, widest = piece.runs, piece.first % length, None
    for index, (count, step, _) in enumerate(runs):
        if step < length:
            reach += (count - 1) * step
            widest = index if widest is None else widest
        elif step % length:
            raise Declined(_ASKEW)
    if widest is None or reach < length:
        return [piece]
    count, step, source_step = runs[widest]
    fit, start = length // step, piece.first % length // step
    if length % step or reach - (start + count - 1) * step >= step:
        raise Declined(_ASKEW)
    if start or count % fit:
        cut = fit - start if start else count - count % fit
        return _parted_at(part(piece, widest, 0, cut), length) + _parted_at(part(piece, widest, cut, count), length)
    two = (count // fit, length, source_step * fit), (fit, step, source_step)
    return [piece._replace(runs=runs[:widest] + two + runs[widest + 1 :])]


_ASKEW = "its values are reshaped across the edges of their rows"


def along_axes(pieces: list[Piece], shape: tuple[int, ...]) -> list[Piece]:
    """Return pieces whose every run stays on one axis."""
    steps, found = dense_steps(shape), []
    for piece in pieces:
        parts = [piece]
        if not _is_box(piece, shape, steps):
            for step in steps[-2::-1]:
                parts = [each for own in parts for each in _parted_at(own, step)]
        found += parts
    return found


def _is_box(piece: Piece, shape: tuple[int, ...], steps: tuple[int, ...]) -> bool:
    """The usual piece has at most one run on each axis, and needs no closer look."""
    for count, step, _ in piece.runs:
        if step not in steps or piece.first // step % (length := shape[steps.index(step)]) + count > length:
            return False
    return True


def _clipped(piece: Piece, unit: int, length: int, start: int, stop: int) -> list[Piece]:
    """Keep a range of the axis that has this length, and a step of `unit`."""
    low, high = piece.first // unit % length, piece.last // unit % length
    if start <= low and high < stop:
        return [piece]
    if high < start or stop <= low:
        return []
    index = 0
    while piece.runs[index][1] >= unit * length:
        index += 1
    count, step, _ = piece.runs[index]
    step //= unit
    inner = high - low - (count - 1) * step
    begin, end = max(-((low + inner - start) // step), 0), min((stop - 1 - low) // step + 1, count)
    if not inner:
        return [part(piece, index, begin, end)] if begin < end else []
    edges = sorted({begin, begin + 1, end - 1, end}) if begin < end else []  # only the outer turns can be cut
    turns = (part(piece, index, *edges[at : at + 2]) for at in range(len(edges) - 1))
    return [each for turn in turns for each in _clipped(turn, unit, length, start, stop)]


def _span(shape: Sequence[int], window: Window) -> tuple[int, int, bool]:
    """Return a window's first and last place, and whether it holds all those between."""
    first, last, size = 0, 0, 1
    for length, (start, stop) in zip(shape, window, strict=True):
        first, last, size = first * length + start, last * length + stop - 1, size * (stop - start)
    return first, last, last - first + 1 == size


def cut(pieces: list[Piece], shape: tuple[int, ...], window: Window) -> list[Piece]:
    """Return the pieces of a window, as an array of its own."""
    first, last, is_solid = _span(shape, window)
    pieces = [piece for piece in pieces if piece.first <= last and first <= piece.last]
    if is_solid and all(first <= piece.first and piece.last <= last for piece in pieces):
        return shifted(pieces, -first)
    pieces = along_axes(pieces, shape)
    for unit, length, (start, stop) in zip(dense_steps(shape), shape, window, strict=True):
        if stop - start < length:
            pieces = [each for piece in pieces for each in _clipped(piece, unit, length, start, stop)]
    steps = dense_steps(tuple([stop - start for start, stop in window]))
    return moved(pieces, shape, steps, -sum([start * step for (start, _), step in zip(window, steps, strict=True)]))


def pasted(canvas: list[Piece], shape: tuple[int, ...], window: Window, pieces: list[Piece]) -> list[Piece]:
    """Return the canvas with other pieces in a window."""
    first, last, is_solid = _span(shape, window)
    kept = [piece for piece in canvas if last < piece.first or piece.last < first]
    under = [piece for piece in canvas if piece.first <= last and first <= piece.last]
    if not is_solid or any(piece.first < first or last < piece.last for piece in under):
        under = along_axes(under, shape)
        for unit, length, (start, stop) in zip(dense_steps(shape), shape, window, strict=True):
            if stop - start < length:
                for side in ((0, start), (stop, length)):
                    kept += [each for piece in under for each in _clipped(piece, unit, length, *side)]
                under = [each for piece in under for each in _clipped(piece, unit, length, start, stop)]
    if is_solid:
        return kept + shifted(pieces, first)
    own = tuple([stop - start for start, stop in window])
    return kept + moved(along_axes(pieces, own), own, dense_steps(shape), first)


def moved(
    pieces: list[Piece], shape: tuple[int, ...], steps: Sequence[int], by: int = 0, repeats: Sequence[Run] = ()
) -> list[Piece]:
    """Give each axis another step, add `by` to all places, and loop over the `repeats` too. Runs lie along axes."""
    axes = [axis for axis in zip(shape, dense_steps(shape), steps, strict=True) if axis[0] > 1]
    result = []
    for first, _, old_runs, origin, source, table in pieces:
        place, runs = by, list(repeats)
        for length, unit, new_unit in axes:
            place += first // unit % length * new_unit
            for count, step, source_step in old_runs:
                if unit <= step < unit * length:
                    runs.append((count, step // unit * new_unit, source_step))
        runs.sort(key=_step, reverse=True)
        last = place
        for count, step, _ in runs:
            last += (count - 1) * step
        result.append(Piece(place, last, tuple(runs), origin, source, table))
    return result


_step = operator.itemgetter(1)


def frames(pieces: list[Piece], count: int, size: int) -> list[list[Piece]]:
    """Return the pieces of each of `count` arrays that follow each other."""
    if count == 1:
        return [pieces]
    found: list[list[Piece]] = [[] for _ in range(count)]
    for piece in along_axes(pieces, (count, size)):
        for each in unrolled(piece, [run for run in piece.runs if run[1] >= size]):
            found[each.first // size] += shifted([each], each.first % size - each.first)
    return found
