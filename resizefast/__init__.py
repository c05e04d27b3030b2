"""Resize and transform images: the bytes of the library that you replace, several times faster."""

from typing import TYPE_CHECKING

from resizefast._info import info
from resizefast._loading import load as _load
from resizefast._ops.resize import resize
from resizefast._version import VERSION as __version__

if TYPE_CHECKING:
    from resizefast import cv2 as cv2
    from resizefast import pil as pil
    from resizefast import transforms as transforms
    from resizefast._fusion import accelerate, explain
    from resizefast._ops.files import decode
    from resizefast._ops.files import open as open
    from resizefast._ops.preprocess import letterbox_region, preprocess
    from resizefast._ops.warp import rotate, warp
    from resizefast._patch import patch, unpatch

# `open` is left out, as `import *` would hide the built-in one.
__all__ = [
    "__version__",
    "accelerate",
    "decode",
    "explain",
    "info",
    "letterbox_region",
    "patch",
    "preprocess",
    "resize",
    "rotate",
    "unpatch",
    "warp",
]

# These load on first use: the submodules need their peers, and the rest would slow every worker's start.
_SUBMODULES = ("cv2", "pil", "transforms")
_FUNCTIONS = {
    "open": "_ops.files",
    "decode": "_ops.files",
    "preprocess": "_ops.preprocess",
    "letterbox_region": "_ops.preprocess",
    "warp": "_ops.warp",
    "rotate": "_ops.warp",
    "accelerate": "_fusion",
    "explain": "_fusion",
    "patch": "_patch",
    "unpatch": "_patch",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_FUNCTIONS})


if not TYPE_CHECKING:  # a type checker would take any misspelt name for valid

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return _load(f".{name}")
        if name in _FUNCTIONS:
            function = globals()[name] = getattr(_load(f".{_FUNCTIONS[name]}"), name)
            return function
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
