"""Arrays, tensors and PIL images to and from the engine's views."""

import sys
from importlib import import_module

import numpy as np

from resizefast._adapters import array
from resizefast._adapters.base import Adapter

BY_TYPE: dict[type, Adapter] = {np.ndarray: array}

_LIBRARIES = (("numpy", "ndarray", "array"), ("torch", "Tensor", "tensor"), ("PIL.Image", "Image", "pil"))


def adapter_for(image: object, argument: str = "img") -> Adapter:
    """Find the adapter without importing a library: the caller has loaded the one that made the image."""
    kind = type(image)
    if kind in BY_TYPE:
        return BY_TYPE[kind]
    if isinstance(image, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError(f"{argument} is a masked array, whose mask would be lost; resize its data and its mask apart")
    for library, base_class, module in _LIBRARIES:
        if isinstance(image, getattr(sys.modules.get(library), base_class, ())):
            adapter = BY_TYPE[kind] = import_module(f"{__name__}.{module}")
            return adapter
    raise TypeError(
        f"{argument} is a {kind.__name__}; pass a NumPy array, a torch tensor or a PIL image "
        "(PIL.Image.open reads a file, and numpy.asarray converts a list)"
    )
