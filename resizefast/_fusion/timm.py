"""Recognises the steps that timm's create_transform puts in a Compose."""

import random
from typing import Any

from timm.data import auto_augment, transforms

from resizefast._adapters.source import ARRAY, PIL, PIXELS
from resizefast._declined import Declined
from resizefast._engine.view import Rect
from resizefast._fusion import foreign
from resizefast._fusion import torchvision_v1 as v1
from resizefast._fusion.recipes import Step, lazily, stand_in
from resizefast._lazy import torchvision_geometry as geometry
from resizefast._lazy.image import LazyImage


def _draw_filter(step: Any) -> Any:
    return random.choice(step.interpolation) if isinstance(step.interpolation, (tuple, list)) else step.interpolation


def _random_resized_crop(step: Any, image: Any) -> Any:
    window = step.get_params(stand_in(image), step.scale, step.ratio)
    return v1.resized_crop(image, *window, step.size, _draw_filter(step))


def _resize_keeping_ratio(step: Any, image: Any) -> Any:
    scale = step.random_scale_prob, step.random_scale_range, step.random_scale_area
    aspect = step.random_aspect_prob, step.random_aspect_range
    size = step.get_params(stand_in(image), step.size, step.longest, *scale, *aspect)
    return v1.resize(image, size, _draw_filter(step))


def _centre_or_pad(image: LazyImage, step: Any) -> None:
    height, width = step.size
    pads = height > image.height or width > image.width
    geometry.center_crop(
        image, step.size, geometry.colour(False, image, step.fill, step.padding_mode) if pads else None
    )


def _window_or_pad(
    image: LazyImage, top: int, left: int, height: int, width: int, fill: Any, padding_mode: str
) -> None:
    pads = not Rect(top, left, height, width).lies_in(image.height, image.width)
    image.cut(top, left, height, width, geometry.colour(False, image, fill, padding_mode) if pads else None)


def _trim(image: LazyImage, step: Any) -> None:
    border = step.border_size
    image.cut(border, border, image.height - 2 * border, image.width - 2 * border)


def _to_numpy(image: LazyImage, step: Any) -> Any:
    if image.kind != PIL:
        raise Declined("it gets no PIL image")
    image.become(ARRAY, PIXELS)
    return image.result()


def _undrawn(edit: Any) -> Step:
    """Return a step that draws nothing, so that it can be called whole if the edit declines."""
    functional = lazily(edit, lambda image, step: step(image))
    return Step(lambda step, image: functional(image, step))


_crop_or_pad = lazily(_window_or_pad, lambda *arguments: transforms.crop_or_pad(*arguments))

_BY_NAME = {
    "RandomResizedCropAndInterpolation": Step(_random_resized_crop, resizes=True),
    "ResizeKeepRatio": Step(_resize_keeping_ratio, resizes=True),
    "CenterCropOrPad": _undrawn(_centre_or_pad),
    "RandomCropOrPad": Step(
        lambda step, image: _crop_or_pad(
            image, *step.get_params(stand_in(image), step.size), *step.size, step.fill, step.padding_mode
        )
    ),
    "TrimBorder": _undrawn(_trim),
    "MaybeToTensor": Step(lambda step, image: image if v1.is_tensor(image) else v1.to_tensor(image)),
    "MaybePILToTensor": Step(v1.pil_to_tensor_if_needed),
    "ToNumpy": _undrawn(_to_numpy),
}
STEPS = {getattr(transforms, name): step for name, step in _BY_NAME.items() if hasattr(transforms, name)}
STEPS |= dict.fromkeys(
    (auto_augment.RandAugment, auto_augment.AutoAugment, auto_augment.AugMixAugment), Step(foreign.through_pillow)
)
