"""Recognises the steps that timm's create_transform puts in a Compose."""

import random
from typing import Any

from timm.data import transforms
from torchvision.transforms import functional

from resizefast._fusion import edits, torchvision_v1
from resizefast._fusion.notes import Unfused
from resizefast._fusion.picture import ARRAY, PIL, TENSOR, Picture
from resizefast._fusion.recipes import Step


def _draw_filter(step: Any) -> Any:
    return random.choice(step.interpolation) if isinstance(step.interpolation, (tuple, list)) else step.interpolation


def _draw_size(step: Any, images: list[Any]) -> tuple[Any, Any]:
    scale = step.random_scale_prob, step.random_scale_range, step.random_scale_area
    aspect = step.random_aspect_prob, step.random_aspect_range
    return step.get_params(images[0], step.size, step.longest, *scale, *aspect), _draw_filter(step)


def _center_crop_or_pad(step: Any, picture: Picture, drawn: None) -> None:
    pads = step.size[0] > picture.height or step.size[1] > picture.width
    edits.center_crop(picture, step.size, edits.v1_colour(picture, step.fill, step.padding_mode) if pads else ())


def _crop_or_pad(step: Any, picture: Picture, corner: tuple[int, int]) -> None:
    (top, left), (height, width) = corner, step.size
    pads = top < 0 or left < 0 or top + height > picture.height or left + width > picture.width
    picture.cut(top, left, height, width, edits.v1_colour(picture, step.fill, step.padding_mode) if pads else None)


def _trim(step: Any, picture: Picture, drawn: None) -> None:
    border = step.border_size
    picture.cut(border, border, picture.height - 2 * border, picture.width - 2 * border)


def _maybe_to_tensor(step: Any, picture: Picture, drawn: None) -> None:
    if picture.form != TENSOR:
        edits.to_tensor(picture)


def _to_numpy(step: Any, picture: Picture, drawn: None) -> Any:
    if picture.form != PIL:
        raise Unfused("it gets no PIL image")
    picture.become(ARRAY, True)
    return picture.result()


_BY_NAME = {
    "RandomResizedCropAndInterpolation": Step(
        lambda step, picture, drawn: edits.resize(picture, step.size, drawn[1], None, True, False, drawn[0]),
        lambda step, images: (step.get_params(images[0], step.scale, step.ratio), _draw_filter(step)),
        lambda step, image, drawn: functional.resized_crop(image, *drawn[0], step.size, drawn[1]),
        resizes=True,
    ),
    "ResizeKeepRatio": Step(
        lambda step, picture, drawn: edits.resize(picture, drawn[0], drawn[1], None, True, False),
        _draw_size,
        lambda step, image, drawn: functional.resize(image, *drawn),
        resizes=True,
    ),
    "CenterCropOrPad": Step(_center_crop_or_pad),
    "RandomCropOrPad": Step(
        _crop_or_pad,
        lambda step, images: step.get_params(images[0], step.size),
        lambda step, image, corner: transforms.crop_or_pad(image, *corner, *step.size, step.fill, step.padding_mode),
    ),
    "TrimBorder": Step(_trim),
    "MaybeToTensor": Step(_maybe_to_tensor, takes_arrays=True),
    "MaybePILToTensor": Step(torchvision_v1.maybe_pil_to_tensor),
    "ToNumpy": Step(_to_numpy),
}
STEPS = {getattr(transforms, name): step for name, step in _BY_NAME.items() if hasattr(transforms, name)}
