"""Resizing in float64 with no rounding: what the integer arithmetic of every library approximates."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bench.jobs import Job
from bench.photos import Pixels

Floats = NDArray[np.float64]


def _catmull_rom(x: Floats) -> Floats:
    return np.where(x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2)


FILTERS: dict[str, tuple[int, Callable[[Floats], Floats]]] = {
    "bilinear": (1, lambda x: 1 - x),
    "bicubic": (2, _catmull_rom),
    "lanczos": (3, lambda x: np.sinc(x) * np.sinc(x / 3)),
}


def windows(source: int, target: int, name: str, antialias: bool) -> tuple[NDArray[np.intp], Floats]:
    """For each output pixel, a row of source indices and a row of weights that sum to one."""
    radius, curve = FILTERS[name]
    stretch = max(source / target, 1) if antialias else 1
    centres = (np.arange(target)[:, None] + 0.5) * source / target - 0.5
    taps = np.floor(centres - radius * stretch).astype(np.intp) + np.arange(int(2 * radius * stretch) + 2)
    distance = np.abs(taps - centres) / stretch
    weights = np.where((distance < radius) & (taps >= 0) & (taps < source), curve(distance), 0)
    return taps.clip(0, source - 1), weights / weights.sum(axis=1, keepdims=True)


def resize(pixels: Pixels, job: Job) -> Floats:
    image: NDArray[np.uint8 | np.float64] = pixels
    for length in job.size:
        taps, weights = windows(len(image), length, job.filter, job.antialias)
        image = np.stack([np.tensordot(row, image[at], 1) for at, row in zip(taps, weights, strict=True)], axis=1)
    return image.astype(np.float64).clip(0, 255)
