"""Whether the installed Pillow's `reduce` is the one that we know."""

from typing import Any

import PIL

from resizefast._adapters import pil
from resizefast._adapters.source import Source
from resizefast._engine.native import lib
from resizefast._engine.view import Rect
from resizefast._peers import pillow, probe
from resizefast._plan import warps

PREMULTIPLY: int = lib.RF_REDUCE_PREMULTIPLY
UNPREMULTIPLY: int = lib.RF_REDUCE_UNPREMULTIPLY

_PROBED_FACTORS = ((2, 2), (3, 3), (4, 4), (5, 5), (1, 3), (3, 1), (7, 6), (23, 19))


def reduced(
    image: Any, source: Source, crop: Rect, across: int, down: int, alpha: int = PREMULTIPLY | UNPREMULTIPLY
) -> Any:
    """Return the mean of each cell of a crop. `alpha` is what to do if the image has that."""
    output = pil.output(source.mode, -(-crop.height // down), -(-crop.width // across))
    return warps.reduce(source, image, crop, output, down, across, alpha if source.has_alpha else 0)


def _agrees(_: object) -> bool:
    for image in map(pillow.as_image, (probe.noise(41, 47), probe.noise(41, 47, 3), probe.noise(41, 47, 4))):
        for factor in _PROBED_FACTORS:
            ours = reduced(image, pil.describe(image), Rect(0, 0, 41, 47), *factor)
            if ours.tobytes() != pillow.original("reduce")(image, factor).tobytes():
                return False
    return True


@probe.remembered
def check() -> None:
    if not pillow.is_known():
        probe.first_that_agrees(PIL, "reduce", [None], _agrees)


@probe.remembered
def gap_applies_to_alpha() -> bool:
    """Pillow ignored `reducing_gap` for RGBA and LA before 13.0."""
    if pillow.is_known():
        return (pillow.installed_release() or (0, 0)) >= (13, 0)

    def agrees(applies: bool) -> bool:
        image, resize = pillow.as_image(probe.noise(24, 24, 4)), pillow.original("resize")
        return applies == (resize(image, (5, 5), None, None, 1.0).tobytes() != resize(image, (5, 5)).tobytes())

    return probe.first_that_agrees(PIL, "reducing_gap", (True, False), agrees)
