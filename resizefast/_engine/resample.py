"""Runs a planned resize from one view into another."""

from collections.abc import Sequence

from resizefast._engine import native, pool
from resizefast._engine.axes import UNCHANGED, Axis
from resizefast._engine.convert import Convert
from resizefast._engine.native import ffi, lib
from resizefast._engine.view import CHANNELS, HEIGHT, WIDTH, View, cropped, fields, moved

# The vertical axis, the horizontal axis, and flags.
Plan = tuple[Axis, Axis, int]

VERTICAL_FIRST: int = lib.RF_VERTICAL_FIRST
ALPHA: int = lib.RF_ALPHA
MIRROR: int = lib.RF_HFLIP
PICKS: int = lib.RF_PICKS

NO_RESIZE: Plan = (UNCHANGED, UNCHANGED, 0)

_VALUES_WORTH_A_THREAD = 400_000  # waking one costs about as much as reading these


def run(
    source: View, target: View, plan: Plan, flags: int = 0, top: int = 0, left: int = 0, convert: Convert | None = None
) -> None:
    """Fill `target` with the part of the resized `source` that begins at (top, left).

    The C trusts its caller: the plan was made for a source of this size, the part lies inside the result, no side
    is empty, both views (and `convert`) have as many channels, and ALPHA comes with 2 or 4 of them.
    """
    down, across, planned = plan
    table = convert.address if convert else ffi.NULL
    rects = (0, 0, *source[HEIGHT:CHANNELS]), (0, 0, *target[HEIGHT:CHANNELS])
    request = fields(source), fields(target), *rects, down[0], across[0], top, left, planned | flags, table
    native.call(lib.rf_resize, ffi.new("rf_resize_request *", request), 0, 0)


def run_batch(
    source: View,
    source_offsets: Sequence[int],
    target: View,
    target_offsets: Sequence[int],
    plan: Plan,
    flags: int,
    threads: int,
) -> None:
    """Resize every image of a batch. Threads take images, or bands of rows where there are few."""
    images = len(source_offsets)
    values = (source[HEIGHT] * source[WIDTH] + target[HEIGHT] * target[WIDTH]) * source[CHANNELS] * images
    threads = max(min(threads, values // _VALUES_WORTH_A_THREAD), 1)
    rows = pool.bands(target[HEIGHT], threads if images < 4 * threads and images % threads else 1)

    def run_band(task: tuple[int, int, int]) -> None:
        image, top, height = task
        band = cropped(moved(target, target_offsets[image]), top, 0, height, target[WIDTH])
        run(moved(source, source_offsets[image]), band, plan, flags, top)

    pool.spread(run_band, [(image, *band) for image in range(images) for band in rows], threads)
