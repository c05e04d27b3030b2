"""torchvision's changes of type, and its normalisation. The steps on values run once, on a ramp."""

from typing import Any

import numpy as np
import torch
from torchvision.transforms import functional as v1_functional
from torchvision.transforms.v2 import functional as v2_functional

from resizefast._adapters.source import PIL, PIXELS, PLANES, TENSOR
from resizefast._declined import Declined
from resizefast._lazy import values
from resizefast._lazy.image import LazyImage
from resizefast._lazy.values import Formula, Statistics


def pil_to_tensor(image: LazyImage) -> None:
    if image.kind != PIL:
        raise Declined("it gets no PIL image")
    image.become(TENSOR, PIXELS, torch.Tensor)


def to_tensor(image: LazyImage) -> None:
    if image.kind == TENSOR:
        raise Declined("it gets a tensor")
    scaled = values.extended(None, image.channels, _to_tensor, torch.get_default_dtype())
    image.become(TENSOR, PLANES, torch.Tensor)
    image.map_values(scaled)


def to_dtype(v2: bool, image: LazyImage, dtype: Any, scale: bool = True) -> None:
    if not (dtype is torch.uint8 and image.kind == TENSOR and not image.table and not image.is_mask):
        _map(image, _to_dtype, dtype, v2, bool(scale))


def normalize(v2: bool, image: LazyImage, mean: Any, std: Any, inplace: bool = False) -> None:
    _map(image, _normalize, Statistics(mean), Statistics(std), v2)


def _map(image: LazyImage, step: Any, *settings: Any) -> None:
    if image.kind != TENSOR or image.labels:
        raise Declined("it gets no tensor of pixels")
    image.map_values(values.extended(image.table, image.channels, step, *settings))


def _to_tensor(ramp: Any, formula: Formula, default_dtype: Any) -> tuple[Any, Formula]:
    return v1_functional.to_tensor(ramp.transpose(1, 2, 0)), Formula(1 / 255)


def _to_dtype(ramp: Any, formula: Formula, dtype: Any, v2: bool, scale: bool) -> tuple[Any, Formula]:
    if type(ramp) is np.ndarray:
        ramp = torch.from_numpy(ramp)
        formula = Formula(float(np.float32(1 / 255)) if v2 else 1 / 255) if scale else formula
    if v2:
        return v2_functional.to_dtype_image(ramp, dtype, scale), formula
    return v1_functional.convert_image_dtype(ramp, dtype), formula


def _normalize(ramp: Any, formula: Formula, mean: Statistics, std: Statistics, v2: bool) -> tuple[Any, Formula]:
    normalize = v2_functional.normalize_image if v2 else v1_functional.normalize
    return normalize(torch.as_tensor(ramp), mean.given, std.given), Formula(formula.gain, mean.numbers, std.numbers)
