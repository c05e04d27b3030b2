"""Which source pixel each nearest-neighbour rule picks, and which of our arguments pick the same."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from bench.results import NearestRule

Rule = Callable[[Any, int, float], Any]
"""Resizes one float32 row of indices, given the new length and the scale factor; each rule uses one of them."""

EXAMPLES = [(6, 2 / 6), (4, 6 / 4), (2, 7 / 2), (14, 0.3)]
"""Source length and scale factor. The last factor gives no whole length, so it tells size and factor apart."""
AXES = EXAMPLES + [(n, m / n) for n in range(2, 200, 9) for m in range(2, 200, 7)] + [(n, 0.7) for n in range(3, 40)]
ARGUMENTS = [
    (match, name) for match in ("torchvision", "pillow", "opencv", "skimage") for name in ("nearest", "nearest-exact")
]


def _torch(mode: str, by_size: bool, row: Any, length: int, factor: float) -> Any:
    import torch

    how = {"size": (1, length)} if by_size else {"scale_factor": (1, factor)}
    return torch.nn.functional.interpolate(torch.from_numpy(row)[None, None], mode=mode, **how).numpy()


def _opencv(flag: str, by_size: bool, row: Any, length: int, factor: float) -> Any:
    import cv2

    how = {"dsize": (length, 1)} if by_size else {"dsize": None, "fx": factor, "fy": 1}
    return cv2.resize(row, interpolation=getattr(cv2, flag), **how)


def _scikit_image(by_size: bool, row: Any, length: int, factor: float) -> Any:
    from skimage.transform import rescale, resize

    options = {"order": 0, "anti_aliasing": False}
    return resize(row, (1, length), **options) if by_size else rescale(row, (1, factor), **options)


def _scipy(grid_mode: bool, row: Any, length: int, factor: float) -> Any:
    from scipy.ndimage import zoom

    return zoom(row, (1, factor), order=0, mode="nearest", grid_mode=grid_mode)


def _pillow(row: Any, length: int, factor: float) -> Any:
    return np.asarray(Image.fromarray(row).resize((length, 1), Image.Resampling.NEAREST))


WAYS = {"by size": True, "by factor": False}
RULES: dict[str, Rule] = {
    **{
        f"PyTorch {mode}, {way}": partial(_torch, mode, WAYS[way])
        for mode in ("nearest", "nearest-exact")
        for way in WAYS
    },
    **{
        f"OpenCV {flag}, {way}": partial(_opencv, flag, WAYS[way])
        for flag in ("INTER_NEAREST", "INTER_NEAREST_EXACT")
        for way in WAYS
    },
    "scikit-image resize, by size": partial(_scikit_image, True),
    "scikit-image rescale, by factor": partial(_scikit_image, False),
    "SciPy zoom, by factor": partial(_scipy, False),
    "SciPy zoom with grid_mode, by factor": partial(_scipy, True),
    "Pillow NEAREST, by size": _pillow,
}


def _row(length: int) -> Any:
    return np.arange(length, dtype=np.float32)[None]


def _picks(rule: Rule, source: int, factor: float) -> list[int]:
    return [int(index) for index in rule(_row(source), round(source * factor), factor).ravel()]


def _reproduces(match: str, name: str, picks: list[list[int]]) -> bool:
    resize = importlib.import_module("resizefast").resize
    try:
        return all(
            resize(_row(source), (1, len(theirs)), name, match=match).ravel().tolist() == theirs
            for (source, _), theirs in zip(AXES, picks, strict=True)
        )
    except ValueError:  # that peer has no rule of this name
        return False


def rules() -> tuple[list[NearestRule], dict[str, str]]:
    """The rules of the installed libraries, and the reasons of the missing ones."""
    found, missing = [], {}
    for title, rule in RULES.items():
        try:
            picks = [_picks(rule, *axis) for axis in AXES]
        except ImportError as error:
            missing[title] = str(error)
            continue
        examples = {f"{n} x {factor:.3g} = {round(n * factor)}": picks[i] for i, (n, factor) in enumerate(EXAMPLES)}
        matches = [f"{match} {name}" for match, name in ARGUMENTS if _reproduces(match, name, picks)]
        found.append(NearestRule(name=title, picks=examples, matches=matches))
    return found, missing
