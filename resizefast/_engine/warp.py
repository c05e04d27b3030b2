"""Runs a warp from one view into another."""

from collections.abc import Sequence

from resizefast._engine import native, pool
from resizefast._engine.native import ffi, lib
from resizefast._engine.view import HEIGHT, WIDTH, View, fields, moved

# Six coefficients for an affine map from the result to the source, and eight with perspective.
Matrix = Sequence[float]
# An rf_warp_rule, the taps on each axis, and flags.
Sampling = tuple[int, int, int]

TAPS = {"nearest": 1, "nearest-exact": 1, "bilinear": 2, "bicubic": 4}

CENTRES: int = lib.RF_WARP_CENTRES
STEPS: int = lib.RF_WARP_STEPS
GRID: int = lib.RF_WARP_GRID

FUSED: int = lib.RF_WARP_FUSED
ALPHA: int = lib.RF_WARP_ALPHA
FADE: int = lib.RF_WARP_FADE
CROSS_FADE: int = lib.RF_WARP_CROSS_FADE
_PERSPECTIVE: int = lib.RF_WARP_PERSPECTIVE

_TAPS_WORTH_A_THREAD = 100_000  # waking one costs about as much as this many pixels times taps


def run(
    source: View,
    source_offsets: Sequence[int],
    target: View,
    target_offsets: Sequence[int],
    matrix: Matrix,
    sampling: Sampling,
    fill: bytes,
    backdrop: Sequence[float] = (),
    threads: int = 1,
) -> None:
    """Warp every image of a batch. Threads take images, or bands of rows where there are few.

    The C trusts its caller: no side is empty, both views have as many channels, `fill` is one whole pixel (with the
    spare byte of a padded view), a fade comes with a `backdrop` for each channel, and ALPHA with 2 or 4 of them.
    """
    rule, taps, flags = sampling
    if len(matrix) == 6:
        matrix = (*matrix, 0.0, 0.0)
    else:
        flags |= _PERSPECTIVE
    pixel = ffi.from_buffer("uint8_t[]", fill)
    floats = ffi.new("float[]", backdrop) if backdrop else ffi.NULL
    height, images = target[HEIGHT], len(source_offsets)
    threads = max(min(threads, height * target[WIDTH] * taps * images // _TAPS_WORTH_A_THREAD), 1)
    rows = pool.bands(height, threads if images < 4 * threads and images % threads else 1)

    def run_band(task: tuple[int, int, int]) -> None:
        image, top, count = task
        views = fields(moved(source, source_offsets[image])), fields(moved(target, target_offsets[image]))
        request = *views, top, count, rule, taps, flags, pixel, floats, list(matrix)
        native.call(lib.rf_warp, ffi.new("rf_warp_request *", request), 0, 0)

    pool.spread(run_band, [(image, *band) for image in range(images) for band in rows], threads)
