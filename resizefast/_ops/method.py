"""Chooses whose arithmetic a call gets, from its kind of image, `interpolation`, `antialias` and `match`."""

from dataclasses import dataclass
from typing import Any

from resizefast import _conventions
from resizefast._adapters.base import Pixels
from resizefast._conventions import NEAREST_NAMES, Convention
from resizefast._engine.view import is_dense_interleaved
from resizefast._ops import arguments
from resizefast._peers import pillow


@dataclass(frozen=True, slots=True)
class Method:
    interpolation: str
    antialias: bool
    match: str  # the default filled in
    picks: bool
    convention: Convention | None  # None for an installed Pillow whose bytes we cannot give


def _default_match(kind: str, interpolation: str, antialias: bool) -> str:
    if kind == "PIL image":
        return "pillow" if antialias or interpolation in NEAREST_NAMES else "torchvision"
    return "torchvision" if _conventions.torchvision_has(interpolation) or not antialias else "pillow-13"


def _choose(kind: str, interpolation: Any, antialias: Any, match: Any) -> Method:
    name = arguments.interpolation_name(interpolation)
    antialias = antialias is not None and arguments.flag(antialias, "antialias")  # None is False, as in torchvision
    if match is None:
        match = _default_match(kind, name, antialias)
        if kind == "ndarray" and name == "nearest":
            name = "nearest-exact"
    elif not isinstance(match, str):
        raise TypeError(f"match={match!r}; pass a name such as 'torchvision', 'pillow' or 'pillow-12.3'")
    if match == "pillow":
        _conventions.pillow(_conventions.NEWEST_PILLOW, name, antialias)  # for its errors
        convention = pillow.resize_convention(name)
    else:
        convention = _conventions.named(match, name, antialias)
    return Method(name, antialias, match, name in NEAREST_NAMES, convention)


def has_wide_pixels(kind: str, image: Any, layout: str | None, pixels: Pixels) -> bool:
    """Return `wide_pixels` for Convention.plan: would torch get over 3 channels, dense and last in memory?

    Only a CHW tensor's strides count. Anything else is taken as its contiguous copy would be.
    """
    view, offsets, _ = pixels
    _, _, height, width, channels, item, row_stride, pixel_stride, channel_stride, _ = view
    if channels <= 3:
        return False
    if kind == "PIL image":
        return len(image.getbands()) > 3
    if kind == "ndarray" or layout == "HWC":
        return layout != "CHW"
    if any(offset != i * offsets[1] for i, offset in enumerate(offsets[2:], 2)):
        return False  # torchvision flattens such a batch by a planar copy
    if str(image.dtype) in ("torch.uint8", "torch.float32", "torch.float64"):
        return is_dense_interleaved(view) and (len(offsets) < 2 or offsets[1] == height * width * channels * item)
    # torchvision first copies other dtypes to float32, which closes the gaps and keeps the order of the strides.
    axes = ((channels, channel_stride), (width, pixel_stride), (height, row_stride))
    strides = [stride for length, stride in axes if length > 1] + list(offsets[1:2])
    return strides == sorted(strides)


_methods: dict[tuple[Any, ...], Method] = {}


def method_for(kind: str, interpolation: Any, antialias: Any, match: Any) -> Method:
    # The types are in the key because 1, True and Resampling.LANCZOS are all equal.
    key = (kind, interpolation, type(interpolation), antialias, type(antialias), match)
    try:
        return _methods[key]
    except (KeyError, TypeError):
        pass
    method = _methods[key] = _choose(kind, interpolation, antialias, match)
    return method
