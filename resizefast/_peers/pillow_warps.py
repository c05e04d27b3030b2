"""How Pillow warps: its sampling, its matrix for a rotation, and whether the installed one fuses multiply-adds."""

import functools
import math
from typing import Any

import numpy as np

from resizefast._adapters import array
from resizefast._engine import warp
from resizefast._engine.warp import Matrix, Sampling
from resizefast._peers import pillow

# Round decimals put many coordinates and values a rounding away from a whole number, where fusing shows.
_PROBES: tuple[Matrix, ...] = (
    (0.7, 0.3, 0.2, -0.1, 0.9, 1.1),
    (1.1, -0.6, 7.3, 0.4, 0.8, -2.4),
    (0.6, 0.0, 0.7, 0.0, 1.2, -0.2),
    (0.7, 0.3, 0.0, -0.1, 0.9, 1.6, 0.0, 0.0),
    (0.9, 0.3, -1.1, 0.2, 1.3, 0.4, 0.01, 0.02),
)
_PROBE_SIZE = (29, 37)


def sampling(matrix: Matrix, taps: int, flags: int = 0) -> Sampling:
    return warp.STEPS if taps == 1 and len(matrix) == 6 else warp.CENTRES, taps, flags


def quarter_turns(angle: Any, width: int, height: int, expand: Any) -> int | None:
    """Return how many quarter turns a rotation about the middle is, if Pillow then only moves whole pixels."""
    if angle in (0, 180) or (angle in (90, 270) and (expand or width == height)):
        return int(angle) // 90
    return None


def rotation(angle: Any, width: int, height: int, expand: Any, center: Any, shift: Any) -> tuple[Matrix, int, int]:
    """Return the matrix, width and height of a rotation by 0 to 360 degrees. The order of operations is Pillow's."""
    radians = -math.radians(angle)
    cos, sin = round(math.cos(radians), 15), round(math.sin(radians), 15)

    def turned(x: Any, y: Any, right: Any, down: Any) -> tuple[Any, Any]:
        return cos * x + sin * y + right, -sin * x + cos * y + down

    centre_x, centre_y = (width / 2, height / 2) if center is None else (center[0], center[1])
    shift_x, shift_y = (0, 0) if shift is None else (shift[0], shift[1])
    right, down = turned(-centre_x - shift_x, -centre_y - shift_y, centre_x, centre_y)
    if expand:
        us, vs = zip(*(turned(x, y, right, down) for x in (0, width) for y in (0, height)), strict=True)
        new_width, new_height = math.ceil(max(us)) - math.floor(min(us)), math.ceil(max(vs)) - math.floor(min(vs))
        right, down = turned((width - new_width) / 2, (height - new_height) / 2, right, down)
        width, height = new_width, new_height
    return (cos, sin, right, -sin, cos, down), width, height


def transform(image: Any, size: tuple[int, int], matrix: Matrix, interpolation: str, fill: Any = None) -> Any:
    """Have Pillow warp an image to (width, height)."""
    from PIL import Image

    method = Image.Transform.AFFINE if len(matrix) == 6 else Image.Transform.PERSPECTIVE
    return pillow.original("transform")(image, size, method, matrix, pillow.resampling(interpolation), fillcolor=fill)


def _agrees(interpolation: str, flags: int) -> bool:
    from PIL import Image

    (height, width), channels = _PROBE_SIZE, 4 if flags & warp.ALPHA else 3
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, channels), np.uint8)
    for matrix in _PROBES:
        target, offsets, ours = array.create(pixels, None, height, width)
        how = sampling(matrix, warp.TAPS[interpolation], flags)
        warp.run(*array.read(pixels, None, False)[:2], target, offsets, matrix, how, bytes(channels))
        if not np.array_equal(ours, transform(Image.fromarray(pixels), (width, height), matrix, interpolation)):
            return False
    return True


@functools.cache
def installed_flags(interpolation: str, alpha: bool) -> int | None:
    """Return the flags that give the installed Pillow's bytes, or None if it must warp with this filter itself."""
    plain = warp.ALPHA if alpha else 0  # probed apart, as Pillow-SIMD differs only in how it weighs by alpha
    if pillow.is_known():
        return plain
    candidates = (plain | warp.FUSED, plain) if pillow.fuses() else (plain, plain | warp.FUSED)
    operation = f"{interpolation} warps" + (" with alpha" if alpha else "")
    return pillow.first_that_agrees(operation, candidates, functools.partial(_agrees, interpolation))
