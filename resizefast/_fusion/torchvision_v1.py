"""Recognises torchvision.transforms, nn.Sequential and the classification presets."""

import functools
import random
from functools import partial
from typing import Any

import torch
from torchvision import transforms
from torchvision.transforms import _presets, functional

from resizefast._adapters.source import TENSOR
from resizefast._declined import Declined
from resizefast._fusion import draws, stock
from resizefast._fusion.recipes import BY_CLASS, Container, Known, Step, known, lazily, stand_in
from resizefast._lazy import torchvision_geometry as geometry
from resizefast._lazy import torchvision_types as types
from resizefast._lazy.image import LazyImage
from resizefast._peers import torchvision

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


def is_tensor(image: Any) -> bool:
    return image.kind == TENSOR if type(image) is LazyImage else isinstance(image, torch.Tensor)


def size_of(image: Any) -> tuple[int, int]:
    if type(image) is LazyImage:
        return image.plan.height, image.plan.width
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


def _by_chance(apply: Any, *settings: str) -> Step:
    """Return a step that calls a functional with these attributes, with the chance `p`."""

    def perhaps(step: Any, image: Any) -> Any:
        return apply(image, *[getattr(step, name) for name in settings]) if draws.versus(step.p) < 0 else image

    return Step(perhaps)


def pil_to_tensor_if_needed(step: Any, image: Any) -> Any:
    return image if is_tensor(image) else pil_to_tensor(image)


class PILToTensorIfNeeded:
    """A preset has this step inline."""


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
    transforms.RandomHorizontalFlip: _by_chance(hflip),
    transforms.RandomVerticalFlip: _by_chance(vflip),
    transforms.ToTensor: Step(lambda step, image: to_tensor(image)),
    transforms.PILToTensor: Step(lambda step, image: pil_to_tensor(image)),
    transforms.ConvertImageDtype: Step(lambda step, image: convert_image_dtype(image, step.dtype)),
    transforms.Normalize: Step(lambda step, image: normalize(image, step.mean, step.std, step.inplace)),
}
BY_CLASS[PILToTensorIfNeeded] = Known(Step(pil_to_tensor_if_needed), stock.Watch(PILToTensorIfNeeded, ["__call__"]))
