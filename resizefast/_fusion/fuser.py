"""Walks a pipeline on each call. Steps that it knows edit a LazyImage; any other step gets the real image."""

import time
from collections.abc import Iterable
from typing import Any

import torch
from PIL import Image
from torch.nn.modules import module
from torch.utils._pytree import tree_flatten, tree_unflatten
from torchvision.transforms import functional
from torchvision.transforms.v2 import functional as v2_functional

from resizefast._adapters import tensor
from resizefast._declined import Declined
from resizefast._fusion import foreign, notes, own_classes, stock
from resizefast._fusion.notes import FUSED
from resizefast._fusion.recipes import BY_CLASS, Container, Known, Step, known
from resizefast._lazy import stopwatch
from resizefast._lazy.image import LazyImage
from resizefast._lazy.stopwatch import Stopwatch
from resizefast._lazy.torchvision_colour import EDITS

_GLOBAL_HOOKS = [getattr(module, f"_global_{name}_hooks") for name in ("forward", "forward_pre", "backward")]
# What the known steps call, and the fuser does in their place.
_FUNCTIONALS = (
    *("resize", "resized_crop", "crop", "center_crop", "pad", "hflip", "vflip", "rotate", "affine", "perspective"),
    *("to_tensor", "pil_to_tensor", "convert_image_dtype", "normalize", *EDITS),
)
_WATCHES = (
    stock.Watch(functional, _FUNCTIONALS),
    stock.Watch(Image.Image, ("resize", "crop", "transpose", "convert", "filter", "point", "transform", "rotate")),
    stock.Watch(v2_functional, ("resized_crop", "horizontal_flip", "vertical_flip", "to_dtype", "normalize")),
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


def _why_unknown(step: Any) -> str:
    kind = type(step)
    if found := known(kind):
        has_own_code = stock.has_own_code(step, found.watch)
        return "it has a hook, or a method of its own" if has_own_code else "it does not get one image"
    if base := next((base for base in kind.__mro__ if known(base)), None):
        return f"it is a subclass of {base.__name__}, and may do something else"
    return "its work is in code of its own, which the kernels do not reach"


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
            recipe = None
            if found is not None and not self.obstacle and not stock.has_own_code(step, found.watch):
                takes_it = found.recipe.takes_samples and _is_several(value) if self.as_arguments else True
                recipe = found.recipe if takes_it else None
            if isinstance(recipe, Container):
                value = self._into(step, recipe, value)
            elif self.listening or (self.strict and recipe and recipe.resizes):
                value = self._reported(step, recipe, value)
            elif recipe and (recipe.takes_samples or type(value) is not Sample):
                value = recipe.apply(step, value)
            else:
                value = self._unknown(step, value, self.obstacle)
        return value

    def _into(self, step: Any, recipe: Container, value: Any) -> Any:
        try:
            steps = recipe.choose(step)
        except Declined as reason:
            obstacle = str(reason)
        else:
            return self.through(steps, value)
        return self._unknown(step, value, obstacle)

    def _reported(self, step: Any, recipe: Step | None, value: Any) -> Any:
        watch, reasons = stopwatch.running.get() or Stopwatch(fuses=True), list[str]()
        asking, start = notes.reasons.set(reasons), time.perf_counter_ns() - watch.passes - watch.steps.total()
        try:
            if not (watch.fuses or own_classes.holds_pipelines(step)):
                return step(*value) if self.as_arguments else step(value)
            if not (recipe and (recipe.takes_samples or type(value) is not Sample)):
                return self._unknown(step, value, self.obstacle)
            result = recipe.apply(step, value)
        finally:
            notes.reasons.reset(asking)
            watch.steps[_name(step)] += time.perf_counter_ns() - watch.passes - watch.steps.total() - start
        for reason in reasons or [FUSED]:
            notes.note(_name(step) if self.listening else repr(step), reason, reason != FUSED)
        return result

    def _unknown(self, step: Any, value: Any, reason: str = "") -> Any:
        if self.strict and not self.listening and _holds_a_resize(step):
            notes.note(_name(step), reason or _why_unknown(step), True)
        if not self.obstacle and own_classes.holds_pipelines(step):
            value = _real(value)
            notes.note(_name(step), FUSED)
            return own_classes.call(step, self.strict, *(value if self.as_arguments else [value]))
        loan = None
        if self.as_arguments or self.obstacle or type(value) is Sample or known(type(step)):
            value = _real(value)
            result = step(*value) if self.as_arguments else step(value)
        else:
            result, loan = foreign.call(step, value)
        if self.listening:
            reasons = loan.declined if loan and type(result) is LazyImage else [reason or _why_unknown(step)]
            notes.note(_name(step), reasons[0] if reasons else FUSED)
        return result


def run(steps: Iterable[Any], inputs: tuple[Any, ...], strict: bool = False) -> Any:
    """Return what calling `steps` in turn returns, as a Compose would. There is at least one input."""
    as_arguments = len(inputs) > 1
    return _real(_Walk(strict, as_arguments).through(steps, inputs if as_arguments else inputs[0]))
