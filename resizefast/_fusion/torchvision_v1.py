"""Recognises torchvision.transforms, nn.Sequential and the classification presets."""

import functools
import random
from typing import Any

import torch
from torchvision import transforms
from torchvision.transforms import _presets, functional

from resizefast._fusion import edits
from resizefast._fusion.picture import TENSOR, Picture
from resizefast._fusion.recipes import BY_CLASS, Container, Step


def _draw_crop(step: Any, images: list[Any]) -> Any:
    """Return the paddings that RandomCrop makes, and the window that it then draws."""
    _, height, width = functional.get_dimensions(images[0])
    paddings = [] if step.padding is None else [step.padding]
    for padding in paddings:
        left, top, right, bottom = edits.borders(padding)
        height, width = height + top + bottom, width + left + right
    if step.pad_if_needed:
        across, down = max(step.size[1] - width, 0), max(step.size[0] - height, 0)
        paddings += [padding for padding in ([across, 0], [0, down]) if any(padding)]
        height, width = height + 2 * down, width + 2 * across
    return paddings, step.get_params(torch.empty((0, height, width)), step.size)


def _crop(step: Any, picture: Picture, drawn: Any) -> None:
    paddings, window = drawn
    if paddings:
        total = [sum(sides) for sides in zip(*map(edits.borders, paddings), strict=True)]
        edits.pad(picture, total, edits.v1_colour(picture, step.fill, step.padding_mode))
    picture.cut(*window)


def _stock_crop(step: Any, image: Any, drawn: Any) -> Any:
    for padding in drawn[0]:
        image = functional.pad(image, padding, step.fill, step.padding_mode)
    return functional.crop(image, *drawn[1])


def _shuffled(step: Any) -> list[Any]:
    steps = list(step.transforms)
    random.shuffle(steps)
    return steps


def _is_flipped(step: Any) -> Any:
    return torch.rand(1) < step.p


def maybe_pil_to_tensor(step: Any, picture: Picture, drawn: None) -> None:
    if picture.form != TENSOR:
        edits.pil_to_tensor(picture)


class PILToTensorIfNeeded:
    def __call__(self, image: Any) -> Any:
        return image if isinstance(image, torch.Tensor) else functional.pil_to_tensor(image)


@functools.lru_cache(32, typed=True)
def _preset_steps(size: Any, interpolation: Any, antialias: Any, crop: Any, mean: Any, std: Any) -> tuple[Any, ...]:
    resize, center_crop = transforms.Resize(1, antialias=antialias), transforms.CenterCrop(1)
    resize.size, resize.interpolation, center_crop.size = size, interpolation, crop
    to_float = transforms.ConvertImageDtype(torch.float32)
    return resize, center_crop, PILToTensorIfNeeded(), to_float, transforms.Normalize(mean, std)


def _preset(step: Any) -> tuple[Any, ...]:
    """A preset calls the functionals; these steps call the same ones."""
    settings = (step.resize_size, step.interpolation, step.antialias, step.crop_size, step.mean, step.std)
    key = [tuple(each) if type(each) is list else each for each in settings]
    try:
        return _preset_steps(*key)
    except TypeError:  # not hashable
        return _preset_steps.__wrapped__(*key)


STEPS: dict[type, Step | Container] = {
    transforms.Compose: Container(lambda step: step.transforms),
    torch.nn.Sequential: Container(iter),
    transforms.RandomApply: Container(lambda step: () if step.p < torch.rand(1) else step.transforms),
    transforms.RandomChoice: Container(lambda step: random.choices(step.transforms, weights=step.p)),
    transforms.RandomOrder: Container(_shuffled),
    _presets.ImageClassification: Container(_preset),
    transforms.Resize: Step(
        lambda step, picture, _: edits.resize(
            picture, step.size, step.interpolation, step.max_size, step.antialias, False
        ),
        resizes=True,
    ),
    transforms.RandomResizedCrop: Step(
        lambda step, picture, window: edits.resize(
            picture, step.size, step.interpolation, None, step.antialias, False, window
        ),
        lambda step, images: step.get_params(images[0], step.scale, step.ratio),
        lambda step, image, window: functional.resized_crop(
            image, *window, step.size, step.interpolation, step.antialias
        ),
        resizes=True,
    ),
    transforms.CenterCrop: Step(lambda step, picture, _: edits.center_crop(picture, step.size)),
    transforms.RandomCrop: Step(_crop, _draw_crop, _stock_crop),
    transforms.Pad: Step(
        lambda step, picture, _: edits.pad(
            picture, step.padding, edits.v1_colour(picture, step.fill, step.padding_mode)
        )
    ),
    transforms.RandomHorizontalFlip: Step(
        lambda step, picture, _: picture.mirror(),
        stock=lambda step, image, _: functional.hflip(image),
        happens=_is_flipped,
    ),
    transforms.RandomVerticalFlip: Step(
        lambda step, picture, _: picture.flip(),
        stock=lambda step, image, _: functional.vflip(image),
        happens=_is_flipped,
    ),
    transforms.ToTensor: Step(lambda step, picture, _: edits.to_tensor(picture), takes_arrays=True),
    transforms.PILToTensor: Step(lambda step, picture, _: edits.pil_to_tensor(picture)),
    transforms.ConvertImageDtype: Step(lambda step, picture, _: edits.convert_dtype(picture, step.dtype, False)),
    transforms.Normalize: Step(lambda step, picture, _: edits.normalize(picture, step.mean, step.std, False)),
}
BY_CLASS[PILToTensorIfNeeded] = Step(maybe_pil_to_tensor)
