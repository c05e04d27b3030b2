"""preprocess() in torch's own operations, for tensors that the kernels do not serve."""

from typing import Any

from resizefast._adapters import base
from resizefast._ops import framing, handover, normalise
from resizefast._ops.method import Method
from resizefast._ops.normalise import Numbers


def to_torchvision(
    image: Any,
    crop: Any,
    mirrored: bool,
    frames: framing.Framing,
    method: Method,
    layout: str | None,
    fill: tuple[int, ...],
    dtype: str,
    mean: Numbers | None,
    std: Numbers | None,
) -> Any:
    """Return one image or batch, as ...CHW. As in v2's ToDtype, float pixels are taken to run from 0 to 1."""
    import torch
    from torchvision.transforms.v2 import functional

    if not (image.dtype is torch.uint8 or image.is_floating_point()):
        raise TypeError(f"the image has dtype {image.dtype}, but preprocess takes uint8 or floats; convert it first")
    last = base.channels_last("tensor", image.shape, layout, False)
    image = image[None] if image.ndim == 2 else image.movedim(-1, -3) if last else image
    if crop is not None:
        top, left, height, width = framing.crop_region(crop, *image.shape[-2:])
        image = image[..., top : top + height, left : left + width]
    new_height, new_width, rows, columns, part = frames.frame(image.shape[-2], image.shape[-1], False)
    top, left, height, width, y, x = part
    image = handover.to_torchvision(image, (new_height, new_width), None, method, "CHW", None, None)
    image = image[..., top : top + height, left : left + width]
    channels = image.shape[-3]
    if (height, width) != (rows, columns):
        colour = torch.tensor(normalise.per_channel(fill, channels, "fill"), dtype=torch.uint8, device=image.device)
        colour = functional.to_dtype(colour[:, None, None], image.dtype, scale=True)
        canvas = colour.expand(*image.shape[:-2], rows, columns).clone()
        canvas[..., y : y + height, x : x + width] = image
        image = canvas
    if mirrored:
        image = image.flip(-1)
    if dtype == "uint8":
        return functional.to_dtype(image, torch.uint8, scale=True)
    mean, std = normalise.checked(mean, std, channels)
    image = functional.normalize(functional.to_dtype(image, torch.float32, scale=True), list(mean), list(std))
    return image.to(getattr(torch, dtype))
