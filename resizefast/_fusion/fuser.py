"""Walks a pipeline on each call. Steps that it knows edit a Picture; any other step gets the real image."""

from collections.abc import Iterable
from typing import Any

import torch
from PIL import Image
from torch.utils._pytree import tree_flatten, tree_unflatten

from resizefast._fusion import notes
from resizefast._fusion.notes import FUSED, Unfused
from resizefast._fusion.picture import ARRAY, PIL, TENSOR, Picture
from resizefast._fusion.recipes import BY_CLASS, Container, Step, is_drop_in, recipe_for

_Tensor = torch.Tensor
_IMAGES = (_Tensor, Image.Image)
_WARPS = ("RandomRotation", "RandomAffine", "RandomPerspective")
_ONE_VALUE = torch.zeros((1, 1, 1), dtype=torch.uint8, device="cpu")


class _Sample:
    """A nested sample of v2's, taken apart once for all its steps."""

    __slots__ = ("leaves", "spec")

    def __init__(self, value: Any) -> None:
        self.leaves, self.spec = tree_flatten(value)


def _real(value: Any) -> Any:
    kind = type(value)
    if kind is Picture:
        return value.result()
    return tree_unflatten([_real(leaf) for leaf in value.leaves], value.spec) if kind is _Sample else value


def _stand_in(value: Any, sized: bool = True) -> Any:
    """Return something of a picture's type and size, for the step's own code to draw its parameters from."""
    if type(value) is not Picture:
        return value
    same_size = not sized or (not value.plan and (value.height, value.width) == value.source[2:4])
    if value.form == TENSOR:
        if same_size and type(value.origin) is value.tensor_type:
            return value.origin
        return _ONE_VALUE.expand(1, value.height, value.width).as_subclass(value.tensor_type)
    return value.origin if same_size else Image.new("L", (value.width, value.height), None)


def _is_several(value: Any) -> bool:
    return type(value) is _Sample or (type(value) is tuple and len(value) > 1)


def _is_customised(step: Any) -> bool:
    own = step.__dict__
    return bool(own.get("_forward_hooks") or own.get("_forward_pre_hooks") or "forward" in own or "transform" in own)


def _holds_a_resize(step: Any) -> bool:
    if any(getattr(recipe_for(kind), "resizes", False) for kind in type(step).__mro__):
        return True
    inner = step if isinstance(step, torch.nn.Sequential) else getattr(step, "transforms", None)
    return isinstance(inner, (list, tuple, torch.nn.ModuleList, torch.nn.Sequential)) and any(
        map(_holds_a_resize, inner)
    )


def _why_unknown(step: Any, value: Any) -> str:
    kind = type(step)
    if recipe_for(kind):
        return "it has a hook, or a method of its own" if _is_customised(step) else "it does not get one image"
    if is_drop_in(kind):
        return "it runs alone, on resizefast's kernels where they serve its input"
    if kind.__name__ in _WARPS and kind.__module__.startswith("torchvision."):
        if any(isinstance(leaf, Image.Image) for leaf in tree_flatten(value)[0]):
            return f"a warp runs alone; rf.patch() or rf.transforms.v2.{kind.__name__} speeds it up"
        return f"our warps round tensors differently; if that is acceptable, use rf.transforms.v2.{kind.__name__}"
    if known := next((base for base in kind.__mro__ if recipe_for(base)), None):
        return f"it is a subclass of {known.__name__}, and may do something else"
    return "it is not a step that fuses"


def _name(step: Any) -> str:
    return getattr(step, "__name__", None) or type(step).__name__


class _Walk:
    """One call of a pipeline. The value that it hands on is a Picture, a _Sample or what a step returned."""

    __slots__ = ("listening", "spread", "strict")

    def __init__(self, strict: bool, spread: bool) -> None:
        self.strict = strict
        self.spread = spread  # the sample came as several arguments, and each step gets it so
        self.listening = notes.heard.get() is not None

    def through(self, steps: Iterable[Any], value: Any) -> Any:
        for step in steps:
            recipe = BY_CLASS.get(type(step)) or recipe_for(type(step))
            if self.spread and type(value) is list:
                value = tuple(value)
            if recipe is None or _is_customised(step) or (self.spread and not (recipe.v2 and _is_several(value))):
                value = self._unknown(step, value)
            elif isinstance(recipe, Container):
                value = self.through(recipe.choose(step), value)
            elif type(value) is Picture or isinstance(value, _IMAGES) or (recipe.takes_arrays and not recipe.v2):
                value = self._on_image(step, recipe, value)
            elif recipe.v2:
                value = self._on_sample(step, recipe, value if type(value) is _Sample else _Sample(value))
            else:
                value = self._unknown(step, value)
        return value

    def _unknown(self, step: Any, value: Any) -> Any:
        value = _real(value)
        if self.listening or (self.strict and _holds_a_resize(step)):
            notes.note(_name(step), _why_unknown(step, value), True)
        return step(*value) if self.spread else step(value)

    def _on_image(self, step: Any, recipe: Step, value: Any) -> Any:
        if recipe.happens and not recipe.happens(step):
            return self._fused(step, value)
        try:
            picture = self._picture(value, recipe)
            drawn = recipe.draw(step, [_stand_in(picture)]) if recipe.draw else None
        except Unfused as reason:
            self._unfused(step, recipe, reason)
            return recipe.stock(step, _real(value), None) if recipe.happens else step(_real(value))
        try:
            result = recipe.edit(step, picture, drawn)
        except Unfused as reason:
            self._unfused(step, recipe, reason)
            real = picture.result()
            return recipe.stock(step, real, drawn) if recipe.draw or recipe.happens else step(real)
        return self._fused(step, picture if result is None else result)

    def _on_sample(self, step: Any, recipe: Step, sample: _Sample) -> Any:
        """The step's own code says which leaves it applies to, and does the boxes and keypoints."""
        leaves = sample.leaves
        stand_ins = [_stand_in(leaf, recipe.draw is not None) for leaf in leaves]
        step.check_inputs(stand_ins)
        if recipe.happens and not recipe.happens(step):
            return self._fused(step, sample)
        chosen = [index for index, needed in enumerate(step._needs_transform_list(stand_ins)) if needed]
        drawn = recipe.draw(step, [stand_ins[index] for index in chosen]) if recipe.draw else {}
        for index in chosen:
            leaf = leaves[index]
            try:
                leaf = self._picture(leaf, recipe)
                result = recipe.edit(step, leaf, drawn)
                leaves[index] = self._fused(step, leaf if result is None else result)
            except Unfused as reason:
                leaf = _real(leaf)
                if not hasattr(leaf, "canvas_size") and 0 not in getattr(leaf, "shape", ()):
                    self._unfused(step, recipe, reason)
                leaves[index] = step.transform(leaf, drawn)
        return leaves[0] if sample.spec.is_leaf() else sample

    @staticmethod
    def _picture(value: Any, recipe: Step) -> Picture:
        picture = value if type(value) is Picture else Picture(value)
        if picture.form == ARRAY and not recipe.takes_arrays:
            raise Unfused("it gets an array")
        if not recipe.v2 and picture.form != PIL and picture.tensor_type not in (None, _Tensor):
            raise Unfused("a step of v1 gets a tv_tensor; use v2's")
        return picture

    def _fused(self, step: Any, value: Any) -> Any:
        if self.listening:
            notes.note(_name(step), FUSED)
        return value

    def _unfused(self, step: Any, recipe: Step, reason: Unfused) -> None:
        if self.listening or (self.strict and recipe.resizes):
            notes.note(repr(step) if not self.listening else _name(step), reason, True)


def run(steps: Iterable[Any], inputs: tuple[Any, ...], strict: bool = False) -> Any:
    """Return what calling `steps` in turn returns, as a Compose would. There is at least one input."""
    spread = len(inputs) > 1
    return _real(_Walk(strict, spread).through(steps, inputs if spread else inputs[0]))
