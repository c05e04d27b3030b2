"""Walks a pipeline on each call. Steps that it knows edit a LazyImage; any other step gets the real image."""

from collections.abc import Iterable
from typing import Any

import torch
from PIL import Image
from torch.nn.modules import module
from torch.utils._pytree import tree_flatten, tree_unflatten
from torchvision.transforms import functional

from resizefast._adapters import tensor
from resizefast._declined import Declined
from resizefast._fusion import notes, stock
from resizefast._fusion.notes import FUSED
from resizefast._fusion.recipes import BY_CLASS, Container, Known, Step, is_drop_in, known
from resizefast._lazy.image import LazyImage

_WARPS = ("RandomRotation", "RandomAffine", "RandomPerspective")
_GLOBAL_HOOKS = [getattr(module, f"_global_{name}_hooks") for name in ("forward", "forward_pre", "backward")]
# What the known steps call, and the fuser does in their place.
_FUNCTIONALS = (
    "resize resized_crop crop center_crop pad hflip vflip to_tensor pil_to_tensor convert_image_dtype normalize"
)
_WATCHES = (
    stock.Watch(functional, _FUNCTIONALS.split()),
    stock.Watch(Image.Image, ("resize", "crop", "transpose", "convert")),
    stock.Watch(torch, ("rand", "randint")),
)


class Sample:
    """A nested sample of v2's, taken apart once for all its steps."""

    __slots__ = ("leaves", "spec")

    def __init__(self, value: Any) -> None:
        self.leaves, self.spec = tree_flatten(value)


def _real(value: Any) -> Any:
    kind = type(value)
    if kind is LazyImage:
        return value.result()
    return tree_unflatten([_real(leaf) for leaf in value.leaves], value.spec) if kind is Sample else value


def _is_several(value: Any) -> bool:
    return type(value) is Sample or (type(value) is tuple and len(value) > 1)


def _holds_a_resize(step: Any) -> bool:
    if any(getattr(found.recipe, "resizes", False) for found in map(known, type(step).__mro__) if found):
        return True
    inner = step if isinstance(step, torch.nn.Sequential) else getattr(step, "transforms", None)
    return isinstance(inner, (list, tuple, torch.nn.ModuleList, torch.nn.Sequential)) and any(
        map(_holds_a_resize, inner)
    )


def _why_unknown(step: Any, value: Any) -> str:
    kind = type(step)
    if found := known(kind):
        has_own_code = stock.has_own_code(step, found.watch)
        return "it has a hook, or a method of its own" if has_own_code else "it does not get one image"
    if is_drop_in(kind):
        return "it runs alone, on resizefast's kernels where they serve its input"
    if kind.__name__ in _WARPS and kind.__module__.startswith("torchvision."):
        if any(isinstance(leaf, Image.Image) for leaf in tree_flatten(value)[0]):
            return f"a warp runs alone; rf.patch() or rf.transforms.v2.{kind.__name__} speeds it up"
        return f"our warps round tensors differently; if that is acceptable, use rf.transforms.v2.{kind.__name__}"
    if base := next((base for base in kind.__mro__ if known(base)), None):
        return f"it is a subclass of {base.__name__}, and may do something else"
    return "it is not a step that fuses"


def _why_nothing_fuses() -> str:
    try:
        tensor.check_unwatched()
    except Declined as reason:
        return str(reason)
    if any(_GLOBAL_HOOKS):
        return "torch has a global hook on all modules"
    for watch in _WATCHES:
        if not watch.is_stock():
            return "a function of torch, torchvision or Pillow has been replaced"
    return ""


def _name(step: Any) -> str:
    return getattr(step, "__name__", None) or type(step).__name__


class _Walk:
    """One call of a pipeline. The value that it hands on is a LazyImage, a Sample or what a step returned."""

    __slots__ = ("as_arguments", "listening", "obstacle", "strict")

    def __init__(self, strict: bool, as_arguments: bool) -> None:
        self.strict = strict
        self.as_arguments = as_arguments  # the sample came as several, and each step gets it so
        self.listening = notes.heard.get() is not None
        self.obstacle = _why_nothing_fuses()

    def through(self, steps: Iterable[Any], value: Any) -> Any:
        for step in steps:
            found: Known | None = BY_CLASS.get(type(step)) or known(type(step))
            if self.as_arguments and type(value) is list:
                value = tuple(value)
            if found is None or self.obstacle or stock.has_own_code(step, found.watch):
                value = self._unknown(step, value, self.obstacle)
                continue
            recipe = found.recipe
            if self.as_arguments and not (recipe.takes_samples and _is_several(value)):
                value = self._unknown(step, value)
            elif isinstance(recipe, Container):
                value = self._into(step, recipe, value)
            elif type(value) is Sample and not recipe.takes_samples:
                value = self._unknown(step, value)
            elif self.listening or (self.strict and recipe.resizes):
                value = self._reported(step, recipe, value)
            else:
                value = recipe.apply(step, value)
        return value

    def _into(self, step: Any, recipe: Container, value: Any) -> Any:
        try:
            steps = recipe.choose(step)
        except Declined as reason:
            obstacle = str(reason)
        else:
            return self.through(steps, value)
        return self._unknown(step, value, obstacle)

    def _reported(self, step: Any, recipe: Step, value: Any) -> Any:
        reasons: list[str] = []
        asking = notes.reasons.set(reasons)
        try:
            result = recipe.apply(step, value)
        finally:
            notes.reasons.reset(asking)
        for reason in reasons or [FUSED]:
            notes.note(_name(step) if self.listening else repr(step), reason, reason != FUSED)
        return result

    def _unknown(self, step: Any, value: Any, reason: str = "") -> Any:
        value = _real(value)
        if self.listening or (self.strict and _holds_a_resize(step)):
            notes.note(_name(step), reason or _why_unknown(step, value), True)
        return step(*value) if self.as_arguments else step(value)


def run(steps: Iterable[Any], inputs: tuple[Any, ...], strict: bool = False) -> Any:
    """Return what calling `steps` in turn returns, as a Compose would. There is at least one input."""
    as_arguments = len(inputs) > 1
    return _real(_Walk(strict, as_arguments).through(steps, inputs if as_arguments else inputs[0]))
