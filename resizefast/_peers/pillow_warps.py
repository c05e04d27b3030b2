"""Whether the installed Pillow's warps fuse multiply-adds."""

import functools
from typing import Any

import numpy as np

from resizefast._adapters import array
from resizefast._conventions import warps as conventions
from resizefast._conventions.warps import ALPHA, FUSED, TAPS
from resizefast._engine.requests import Matrix
from resizefast._loading import load
from resizefast._peers import pillow, probe
from resizefast._plan import warps

# Round decimals put many coordinates and values a rounding away from a whole number, where fusing shows.
_PROBES: tuple[Matrix, ...] = (
    (0.7, 0.3, 0.2, -0.1, 0.9, 1.1),
    (1.1, -0.6, 7.3, 0.4, 0.8, -2.4),
    (0.6, 0.0, 0.7, 0.0, 1.2, -0.2),
    (0.7, 0.3, 0.0, -0.1, 0.9, 1.6, 0.0, 0.0),
    (0.9, 0.3, -1.1, 0.2, 1.3, 0.4, 0.01, 0.02),
)
_PROBE_SIZE = (29, 37)


def transform(image: Any, size: tuple[int, int], matrix: Matrix, interpolation: str, fill: Any = None) -> Any:
    """Have Pillow warp an image to (width, height)."""
    methods = load("PIL.Image").Transform
    method = methods.AFFINE if len(matrix) == 6 else methods.PERSPECTIVE
    return pillow.original("transform")(image, size, method, matrix, pillow.resampling(interpolation), fillcolor=fill)


def _agrees(interpolation: str, flags: int) -> bool:
    height, width = _PROBE_SIZE
    pixels = probe.noise(height, width, 4 if flags & ALPHA else 3)
    source = array.describe(pixels, None)
    output = array.output_like(source, height, width, source.order)
    for matrix in _PROBES:
        sampling = conventions.pillow_sampling(matrix, TAPS[interpolation], flags)
        ours = warps.warp(source, pixels, output, matrix, sampling, bytes(source.channels))
        if not np.array_equal(ours, transform(pillow.as_image(pixels), (width, height), matrix, interpolation)):
            return False
    return True


@probe.remembered
def installed_flags(interpolation: str, alpha: bool) -> int:
    """Return the flags that give the installed Pillow's bytes."""
    plain = ALPHA if alpha else 0  # probed apart, as Pillow-SIMD differs only in how it weighs by alpha
    if pillow.is_known():
        return plain
    candidates = (plain | FUSED, plain) if pillow.fuses() else (plain, plain | FUSED)
    operation = f"{interpolation} warps" + (" with alpha" if alpha else "")
    return probe.first_that_agrees(load("PIL"), operation, candidates, functools.partial(_agrees, interpolation))
