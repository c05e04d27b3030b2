"""Resize and transform uint8 images: the bytes of the library that you replace, several times faster."""

from importlib import import_module as _import_module

from resizefast._info import info
from resizefast._ops.resize import resize
from resizefast._version import VERSION as __version__

# Loaded on first use, as most of them need a peer.
_SUBMODULES = ("pil", "transforms")
_FUNCTIONS = {
    "preprocess": "_ops.preprocess",
    "letterbox_region": "_ops.preprocess",
    "warp": "_ops.warp",
    "rotate": "_ops.warp",
    "accelerate": "_fusion",
    "explain": "_fusion",
    "patch": "_patch",
    "unpatch": "_patch",
}

__all__ = ["__version__", "info", "resize"]


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return _import_module(f"{__name__}.{name}")
    if name in _FUNCTIONS:
        function = globals()[name] = getattr(_import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
        return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
