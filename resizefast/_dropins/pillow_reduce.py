"""Image.reduce."""

import operator
from typing import Any

from PIL import Image

from resizefast._adapters import pil
from resizefast._declined import Declined
from resizefast._engine.view import Rect
from resizefast._peers import pillow_reduce

CELL_LIMIT = 1 << 24  # pixels; a cell has fewer


def reduce(image: Any, factor: Any, box: Any = None) -> Image.Image:
    try:
        across, down = map(operator.index, factor if isinstance(factor, tuple | list) else (factor, factor))
        if box is not None:
            left, top, right, bottom = map(operator.index, box if type(box) in (tuple, list) else ())
    except (TypeError, ValueError):
        raise Declined("its arguments are not understood") from None
    if not (across > 0 and 1 < across * down < CELL_LIMIT):
        raise Declined("it only copies, or its cells are too large")
    pillow_reduce.check()
    source = pil.describe_loaded(image)
    crop = Rect(0, 0, source.height, source.width) if box is None else Rect(top, left, bottom - top, right - left)
    if source.labels or not source.holds_bytes or not crop.lies_in(source.height, source.width):
        raise Declined("its values cannot be averaged, or its box is not inside the image")
    return pillow_reduce.reduced(image, source, crop, across, down)
