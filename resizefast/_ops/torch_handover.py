"""Our functions in torch's own operations, for tensors that the kernels do not serve."""

from collections.abc import Sequence
from typing import Any

import torch

from resizefast._adapters import strided, tensor
from resizefast._conventions.warps import TAPS
from resizefast._engine.requests import Matrix
from resizefast._loading import load
from resizefast._ops import framing, normalise
from resizefast._ops.method import Method
from resizefast._ops.normalise import Numbers
from resizefast._plan import arguments


def as_planes(image: Any, layout: str | None) -> Any:
    last = strided.channels_last(tensor.KIND, image.shape, layout, False)
    return image[None] if image.ndim == 2 else image.movedim(-1, -3) if last else image


def as_given(planes: Any, image: Any, layout: str | None) -> Any:
    """Undo `as_planes`, which has also made a plain tensor of the image."""
    result = planes[0] if image.ndim == 2 else planes.movedim(-3, -1) if layout == "HWC" else planes
    return result.as_subclass(type(image)) if hasattr(image, "_wrap_output") else result  # a tv_tensor


def _in_range(values: Any, dtype: Any) -> Any:
    """Round filtered floats to an integer dtype. An overshoot must not wrap around."""
    if dtype.is_floating_point:
        return values.to(dtype)
    low, high = (0, 1) if dtype is torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    rounded = values.round().clamp(min=low)  # every lower limit is a float, but an upper one may round up
    return torch.where(rounded >= high, torch.tensor(high, dtype=dtype, device=values.device), rounded.to(dtype))


def resize(image: Any, size: Any, max_size: Any, method: Method, layout: str | None) -> Any:
    v2 = load("torchvision.transforms.v2")
    if hasattr(image, "canvas_size"):  # boxes and keypoints
        height, width = image.canvas_size
        return v2.functional.resize(image.clone(), list(arguments.output_size(height, width, size, max_size)))
    planes = as_planes(image, layout)
    channels, height, width = planes.shape[-3:]
    arguments.check_source(height, width, 1 if tensor.labels_of(image) else channels)  # a mask may have no objects
    new_size = list(arguments.output_size(height, width, size, max_size))
    if new_size == [height, width]:  # torchvision would return the source's memory
        return image.clone()
    rounds = not (method.picks or image.dtype is torch.uint8 or image.is_floating_point() or image.is_complex())
    planes = planes.float() if rounds else planes
    if tensor.is_transformed():  # torchvision asks about the memory format, which vmap refuses to tell
        batch, antialias = planes.reshape(-1, channels, height, width), method.antialias and not method.picks
        result = torch.nn.functional.interpolate(batch, new_size, mode=method.interpolation, antialias=antialias)
        result = result.reshape(*planes.shape[:-2], *new_size)
    else:
        mode = v2.InterpolationMode(method.interpolation)
        result = v2.functional.resize(planes, new_size, mode, antialias=method.antialias)
    return as_given(_in_range(result, image.dtype) if rounds else result, image, layout)


def warp(planes: Any, matrix: Matrix, height: int, width: int, interpolation: str, fill: Sequence[Any]) -> Any:
    """Warp a ...CHW tensor with the kernels' geometry, on its device and with its gradient."""
    channels, rows, columns = planes.shape[-3:]
    real = torch.float64 if planes.dtype == torch.float64 else torch.float32
    x = torch.arange(width, dtype=real, device=planes.device) + 0.5
    y = torch.arange(height, dtype=real, device=planes.device)[:, None] + 0.5
    a, b, c, d, e, f, *perspective = matrix
    u, v = a * x + b * y + c, d * x + e * y + f
    if perspective:
        g, j = perspective
        divisor = g * x + j * y + 1
        u, v = u / divisor, v / divisor
    inside = (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
    u, v = torch.where(inside, u, 0), torch.where(inside, v, 0)

    if TAPS[interpolation] == 1:
        result = planes[..., v.long(), u.long()]
    else:
        grid = torch.stack((u * (2 / columns) - 1, v * (2 / rows) - 1), -1)[None]
        values = planes.reshape(1, -1, rows, columns).to(real)
        values = torch.nn.functional.grid_sample(values, grid, interpolation, "border", align_corners=False)
        result = _in_range(values, planes.dtype).reshape(*planes.shape[:-2], height, width)
    outside = torch.tensor(fill, dtype=planes.dtype, device=planes.device).view(channels, 1, 1)
    return torch.where(inside, result, outside)


def _preprocess_one(
    image: Any,
    crop: Any,
    hflip: bool,
    frames: framing.Framing,
    method: Method,
    layout: str | None,
    fill: bytes,
    dtype: str,
    mean: Numbers | None,
    std: Numbers | None,
) -> Any:
    """Return one image or batch, as ...CHW. As in v2's ToDtype, float pixels are taken to run from 0 to 1."""
    functional = load("torchvision.transforms.v2").functional
    if not (image.dtype is torch.uint8 or image.is_floating_point()):
        raise TypeError(
            f"the image has dtype {image.dtype}, but preprocess takes uint8 or floats, and uint16 on the CPU; "
            "convert it first"
        )
    if dtype == "uint16":
        raise ValueError(f"dtype='uint16' is for such images, but this one holds {image.dtype}; use a float dtype")
    image = as_planes(image, layout)
    crop, height, width, window, _ = frames.of(image.shape[-2], image.shape[-1], crop, hflip)
    if crop:
        image = image[..., crop.top : crop.top + crop.height, crop.left : crop.left + crop.width]
    image = load("._ops.resize_handover").to_torchvision(image, (height, width), None, method, "CHW", None, None)
    top, left, rows, columns = window
    image = image[..., max(top, 0) : top + rows, max(left, 0) : left + columns]
    channels, height, width = image.shape[-3:]
    if (height, width) != (rows, columns):
        pixel = list(normalise.per_channel(fill, channels, "fill"))
        colour = torch.tensor(pixel, dtype=torch.uint8, device=image.device)[:, None, None]
        canvas = functional.to_dtype(colour, image.dtype, scale=True).expand(*image.shape[:-2], rows, columns).clone()
        y, x = max(-top, 0), max(-left, 0)
        canvas[..., y : y + height, x : x + width] = image
        image = canvas
    if hflip:
        image = image.flip(-1)
    if dtype == "uint8":
        return functional.to_dtype(image, torch.uint8, scale=True)
    mean, std = normalise.checked(mean, std, channels)
    image = functional.normalize(functional.to_dtype(image, torch.float32, scale=True), list(mean), list(std))
    return image.to(getattr(torch, dtype))


def preprocess(images: Any, listed: bool, crop: Any, hflip: Any, settings: Any) -> Any:
    count = len(images) if listed or images.ndim > 3 else None
    crops, flips = framing.crops(crop, count), framing.flips(hflip, count)
    if not listed and all(each == crops[0] for each in crops) and len(set(flips)) < 2:
        return _preprocess_one(images, crops[0] if crops else None, any(flips), *settings)
    results: list[Any] = []
    for index, image in enumerate(images):
        try:
            results.append(_preprocess_one(image, crops[index], flips[index], *settings))
            if results[-1].shape != results[0].shape:
                raise framing.unequal(results[-1].shape, results[0].shape)
        except framing.ITEM_ERRORS as error:
            raise framing.named(error, index) from None
    return torch.stack(results)
