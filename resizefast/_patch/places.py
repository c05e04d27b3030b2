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

# For each function: our drop-in for it, and the parameters after the first that this knows.
Functions = dict[str, tuple[str, str]]

_PILLOW_METHODS: Functions = {
    "resize": ("pillow_resize:resize", "size resample box reducing_gap"),
    "convert": ("pillow_convert:convert", "mode matrix dither palette colors"),
    "reduce": ("pillow_reduce:reduce", "factor box"),
    "transform": ("pillow_warps:transform", "size method data resample fill fillcolor"),
    "rotate": ("pillow_warps:rotate", "angle resample expand center translate fillcolor"),
    "filter": ("pillow_colour:filter", "filter"),
}
_IMAGE_OPS: Functions = {
    "autocontrast": ("pillow_colour:autocontrast", "cutoff ignore mask preserve_tone"),
    "equalize": ("pillow_colour:equalize", "mask"),
    "invert": ("pillow_colour:invert", ""),
    "posterize": ("pillow_colour:posterize", "bits"),
    "solarize": ("pillow_colour:solarize", "threshold"),
}
_ENHANCERS = ("Brightness", "Color", "Contrast", "Sharpness")
# v1, timm and transformers resize through v2's functionals or through Pillow.
# Warps of tensors are not here, as ours may differ from torchvision's in a few values.
_V2_RESIZES: Functions = {
    "resize": ("torchvision_resize:v2_resize", "size interpolation max_size antialias"),
    "resized_crop": ("torchvision_resize:v2_resized_crop", "top left height width size interpolation antialias"),
}
_COLOURS = {
    **{f"adjust_{name}": f"{name}_factor" for name in ("brightness", "contrast", "saturation", "hue", "sharpness")},
    "rgb_to_grayscale": "num_output_channels",
    "solarize": "threshold",
    "autocontrast": "",
    "equalize": "",
    "gaussian_blur": "kernel_size sigma",
}
_V1_COLOURS: Functions = {name: (f"torchvision_colour:v1_{name}", rest) for name, rest in _COLOURS.items()}
_V2_COLOURS: Functions = {name: (f"torchvision_colour:v2_{name}", rest) for name, rest in _COLOURS.items()}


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
    """One function of a peer, kept under `key` in a dict, a class or a module. Ours falls back on it."""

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
        self._ours.__prepare_scriptable__ = lambda: self._theirs
        self._is_active = True
        self._put(self._ours)
        return True

    def remove(self) -> None:
        self._is_active = False  # for whoever has kept or wrapped ours meanwhile
        if self._current() is self._ours:
            self._put(self._theirs)


def _in(title: str, holder: Any, functions: Functions, is_compiling: Callable[[], bool] = bool) -> list[Replacement]:
    return [
        Replacement(f"{title}.{name}", holder, name, _takes(vars(holder).get(name), parameters), drop_in, is_compiling)
        for name, (drop_in, parameters) in functions.items()
    ]


def _in_image_enhance() -> list[Replacement]:
    module, start = sys.modules["PIL.ImageEnhance"], {"__init__": ("pillow_colour:begin_enhancing", "image")}
    return [each for name in _ENHANCERS for each in _in(f"PIL's {name}", getattr(module, name), start)]


def _in_v1() -> list[Replacement]:
    module, is_compiling = sys.modules["torchvision.transforms.functional"], sys.modules["torch"].compiler.is_compiling
    return _in("torchvision's functional", module, _V1_COLOURS, is_compiling)


def _in_v2() -> list[Replacement]:
    """v2's classes and functionals both find their kernel in a private registry, which TorchScript never reads."""
    torch, types = sys.modules["torch"], sys.modules["torchvision.tv_tensors"]
    functionals = sys.modules["torchvision.transforms.v2"].functional
    registry = getattr(getattr(functionals, "_utils", None), "_KERNEL_REGISTRY", {})
    is_compiling = torch.compiler.is_compiling
    replacements = []
    for name, (drop_in, parameters) in (_V2_RESIZES | _V2_COLOURS).items():
        functional = getattr(functionals, name, None)
        kernels, fits = registry.get(functional, {}), _takes(functional, parameters)
        replacements += [
            Replacement(f"torchvision's v2 {name}", kernels, kind, fits, drop_in, is_compiling)
            for kind in (torch.Tensor, types.Image, types.Video, types.Mask, sys.modules["PIL.Image"].Image)
            if name in _V2_RESIZES or (kind in kernels and kind is not types.Mask)
        ]
    return replacements


# What to replace once each of these modules is loaded.
BY_MODULE: dict[str, Callable[[], list[Replacement]]] = {
    "PIL.Image": lambda: _in("PIL's Image", sys.modules["PIL.Image"].Image, _PILLOW_METHODS),
    "PIL.ImageOps": lambda: _in("PIL's ImageOps", sys.modules["PIL.ImageOps"], _IMAGE_OPS),
    "PIL.ImageEnhance": _in_image_enhance,
    "torchvision.transforms.functional": _in_v1,
    "torchvision.transforms.v2": _in_v2,
}
