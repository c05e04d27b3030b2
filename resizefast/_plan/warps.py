"""Warps and reductions. They share sources and outputs with plans, but take no other step along."""

from collections.abc import Sequence
from typing import Any

from resizefast._adapters.source import Output, Source
from resizefast._engine import native, pool, requests
from resizefast._engine.native import lib
from resizefast._engine.requests import Matrix, Sampling
from resizefast._engine.view import Rect, offsets

_TAPS_WORTH_A_THREAD = 100_000  # waking one costs about as much as this many pixels times taps


def warp(
    source: Source,
    image: Any,
    output: Output,
    matrix: Matrix,
    sampling: Sampling,
    fill: bytes,
    backdrop: Sequence[float] = (),
    threads: int = 1,
) -> Any:
    """Return every image of a batch warped.

    `fill` is one whole pixel, with the spare byte of a padded view. A fade takes a `backdrop` for each channel.
    """
    address, _owner = source.locate(image)
    target, result = output.new(image)
    height = output.view.height
    pixel, floats = requests.constant(fill), requests.floats(backdrop)

    def run(offset: int, place: int, band: range | None) -> None:
        top, rows = (band.start, len(band)) if band else (0, height)
        request = requests.warp(source.view, output.view, top, rows, matrix, sampling, pixel, floats)
        native.call(lib.rf_warp, request, address + offset, target + place)

    if threads == 1 and not output.batch:
        run(0, 0, None)
    else:
        images = list(zip(offsets(source.batch), offsets(output.batch), strict=True))
        taps = height * output.view.width * sampling.taps * len(images)
        pool.run_in_bands(run, images, height, min(threads, taps // _TAPS_WORTH_A_THREAD))
    return output.finish(result, image)


def reduce(source: Source, image: Any, crop: Rect, output: Output, down: int, across: int, flags: int) -> Any:
    """Return the mean of each cell of a crop."""
    address, _owner = source.locate(image)
    target, result = output.new(image)
    native.call(lib.rf_reduce, requests.reduce(source.view, crop, output.view, down, across, flags), address, target)
    return output.finish(result, image)
