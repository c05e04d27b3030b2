"""Image.resize."""

import functools
import math
import operator
import struct
from typing import Any

from PIL import Image

from resizefast._adapters import pil
from resizefast._adapters.pil import ALPHA_MODES, INDEX_MODES
from resizefast._conventions import Box, Convention
from resizefast._engine import reduce
from resizefast._engine.resample import ALPHA, NO_RESIZE, run
from resizefast._engine.view import MAX_SIDE, View, cropped
from resizefast._peers import pillow
from resizefast._pil.reduce import is_reproduced, noise, reduced

Window = tuple[int, int, int, int]  # top, left, height, width

_NAMES: dict[int | None, str] = {None: "bicubic", **{each: each.name.lower() for each in Image.Resampling}}
_RADII = {"box": 0.5, "bilinear": 1, "hamming": 1, "bicubic": 2, "lanczos": 3, "mks2013": 2.5, "mks2021": 4.5}
_BOX, _EXTENTS = struct.Struct("4f"), struct.Struct("2f")
_TAKES_SEQUENCES = (pillow.installed_release() or (0, 0)) >= (11, 0)  # of any type, as a size
_convention = pillow.resize_convention


def _as_kept(box: Any, height: int, width: int) -> Box | None:
    """Return a box in float32, as Pillow keeps it, or None for one that is empty or that Pillow refuses."""
    try:
        left, top, right, bottom = _BOX.unpack(_BOX.pack(*box))
    except (struct.error, TypeError, OverflowError):
        return None
    return (left, top, right, bottom) if 0 <= left < right <= width and 0 <= top < bottom <= height else None


def _resize_box(source: View, target: View, convention: Convention, box: Box, flags: int) -> None:
    left, top, right, bottom = box
    new_size = target[2:4]
    if _EXTENTS.unpack(_EXTENTS.pack(bottom - top, right - left)) == new_size and left % 1 == top % 1 == 0:
        run(cropped(source, int(top), int(left), *new_size), target, NO_RESIZE, flags)  # even if the filter sharpens
    else:
        run(source, target, convention.plan_box(*source[2:4], *new_size, box), flags)


@functools.cache
def _gap_applies_to_alpha() -> bool:
    """Pillow ignored `reducing_gap` for RGBA and LA before 13.0."""
    if pillow.is_known():
        return (pillow.installed_release() or (0, 0)) >= (13, 0)
    image, resize = noise("RGBA", 24, 24), pillow.original("resize")
    return resize(image, (5, 5), None, None, 1.0).tobytes() != resize(image, (5, 5)).tobytes()


def _reduction(start: Any, end: Any, length: int, new_length: int, radius: float, gap: float) -> tuple[int, int, int]:
    """Return the factor by which an axis is reduced first, and the pixels from and up to which the filter reaches."""
    scale = (end - start) / new_length
    reach = (radius - 0.5) * scale
    return int(scale / gap) or 1, max(0, int(start - reach)), min(length, math.ceil(end + reach))


def _resize_in_two_steps(
    image: Image.Image, source: View, target: View, name: str, convention: Convention, box: Any, gap: float, alpha: int
) -> bool | None:
    """Reduce and then resize. Return False if the gap asks for no reduction, and None if Pillow must do the work."""
    across, left, right = _reduction(box[0], box[2], source[3], target[3], _RADII[name], gap)
    down, top, bottom = _reduction(box[1], box[3], source[2], target[2], _RADII[name], gap)
    if across == down == 1 or (alpha and not _gap_applies_to_alpha()):
        return False
    if not (across * down < reduce.CELL_LIMIT and is_reproduced()):
        return None
    part = cropped(source, top, left, bottom - top, right - left)
    smaller, _, _owner = reduced(image, part, across, down, alpha and reduce.PREMULTIPLY)
    box = (box[0] - left) / across, (box[1] - top) / down, (box[2] - left) / across, (box[3] - top) / down
    if not (kept := _as_kept(box, *smaller[2:4])):
        return None
    _resize_box(smaller, target, convention, kept, 0)
    if alpha:
        reduce.run(target, target, 1, 1, reduce.UNPREMULTIPLY)
    return True


def try_resize(
    image: Any,
    size: Any,
    resample: Any = None,
    box: Any = None,
    reducing_gap: Any = None,
    *,
    window: Window | None = None,
) -> Image.Image | None:
    """Resize as Pillow's method does, after cropping to a `window` that lies inside the image."""
    try:
        name = _NAMES[resample]
        if type(size) is not tuple and (len(size) != 2 or not _TAKES_SEQUENCES):  # len() spares an iterator
            return None
        new_width, new_height = size
        if not type(new_width) is type(new_height) is int:
            new_width, new_height = operator.index(new_width), operator.index(new_height)
    except (KeyError, TypeError, ValueError):
        return None
    if type(resample) is float or not (0 < new_width <= MAX_SIDE and 0 < new_height <= MAX_SIDE):
        return None
    return _try_unusual(image, new_width, new_height, name, box, reducing_gap, window)


def _try_unusual(
    image: Any, new_width: int, new_height: int, name: str, box: Any, reducing_gap: Any, window: Window | None
) -> Image.Image | None:
    if not (reducing_gap is None or (isinstance(reducing_gap, (int, float)) and reducing_gap >= 1)):
        return None
    pixels = pil.read(image, None, False)
    if pixels is None:
        return None
    source = pixels[0]
    if window:
        if window[0] + window[2] > source[2] or window[1] + window[3] > source[3]:  # loading has changed the size
            return None
        source = cropped(source, *window)
    height, width, mode = source[2], source[3], image.mode
    if mode in INDEX_MODES:
        name = "nearest"
    convention = _convention(name)
    if not (convention and 0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        return None
    flags = ALPHA if mode in ALPHA_MODES and name != "nearest" else 0

    kept = None
    if box is None or (type(box) is tuple and box == (0, 0, width, height)):
        if new_width == width and new_height == height:
            return None  # a copy
    elif type(box) not in (tuple, list) or not (kept := _as_kept(box, height, width)):
        return None
    target, _, core = pil.create(image, None, new_height, new_width)

    if reducing_gap and name in _RADII:
        box = box or (0, 0, width, height)
        done = _resize_in_two_steps(image, source, target, name, convention, box, reducing_gap, flags)
        if done is not False:
            return pil.finish(core, image) if done else None
    if kept:
        _resize_box(source, target, convention, kept, flags)
    else:
        run(source, target, convention.plan(height, width, new_height, new_width), flags)
    return pil.finish(core, image)
