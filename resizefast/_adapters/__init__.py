"""Each kind of image as a Source, and each kind of result as an Output."""

import sys
from typing import Any, Protocol

import numpy as np

from resizefast._adapters import array
from resizefast._adapters.source import Order, Output, Source
from resizefast._loading import load


class Adapter(Protocol):
    """A module of this folder."""

    KIND: str

    def labels_of(self, image: Any) -> str | None:
        """Return what `Source.labels` would be."""

    def describe(self, image: Any, layout: str | None) -> Source:
        """Raise Declined for an image that the kernels cannot read."""

    def output_like(self, source: Source, height: int, width: int, order: Order) -> Output:
        """Return a result of the source's kind, at this size."""

    def given_like(self, out: Any, wanted: Any, like: Any) -> Output:
        """Return the caller's `out` in place of the output that is `wanted` for the image `like`."""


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
            adapter = BY_TYPE[kind] = load(f"._adapters.{module}")
            return adapter
    raise TypeError(
        f"{argument} is a {kind.__name__}; pass a NumPy array, a torch tensor or a PIL image "
        "(PIL.Image.open reads a file, and numpy.asarray converts a list)"
    )
