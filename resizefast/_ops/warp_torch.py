"""The warps' part that needs torch: a tensor's fill, and warping by torch the tensors that the kernels do not serve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from resizefast._engine.warp import TAPS, Matrix
from resizefast._ops import warp_arguments


def fill_bytes(values: Sequence[Any], dtype: Any) -> bytes:
    name = str(dtype).removeprefix("torch.")
    if name in np.sctypeDict:
        return warp_arguments.fill_bytes(values, np.dtype(name))
    return torch.tensor(values, device="cpu").to(dtype).view(torch.uint8).numpy().tobytes()


def warp_planes(planes: Any, matrix: Matrix, height: int, width: int, interpolation: str, fill: Sequence[Any]) -> Any:
    """Warp a ...CHW tensor with the kernels' geometry, on its device and with its gradient."""
    channels, rows, columns = planes.shape[-3:]
    real = torch.float64 if planes.dtype == torch.float64 else torch.float32
    x = torch.arange(width, dtype=real, device=planes.device) + 0.5
    y = torch.arange(height, dtype=real, device=planes.device)[:, None] + 0.5
    u, v = matrix[0] * x + matrix[1] * y + matrix[2], matrix[3] * x + matrix[4] * y + matrix[5]
    if len(matrix) == 8:
        divisor = matrix[6] * x + matrix[7] * y + 1
        u, v = u / divisor, v / divisor
    inside = (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
    u, v = torch.where(inside, u, 0), torch.where(inside, v, 0)

    if TAPS[interpolation] == 1:
        result = planes[..., v.long(), u.long()]
    else:
        grid = torch.stack((u * (2 / columns) - 1, v * (2 / rows) - 1), -1)[None]
        values = planes.reshape(1, -1, rows, columns).to(real)
        values = torch.nn.functional.grid_sample(values, grid, interpolation, "border", align_corners=False)
        if not planes.is_floating_point():
            values = values.round().clamp(torch.iinfo(planes.dtype).min, torch.iinfo(planes.dtype).max)
        result = values.to(planes.dtype).reshape(*planes.shape[:-2], height, width)
    return torch.where(
        inside, result, torch.tensor(fill, dtype=planes.dtype, device=planes.device).view(channels, 1, 1)
    )
