"""How the installed torchvision warps tensors.

Its sampling grid is a matrix product, whose rounding belongs to the BLAS and the CPU, so it is always probed.
"""

import functools
import warnings

import numpy as np
import torch
import torchvision
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

from resizefast._adapters import array
from resizefast._engine import warp

# Both products run to about a thousand, and round so coarsely that fusing them changes many values.
_PROBE_SHAPE = (1, 24, 2000)
_PROBE_MATRIX = [0.4731, 41.37, 3.3, 0.0053, 0.571, -0.7, -1.3e-5, 1.1e-3]
_MOST_DIFFERING = 1 / 10_000


def _agrees(flags: int) -> bool:
    planes = np.random.default_rng(0).integers(0, 256, _PROBE_SHAPE, np.uint8)
    target, offsets, ours = array.create(planes, "CHW", *_PROBE_SHAPE[1:])
    source = array.read(planes, "CHW", False)[0]
    warp.run(source, offsets, target, offsets, _PROBE_MATRIX, (warp.GRID, 2, flags), bytes(1))
    with torch.device("cpu"):
        theirs = functional.perspective_image(
            torch.from_numpy(planes), None, None, InterpolationMode.BILINEAR, coefficients=_PROBE_MATRIX
        )
    difference = np.abs(ours.astype(int) - theirs.numpy())
    return bool(difference.max() <= 1 and difference.mean() <= _MOST_DIFFERING)


@functools.cache
def grid_flags() -> int | None:
    """Return the flags that give the installed torchvision's grid, or None if it must warp tensors itself."""
    for flags in (warp.FUSED, 0):
        if _agrees(flags):
            return flags
    warnings.warn(
        f"resizefast cannot reproduce how torchvision {torchvision.__version__} warps tensors on this CPU, so "
        "torchvision does that work at its own speed; rf.warp and rf.rotate give Pillow's bytes everywhere",
        RuntimeWarning,
        stacklevel=2,
    )
    return None
