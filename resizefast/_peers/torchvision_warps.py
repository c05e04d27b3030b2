"""How the installed torchvision warps tensors.

Its sampling grid is a matrix product, whose rounding belongs to the BLAS and the CPU, so it is always probed.
"""

import numpy as np
import torch
import torchvision
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

from resizefast._adapters import array
from resizefast._conventions.warps import FUSED, GRID
from resizefast._engine.requests import Sampling
from resizefast._peers import probe
from resizefast._plan import warps

# Both products run to about a thousand, and round so coarsely that fusing them changes many values.
_PROBE_SHAPE = (1, 24, 2000)
_PROBE_MATRIX = [0.4731, 41.37, 3.3, 0.0053, 0.571, -0.7, -1.3e-5, 1.1e-3]
_MOST_DIFFERING = 1 / 10_000


def _agrees(flags: int) -> bool:
    planes = probe.noise(*_PROBE_SHAPE)
    source, output = array.describe(planes, "CHW"), array.output(_PROBE_SHAPE, array.UINT8, False)
    ours = warps.warp(source, planes, output, _PROBE_MATRIX, Sampling(GRID, 2, flags), bytes(1))
    theirs = functional.perspective_image(
        torch.from_numpy(planes), None, None, InterpolationMode.BILINEAR, coefficients=_PROBE_MATRIX
    )
    difference = np.abs(ours.astype(int) - theirs.numpy())
    return bool(difference.max() <= 1 and difference.mean() <= _MOST_DIFFERING)


@probe.remembered
def grid_flags() -> int:
    """Return the flags that give the installed torchvision's grid."""
    return probe.first_that_agrees(torchvision, "warps of tensors", (FUSED, 0), _agrees)
