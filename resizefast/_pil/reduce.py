"""Image.reduce."""

import functools
import operator
from typing import Any

import numpy as np
from PIL import Image

from resizefast._adapters import pil
from resizefast._adapters.base import Pixels
from resizefast._adapters.pil import ALPHA_MODES, INDEX_MODES
from resizefast._engine.reduce import CELL_LIMIT, PREMULTIPLY, UNPREMULTIPLY, run
from resizefast._engine.view import MAX_SIDE, View, cropped
from resizefast._peers import pillow

_PROBED_FACTORS = ((2, 2), (3, 3), (4, 4), (5, 5), (1, 3), (3, 1), (7, 6), (23, 19))


def reduced(image: Image.Image, source: View, across: int, down: int, flags: int) -> Pixels:
    """Return new pixels of the image's mode: the mean of each cell of `source`."""
    pixels = pil.create(image, None, -(-source[2] // down), -(-source[3] // across))
    run(source, pixels[0], down, across, flags)
    return pixels


def _reduce(image: Image.Image, source: View, across: int, down: int) -> Image.Image:
    flags = PREMULTIPLY | UNPREMULTIPLY if image.mode in ALPHA_MODES else 0
    return pil.finish(reduced(image, source, across, down, flags)[2], image)


def noise(mode: str, width: int, height: int) -> Image.Image:
    """Return an image to probe with."""
    return Image.frombytes(mode, (width, height), np.random.default_rng(0).bytes(width * height * len(mode)))


def _agrees(_: object) -> bool:
    for image in (noise(mode, 47, 41) for mode in ("L", "RGB", "RGBA")):
        pixels = pil.read(image, None, False)
        for factor in _PROBED_FACTORS:
            theirs = pillow.original("reduce")(image, factor)
            if not pixels or _reduce(image, pixels[0], *factor).tobytes() != theirs.tobytes():
                return False
    return True


@functools.cache
def is_reproduced() -> bool:
    """Say whether we give the bytes of the installed Pillow's `reduce`."""
    return pillow.is_known() or pillow.first_that_agrees("reduce", [True], _agrees) is not None


def try_reduce(image: Any, factor: Any, box: Any = None) -> Image.Image | None:
    try:
        across, down = (
            map(operator.index, factor) if isinstance(factor, (tuple, list)) else [operator.index(factor)] * 2
        )
        if box is not None:
            left, top, right, bottom = map(operator.index, box if type(box) in (tuple, list) else ())
    except (TypeError, ValueError):
        return None
    if not (across > 0 and 1 < across * down < CELL_LIMIT and is_reproduced()):
        return None
    pixels = pil.read(image, None, False)
    if pixels is None or image.mode in INDEX_MODES:
        return None
    source = pixels[0]
    height, width = source[2:4]
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        return None
    if box is not None:
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            return None
        source = cropped(source, top, left, bottom - top, right - left)
    return _reduce(image, source, across, down)
