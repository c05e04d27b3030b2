"""What the fuser knows of a step. Each library's recogniser lists its classes in STEPS, by exact type."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

import torch
from PIL import Image

from resizefast._adapters.source import ARRAY, TENSOR
from resizefast._declined import Declined
from resizefast._fusion import notes, stock
from resizefast._lazy.image import LazyImage, real
from resizefast._loading import load

_ONE_VALUE = torch.zeros((1, 1, 1), dtype=torch.uint8, device="cpu")


@dataclass(frozen=True, slots=True)
class Step:
    """A step that takes one image."""

    # Takes the step and its input, lazy or real. It makes the step's draws, and returns the result, lazy if it can.
    apply: Callable[[Any, Any], Any]
    resizes: bool = False
    takes_samples: bool = False  # as v2's do; `apply` may then get a Sample


@dataclass(frozen=True, slots=True)
class Container:
    # Draws which of its steps run, and in which order. It raises Declined only before it has drawn.
    choose: Callable[[Any], Iterable[Any]]
    takes_samples: bool = False


class Known(NamedTuple):
    recipe: Step | Container
    watch: stock.Watch


_RECOGNISERS = {"torch": ("torchvision_v1",), "torchvision": ("torchvision_v1", "torchvision_v2"), "timm": ("timm",)}

BY_CLASS: dict[type, Known | None] = {}


def is_drop_in(kind: type) -> bool:
    """Our drop-in classes behave as their last base, which is torchvision's class of the same name."""
    return kind.__module__.startswith("resizefast.transforms")


def known(kind: type) -> Known | None:
    if kind not in BY_CLASS:
        theirs = kind.__bases__[-1] if is_drop_in(kind) else kind
        recipe = None
        for name in _RECOGNISERS.get(str(theirs.__module__).partition(".")[0], ()):
            recipe = recipe or load(f"._fusion.{name}").STEPS.get(theirs)
        BY_CLASS[kind] = recipe and Known(recipe, stock.watch_methods(kind))
    return BY_CLASS[kind]


def lazy(value: Any, v2: bool, takes_arrays: bool = False) -> LazyImage:
    image = value if type(value) is LazyImage else LazyImage(value)
    if image.kind == ARRAY and not takes_arrays:
        raise Declined("it gets an array")
    if not v2 and image.kind == TENSOR and image.tensor_type is not torch.Tensor:
        raise Declined("a step of v1 gets a tv_tensor; use v2's")
    return image


def lazily(edit: Callable[..., Any], theirs: Callable[..., Any], takes_arrays: bool = False) -> Callable[..., Any]:
    """Return a functional of v1 that notes its edit on the image if it can. An edit may return another result."""

    @functools.wraps(theirs)
    def functional(value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            image = lazy(value, False, takes_arrays)
            result = edit(image, *args, **kwargs)
        except Declined as reason:
            notes.declined(reason)
        else:
            return image if result is None else result
        return theirs(real(value), *args, **kwargs)

    return functional


def rebound(function: Any, **names: Any) -> Any:
    """Return a library's own function, with other values for some of its global names."""
    scope = function.__globals__ | names
    twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def fill_for(fills: dict[Any, Any], image: LazyImage) -> dict[Any, Any]:
    """v2 looks a fill up by exact type, and only a PIL image that no step has touched keeps its subclass."""
    kind = image.tensor_type or (type(image.origin) if image.is_callers else Image.Image)
    kind = getattr(kind, "_plain_class", kind)
    key = kind if kind in fills else "others"
    return {"others": fills[key]} if key in fills else {}


def stand_in(value: Any) -> Any:
    """Return something of a lazy image's type and shape, for a step's own code to draw its parameters from."""
    if type(value) is not LazyImage:
        return value
    if value.kind == TENSOR:
        shape = (*value.plan.source.leading, value.channels, value.height, value.width)
        tensor = (_ONE_VALUE[0].expand(shape[1:]) if value.is_flat else _ONE_VALUE.expand(shape)).detach()
        return tensor if value.tensor_type is torch.Tensor else tensor.as_subclass(value.tensor_type)
    if value.kind == ARRAY:
        return value.origin
    image = Image.Image()  # it has no pixels
    image._mode, image._size = value.mode, (value.width, value.height)
    return image
