"""Hands a resize that the kernels do not serve to the image's own library."""

from typing import Any

import numpy as np

from resizefast import _conventions
from resizefast._adapters import base
from resizefast._ops import arguments
from resizefast._ops.method import Method
from resizefast._peers import pillow


def _refuse(what: str, library: str, **unhonoured: Any) -> None:
    for argument, value in unhonoured.items():
        if value:
            raise ValueError(
                f"{what} is resized by {library}, which cannot honour this {argument}; "
                f"drop {argument}, or pass 8-bit pixels in memory"
            )


def _interpolate(planes: Any, size: list[int], method: Method) -> Any:
    """Call torch itself, as torchvision asks about the memory format, which vmap refuses to tell."""
    from torch.nn.functional import interpolate

    batch = planes.reshape(-1, *planes.shape[-3:])
    result = interpolate(batch, size, mode=method.interpolation, antialias=method.antialias and not method.picks)
    return result.reshape(*planes.shape[:-2], *size)


def to_torchvision(
    image: Any, size: Any, max_size: Any, method: Method, layout: str | None, alpha: Any, out: Any
) -> Any:
    what = f"a {image.dtype} tensor on {image.device}, like one that is traced or needs a gradient,"
    _refuse(
        what,
        "torchvision",
        interpolation=not _conventions.torchvision_has(method.interpolation),
        match=method.match != "torchvision",
        alpha=alpha,
        out=out is not None,
    )
    from torchvision import tv_tensors
    from torchvision.transforms import InterpolationMode
    from torchvision.transforms.v2 import functional

    from resizefast._adapters import tensor

    if hasattr(image, "canvas_size"):  # boxes and keypoints
        height, width = image.canvas_size
        return functional.resize(image.clone(), list(arguments.output_size(height, width, size, max_size)))
    flat, last = image.ndim == 2, base.channels_last("tensor", image.shape, layout, False)
    planes = image[None] if flat else image.movedim(-1, -3) if last else image
    channels, height, width = planes.shape[-3:]
    no_objects = channels == 0 and isinstance(image, tv_tensors.Mask)
    arguments.check_source((0, 0, height, width, 1 if no_objects else channels, 0, 0, 0, 0, 0))
    new_size = list(arguments.output_size(height, width, size, max_size))
    if new_size == [height, width]:  # torchvision would return the source's memory
        return image.clone()
    if tensor.is_transformed():
        result = _interpolate(planes, new_size, method)
    else:
        mode = InterpolationMode(method.interpolation)
        result = functional.resize(planes, new_size, mode, antialias=method.antialias)
    result = result[0] if flat else result.movedim(-3, -1) if last else result
    # Indexing has made a plain tensor of it.
    return tv_tensors.wrap(result, like=image) if isinstance(image, tv_tensors.TVTensor) else result


def to_pillow(image: Any, size: Any, max_size: Any, method: Method, alpha: Any, out: Any) -> Any:
    installed = method.match == "pillow" or _conventions.pillow_release(method.match) == pillow.installed_release()
    _refuse(
        f"this mode {image.mode} image",
        "Pillow",
        antialias=not (method.antialias or method.picks),
        match=not installed,
        alpha=alpha is not None and alpha != (image.mode in ("RGBA", "LA")),
        out=out is not None,
    )
    arguments.check_source((0, 0, image.height, image.width, 1, 0, 0, 0, 0, 0))
    height, width = arguments.output_size(image.height, image.width, size, max_size)
    return pillow.original("resize")(image, (width, height), pillow.resampling(method.interpolation))


def values_to_pillow(source: Any, target: Any, last: bool, method: Method, alpha: bool) -> None:
    """Fill an array or tensor with the bytes of an installed Pillow that we cannot reproduce."""
    source, target = np.asarray(source), np.asarray(target)
    if source.ndim == 2:
        source, target = source[..., None], target[..., None]
    elif not last:
        source, target = np.moveaxis(source, -3, -1), np.moveaxis(target, -3, -1)
    for index in np.ndindex(source.shape[:-3]):
        pillow.resize_values(source[index], target[index], method.interpolation, alpha)
