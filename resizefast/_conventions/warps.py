"""How the peers sample in a warp, and Pillow's matrix for a rotation."""

import math
from typing import Any

from resizefast._engine.native import lib
from resizefast._engine.requests import Matrix, Sampling

TAPS = {"nearest": 1, "nearest-exact": 1, "bilinear": 2, "bicubic": 4}

GRID: int = lib.RF_WARP_GRID  # torchvision's rule for tensors

FUSED: int = lib.RF_WARP_FUSED
ALPHA: int = lib.RF_WARP_ALPHA
FADE: int = lib.RF_WARP_FADE
CROSS_FADE: int = lib.RF_WARP_CROSS_FADE


def pillow_sampling(matrix: Matrix, taps: int, flags: int = 0) -> Sampling:
    return Sampling(lib.RF_WARP_STEPS if taps == 1 and len(matrix) == 6 else lib.RF_WARP_CENTRES, taps, flags)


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
