"""Accelerates the pipelines of torchvision and timm."""

from typing import Any

import torch

from resizefast._fusion import foreign, fuser, own_classes, stock
from resizefast._fusion.accelerated import sharing
from resizefast._fusion.recipes import BY_CLASS, Container, Known, known

_is_compiling = torch.compiler.is_compiling


class Fusing:
    __slots__ = ()

    _original: Any
    _strict: bool

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        if _is_compiling():
            return self._original(*inputs, **named)
        if named or len(inputs) != 1:
            if own_classes.holds_pipelines(self._original):
                return own_classes.call(self._original, self._strict, *inputs, **named)
            if named or not inputs:
                return self._original(*inputs, **named)
        return fuser.run((self._original,), inputs, self._strict)

    def __prepare_scriptable__(self) -> Any:
        prepare = getattr(self._original, "__prepare_scriptable__", None)
        return prepare() if prepare else self._original


def _calls_pillow(step: Any) -> bool:
    modules = ("ImageFilter", "ImageEnhance", "ImageOps")
    kind: type = type(step)
    return own_classes.is_own_class(kind) and not foreign.code_names(step).isdisjoint(modules)


def accelerated(pipeline: Any, strict: bool) -> Any:
    found = known(type(pipeline))
    if not (found or own_classes.holds_pipelines(pipeline) or _calls_pillow(pipeline)):
        return None
    result = sharing(pipeline, strict, before=(Fusing,))
    if type(result) in BY_CLASS:
        return result
    # Inside another pipeline it fuses with its neighbours, unless that would lose its strictness.
    unwrapped = Container(lambda step: (step._original,), bool(found and found.recipe.takes_samples))
    BY_CLASS[type(result)] = None if strict else Known(unwrapped, stock.Watch(type(result), ["__call__"]))
    return result
