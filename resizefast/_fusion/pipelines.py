"""Accelerates the pipelines of torchvision and timm."""

from typing import Any

import torch

from resizefast._fusion import fuser, twin
from resizefast._fusion.recipes import BY_CLASS, Container, recipe_for

_is_compiling = torch.compiler.is_compiling
_is_tracing = torch._C._is_tracing


class Fusing:
    __slots__ = ()

    _original: Any
    _strict: bool

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        if _is_compiling() or named or not inputs or (_is_tracing() and not self._strict):
            return self._original(*inputs, **named)
        return fuser.run((self._original,), inputs, self._strict)

    def __prepare_scriptable__(self) -> Any:
        prepare = getattr(self._original, "__prepare_scriptable__", None)
        return prepare() if prepare else self._original


def accelerated(pipeline: Any, strict: bool) -> Any:
    recipe = recipe_for(type(pipeline))
    if recipe is None:
        return None
    result = twin.twin_of(pipeline, strict, before=(Fusing,))
    # Inside another pipeline it fuses with its neighbours, unless that would lose its strictness.
    BY_CLASS[type(result)] = None if strict else Container(lambda step: (step._original,), recipe.v2)
    return result
