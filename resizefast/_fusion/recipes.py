"""What the fuser knows of a step. Each library's recogniser lists its classes in STEPS, by exact type."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from resizefast._fusion.picture import Picture


def _call(step: Any, image: Any, drawn: Any) -> Any:
    return step(image)


@dataclass(frozen=True, slots=True)
class Step:
    """A step that edits a picture."""

    # Notes the step on the picture, or raises Unfused. It may return the real result instead.
    edit: Callable[[Any, Picture, Any], Any]
    # Takes the step's random draws, given stand-ins for the images that it applies to. It raises Unfused only
    # before it has drawn.
    draw: Callable[[Any, list[Any]], Any] | None = None
    # Does the step on a real image, with the draws that were taken.
    stock: Callable[[Any, Any, Any], Any] = _call
    # Draws whether the step is applied at all.
    happens: Callable[[Any], Any] | None = None
    resizes: bool = False
    takes_arrays: bool = False
    # It follows v2's rules: it takes whole samples, and tv_tensors.
    v2: bool = False


@dataclass(frozen=True, slots=True)
class Container:
    # Draws which of its steps run, and in which order.
    choose: Callable[[Any], Iterable[Any]]
    v2: bool = False


_RECOGNISERS = {"torch": ("torchvision_v1",), "torchvision": ("torchvision_v1", "torchvision_v2"), "timm": ("timm",)}

BY_CLASS: dict[type, Step | Container | None] = {}


def is_drop_in(kind: type) -> bool:
    """Our drop-in classes behave as their last base, which is torchvision's class of the same name."""
    return kind.__module__.startswith("resizefast.transforms")


def recipe_for(kind: type) -> Step | Container | None:
    if kind not in BY_CLASS:
        recipe = recipe_for(kind.__bases__[-1]) if is_drop_in(kind) else None
        for name in _RECOGNISERS.get(str(kind.__module__).partition(".")[0], ()):
            recipe = recipe or import_module(f"{__package__}.{name}").STEPS.get(kind)
        BY_CLASS[kind] = recipe
    return BY_CLASS[kind]
