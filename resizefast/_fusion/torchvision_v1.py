"""Recognises torchvision.transforms, nn.Sequential and the classification presets."""

import functools
import random
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from PIL import Image
from torchvision import transforms
from torchvision.transforms import _presets, functional

from resizefast._adapters import tensor
from resizefast._adapters.source import PIXELS_WITH_GAPS, TENSOR
from resizefast._declined import Declined
from resizefast._dropins import torchvision_warps as warps
from resizefast._fusion import draws, foreign, notes, policies, stock
from resizefast._fusion.recipes import BY_CLASS, Container, Known, Step, known, lazily, rebound, stand_in
from resizefast._lazy import torchvision_geometry as geometry
from resizefast._lazy import torchvision_types as types
from resizefast._lazy.image import LazyImage, real
from resizefast._lazy.torchvision_colour import EDITS
from resizefast._peers import torchvision

_WARPS_DIFFER = "our warps round tensors differently; if that is acceptable, use those of rf.transforms.v2"

resize = lazily(partial(geometry.resize, False), functional.resize)
resized_crop = lazily(partial(geometry.resized_crop, False), functional.resized_crop)
pad = lazily(partial(geometry.pad, False), functional.pad)
crop = lazily(geometry.crop, functional.crop)
center_crop = lazily(geometry.center_crop, functional.center_crop)
hflip = lazily(LazyImage.hflip, functional.hflip)
vflip = lazily(LazyImage.vflip, functional.vflip)
to_tensor = lazily(types.to_tensor, functional.to_tensor, takes_arrays=True)
pil_to_tensor = lazily(types.pil_to_tensor, functional.pil_to_tensor)
convert_image_dtype = lazily(partial(types.to_dtype, False), functional.convert_image_dtype)
normalize = lazily(partial(types.normalize, False), functional.normalize)


def warp_edit(drop_in: Any) -> Any:
    def edit(image: LazyImage, *args: Any, **kwargs: Any) -> None:
        if image.kind == TENSOR:
            raise Declined(_WARPS_DIFFER)
        image.replace(drop_in, *args, **kwargs)

    return edit


def erase_edit(image: LazyImage, i: int, j: int, h: int, w: int, v: Any, inplace: bool = False) -> Any:
    """A result that nobody else holds needs no copy."""
    if image.kind != TENSOR or image.is_mask:
        raise Declined("it gets no tensor of pixels")
    is_fresh = image.is_new and image.plan.order is not PIXELS_WITH_GAPS
    result = functional.erase(tensor.plain(image.result()), i, j, h, w, v, inplace or is_fresh)
    return result if image.tensor_type is torch.Tensor else result.as_subclass(image.tensor_type)


# What the library's own code gets for its `F`, where it is followed.
F = SimpleNamespace(
    **{name: lazily(partial(edit, False), getattr(functional, name)) for name, edit in EDITS.items()},
    **{
        name: lazily(warp_edit(getattr(warps, f"v1_{name}")), getattr(functional, name))
        for name in ("rotate", "affine")
    },
    erase=lazily(erase_edit, functional.erase),
)


def is_tensor(image: Any) -> bool:
    return image.kind == TENSOR if type(image) is LazyImage else isinstance(image, torch.Tensor)


def size_of(image: Any) -> tuple[int, int]:
    if type(image) is LazyImage:
        return image.plan.height, image.plan.width
    if isinstance(image, Image.Image):
        return image.height, image.width
    _, height, width = functional.get_dimensions(image)
    return height, width


def _random_resized_crop(step: Any, image: Any) -> Any:
    if torchvision.is_known_release() and type(step.ratio) in (tuple, list):
        logs = draws.logarithms(torch.get_default_dtype(), *step.ratio)
        window = draws.crop_window(*size_of(image), step.scale, step.ratio, logs)
    else:
        window = step.get_params(stand_in(image), step.scale, step.ratio)
    return resized_crop(image, *window, step.size, step.interpolation, step.antialias)


def _random_crop(step: Any, image: Any) -> Any:
    if step.padding is not None:
        image = pad(image, step.padding, step.fill, step.padding_mode)
    height, width = size_of(image)
    if step.pad_if_needed:
        for padding in ([step.size[1] - width, 0], [0, step.size[0] - height]):
            if max(padding) > 0:
                image = pad(image, padding, step.fill, step.padding_mode)
    return crop(image, *step.get_params(stand_in(image), step.size))


def _shuffled(step: Any) -> list[Any]:
    steps = list(step.transforms)
    random.shuffle(steps)
    return steps


def _flip(apply: Any) -> Step:
    return Step(lambda step, image: apply(image) if draws.versus(step.p) < 0 else image)


def _by_chance(apply: Any, *settings: str) -> Step:
    """Return a step that calls a functional with these attributes. Unlike a flip, it compares its draw in double."""

    def perhaps(step: Any, image: Any) -> Any:
        return apply(image, *[getattr(step, name) for name in settings]) if draws.uniform(0, 1) < step.p else image

    return Step(perhaps)


def _color_jitter(step: Any, image: Any) -> Any:
    ranges = step.brightness, step.contrast, step.saturation, step.hue
    order, *factors = draws.jitter(ranges) if torchvision.is_known_release() else step.get_params(*ranges)
    for index in order:
        if factors[index] is not None:
            image = (F.adjust_brightness, F.adjust_contrast, F.adjust_saturation, F.adjust_hue)[index](
                image, factors[index]
            )
    return image


def _random_grayscale(step: Any, image: Any) -> Any:
    channels = image.channels if type(image) is LazyImage else functional.get_dimensions(image)[0]
    return F.rgb_to_grayscale(image, channels) if draws.versus(step.p) < 0 else image


def _following(name: str, edit: Any) -> Step:
    """Return a step whose own `forward` runs on a stand-in, and ends by calling one functional."""

    def apply(step: Any, image: Any) -> Any:
        given = stand_in(image)
        last = {name: lambda _, *args, **kwargs: edit(image, *args, **kwargs)}
        result = rebound(type(step).forward, F=SimpleNamespace(**last))(step, given)
        return image if result is given else result

    return Step(apply)


def several_crops(step: Any, image: Any) -> Any:
    """Those of a tensor are views, which leaves nothing to gain."""
    return step(real(image)) if is_tensor(image) else foreign.through_pillow(step, image)


def _warp(step: Any, image: Any) -> Any:
    if is_tensor(image):
        notes.declined(_WARPS_DIFFER)
        return step(real(image))
    return foreign.through_pillow(step, image)


_VIDEO_F = SimpleNamespace(
    resize=resize,
    center_crop=center_crop,
    convert_image_dtype=convert_image_dtype,
    normalize=lambda *args, **kwargs: real(normalize(*args, **kwargs)),
)


def pil_to_tensor_if_needed(step: Any, image: Any) -> Any:
    return image if is_tensor(image) else pil_to_tensor(image)


class PILToTensorIfNeeded:
    """A preset has this step inline."""

    def __call__(self, image: Any) -> Any:
        return image if isinstance(image, torch.Tensor) else functional.pil_to_tensor(image)


@functools.lru_cache(32, typed=True)
def _preset_steps(size: Any, interpolation: Any, antialias: Any, crop: Any) -> tuple[Any, ...]:
    resize, center_crop = transforms.Resize(1, antialias=antialias), transforms.CenterCrop(1)
    resize.size, resize.interpolation, center_crop.size = size, interpolation, crop
    return resize, center_crop, PILToTensorIfNeeded(), transforms.ConvertImageDtype(torch.float32)


def _preset(step: Any) -> list[Any]:
    """A preset calls the functionals; these steps call the same ones."""
    settings = (step.resize_size, step.interpolation, step.antialias, step.crop_size)
    try:
        steps = [*_preset_steps(*(tuple(each) if type(each) is list else each for each in settings))]
    except TypeError:
        raise Declined("its settings are not plain values") from None
    steps.append(last := object.__new__(transforms.Normalize))  # building a Module takes as long as resizing
    vars(last).update(mean=step.mean, std=step.std, inplace=False)
    if not all((found := known(type(each))) and found.watch.is_stock() for each in steps):
        raise Declined("a class of torchvision's has been patched")
    return steps


STEPS: dict[type, Step | Container] = {
    transforms.Compose: Container(lambda step: step.transforms),
    torch.nn.Sequential: Container(iter),
    transforms.RandomApply: Container(lambda step: () if draws.versus(step.p) > 0 else step.transforms),
    transforms.RandomChoice: Container(lambda step: random.choices(step.transforms, weights=step.p)),
    transforms.RandomOrder: Container(_shuffled),
    _presets.ImageClassification: Container(_preset),
    transforms.Resize: Step(
        lambda step, image: resize(image, step.size, step.interpolation, step.max_size, step.antialias), resizes=True
    ),
    transforms.RandomResizedCrop: Step(_random_resized_crop, resizes=True),
    transforms.CenterCrop: Step(lambda step, image: center_crop(image, step.size)),
    transforms.RandomCrop: Step(_random_crop),
    transforms.Pad: Step(lambda step, image: pad(image, step.padding, step.fill, step.padding_mode)),
    transforms.RandomHorizontalFlip: _flip(hflip),
    transforms.RandomVerticalFlip: _flip(vflip),
    transforms.ToTensor: Step(lambda step, image: to_tensor(image)),
    transforms.PILToTensor: Step(lambda step, image: pil_to_tensor(image)),
    transforms.ConvertImageDtype: Step(lambda step, image: convert_image_dtype(image, step.dtype)),
    transforms.Normalize: Step(lambda step, image: normalize(image, step.mean, step.std, step.inplace)),
    transforms.ColorJitter: Step(_color_jitter),
    transforms.Grayscale: Step(lambda step, image: F.rgb_to_grayscale(image, step.num_output_channels)),
    transforms.RandomGrayscale: Step(_random_grayscale),
    transforms.GaussianBlur: _following("gaussian_blur", F.gaussian_blur),
    transforms.RandomErasing: _following("erase", F.erase),
    transforms.RandomInvert: _by_chance(F.invert),
    transforms.RandomPosterize: _by_chance(F.posterize, "bits"),
    transforms.RandomSolarize: _by_chance(F.solarize, "threshold"),
    transforms.RandomAdjustSharpness: _by_chance(F.adjust_sharpness, "sharpness_factor"),
    transforms.RandomAutocontrast: _by_chance(F.autocontrast),
    transforms.RandomEqualize: _by_chance(F.equalize),
    **dict.fromkeys((transforms.FiveCrop, transforms.TenCrop), Step(several_crops)),
    **dict.fromkeys((transforms.RandomRotation, transforms.RandomAffine, transforms.RandomPerspective), Step(_warp)),
    **dict.fromkeys([getattr(transforms, name) for name in policies.NAMES], policies.v1_step(F)),
    _presets.VideoClassification: Step(
        lambda step, video: rebound(type(step).forward, F=_VIDEO_F)(step, real(video)), resizes=True
    ),
}
BY_CLASS[PILToTensorIfNeeded] = Known(Step(pil_to_tensor_if_needed), stock.Watch(PILToTensorIfNeeded, ["__call__"]))
