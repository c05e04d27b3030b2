"""What a plan knows of the image that it reads, and of the one that it writes. Neither holds pixels."""

import copy
import enum
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from resizefast._declined import Declined
from resizefast._engine.native import lib
from resizefast._engine.view import MAX_SIDE, Axis, View, view

ARRAY, TENSOR, PIL = "ndarray", "tensor", "PIL image"

# An image's address, and what keeps that memory alive.
Pixels = tuple[int, Any]


class Order(enum.IntEnum):
    """How an image lies in memory, as far as torch chooses its kernels and its results' layouts by that."""

    PLANES = enum.auto()
    PIXELS = enum.auto()  # channels last, and dense
    PIXELS_WITH_GAPS = enum.auto()  # as after a crop


PLANES, PIXELS, PIXELS_WITH_GAPS = Order


# The rf_sample of each name that the kernels know. Pillow treats its 16-bit modes apart, so they keep their names.
_SAMPLES = {
    **dict.fromkeys(("uint16", "I;16", "I;16B", "I;16N"), lib.RF_SAMPLE_UINT16),
    "int32": lib.RF_SAMPLE_INT32,
    "float32": lib.RF_SAMPLE_FLOAT32,
}
_SRGB_MODES = ("", "L", "LA", "RGB", "RGBA", "RGBX")


@functools.lru_cache(64)
def _sample_of(dtype: Any) -> tuple[str, bool]:
    """Return its name and whether its bytes are swapped. An int32 array or tensor holds labels, not light."""
    name = getattr(dtype, "name", None) or str(dtype).removeprefix("torch.")
    return name if name != "int32" else "int32 labels", not getattr(dtype, "isnative", True)


class Species:
    """All that a choice of arithmetic asks about a source. Equal ones are one object, which is the quickest key."""

    __slots__ = ("is_srgb", "kind", "labels", "sample")

    def __init__(self, kind: str, labels: str | None, sample: str, is_srgb: bool) -> None:
        self.kind, self.labels, self.sample, self.is_srgb = kind, labels, sample, is_srgb

    @property
    def is_deep(self) -> bool:
        return self.sample in _SAMPLES


species = functools.cache(Species)


class Source:
    """One form of image, which all images of that kind, shape, type and strides share."""

    # What most forms never change.
    batch: Sequence[Axis] = ()  # the leading axes
    leading: tuple[int, ...] = ()  # their lengths
    is_flat = False  # it has no axis of channels
    channels_last = False  # in its shape
    mode = ""
    has_alpha = False
    labels: str | None = None  # for a mask or a palette, the nearest that it takes in place of any filter
    order: Order = PLANES
    is_regular = True  # its memory is in CHW or HWC order
    closes_gaps = True  # it counts as its dense copy, except for the layout of a result
    tensor_type: Any = None
    is_file = False  # its pixels are a jpeg.File
    kernel: Any = staticmethod(lib.rf_resize)

    def __init__(self, kind: str, view: View, dtype: Any, locate: Callable[[Any], Pixels], sample: str = "") -> None:
        self.kind, self.view, self.dtype, self.locate = kind, view, dtype, locate
        self.height, self.width, self.channels, self.item = view.height, view.width, view.channels, view.item
        self.bands = self.channels  # Pillow keeps two bands in four channels
        name, swapped = _sample_of(dtype)
        self.sample = sample or name
        self.holds_bytes = name == "uint8"
        if self.sample in _SAMPLES:
            view.sample, view.swapped = _SAMPLES[self.sample], swapped
        if not (0 < self.height <= MAX_SIDE and 0 < self.width <= MAX_SIDE and 0 < self.channels <= MAX_SIDE):
            raise Declined(f"the image is empty, or has a side of over {MAX_SIDE:,}")

    @property
    def images(self) -> int:
        return math.prod(self.leading)

    @functools.cached_property
    def species(self) -> Species:
        return species(self.kind, self.labels, self.sample, self.holds_bytes and self.mode in _SRGB_MODES)

    @functools.cached_property
    def thrice(self) -> "Source":
        """A source of one channel, read as three equal ones."""
        repeated, one = copy.copy(self), self.view
        row_stride = None if one.by_rows else one.row_stride
        repeated.view = view(self.height, self.width, 3, self.item, row_stride, one.pixel_stride, 0)
        repeated.channels = repeated.bands = 3
        return repeated

    def order_of_result(self, order: Order) -> Order:
        """torch keeps channels last for a batch, and for one image only if that is dense."""
        return order if order is not PIXELS_WITH_GAPS else PIXELS if self.images > 1 else PLANES


class Output:
    """One form of result."""

    view: View
    batch: Sequence[Axis] = ()
    is_shared = True  # among calls, as it holds no memory of the caller's

    def new(self, like: Any) -> Pixels:
        """Return unset memory. `like` is the image that it is made from."""
        raise NotImplementedError

    def finish(self, owner: Any, like: Any) -> Any:
        """Return what the caller gets, once the memory has been written."""
        return owner


def too_large(shape: Sequence[int], item: int) -> MemoryError:
    size = math.prod(shape) * item
    return MemoryError(f"a result of shape {tuple(shape)} needs {size:,} bytes, which is too many; ask for less")
