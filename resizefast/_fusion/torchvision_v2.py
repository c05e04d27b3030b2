"""Recognises torchvision.transforms.v2."""

from collections.abc import Callable
from typing import Any

import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2

from resizefast._fusion import edits
from resizefast._fusion.notes import Unfused
from resizefast._fusion.picture import PIL, TENSOR, Picture
from resizefast._fusion.recipes import Container, Step


def _step(edit: Callable[[Any, Picture, Any], Any], draws: bool = False, **traits: Any) -> Step:
    return Step(
        edit,
        (lambda step, images: step.make_params(images)) if draws else None,
        lambda step, image, drawn: step.transform(image, drawn or {}),
        v2=True,
        **traits,
    )


def _happens(step: Any) -> bool:
    return not torch.rand(1) >= step.p


def _resize(step: Any, picture: Picture, drawn: Any) -> None:
    edits.resize(picture, step.size, step.interpolation, step.max_size, step.antialias, True)


def _resize_as_drawn(step: Any, picture: Picture, drawn: Any) -> None:
    edits.resize(picture, drawn["size"], step.interpolation, None, step.antialias, True)


def _resized_crop(step: Any, picture: Picture, drawn: Any) -> None:
    window = drawn["top"], drawn["left"], drawn["height"], drawn["width"]
    edits.resize(picture, step.size, step.interpolation, None, step.antialias, True, window)


def _pad(step: Any, picture: Picture, padding: Any) -> None:
    # A fill is looked up by exact type, and only a PIL image that no step has touched keeps its subclass.
    kind = picture.tensor_type or (Image.Image if picture.is_new else type(picture.origin))
    fill = step._fill.get(kind, step._fill.get("others"))
    if type(fill) in (tuple, list) and (picture.is_mask or picture.channels == 1):
        raise Unfused("it has a fill for each channel, and no colours")
    edits.pad(picture, padding, edits.colour(0 if fill is None else fill, step.padding_mode))


def _crop(step: Any, picture: Picture, drawn: Any) -> None:
    if drawn["needs_pad"]:
        _pad(step, picture, drawn["padding"])
    if drawn["needs_crop"]:
        picture.cut(drawn["top"], drawn["left"], drawn["height"], drawn["width"])


def _to_image(step: Any, picture: Picture, drawn: Any) -> None:
    if picture.form != TENSOR:
        picture.become(TENSOR, picture.form == PIL, tv_tensors.Image)
    elif picture.tensor_type is torch.Tensor:
        picture.tensor_type = tv_tensors.Image


def _to_pure_tensor(step: Any, picture: Picture, drawn: Any) -> Any:
    was_mask = picture.is_mask
    if picture.form == TENSOR:
        picture.tensor_type = torch.Tensor
    return picture.result() if was_mask else None  # later steps would take its labels for pixels


def _to_tensor(step: Any, picture: Picture, drawn: Any) -> None:
    if picture.form != TENSOR:
        edits.to_tensor(picture)


def _pil_to_tensor(step: Any, picture: Picture, drawn: Any) -> None:
    if picture.form == PIL:
        edits.pil_to_tensor(picture)


def _to_dtype(step: Any, picture: Picture, drawn: Any) -> None:
    dtype = step.dtype
    if picture.form != TENSOR:
        return
    if isinstance(dtype, dict):
        dtype = dtype.get(picture.tensor_type, dtype.get("others"))
        if dtype is None or picture.is_mask:
            raise Unfused("it is not turning an image into floats")
    if not picture.is_mask:
        edits.convert_dtype(picture, dtype, True, bool(step.scale))


def _convert_image_dtype(step: Any, picture: Picture, drawn: Any) -> None:
    if picture.is_mask:
        raise Unfused("it converts a mask")
    edits.convert_dtype(picture, step.dtype, True)


def _normalize(step: Any, picture: Picture, drawn: Any) -> None:
    if not picture.is_mask:
        edits.normalize(picture, step.mean, step.std, True)


def _rgb(step: Any, picture: Picture, drawn: Any) -> None:
    if picture.mode == "RGB":
        picture.is_new = True
    elif picture.form == PIL or (picture.channels < 3 and not picture.is_mask):
        raise Unfused("the image is not RGB yet")


def _one_of(step: Any) -> list[Any]:
    return [step.transforms[int(torch.multinomial(torch.tensor(step.p), 1))]]


def _shuffled(step: Any) -> list[Any]:
    return [step.transforms[index] for index in torch.randperm(len(step.transforms)).tolist()]


STEPS: dict[type, Step | Container] = {
    v2.Compose: Container(lambda step: step.transforms, v2=True),
    v2.RandomApply: Container(lambda step: step.transforms if _happens(step) else (), v2=True),
    v2.RandomChoice: Container(_one_of, v2=True),
    v2.RandomOrder: Container(_shuffled, v2=True),
    v2.Resize: _step(_resize, resizes=True),
    v2.RandomResizedCrop: _step(_resized_crop, draws=True, resizes=True),
    **dict.fromkeys(
        (v2.RandomResize, v2.RandomShortestSize, v2.ScaleJitter), _step(_resize_as_drawn, draws=True, resizes=True)
    ),
    v2.CenterCrop: _step(lambda step, picture, _: edits.center_crop(picture, step.size)),
    v2.RandomCrop: _step(_crop, draws=True),
    v2.Pad: _step(lambda step, picture, _: _pad(step, picture, step.padding)),
    v2.RandomHorizontalFlip: _step(lambda step, picture, _: picture.mirror(), happens=_happens),
    v2.RandomVerticalFlip: _step(lambda step, picture, _: picture.flip(), happens=_happens),
    v2.ToImage: _step(_to_image, takes_arrays=True),
    v2.ToTensor: _step(_to_tensor, takes_arrays=True),
    v2.PILToTensor: _step(_pil_to_tensor),
    v2.ToPureTensor: _step(_to_pure_tensor),
    v2.ToDtype: _step(_to_dtype),
    v2.ConvertImageDtype: _step(_convert_image_dtype),
    v2.Normalize: _step(_normalize),
    v2.RGB: _step(_rgb),
}
