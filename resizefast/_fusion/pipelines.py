"""Accelerates the pipelines of torchvision and timm."""

from typing import Any

import torch

from resizefast._fusion import fuser, stock
from resizefast._fusion.accelerated import sharing
from resizefast._fusion.recipes import BY_CLASS, Container, Known, known

_is_compiling = torch.compiler.is_compiling


class Fusing:
    __slots__ = ()

    _original: Any
    _strict: bool

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        if _is_compiling() or named or not inputs:
            return self._original(*inputs, **named)
        return fuser.run((self._original,), inputs, self._strict)

    def __prepare_scriptable__(self) -> Any:
        prepare = getattr(self._original, "__prepare_scriptable__", None)
        return prepare() if prepare else self._original


def accelerated(pipeline: Any, strict: bool) -> Any:
    found = known(type(pipeline))
    if found is None:
        return None
    result = sharing(pipeline, strict, before=(Fusing,))
    # Inside another pipeline it fuses with its neighbours, unless that would lose its strictness.
    unwrapped = Container(lambda step: (step._original,), found.recipe.takes_samples)
    BY_CLASS[type(result)] = None if strict else Known(unwrapped, stock.Watch(type(result), ["__call__"]))
    return result
