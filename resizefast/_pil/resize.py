"""Image.resize."""

import operator
from struct import Struct
from struct import error as struct_error
from typing import Any

from PIL import Image

from resizefast._adapters import pil
from resizefast._adapters.pil import ALPHA_MODES, INDEX_MODES
from resizefast._conventions import Box, Convention
from resizefast._engine.resample import ALPHA, NO_RESIZE, Plan, run
from resizefast._engine.view import MAX_SIDE, View, cropped
from resizefast._peers import pillow

Window = tuple[int, int, int, int]  # top, left, height, width

_NAMES: dict[int | None, str] = {None: "bicubic", **{each: each.name.lower() for each in Image.Resampling}}
_BOX = Struct("4f")  # Pillow keeps a box in float32
_EXTENTS = Struct("2f")


def _boxed(source: View, new_height: int, new_width: int, convention: Convention, box: Box) -> tuple[View, Plan] | None:
    """Return what to resize and how, or None for a box that is empty or that Pillow refuses."""
    height, width = source[2:4]
    try:
        left, top, right, bottom = box = _BOX.unpack(_BOX.pack(*box))
    except (struct_error, TypeError, OverflowError):
        return None
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        return None
    extents = _EXTENTS.unpack(_EXTENTS.pack(bottom - top, right - left))
    if extents == (new_height, new_width) and left.is_integer() and top.is_integer():
        return cropped(source, int(top), int(left), new_height, new_width), NO_RESIZE
    return source, convention.plan_box(height, width, new_height, new_width, box)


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
        new_width, new_height = size if len(size) == 2 else ()  # an iterator is left for Pillow to consume
        if not type(new_width) is type(new_height) is int:
            new_width, new_height = operator.index(new_width), operator.index(new_height)
    except (KeyError, TypeError, ValueError):
        return None
    if type(resample) is float or not (0 < new_width <= MAX_SIDE and 0 < new_height <= MAX_SIDE):
        return None
    if reducing_gap is not None:
        return None
    pixels = pil.read(image, None, False)
    if pixels is None:
        return None
    source = cropped(pixels[0], *window) if window else pixels[0]
    height, width, mode = source[2], source[3], image.mode
    if mode in INDEX_MODES:
        name = "nearest"
    convention = pillow.resize_convention(name)
    if not (convention and 0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        return None
    flags = ALPHA if mode in ALPHA_MODES and name != "nearest" else 0

    if box is None or (type(box) is tuple and box == (0, 0, width, height)):
        if new_width == width and new_height == height:
            return None  # a copy
        plan = convention.plan(height, width, new_height, new_width)
    elif type(box) in (tuple, list) and (boxed := _boxed(source, new_height, new_width, convention, box)):
        source, plan = boxed
    else:
        return None
    target, _, core = pil.create(image, None, new_height, new_width)
    run(source, target, plan, flags)
    return pil.finish(core, image)
