"""The images that go into preprocess(), and the one array that comes out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from resizefast._adapters import adapter_for, array, base
from resizefast._adapters.base import Adapter, Pixels
from resizefast._adapters.overlap import Memory, check_apart
from resizefast._engine.view import CHANNELS, HEIGHT, MAX_SIDE, ORIGIN, ROW_STRIDE, ROWS, WIDTH, View
from resizefast._ops import arguments

# The modes whose bytes in memory are the values that an array of the image holds.
PLAIN_MODES = frozenset(("L", "RGB", "RGBA", "LA", "CMYK", "YCbCr", "HSV", "RGBX", "RGBa", "La"))
ALPHA_MODES = ("RGBA", "LA")
DOUBLED_MODES = ("LA", "La")  # kept as L, L, L, A

_NUMPY_DTYPES = {name: np.dtype(name) for name in ("float32", "float16", "uint8")}


def two_bands(view: View) -> View:
    return view[ORIGIN], view[ROWS], view[HEIGHT], view[WIDTH], 2, 1, view[ROW_STRIDE], 4, 3, 0


def read_bands(adapter: Adapter, image: Any, layout: str | None = None) -> Pixels:
    """Return a PIL image's pixels with one channel for each band."""
    image.load()
    mode = image.mode
    pixels = adapter.read(image, layout, False) if mode in PLAIN_MODES else None
    if pixels is None:
        holds = "palette indices" if mode in ("P", "PA") else "no plain 8-bit values"
        raise ValueError(f"a mode {mode} image holds {holds}; convert it first, as with .convert('RGB')")
    return (two_bands(pixels[0]), pixels[1], pixels[2]) if mode in DOUBLED_MODES else pixels


def read(adapter: Adapter, image: Any, layout: str | None) -> tuple[View, Sequence[int], Any, tuple[int, ...]] | None:
    """Return an image's pixels and its leading axes, or None for a tensor that torch must work on."""
    if adapter.KIND == "PIL image":
        view, offsets, owner = read_bands(adapter, image, layout)
        leading = ()
    else:
        if adapter is array and image.dtype != np.uint8:
            raise TypeError(f"the image has dtype {image.dtype}, but preprocess takes uint8; convert it first")
        pixels = adapter.read(image, layout, False)
        if pixels is None:
            return None
        view, offsets, owner = pixels
        leading = () if owner.ndim < 4 else tuple(owner.shape[:-3])
    if not (0 < view[HEIGHT] <= MAX_SIDE and 0 < view[WIDTH] <= MAX_SIDE and 0 < view[CHANNELS] <= MAX_SIDE):
        arguments.check_source(view)
    return view, offsets, owner, leading


def create(adapter: Any, shape: tuple[int, ...], dtype: str, last: bool) -> Pixels:
    """Return new memory: a tensor for tensors, and an array for the rest."""
    if adapter.KIND == "tensor":
        result = adapter.allocate(shape, getattr(adapter.torch, dtype))
        memory: Memory = adapter.memory_of(result)
        return base.strided(*memory, last, result)
    if dtype not in _NUMPY_DTYPES:
        raise ValueError("NumPy has no bfloat16; pass tensors, or a bfloat16 tensor as out, or use float16")
    result = array.allocate(shape, _NUMPY_DTYPES[dtype])
    return base.strided(*array.memory_of(result), last, result)


def wrap(out: Any, shape: tuple[int, ...], dtype: str, last: bool, adapter: Any, sources: Sequence[Any]) -> Pixels:
    """Check the caller's array or tensor, which may be either whatever the images are."""
    own: Any = adapter_for(out, "out") if hasattr(out, "shape") else None
    if own is array:
        if not out.flags.writeable:
            raise ValueError("out is read-only; pass a writeable array")
    elif own is None:
        raise TypeError(f"out is a {type(out).__name__}; pass a NumPy array or a tensor")
    elif own.read(out, "CHW", True) is None:
        raise ValueError("out must be a dense CPU tensor that needs no gradient and is not traced; or drop out")
    else:
        out = own.plain(out)
    name = dtype if own is array and out.dtype is _NUMPY_DTYPES.get(dtype) else str(out.dtype).removeprefix("torch.")
    base.check_out(out.shape, name, shape, dtype)
    memory: Memory = own.memory_of(out)
    if adapter.KIND == "PIL image":
        check_apart(memory, (0, (1,), (1,), 1))  # against itself only
    else:
        for source in sources:
            check_apart(memory, adapter.memory_of(source))
    if own is not array:
        own.torch.autograd.graph.increment_version(out)
    return base.strided(*memory, last, out)
