"""How torch and torchvision spell the steps that can wait."""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from resizefast._adapters import huge_pages, tensor
from resizefast._adapters.source import TENSOR, too_large
from resizefast._declined import Declined
from resizefast._fusion.transformers import layouts, pixels
from resizefast._fusion.transformers.arrays import DeferredArray
from resizefast._fusion.transformers.deferred import Deferred, methods, real
from resizefast._fusion.transformers.layouts import integers
from resizefast._lazy.image import whole
from resizefast._loading import load

_CPU = torch.device("cpu")
_DTYPES = {np.dtype(name): getattr(torch, name) for name in ("bool", "uint8", "int32", "int64", "float32", "float16")}
_ITEM_TYPES = {dtype: item_type for item_type, dtype in _DTYPES.items()}


def _memory(owner: Any, shape: Sequence[int], strides: Any, item_type: np.dtype[Any]) -> NDArray[Any]:
    """Unlike `numpy()`, this leaves the tensor resizable."""
    layout = {"shape": tuple(shape), "strides": strides, "typestr": item_type.str, "data": (owner.data_ptr(), False)}
    return np.asarray(SimpleNamespace(__array_interface__=layout, owner=owner))


def borrowed(image: Any, copies: bool) -> Any:
    if tensor.describe(image, "CHW").dtype is not torch.uint8:
        raise Declined(f"it gets a {image.dtype} tensor")
    return pixels.borrowed(DeferredTensor, image, _memory(image, image.shape, image.stride(), np.dtype("B")), copies)


def _is_planar(x: Deferred) -> bool:
    """Say whether its last axis is its innermost: torch then never gives it a result with channels last."""
    steps = [step for length, step in zip(x.shape, x.steps, strict=True) if length > 1]
    return all(step > steps[-1] or not step for step in steps[:-1])


def _planar(x: Any) -> Any:
    if type(x) is not DeferredTensor or not (x.is_dense() or _is_planar(x)):
        raise Declined("it gets a tensor that exists already, or has its channels last")
    return x


def _to(x: Any, *args: Any, **kwargs: Any) -> Any:
    for each in (*args, *kwargs.values()):
        if each not in (None, x.dtype, _CPU, "cpu"):
            raise Declined(f"it goes to {each}")
    return x


def _expand(x: Any, *shape: Any) -> Any:
    new = integers(shape)
    return layouts.expanded(x, [x.shape[axis - len(new)] if n == -1 else n for axis, n in enumerate(new)])


def _flatten(x: Any, start_dim: int = 0, end_dim: int = -1) -> Any:
    axes = range(x.ndim)
    return layouts.reshaped(x, (*x.shape[: axes[start_dim]], -1, *x.shape[axes[end_dim] + 1 :]))


def _repeat(x: Any, *counts: Any) -> Any:
    times = integers(counts)
    pairs = list(zip(times, (1,) * (len(times) - x.ndim) + tuple(x.shape), strict=True))
    spread = layouts.reshaped(x, [length for _, own in pairs for length in (1, own)])
    repeated = layouts.expanded(spread, [length for pair in pairs for length in pair])
    return DeferredTensor(list(map(math.prod, pairs)), x.item_type, repeated.pieces())


def _squeeze(x: Any, dim: int) -> Any:
    return layouts.indexed(x, (*[slice(None)] * range(x.ndim)[dim], 0 if x.shape[dim] == 1 else slice(None)))


def _transpose(x: Any, dim0: int, dim1: int) -> Any:
    axes = list(range(x.ndim))
    axes[dim0], axes[dim1] = axes[dim1], axes[dim0]
    return layouts.permuted(x, axes)


def _unfold(x: Any, dimension: int, size: int, step: int) -> Any:
    axis = range(x.ndim)[dimension]
    if size != step:
        raise Declined("its windows overlap")
    cut = layouts.reshaped(x, (*x.shape[:axis], -1, size, *x.shape[axis + 1 :]), False)
    return layouts.axis_moved(cut, axis + 1, -1)


@methods(
    __getitem__=layouts.indexed,
    __setitem__=layouts.assign,
    clone=lambda x: layouts.copied(x, True),
    contiguous=layouts.contiguous,
    dim=lambda x: x.ndim,
    expand=_expand,
    flatten=_flatten,
    float=lambda x: _to(x, torch.float32),
    numpy=lambda x: x.viewed(x.shape, x.pieces(), x.steps, DeferredArray),
    permute=lambda x, *axes: layouts.permuted(x, integers(axes)),
    repeat=_repeat,
    reshape=lambda x, *shape: layouts.reshaped(x, integers(shape)),
    size=lambda x, dim=slice(None): x.shape[dim],
    squeeze=_squeeze,
    to=_to,
    transpose=_transpose,
    unfold=_unfold,
    unsqueeze=lambda x, dim: layouts.unsqueezed(x, dim),
    view=lambda x, *shape: layouts.reshaped(x, integers(shape), False),
)
class DeferredTensor(Deferred):
    __slots__ = ()

    real_type, shape_type, device = torch.Tensor, torch.Size, _CPU

    @property
    def dtype(self) -> Any:
        return _DTYPES[self.item_type]

    @staticmethod
    def allocate(shape: Sequence[int], steps: Sequence[int], item_type: np.dtype[Any]) -> tuple[Any, NDArray[Any]]:
        try:
            result = torch.empty_strided(shape, steps, dtype=_DTYPES[item_type], device=_CPU)
        except RuntimeError:
            raise too_large(shape, item_type.itemsize) from None
        huge_pages.advise(result.data_ptr(), result.nbytes)
        return result, _memory(result, [result.numel()], None, item_type)

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        why = f"{function.__name__} needs the values"
        return function(*real(args, why), **real(kwargs or {}, why))


def from_numpy(x: Any) -> Any:
    if type(x) is not DeferredArray or x.item_type not in _DTYPES or min(x.steps) < 0:
        raise Declined("it gets no deferred array")
    return x.viewed(x.shape, x.pieces(), x.steps, DeferredTensor)


def joined(tensors: Any, dim: int = 0, is_new_axis: bool = True) -> Any:
    for each in tensors if type(tensors) in (list, tuple) else ():
        _planar(each)
    return layouts.joined(tensors, dim, is_new_axis)


def _full(size: Any, fill_value: Any, *, dtype: Any, device: Any = None) -> Any:
    if device not in (None, _CPU, "cpu"):
        raise Declined(f"it goes to {device}")
    return layouts.filled(DeferredTensor, integers(size), _ITEM_TYPES[dtype or torch.get_default_dtype()], fill_value)


def _full_like(x: Any, fill_value: Any, *, dtype: Any = None, device: Any = None) -> Any:
    if type(x) is not DeferredTensor or 0 in x.steps:
        raise Declined("it gets no deferred tensor")
    result = _full(x.shape, fill_value, dtype=dtype or x.dtype, device=device)
    return result.laid_out(layouts.steps_in_order(x.shape, x.order()))


def _pad(input: Any, pad: Any, mode: str = "constant", value: Any = None) -> Any:
    if mode != "constant" or not (any(pad) or input.is_dense()):  # without padding, torch keeps the order in memory
        raise Declined(f"it pads by {mode}, or by nothing")
    widths = [pad[at : at + 2] for at in range(0, len(pad), 2)]
    return layouts.padded(_planar(input), [(0, 0)] * (input.ndim - len(widths)) + widths[::-1], value or 0)


def _pad_image(inpt: Any, padding: Any, fill: Any = None, padding_mode: str = "constant") -> Any:
    left, top, right, bottom = padding if len(padding) == 4 else [*padding] * (4 // len(padding))
    if isinstance(fill, list | tuple) and len(fill) in (1, inpt.shape[-3]) and len(set(fill)) == 1:
        fill = fill[0]
    return _pad(inpt, (left, right, top, bottom, 0, 0), padding_mode, fill)


def _crop(inpt: Any, top: int, left: int, height: int, width: int) -> Any:
    if not (0 <= top < top + height <= inpt.shape[-2] and 0 <= left < left + width <= inpt.shape[-1]):
        raise Declined("it reaches outside the image")
    if (height, width) == inpt.shape[-2:]:
        return inpt.viewed(inpt.shape, inpt.pieces(), inpt.steps)
    return layouts.indexed(inpt, (..., slice(top, top + height), slice(left, left + width)))


def _to_rgb(inpt: Any) -> Any:
    if layouts.pieces_of(inpt) and inpt.shape[-3] < 3:
        raise Declined("the image is grey")
    return inpt


@pixels.reported
def _resize(inpt: Any, size: Any, interpolation: Any = 2, antialias: Any = True) -> Any:
    if type(inpt) not in (DeferredTensor, torch.Tensor) or inpt.ndim < 3:
        raise Declined(f"it gets a {type(inpt).__name__}, and no plain tensor of images")
    convention = load("._peers.torchvision").choose(TENSOR, None, interpolation, antialias, True, False)
    height, width = whole(*size)
    if not (type(inpt) is DeferredTensor and inpt.holds_bytes() and (inpt.is_dense() or _is_planar(inpt))):
        return pixels.resized_now(inpt, (height, width), convention, False).result()
    if (height, width) == inpt.shape[-2:]:
        return inpt
    pieces = pixels.resized(inpt, (height, width), convention, False)
    return DeferredTensor((*inpt.shape[:-2], height, width), inpt.item_type, pieces)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "torch.cat": lambda tensors, dim=0: joined(tensors, dim, False),
    "torch.from_numpy": from_numpy,
    "torch.nn.functional.pad": _pad,
    "torch.ones": lambda *size, dtype=None, device=None: _full(size, 1, dtype=dtype, device=device),
    "torch.ones_like": lambda x, **options: _full_like(x, 1, **options),
    "torch.stack": lambda tensors, dim=0: joined(tensors, dim),
    "torch.zeros": lambda *size, dtype=None, device=None: _full(size, 0, dtype=dtype, device=device),
    "torch.zeros_like": lambda x, **options: _full_like(x, 0, **options),
    "torchvision.transforms.v2.functional.crop": _crop,
    "torchvision.transforms.v2.functional.grayscale_to_rgb": _to_rgb,
    "torchvision.transforms.v2.functional.pad": _pad_image,
    "torchvision.transforms.v2.functional.resize": _resize,
}
