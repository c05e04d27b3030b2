"""Recognises torchvision.transforms.v2. Most steps run their own `transform`, whose kernels are then our edits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional

from resizefast._adapters.source import ARRAY, PIL, PIXELS, PLANES, TENSOR
from resizefast._declined import Declined
from resizefast._dropins import torchvision_warps as warps
from resizefast._fusion import draws, notes, policies
from resizefast._fusion import torchvision_v1 as v1
from resizefast._fusion.fuser import Sample
from resizefast._fusion.recipes import Container, Step, fill_for, lazy, stand_in
from resizefast._lazy import torchvision_geometry as geometry
from resizefast._lazy import torchvision_types as types
from resizefast._lazy.image import LazyImage, real
from resizefast._lazy.torchvision_colour import V2_EDITS
from resizefast._peers import torchvision

_IMAGES = (LazyImage, torch.Tensor, Image.Image)


EDITS: dict[Any, Callable[..., Any]] = {
    functional.resize: partial(geometry.resize, True),
    functional.pad: partial(geometry.pad, True),
    functional.crop: geometry.crop,
    functional.center_crop: geometry.center_crop,
    functional.erase: v1.erase_edit,
    **{getattr(functional, name): partial(edit, True) for name, edit in V2_EDITS.items()},
    **{
        getattr(functional, name): v1.warp_edit(getattr(warps, f"v2_{name}"))
        for name in ("rotate", "affine", "perspective")
    },
}


def _call(theirs: Callable[..., Any], kernel: Any, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    try:
        if kernel not in EDITS:
            raise Declined(f"the kernels have no {kernel.__name__}")
        image = lazy(value, True)
        passes_through = image.kind == TENSOR and not torchvision.has_kernel(kernel.__name__, image.tensor_type)
        result = None if passes_through else EDITS[kernel](image, *args, **kwargs)
    except Declined as reason:
        notes.declined(reason)
    else:
        return image if result is None else result
    return theirs(kernel, real(value), *args, **kwargs)


class _Functionals:
    """Stands in for the module."""

    def __getattr__(self, name: str) -> Any:
        return partial(_call, lambda kernel, /, *args, **kwargs: kernel(*args, **kwargs), getattr(functional, name))


class _OnLazyImages:
    """Stands in for a step while its `transform` runs, and has its attributes."""

    __slots__ = ("__dict__", "_call_kernel", "_fill")

    def __init__(self, step: Any, image: LazyImage) -> None:
        self.__dict__, self._call_kernel = step.__dict__, partial(_call, step._call_kernel)
        if "_fill" in step.__dict__:
            self._fill = fill_for(step._fill, image)


def _by_kernels(step: Any, image: LazyImage, drawn: Any) -> Any:
    return type(step).transform(_OnLazyImages(step, image), image, drawn)


def _make_params(step: Any, values: list[Any]) -> Any:
    return step.make_params([stand_in(value) for value in values])


def _step(
    edit: Callable[[Any, LazyImage, Any], Any] = _by_kernels,
    draw: Callable[[Any, list[Any]], Any] | None = None,
    resizes: bool = False,
    by_chance: bool = False,
    takes_arrays: bool = False,
    needs_sample: bool = False,
) -> Step:
    """`edit` stands for the step's `transform`, and `draw` for its `make_params`."""

    def on_image(step: Any, value: Any) -> Any:
        if needs_sample or not isinstance(value, _IMAGES):
            return on_sample(step, value if type(value) is Sample else Sample(value))
        try:
            image = value if type(value) is LazyImage and value.kind != ARRAY else lazy(value, True, takes_arrays)
        except Declined as reason:
            notes.declined(reason)
        else:
            if by_chance and draws.versus(step.p) >= 0:
                return image
            drawn = draw(step, [image]) if draw else {}
            return edited(step, image, drawn, bool(draw or by_chance))
        return step(real(value))

    def edited(step: Any, image: LazyImage, drawn: Any, is_checked: bool) -> Any:
        try:
            result = edit(step, image, drawn)
        except Declined as reason:
            notes.declined(reason)
        else:
            return image if result is None else result
        return step.transform(image.result(), drawn) if is_checked else step(image.result())

    def on_sample(step: Any, sample: Sample) -> Any:
        """The step's own code says which leaves it applies to, and does the boxes and keypoints."""
        leaves = sample.leaves
        stand_ins = [stand_in(leaf) for leaf in leaves]
        step.check_inputs(stand_ins)
        if by_chance and draws.versus(step.p) >= 0:
            return sample
        chosen = [index for index, needed in enumerate(step._needs_transform_list(stand_ins)) if needed]
        drawn = step.make_params([stand_ins[index] for index in chosen])
        for index in chosen:
            try:
                image = lazy(leaves[index], True, takes_arrays)
            except Declined as reason:
                leaf = real(leaves[index])
                if not hasattr(leaf, "canvas_size") and 0 not in getattr(leaf, "shape", ()):
                    notes.declined(reason)
            else:
                leaves[index] = edited(step, image, drawn, True)
                continue
            leaves[index] = step.transform(leaf, drawn)
        return leaves[0] if sample.spec.is_leaf() else sample

    return Step(on_image, resizes, takes_samples=True)


def _draw_crop_window(step: Any, images: list[Any]) -> Any:
    if not torchvision.is_known_release():
        return _make_params(step, images)
    (image,) = images
    logs = step._log_ratio
    logs = logs.tolist() if logs.is_inference() else draws.as_list(logs, logs._version)
    top, left, height, width = draws.crop_window(image.plan.height, image.plan.width, step.scale, step.ratio, logs)
    return {"top": top, "left": left, "height": height, "width": width}


def _resized_crop(step: Any, image: LazyImage, drawn: Any) -> None:
    geometry.resized_crop(
        True, image, **drawn, size=step.size, interpolation=step.interpolation, antialias=step.antialias
    )


def _draw_jitter(step: Any, images: list[Any]) -> Any:
    if not torchvision.is_known_release():
        return _make_params(step, images)
    names = ("fn_idx", "brightness_factor", "contrast_factor", "saturation_factor", "hue_factor")
    return dict(zip(names, draws.jitter((step.brightness, step.contrast, step.saturation, step.hue)), strict=True))


def _to_image(step: Any, image: LazyImage, drawn: Any) -> None:
    if image.kind != TENSOR:
        image.become(TENSOR, PIXELS if image.kind == PIL else PLANES, tv_tensors.Image)
    elif image.tensor_type is torch.Tensor:
        image.tensor_type = tv_tensors.Image


def _to_pure_tensor(step: Any, image: LazyImage, drawn: Any) -> Any:
    if image.kind == TENSOR:
        image.tensor_type = torch.Tensor
    return image.result() if image.is_mask else None  # later steps would take its labels for pixels


def _to_tensor(step: Any, image: LazyImage, drawn: Any) -> None:
    if image.kind != TENSOR:
        types.to_tensor(image)


def _pil_to_tensor(step: Any, image: LazyImage, drawn: Any) -> None:
    if image.kind == PIL:
        types.pil_to_tensor(image)


def _to_dtype(step: Any, image: LazyImage, drawn: Any) -> None:
    dtype = step.dtype
    if image.kind != TENSOR:
        return
    if isinstance(dtype, dict):
        dtype = dtype.get(image.tensor_type, dtype.get("others"))
        if dtype is None or image.is_mask:
            raise Declined("it is not turning an image into floats")
    if not image.is_mask:
        types.to_dtype(True, image, dtype, step.scale)


def _normalize(step: Any, image: LazyImage, drawn: Any) -> None:
    if not image.is_mask:
        types.normalize(True, image, step.mean, step.std)


def _one_of(step: Any) -> list[Any]:
    return [step.transforms[int(torch.multinomial(torch.tensor(step.p), 1))]]


def _shuffled(step: Any) -> list[Any]:
    return [step.transforms[index] for index in torch.randperm(len(step.transforms)).tolist()]


STEPS: dict[type, Step | Container] = {
    v2.Compose: Container(lambda step: step.transforms, True),
    v2.RandomApply: Container(lambda step: () if draws.versus(step.p) >= 0 else step.transforms, True),
    v2.RandomChoice: Container(_one_of, True),
    v2.RandomOrder: Container(_shuffled, True),
    v2.Resize: _step(resizes=True),
    v2.RandomResizedCrop: _step(_resized_crop, _draw_crop_window, resizes=True),
    **dict.fromkeys((v2.RandomResize, v2.RandomShortestSize, v2.ScaleJitter), _step(draw=_make_params, resizes=True)),
    **dict.fromkeys((v2.CenterCrop, v2.Pad, v2.RGB, v2.Grayscale), _step()),
    **dict.fromkeys((v2.RandomCrop, v2.RandomRotation, v2.RandomAffine), _step(draw=_make_params)),
    v2.RandomHorizontalFlip: _step(lambda step, image, _: image.hflip(), by_chance=True),
    v2.RandomVerticalFlip: _step(lambda step, image, _: image.vflip(), by_chance=True),
    **dict.fromkeys((v2.RandomZoomOut, v2.RandomPerspective), _step(draw=_make_params, by_chance=True)),
    v2.RandomIoUCrop: _step(needs_sample=True),
    **dict.fromkeys((v2.FiveCrop, v2.TenCrop), Step(v1.several_crops)),
    v2.ColorJitter: _step(draw=_draw_jitter),
    **dict.fromkeys(
        (v2.RandomPhotometricDistort, v2.RandomChannelPermutation, v2.GaussianBlur), _step(draw=_make_params)
    ),
    **dict.fromkeys((v2.RandomGrayscale, v2.RandomErasing), _step(draw=_make_params, by_chance=True)),
    **dict.fromkeys((v2.RandomInvert, v2.RandomPosterize, v2.RandomSolarize), _step(by_chance=True)),
    **dict.fromkeys((v2.RandomAdjustSharpness, v2.RandomAutocontrast, v2.RandomEqualize), _step(by_chance=True)),
    **dict.fromkeys([getattr(v2, name) for name in policies.NAMES], policies.v2_step(_Functionals())),
    v2.ToImage: _step(_to_image, takes_arrays=True),
    v2.ToTensor: _step(_to_tensor, takes_arrays=True),
    v2.PILToTensor: _step(_pil_to_tensor),
    v2.ToPureTensor: _step(_to_pure_tensor),
    v2.ToDtype: _step(_to_dtype),
    v2.ConvertImageDtype: _step(lambda step, image, _: types.to_dtype(True, image, step.dtype)),
    v2.Normalize: _step(_normalize),
}
