"""Seeded cases that one interpreter runs under another Pillow, and another under the installed one."""

import hashlib
import itertools

import numpy as np

from tests.support.images import SERVED_MODES, pil_noise

# Both sides of each release's rule for the order of the passes.
_THRESHOLDS = [
    (500, 333, 224, 224),
    (800, 8, 300, 5),
    (801, 8, 300, 5),
    (801, 8, 300, 11),
    (801, 8, 802, 5),
    (38, 29, 18, 19),
    (39, 29, 18, 19),
    (30, 30, 29, 40),
]
_FILTERS = ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos")


def digests(resize):
    """Return a digest of `resize(image, size, interpolation)` for each case."""
    random = np.random.default_rng(0)
    cases = [
        *itertools.product(("L", "RGB", "RGBA"), _FILTERS, _THRESHOLDS),
        *((mode, name, random.integers(1, 90, 4).tolist()) for mode in SERVED_MODES * 3 for name in _FILTERS),
    ]
    found = {}
    for seed, (mode, name, (height, width, *size)) in enumerate(cases):
        result = resize(pil_noise(mode, height, width, seed), tuple(size), name)
        colours = result.convert("RGB").tobytes() if mode == "P" else b""
        found[f"{mode} {name} {height}x{width} to {size}"] = hashlib.sha256(result.tobytes() + colours).hexdigest()
    return found
