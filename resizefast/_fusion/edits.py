"""torchvision's functionals as edits of a Picture. Its two versions, and timm, are built from these."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torchvision.transforms import functional as v1
from torchvision.transforms.v2 import functional as v2

from resizefast._conventions import Convention
from resizefast._fusion import tail
from resizefast._fusion.notes import Unfused
from resizefast._fusion.picture import PIL, TENSOR, Picture, whole
from resizefast._fusion.tail import Formula
from resizefast._ops.batch import ALPHA_MODES
from resizefast._ops.canvas import centred
from resizefast._peers import pillow, torchvision

BLACK = (0,)


@functools.lru_cache(256, typed=True)
def _convention(interpolation: Any, antialias: Any, is_v2: bool, kind: str) -> Convention | str:
    """Return how a kind of image is resized, or why we cannot do it."""
    name = torchvision.interpolation_name(interpolation, is_v2)
    if name is None or not (antialias is None or type(antialias) is bool):
        return f"interpolation={interpolation!r} with antialias={antialias!r} is not known"
    if kind in ("PIL image", "indices"):
        convention = pillow.resize_convention("nearest" if kind == "indices" else name)
        return convention or "the installed Pillow has bytes that we cannot give"
    if not is_v2:
        return "v1 resizes tensors in float32, which no integer kernel can match; use v2, or PIL images"
    if kind != "tensor":
        name = torchvision.mask_interpolation(name) if kind == "mask" else "nearest"
    convention = torchvision.resize_convention(name, bool(antialias) and not name.startswith("nearest"))
    return convention or f"the installed torchvision has no {name} resize whose bytes we can give"


def resize(
    picture: Picture,
    size: Any,
    interpolation: Any,
    max_size: Any,
    antialias: Any,
    is_v2: bool,
    window: Sequence[int] | None = None,
) -> None:
    """Resize, after cutting out a window if there is one."""
    if picture.form == PIL:
        kind = "indices" if picture.mode in ("P", "1") else PIL
    else:
        kind = TENSOR if not picture.is_mask else "cropped mask" if window else "mask"
    try:
        convention = _convention(interpolation, antialias, is_v2, kind)
        old_size = window[2:] if window else (picture.height, picture.width)
        height, width = v2._geometry._compute_resized_output_size(old_size, size, max_size)
        if not (is_v2 or (size is not None and (type(size) is int or len(size) <= 2))):
            raise ValueError(f"size={size}")
    except Exception as error:  # the step raises it again, in its own words
        raise Unfused(f"its arguments are not understood ({error})") from None
    if isinstance(convention, str):
        raise Unfused(convention)
    if not type(height) is type(width) is int:
        height, width = whole(height, width)
    if window:
        picture.check_resize(height, width, convention)
        picture.cut(*window)  # type: ignore[arg-type]
    picture.resize(height, width, convention, picture.mode in ALPHA_MODES)


def colour(fill: Any, padding_mode: str) -> tuple[int, ...]:
    if padding_mode != "constant":
        raise Unfused(f"the kernels pad with one colour, not by {padding_mode}")
    values = fill if type(fill) in (tuple, list) else (fill,)
    if not all(type(value) in (int, float) and 0 <= value <= 255 and value == int(value) for value in values):
        raise Unfused(f"fill={fill!r} is not whole numbers from 0 to 255")
    return tuple(map(int, values))


def v1_colour(picture: Picture, fill: Any, padding_mode: str) -> tuple[int, ...]:
    if type(fill) in (tuple, list) and (picture.form != PIL or picture.channels == 1):
        raise Unfused("v1 takes a fill for each channel only on PIL images in colour")
    return colour(fill, padding_mode)


def borders(padding: Any) -> list[int]:
    """Return a `padding` argument as left, top, right and bottom."""
    sides = whole(*padding) if type(padding) in (tuple, list) else [padding] if type(padding) is int else []
    if len(sides) not in (1, 2, 4) or min(sides) < 0:
        raise Unfused(f"padding={padding!r} is not 1, 2 or 4 lengths of at least 0")
    return sides * (4 // len(sides))


def pad(picture: Picture, padding: Any, fill: tuple[int, ...]) -> None:
    left, top, right, bottom = borders(padding)
    if not (left or top or right or bottom):
        raise Unfused("it only copies")
    picture.cut(-top, -left, picture.height + top + bottom, picture.width + left + right, fill)


def center_crop(picture: Picture, size: Any, fill: tuple[int, ...] = BLACK) -> None:
    sides = size if type(size) in (tuple, list) else (size,)
    if len(sides) not in (1, 2):
        raise Unfused(f"size={size!r} is not one or two numbers")
    height, width = sides[0], sides[-1]
    if not type(height) is type(width) is int:
        height, width = whole(height, width)
    picture.cut(centred(picture.height, height), centred(picture.width, width), height, width, fill)


def pil_to_tensor(picture: Picture, tensor_type: type = torch.Tensor) -> None:
    if picture.form != PIL:
        raise Unfused("it gets no PIL image")
    picture.become(TENSOR, True, tensor_type)


def to_tensor(picture: Picture) -> None:
    if picture.form == TENSOR:
        raise Unfused("it gets a tensor")
    scaled = tail.extended(None, picture.channels, _to_tensor, torch.get_default_dtype())
    picture.become(TENSOR, False, torch.Tensor)
    picture.map_values(scaled)


def convert_dtype(picture: Picture, dtype: Any, is_v2: bool, scale: bool = True) -> None:
    if dtype is torch.uint8 and picture.form == TENSOR and not picture.tail:
        return
    _map(picture, _to_dtype, dtype, is_v2, scale)


def normalize(picture: Picture, mean: Any, std: Any, is_v2: bool) -> None:
    _map(picture, _normalize, tail.statistics(mean), tail.statistics(std), is_v2)


def _map(picture: Picture, step: Any, *settings: Any) -> None:
    if picture.form != TENSOR:
        raise Unfused("it gets no tensor")
    picture.map_values(tail.extended(picture.tail, picture.source[4], step, *settings))


# The steps of a tail. They run once, on a ramp.


def _to_tensor(values: Any, formula: Formula, default_dtype: Any) -> tuple[Any, Formula]:
    return v1.to_tensor(values.transpose(1, 2, 0)), (1 / 255, 0.0, 1.0)


def _to_dtype(values: Any, formula: Formula, dtype: Any, is_v2: bool, scale: bool) -> tuple[Any, Formula]:
    if type(values) is np.ndarray:
        values = torch.from_numpy(values)
        formula = (float(np.float32(1 / 255)) if is_v2 else 1 / 255, 0.0, 1.0) if scale else formula
    return v2.to_dtype_image(values, dtype, scale) if is_v2 else v1.convert_image_dtype(values, dtype), formula


def _normalize(values: Any, formula: Formula, mean: Any, std: Any, is_v2: bool) -> tuple[Any, Formula]:
    normalize = v2.normalize_image if is_v2 else v1.normalize
    return normalize(torch.as_tensor(values, device="cpu"), mean, std), (formula[0], mean, std)
