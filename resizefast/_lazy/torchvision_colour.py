"""torchvision's operations on colours and values, and its blur. On PIL images most of them are Pillow's.

An edit's first argument says whether it is v2's, and the others have torchvision's names.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torchvision.transforms import _functional_tensor
from torchvision.transforms.v2.functional import _misc

from resizefast._adapters.source import PIL, PLANES, TENSOR
from resizefast._declined import Declined
from resizefast._engine.requests import Operation
from resizefast._lazy import pillow_colour
from resizefast._lazy.image import LazyImage, check_unwatched, whole
from resizefast._lazy.pillow_colour import number
from resizefast._peers import colour

_MOST_NATIVE_VALUES = 20_480  # up to which torch convolves one plane without oneDNN
_GIVE_PLANES = ("hue", "equalize", "grey")  # torch keeps the order in memory through the others
# In v1 and in v2, these give a batch of one its plain stride again.
_RESTRIDE = (("brightness", "contrast", "saturation", "solarize"), ("invert", "solarize"))


def _check_pixels(image: LazyImage) -> None:
    if image.mode not in ("RGB", "L") and (image.kind != TENSOR or image.labels or image.channels not in (1, 3)):
        raise Declined("the kernels take colours as RGB or grey pixels")


def _on_tensor(v2: bool, image: LazyImage, name: str, argument: float = 0) -> None:
    _check_pixels(image)
    operation = Operation(colour.kind_of(name), colour.torchvision_flags(name, v2), argument)
    if name in _RESTRIDE[v2] and not image.table:
        image.was_reshaped = False
    if name == "contrast":  # torch rounds its sum, and the ends of its loops, in ways that can change a byte
        image.operate_now(operation)
    else:
        image.operate(operation)
    if name in _GIVE_PLANES:
        image.plan.order = PLANES


def _blend(name: str, v2: bool, image: LazyImage, factor: Any) -> None:
    if image.kind == PIL:
        pillow_colour.enhance(name, image, factor)
    else:
        _on_tensor(v2, image, name, number(factor, 0))


def adjust_brightness(v2: bool, image: LazyImage, brightness_factor: Any) -> None:
    _blend("brightness", v2, image, brightness_factor)


def adjust_contrast(v2: bool, image: LazyImage, contrast_factor: Any) -> None:
    _blend("contrast", v2, image, contrast_factor)


def adjust_saturation(v2: bool, image: LazyImage, saturation_factor: Any) -> None:
    if image.kind == PIL or image.channels != 1 or image.table or number(saturation_factor, 0) is None:
        _blend("saturation", v2, image, saturation_factor)


def adjust_sharpness(v2: bool, image: LazyImage, sharpness_factor: Any) -> None:
    if image.kind == TENSOR and (min(image.height, image.width) < 3 or torch.is_autocast_enabled("cpu")):
        raise Declined("torch leaves so small an image as it is, or convolves in another precision")
    _blend("sharpness", v2, image, sharpness_factor)


def adjust_hue(v2: bool, image: LazyImage, hue_factor: Any) -> None:
    _check_pixels(image)
    number(hue_factor, -0.5, 0.5)
    if image.kind == TENSOR and image.channels == 3:
        _on_tensor(v2, image, "hue", hue_factor)
    elif image.channels == 3:
        image.check_opaque()
        pillow_colour.operate(image, "hue", colour.pillow_hue_shift(hue_factor))
        image.drop_info()


def rgb_to_grayscale(v2: bool, image: LazyImage, num_output_channels: Any = 1) -> None:
    _check_pixels(image)
    if num_output_channels not in (1, 3) or (image.kind == TENSOR and image.channels == 1 and not v2):
        raise Declined("it asks for neither 1 nor 3 channels, or v1 gets a grey tensor")
    if image.kind == PIL:
        pillow_colour.convert(image, "L")
    elif image.channels == 3:
        _on_tensor(v2, image, "grey")
        image.keep_one_channel()
        if num_output_channels == 3:
            return image.expand()
    if num_output_channels == 3:
        image.to_rgb()
        image.drop_info()
    image.is_new = True
    return None


def grayscale_to_rgb(v2: bool, image: LazyImage) -> None:
    if image.kind == PIL:
        pillow_colour.convert(image, "RGB")
    elif image.channels < 3 and not image.is_mask:
        rgb_to_grayscale(v2, image, 3)


def permute_channels(v2: bool, image: LazyImage, permutation: Any) -> None:
    _check_pixels(image)
    order = permutation.tolist() if isinstance(permutation, torch.Tensor) else permutation
    if type(order) not in (list, tuple) or sorted(whole(*order)) != list(range(image.channels)):
        raise Declined(f"{permutation!r:.40} is no permutation of its channels")
    image.operate(Operation(colour.kind_of("swap_channels"), table=bytes(order)))
    image.plan.order = PLANES
    image.drop_info()


def _by_table(name: str, v2: bool, image: LazyImage) -> None:
    if image.kind == PIL:
        pillow_colour.operate(image, name)
    else:
        _on_tensor(v2, image, name)


def posterize(v2: bool, image: LazyImage, bits: Any) -> None:
    if image.kind == PIL or type(bits) is not int:
        pillow_colour.posterize(image, bits)
    elif number(bits, 0, 8) < 8 or not v2 or image.table:  # v2 returns its input for 8
        _on_tensor(v2, image, "posterize", bits)


def solarize(v2: bool, image: LazyImage, threshold: Any) -> None:
    if image.kind == PIL:
        pillow_colour.solarize(image, threshold)
    else:
        _on_tensor(v2, image, "solarize", number(threshold, 0, 255))


def _pair(value: Any) -> list[Any]:
    values = list(value) if type(value) in (list, tuple) else [value, value]
    if len(values) != 2:
        raise Declined(f"{value!r:.40} is not one number or two")
    return values


def gaussian_blur(v2: bool, image: LazyImage, kernel_size: Any, sigma: Any = None) -> None:
    _check_pixels(image)
    check_unwatched()
    columns, rows = sizes = _pair(kernel_size)
    for size, length in ((columns, image.width), (rows, image.height)):
        if not (type(size) is int and size > 0 and size % 2 and size // 2 < length):
            raise Declined(f"kernel_size={kernel_size!r} is not odd, or too large for the image")
    if sigma is None:
        sigmas = [size * 0.15 + 0.35 for size in sizes]
    else:
        sigmas = _pair(sigma[0] if type(sigma) in (list, tuple) and len(sigma) == 1 else sigma)
    is_small_grey = image.channels == 1 and min(sizes) <= 3 and image.height * image.width <= _MOST_NATIVE_VALUES
    onednn = torch.backends.mkldnn
    is_plain = onednn.enabled and getattr(getattr(onednn, "conv", None), "fp32_precision", "none") in ("none", "ieee")
    if not is_plain or torch.is_autocast_enabled("cpu") or is_small_grey:
        raise Declined("torch would sum this blur in another order or precision")
    source = image.plan.source
    if source.leading and source.images == 1 and image.plan.order is not PLANES:
        raise Declined("torch alone knows the order in memory that results for a batch of one")
    weigh = (_misc if v2 else _functional_tensor)._get_gaussian_kernel1d
    axes = [(size, number(each, 1e-3)) for size, each in zip(sizes, sigmas, strict=True)]
    weights = {axis: weigh(*axis, torch.float32, "cpu").numpy().tobytes() for axis in set(axes)}
    table = b"".join(weights[axis] for axis in axes)
    image.operate(Operation(colour.kind_of("convolve"), colour.convolution_flags(rows, columns), columns, rows, table))
    image.drop_info()
    if not source.leading:
        image.plan.order = PLANES


EDITS: dict[str, Callable[..., None]] = {
    **{
        edit.__name__: edit
        for edit in (
            *(adjust_brightness, adjust_contrast, adjust_saturation, adjust_sharpness, adjust_hue),
            *(rgb_to_grayscale, posterize, solarize, gaussian_blur),
        )
    },
    **{name: partial(_by_table, name) for name in ("invert", "autocontrast", "equalize")},
}
V2_EDITS: dict[str, Callable[..., None]] = {
    **EDITS,
    "grayscale_to_rgb": grayscale_to_rgb,
    "permute_channels": permute_channels,
}
