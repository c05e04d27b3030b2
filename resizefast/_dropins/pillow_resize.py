"""Image.resize."""

import math
import operator
import struct
from typing import Any

from PIL import Image

from resizefast._adapters import pil
from resizefast._adapters.source import Source
from resizefast._conventions import Box, Convention, filter_for
from resizefast._conventions.convention import in_float32
from resizefast._conventions.pillow import RADII
from resizefast._declined import Declined
from resizefast._dropins.pillow_reduce import CELL_LIMIT
from resizefast._engine.view import Rect
from resizefast._peers import pillow, pillow_reduce
from resizefast._peers.pillow_reduce import PREMULTIPLY, UNPREMULTIPLY
from resizefast._plan import job
from resizefast._plan.plan import COPY, UNFILTERED, Plan

_NAMES: dict[int | None, str] = {None: "bicubic", **{each: each.name.lower() for each in Image.Resampling}}
_TAKES_SEQUENCES = (pillow.installed_release() or (0, 0)) >= (11, 0)  # of any type, as a size


def understood(size: Any, resample: Any) -> tuple[int, int, str]:
    """Return the new height, the new width and the filter's name."""
    try:
        if type(resample) is not float and (type(size) is tuple or (len(size) == 2 and _TAKES_SEQUENCES)):
            width, height = size  # len() has spared an iterator
            return operator.index(height), operator.index(width), _NAMES[resample]
    except (KeyError, TypeError, ValueError):
        pass
    raise Declined("its arguments are not understood")


def resize(image: Any, size: Any, resample: Any = None, box: Any = None, reducing_gap: Any = None) -> Image.Image:
    height, width, name = understood(size, resample)
    if not (reducing_gap is None or (isinstance(reducing_gap, int | float) and reducing_gap >= 1)):
        raise Declined("its reducing_gap is not understood")
    source = pil.describe(image)
    name = filter_for(name, source.labels)
    convention = pillow.resize_convention(name)
    everything = (0, 0, source.width, source.height)
    if box is None or (type(box) is tuple and box == everything):
        if width == source.width and height == source.height:
            raise Declined("it only copies")
        if not reducing_gap:
            resizing, output = job.resizing(pil, source, height, width, convention, source.has_alpha)
            return job.run(resizing, source.locate(image), output, image)
        box = everything
    kept = _as_kept(box, source)
    convention = Plan(source).check_resize(height, width, convention)
    if reducing_gap and name in RADII:
        across, left, right = _reduction(box[0], box[2], source.width, width, RADII[name], reducing_gap)
        down, top, bottom = _reduction(box[1], box[3], source.height, height, RADII[name], reducing_gap)
        if across * down > 1 and (not source.has_alpha or pillow_reduce.gap_applies_to_alpha()):
            inner = (box[0] - left) / across, (box[1] - top) / down, (box[2] - left) / across, (box[3] - top) / down
            crop = Rect(top, left, bottom - top, right - left)
            return _reduce_then_resize(image, crop, across, down, inner, height, width, convention)
    return _resize_box(image, source, kept, height, width, convention, source.has_alpha)


def _as_kept(box: Any, source: Source) -> Box:
    """Return a box in float32, as Pillow keeps it."""
    try:
        kept = Box(*map(in_float32, box if type(box) in (tuple, list) else ()))
    except (struct.error, TypeError, OverflowError):
        raise Declined("its box is not understood") from None
    if not (0 <= kept.left < kept.right <= source.width and 0 <= kept.top < kept.bottom <= source.height):
        raise Declined("its box is empty, or not inside the image")
    return kept


def _resize_box(
    image: Any, source: Source, box: Box, height: int, width: int, convention: Convention, alpha: bool
) -> Any:
    plan = Plan(source)
    extents = in_float32(box.bottom - box.top), in_float32(box.right - box.left)
    if extents == (height, width) and box.left % 1 == box.top % 1 == 0:  # a crop, even if the filter sharpens
        plan.cut(Rect(int(box.top), int(box.left), height, width))
        plan.resample(height, width, COPY if convention.picks else UNFILTERED, alpha)
    else:
        plan.resample(height, width, convention.box_resampling(source.height, source.width, height, width, box), alpha)
    return job.render(plan, source.locate(image), pil.output(source.mode, height, width), image)


def _reduction(start: Any, end: Any, length: int, new_length: int, radius: float, gap: float) -> tuple[int, int, int]:
    """Return the factor by which an axis is reduced first, and the pixels from and up to which the filter reaches."""
    scale = (end - start) / new_length
    reach = (radius - 0.5) * scale
    return int(scale / gap) or 1, max(0, int(start - reach)), min(length, math.ceil(end + reach))


def _reduce_then_resize(
    image: Any, crop: Rect, across: int, down: int, box: Any, height: int, width: int, convention: Convention
) -> Any:
    """Alpha stays premultiplied from the first step to the end of the second."""
    if across * down >= CELL_LIMIT or image.mode in pil.DEEP_MODES:
        raise Declined("its cells are too large, or do not hold bytes")
    pillow_reduce.check()
    smaller = pillow_reduce.reduced(image, pil.describe_loaded(image), crop, across, down, PREMULTIPLY)
    source = pil.describe(smaller)
    result = _resize_box(smaller, source, _as_kept(box, source), height, width, convention, False)
    if source.has_alpha:
        return pillow_reduce.reduced(result, pil.describe(result), Rect(0, 0, height, width), 1, 1, UNPREMULTIPLY)
    return result
