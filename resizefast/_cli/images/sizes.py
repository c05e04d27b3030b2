"""The size of a result."""

import math
from fractions import Fraction

from resizefast._cli.job import Settings
from resizefast._plan.arguments import output_size


def result_size(height: int, width: int, settings: Settings) -> tuple[int, int]:
    if isinstance(settings.size, str):
        share = Fraction(settings.size.removesuffix("%")) / 100
        size = _rounded(height * share), _rounded(width * share)
        if settings.max_size and max(size) > settings.max_size:
            size = output_size(height, width, None, settings.max_size)
    else:
        size = output_size(height, width, settings.size, settings.max_size)
    return (min(size[0], height), min(size[1], width)) if settings.no_enlarge else size


def _rounded(side: Fraction) -> int:
    return max(math.floor(side + Fraction(1, 2)), 1)
