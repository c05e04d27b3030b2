"""Writes pieces into memory. Their pictures are resized only now, and only where they are needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import array
from resizefast._adapters.source import PLANES, Pixels, Source
from resizefast._conventions import Convention
from resizefast._engine import patches
from resizefast._engine.view import Rect, View, view
from resizefast._plan.job import Job
from resizefast._plan.pieces import Piece, Run, part, unrolled, whole
from resizefast._plan.plan import Plan

_SMALLEST_TILE = 4096  # pixels. Smaller ones are patches: a run of the kernels for each would cost more than it saves
_BAND = 1 << 20  # bytes that are made at once for patches, so that they stay in the cache
_ONCE: Run = (1, 1, 0)


class Picture:
    """Bytes in CHW order."""

    readers = 0  # pieces and other pictures. For several it is decoded or resized once, and they copy from that

    def __init__(self, shape: tuple[int, ...], kept: dict[object, "Stored"]) -> None:
        """`kept` holds such copies, for all pictures that come from one image."""
        self.shape, self.kept = shape, kept
        self.channels, self.height, self.width = shape
        self.steps = self.height * self.width, self.width, 1

    def piece(self) -> Piece:
        return whole(self.shape, self, self.steps)

    def stored(self) -> "Stored":
        raise NotImplementedError

    def for_other_pixels(self, pixels: Sequence[Pixels], made: dict[int, Any]) -> "Picture":
        raise NotImplementedError

    def origin(self) -> "Stored":
        """Return what its plans read."""
        raise NotImplementedError

    def plan(self, window: Rect) -> tuple[Plan, Pixels]:
        raise NotImplementedError


class Stored(Picture):
    """An image in memory, or in a file."""

    def __init__(self, source: Source, pixels: Any) -> None:
        super().__init__((source.channels, source.height, source.width), {})
        self._source, self._pixels = source, pixels

    @classmethod
    def of_planes(cls, planes: NDArray[Any]) -> "Stored":
        return cls(array.describe(planes, "CHW"), array.locate(planes))

    @classmethod
    def of_pieces(cls, pieces: list[Piece], shape: tuple[int, ...]) -> "Stored":
        planes = np.empty(shape, np.uint8)
        for piece in pieces:
            _write(piece, planes.reshape(-1))
        return cls.of_planes(planes)

    def stored(self) -> "Stored":
        return self

    origin = stored

    def for_other_pixels(self, pixels: Sequence[Pixels], made: dict[int, Any]) -> Picture:
        return Stored(self._source, pixels[self._pixels])

    def plan(self, window: Rect) -> tuple[Plan, Pixels]:
        source, pixels = self._source, self._pixels
        if source.is_file and self.readers > 1:
            source, pixels = pixels[1].whole()
            source = source if source.channels == self.channels else source.thrice
        plan = Plan(source)
        plan.order = PLANES
        if window != plan.place:
            plan.cut(window)
        return plan, pixels

    def let_go(self) -> None:
        """Read a copy from now on, as someone else may write to the image."""
        copy = Stored.of_pieces([self.piece()], self.shape)
        self._source, self._pixels = copy._source, copy._pixels


class Resized(Picture):
    """The image that some pieces make in the shape `before`, at another size."""

    def __init__(
        self, pieces: list[Piece], before: tuple[int, ...], size: Sequence[int], convention: Convention, alpha: bool
    ) -> None:
        parents = [piece.source for piece in pieces if isinstance(piece.source, Picture)]
        super().__init__((before[0], *size), parents[0].kept if parents else {})
        self._pieces, self._before, self._convention, self._alpha = pieces, before, convention, alpha
        self._parent, self._crop = None, Rect(0, 0, *before[1:])
        if parents and parents[0].channels == before[0] and pieces[0].runs == whole(before, 0, parents[0].steps).runs:
            self._parent, self._crop = parents[0], Rect(*divmod(pieces[0].origin, parents[0].width), *before[1:])
        self._unresized_key, self._key = object(), object()
        for parent in parents:
            parent.readers += 1

    def for_other_pixels(self, pixels: Sequence[Pixels], made: dict[int, Any]) -> Picture:
        pieces = for_other_pixels(self._pieces, pixels, made)
        return Resized(pieces, self._before, self.shape[1:], self._convention, self._alpha)

    def origin(self) -> Stored:
        if self._parent:
            return self._parent.stored()
        if self._unresized_key not in self.kept:
            self.kept[self._unresized_key] = Stored.of_pieces(self._pieces, self._before)
        return self.kept[self._unresized_key]

    def stored(self) -> Stored:
        if self._key not in self.kept:
            planes = np.empty(self.shape, np.uint8)
            stored, (plan, pixels) = Stored.of_planes(planes), self._resizing()
            _run(plan, pixels, stored._source.view, planes)
            self.kept[self._key] = stored
        return self.kept[self._key]

    def plan(self, window: Rect) -> tuple[Plan, Pixels]:
        if self.readers > 1:
            return self.stored().plan(window)
        plan, pixels = self._resizing()
        if window != plan.place:
            plan.cut(window)
        return plan, pixels

    def _resizing(self) -> tuple[Plan, Pixels]:
        plan, pixels = self.origin().plan(self._crop)
        plan.resize(self.height, self.width, self._convention, self._alpha)
        return plan, pixels


def for_other_pixels(pieces: list[Piece], pixels: Sequence[Pixels], made: dict[int, Any]) -> list[Piece]:
    """Return pieces whose images are real, where these have only their numbers. `made` keeps pictures shared."""
    found = []
    for piece in pieces:
        if isinstance(picture := piece.source, Picture):
            if id(picture) not in made:
                made[id(picture)] = picture.for_other_pixels(pixels, made)
            piece = Piece(*piece[:4], made[id(picture)], piece.table)
        found.append(piece)
    return found


def write(pieces: list[Piece], target: NDArray[Any]) -> None:
    """Fill a flat array. What is kept for one image goes before the next one begins."""
    by_image: dict[int, list[Piece]] = {}
    for piece in pieces:
        if isinstance(piece.source, Picture):
            piece.source.readers += 1
            by_image.setdefault(id(piece.source.kept), []).append(piece)
        else:
            _fill(piece, target)
    for own in by_image.values():
        for piece in own:
            _write(piece, target)
        if len(by_image) > 1:
            own[0].source.kept.clear()


def _run(plan: Plan, pixels: Pixels, layout: View, target: NDArray[Any], first: int = 0) -> None:
    Job(plan, layout).run(pixels, 0, array.locate(target)[0] + first * target.itemsize)


def _strided(flat: NDArray[Any], start: int, runs: Sequence[Run], steps: Sequence[int]) -> NDArray[Any]:
    item = flat.itemsize
    return np.ndarray([run[0] for run in runs], flat.dtype, flat, start * item, [step * item for step in steps])


def _places(piece: Piece, target: NDArray[Any]) -> NDArray[Any]:
    return _strided(target, piece.first, piece.runs, [run[1] for run in piece.runs])


def _floats(piece: Piece) -> NDArray[Any]:
    return np.asarray(piece.table.values).reshape(-1, 256)


def _fill(piece: Piece, target: NDArray[Any]) -> None:
    values = piece.source
    if piece.table:
        values = _strided(_floats(piece)[:, values].copy(), piece.origin, piece.runs, [run[2] for run in piece.runs])
    _places(piece, target)[...] = values


def _write(piece: Piece, target: NDArray[Any]) -> None:
    picture = piece.source
    if not isinstance(picture, Picture):
        return _fill(piece, target)
    by_source_step = {run[2]: run for run in piece.runs}
    channels, rows, columns = [by_source_step.pop(step, _ONCE) for step in picture.steps]
    outer = [run for run in piece.runs if run not in (channels, rows, columns)] if by_source_step else []
    if channels[0] != picture.channels or (outer and rows[0] * columns[0] < _SMALLEST_TILE):
        return _write_patches(piece, target, channels)
    tiles, item = unrolled(piece, outer), target.itemsize
    layout = view(rows[0], columns[0], channels[0], item, rows[1] * item, columns[1] * item, channels[1] * item)
    picture.readers += len(tiles) - 1
    for tile in tiles:
        plan, pixels = picture.plan(Rect(*divmod(tile.origin, picture.width), rows[0], columns[0]))
        plan.convert = piece.table and piece.table.convert
        _run(plan, pixels, layout, target, tile.first)


def _write_patches(piece: Piece, target: NDArray[Any], channels: Run) -> None:
    """Make the bytes that the piece reads, and then put them in their places."""
    picture, runs = piece.source, piece.runs
    plane, width, _ = picture.steps
    channel, (top, left) = piece.origin // plane, divmod(piece.origin % plane, width)
    moves = [(step // plane, step % plane // width, step % width) for _, _, step in runs]  # in C, H and W
    count, rows, columns = picture.channels, 1, 1
    for (turns, _, _), (_, down, across) in zip(runs, moves, strict=True):
        rows, columns = rows + (turns - 1) * down, columns + (turns - 1) * across
    if count * rows * columns > _BAND and rows > 1:
        picture.origin().readers += 1
        index = moves.index(max(moves, key=lambda move: move[1]))
        for start, stop in ((0, runs[index][0] // 2), (runs[index][0] // 2, runs[index][0])):
            _write_patches(part(piece, index, start, stop), target, channels)
        return
    window = np.empty(count * rows * columns + patches.OVERREAD, np.uint8)
    c, y, x = (1, columns * count, count) if runs[-1:] == (channels,) else (rows * columns, columns, 1)
    plan, pixels = picture.plan(Rect(top, left, rows, columns))
    _run(plan, pixels, view(rows, columns, count, 1, y, x, c), window)
    steps = [move[0] * c + move[1] * y + move[2] * x for move in moves]
    if piece.table and channels[0] == count and len(runs) <= patches.MOST_LOOPS and window.size < 1 << 31:
        loops = [(run[0], step, run[1]) for run, step in zip(runs, steps, strict=True)]
        addresses = array.locate(window)[0], array.locate(target)[0] + piece.first * target.itemsize
        return patches.write(loops, runs.index(channels) if count > 1 else -1, piece.table.convert, *addresses)
    values = _strided(window, channel * c, runs, steps)
    if piece.table:
        values = _floats(piece)[_strided(np.arange(count), channel, runs, [move[0] for move in moves]), values]
    _places(piece, target)[...] = values
