"""Where the peers look up the code that we replace.

This may run while one of our own modules is half imported, and is itself importing the peer. So it names our code,
and imports it only at the first call.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from resizefast._dropins import attempt
from resizefast._loading import load
from resizefast._peers import probe

# Each method of PIL's Image, our drop-in for it, and the parameters that this knows.
_PILLOW_METHODS = {
    "resize": ("pillow_resize:resize", "size resample box reducing_gap"),
    "convert": ("pillow_convert:convert", "mode matrix dither palette colors"),
    "reduce": ("pillow_reduce:reduce", "factor box"),
    "transform": ("pillow_warps:transform", "size method data resample fill fillcolor"),
    "rotate": ("pillow_warps:rotate", "angle resample expand center translate fillcolor"),
}
# The same for v2's functionals. v1, timm and transformers resize through these or through Pillow.
# Warps of tensors are not here, as ours may differ from torchvision's in a few values.
_V2_FUNCTIONALS = {
    "resize": ("torchvision_resize:v2_resize", "size interpolation max_size antialias"),
    "resized_crop": ("torchvision_resize:v2_resized_crop", "top left height width size interpolation antialias"),
}


def _load(drop_in: str) -> Callable[..., Any]:
    module, name = drop_in.split(":")
    return getattr(load(f"._dropins.{module}"), name)


def _takes(function: Any, parameters: str) -> bool:
    """Say whether a function takes an image and then these, or else anything, as another library's wrapper may."""
    try:
        found = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return False
    takes_anything = any(each.kind is each.VAR_POSITIONAL for each in found)
    return takes_anything or [each.name for each in found[1:]] == parameters.split()


class Replacement:
    """One function of a peer, kept under `key` in a dict or a class. Ours falls back on it."""

    def __init__(
        self, title: str, holder: Any, key: Any, fits: bool, drop_in: str, is_compiling: Callable[[], bool] = bool
    ) -> None:
        self.title, self._holder, self._key = title, holder, key
        theirs: Any = self._current() if fits else None
        self._theirs = theirs
        self._is_active = False
        loaded: Callable[..., Any] | None = None

        def ours(*args: Any, **kwargs: Any) -> Any:
            nonlocal loaded
            if not (args and self._is_active) or is_compiling() or probe.is_running.get():
                return theirs(*args, **kwargs)
            if loaded is None:
                loaded = _load(drop_in)
            return attempt(loaded, theirs, *args, **kwargs)

        self._ours: Any = ours

    def _current(self) -> Any:
        return (self._holder if isinstance(self._holder, dict) else vars(self._holder)).get(self._key)

    def _put(self, function: Any) -> None:
        if isinstance(self._holder, dict):
            self._holder[self._key] = function
        else:
            setattr(self._holder, self._key, function)

    def install(self) -> bool:
        if self._theirs is None:
            return False
        functools.update_wrapper(self._ours, self._theirs)
        self._ours._resizefast_original = getattr(self._theirs, "_resizefast_original", self._theirs)
        self._is_active = True
        self._put(self._ours)
        return True

    def remove(self) -> None:
        self._is_active = False  # for whoever has kept or wrapped ours meanwhile
        if self._current() is self._ours:
            self._put(self._theirs)


def in_pillow() -> list[Replacement]:
    image = sys.modules["PIL.Image"].Image
    return [
        Replacement(f"PIL's Image.{name}", image, name, _takes(vars(image).get(name), parameters), drop_in)
        for name, (drop_in, parameters) in _PILLOW_METHODS.items()
    ]


def in_torchvision() -> list[Replacement]:
    """v2's classes and functionals both find their kernel in a private registry, which TorchScript never reads."""
    torch, types = sys.modules["torch"], sys.modules["torchvision.tv_tensors"]
    functionals = sys.modules["torchvision.transforms.v2"].functional
    registry = getattr(getattr(functionals, "_utils", None), "_KERNEL_REGISTRY", {})
    is_compiling = torch.compiler.is_compiling
    replacements = []
    for name, (drop_in, parameters) in _V2_FUNCTIONALS.items():
        functional = getattr(functionals, name, None)
        kernels, fits = registry.get(functional, {}), _takes(functional, parameters)
        replacements += [
            Replacement(f"torchvision's v2 {name}", kernels, kind, fits, drop_in, is_compiling)
            for kind in (torch.Tensor, types.Image, types.Video, types.Mask, sys.modules["PIL.Image"].Image)
        ]
    return replacements
