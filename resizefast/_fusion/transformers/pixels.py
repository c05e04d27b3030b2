"""The steps that do look at values: reading an image, resizing it, and turning its bytes into floats."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from resizefast._adapters import array, pil
from resizefast._adapters.source import Source
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.stock import Watch
from resizefast._fusion.transformers import layouts
from resizefast._fusion.transformers.deferred import DECLINED, Deferred, end_rehearsal, real
from resizefast._lazy import values as tables
from resizefast._lazy.image import LazyImage
from resizefast._lazy.values import Formula, Statistics
from resizefast._plan.mosaic import Picture, Resized, Stored
from resizefast._plan.pieces import Piece, along_axes, frames, shifted, whole
from resizefast._plan.plan import check_size

PILLOW = Watch(Image.Image, ("convert", "resize", "tobytes"))


class Blank(Image.Image):
    """In a rehearsal, an image with only a mode and a size. A number stands for its pixels."""

    def __init__(self, source: Source, number: int) -> None:
        self._mode, self._size, self.read = source.mode, (source.width, source.height), (source, number, False)

    def __getattr__(self, name: str) -> Any:
        raise RuntimeError(f"a rehearsal has no {name}")


def read(image: Any) -> tuple[Source, Any, bool]:
    """Return a PIL image's source and pixels, and whether it has a transparent colour. A file stays undecoded."""
    if type(image) is Blank:
        return image.read
    if not (isinstance(image, Image.Image) and PILLOW.is_stock()):
        raise Declined("it gets no plain PIL image")
    source, kind = pil.describe(image), type(image)
    is_plain = kind is Image.Image or all(getattr(kind, name) is getattr(Image.Image, name) for name in PILLOW.names)
    if not (is_plain or source.is_file) or source.mode not in pil.PLAIN_MODES or source.mode in pil.DOUBLED_MODES:
        raise Declined(f"it gets a {kind.__name__} of mode {source.mode}")
    return source, source.locate(image), "transparency" in vars(image).get("info", ())


def of_pil(kind: type[Deferred], image: Any, as_rgb: bool = False) -> Deferred:
    """Do `np.array(image)`."""
    source, pixels, is_transparent = read(image)
    if as_rgb:
        if source.mode not in ("RGB", "L") or is_transparent:
            raise Declined("the image needs converting")
        source = source.thrice if source.mode == "L" else source
    picture = Stored(source, pixels)
    shape = picture.height, picture.width, picture.channels
    piece = whole(shape, picture, (picture.width, 1, picture.steps[0]))
    return kind(shape[:2] if picture.channels == 1 else shape, array.UINT8, [piece])


def borrowed(kind: type[Deferred], image: Any, memory: NDArray[Any], copies: bool) -> Deferred:
    """Stand for an array or a tensor that exists. Unless it `copies`, nothing but it may write to that `memory`."""
    end_rehearsal()
    shape = memory.shape
    if memory.dtype != np.uint8 or len(shape) < 2 or not memory.size or 0 in memory.strides:
        raise Declined(f"it gets {memory.dtype} values of the shape {shape}")
    planes = memory if len(shape) > 2 else memory[None]
    last = planes.shape[-1] <= 4 < planes.shape[-3]
    order = (1, 2, 0) if last else (0, 1, 2)
    each = (planes[index] for index in np.ndindex(planes.shape[:-3]))
    pictures = [Stored.of_planes(frame.transpose(2, 0, 1) if last else frame) for frame in each]
    pieces, size = [], math.prod(planes.shape[-3:])
    for number, picture in enumerate(pictures):
        pieces += shifted([whole(planes.shape[-3:], picture, [picture.steps[axis] for axis in order])], number * size)
    lent = [] if copies else pictures
    for picture in pictures if copies else ():
        picture.let_go()

    def give_back() -> Any:
        for picture in lent:
            picture.let_go()
        return image

    result = kind(shape, array.UINT8, pieces, memory.strides)
    result.made_by = give_back, (), {}
    return result


def resized(x: Deferred, size: Sequence[int], convention: Convention, alpha: bool) -> list[Piece]:
    before, count = tuple(x.shape[-3:]), math.prod(x.shape[:-3])
    check_size(*size)
    check_size(*before[1:])
    pictures = [
        Resized(frame, before, size, convention, alpha) for frame in frames(x.pieces(), count, math.prod(before))
    ]
    step = math.prod(pictures[0].shape)
    return [piece for number, picture in enumerate(pictures) for piece in shifted([picture.piece()], number * step)]


def resized_now(image: Any, size: Sequence[int], convention: Convention, alpha: bool) -> LazyImage:
    """For an image that exists already, or whose order in memory the result depends on."""
    lazy = LazyImage(real(image), "CHW")
    if lazy.is_mask or not lazy.plan.source.holds_bytes:
        raise Declined("it gets a mask")
    lazy.resize(size[0], size[1], convention, alpha)
    return lazy


def reported(resize: Callable[..., Any]) -> Callable[..., Any]:
    """A resize that is left to its library counts as not fused, even where nothing was deferred."""

    def reporting(*args: Any, **kwargs: Any) -> Any:
        try:
            return resize(*args, **kwargs)
        except DECLINED as reason:
            end_rehearsal()
            notes.declined(reason)
            raise

    return reporting


def converted(x: Any, step: Callable[..., Any], back_end: type, factor: Any, mean: Any, std: Any) -> Any:
    """Return what a step of the back end makes of each byte of each channel."""
    pieces, shape = layouts.pieces_of(x), x.shape
    if type(factor) not in (float, int, type(None)) or len(shape) < 3:
        raise Declined("it gets no channels, or its factor is no plain number")
    default_dtype = None if x.real_type is np.ndarray else sys.modules["torch"].get_default_dtype()
    statistics = (None, None) if mean is None else (Statistics(mean), Statistics(std))
    channels, plane, before = shape[-3], shape[-2] * shape[-1], pieces[0].table
    if any(piece.table is not before for piece in pieces) or (before is None and x.item_type != np.uint8):
        raise Declined("it comes after floats are padded")
    table = tables.extended(before, channels, step, back_end, default_dtype, factor, *statistics)
    mapped = [_with_table(piece, table, channels, plane) for piece in along_axes(pieces, shape)]
    return layouts.copied(x, True, mapped, np.dtype(table.dtype))


def _with_table(piece: Piece, table: Any, channels: int, plane: int) -> Piece:
    first, last, runs, origin, source, before = piece
    if isinstance(source, Picture):
        is_whole = channels == 1 or ((channels, plane, source.steps[0]) in runs and not first // plane % channels)
        if not is_whole or source.channels != channels:
            raise Declined("its channels are not the image's")
    else:  # a number: its runs now count channels
        runs = tuple([(count, step, step // plane * (step < channels * plane)) for count, step, _ in runs])
        origin = first // plane % channels
        if before and (runs, origin) != (piece.runs, piece.origin):
            raise Declined("its channels are not the image's")
    return Piece(first, last, runs, origin, source, table)


def rescale_ramp(values: Any, formula: Formula, back_end: Any, _: None, factor: Any, *unused: None) -> Any:
    return back_end.rescale(None, values, factor), Formula(factor)


def normalize_ramp(values: Any, formula: Formula, back_end: Any, _: None, factor: None, mean: Any, std: Any) -> Any:
    return back_end.normalize(None, values, mean.given, std.given), Formula(formula.gain, mean.numbers, std.numbers)


def torch_ramp(values: Any, formula: Formula, back_end: Any, dtype: Any, factor: Any, mean: Any, std: Any) -> Any:
    processor, values = object.__new__(back_end), sys.modules["torch"].as_tensor(values)  # it reads no attribute
    gain = 1.0 if factor is None else factor
    if mean is None:
        values = processor.rescale_and_normalize(values, True, factor, False, None, None)
        return values, Formula(float(np.float32(gain)))
    values = processor.rescale_and_normalize(values, factor is not None, factor, True, mean.given, std.given)
    inverse = np.float32(1 / gain)
    return values, Formula(1.0, np.float32(mean.numbers) * inverse, np.float32(std.numbers) * inverse)
