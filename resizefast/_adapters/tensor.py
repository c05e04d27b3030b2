"""PyTorch tensors: HW or ...CHW. Imported only once the caller has handed one over."""

import sys
from typing import Any

import torch

from resizefast._adapters import base
from resizefast._adapters.base import ONE_IMAGE, Pixels
from resizefast._adapters.overlap import Memory, check_apart

KIND = "tensor"

_Tensor = torch.Tensor
_UINT8 = torch.uint8
_STRIDED = torch.strided
_CPU = torch.device("cpu")
_empty_strided = torch.empty_strided
_is_compiling = torch.compiler.is_compiling
_is_tracing = torch._C._is_tracing
_dispatch_modes = torch._C._len_torch_dispatch_stack
_functorch_level = torch._C._functorch.peek_interpreter_stack
_unpack_dual = torch.autograd.forward_ad.unpack_dual
_as_plain_tensors = torch._C.DisableTorchFunctionSubclass


def is_recording() -> bool:
    """Say whether compile, trace, export or vmap is watching: none of them would see a call into C."""
    return _is_compiling() or _is_tracing() or _dispatch_modes() > 0 or _functorch_level() is not None


def is_transformed() -> bool:
    """Say whether vmap or another of torch.func's transforms is running, outside the compiler."""
    return not _is_compiling() and _functorch_level() is not None


def tv_kind(image: Any) -> str | None:
    """Return "Image", "Video" or "Mask" for exactly those types of torchvision."""
    module, kind = sys.modules.get("torchvision.tv_tensors"), type(image)
    return kind.__name__ if module and kind in (module.Image, module.Video, module.Mask) else None


def plain(image: Any) -> Any:
    """Return the same memory as a plain tensor, whose attributes are many times faster to read."""
    if type(image) is _Tensor:
        return image
    with _as_plain_tensors():
        return image.as_subclass(_Tensor)


def memory_of(tensor: Any) -> Memory:
    item, strides = tensor.element_size(), tensor.stride()
    return tensor.data_ptr(), tensor.shape, strides if item == 1 else [stride * item for stride in strides], item


def _holds_its_values(tensor: Any) -> bool:
    return tensor.is_cpu and tensor.layout is _STRIDED and not tensor.is_nested


def _is_plain_data(tensor: Any) -> bool:
    if tensor.requires_grad or tensor.is_quantized or tensor.is_conj() or tensor.is_neg():
        return False
    return _unpack_dual(tensor).tangent is None


def read(image: Any, layout: str | None, picks: bool) -> Pixels | None:
    if is_recording():
        return None
    if type(image) is not _Tensor:
        if not tv_kind(image):
            return None
        image = plain(image)
    is_bytes = image.dtype is _UINT8
    if not (_holds_its_values(image) and (is_bytes or (picks and _is_plain_data(image)))):
        return None
    shape = image.shape
    if is_bytes and layout is None and len(shape) == 3 and shape[0] <= 4:  # the usual case, in few steps
        channels, height, width = shape
        along, down, across = image.stride()
        return (image.data_ptr(), 0, height, width, channels, 1, down, across, along, 0), ONE_IMAGE, image
    return base.strided(*memory_of(image), base.channels_last(KIND, shape, layout, False), image)


def allocate(shape: tuple[int, ...], dtype: Any, interleaved: bool = False) -> Any:
    """Return a dense tensor; an `interleaved` ...CHW one has its channels last in memory."""
    strides, step = [0] * len(shape), 1
    for axis in (-3, -1, -2, *range(-4, -len(shape) - 1, -1)) if interleaved else range(-1, -len(shape) - 1, -1):
        strides[axis] = step
        step *= shape[axis] or 1
    return _allocate_strided(shape, strides, dtype)


def _allocate_strided(shape: tuple[int, ...], strides: Any, dtype: Any) -> Any:
    try:
        return _empty_strided(shape, strides, dtype=dtype, device=_CPU)
    except RuntimeError:
        raise base.too_large(shape, dtype.itemsize) from None


def create(like: Any, layout: str | None, height: int, width: int) -> Pixels:
    """As in torchvision, the result is channels-last if the source is: densely so, if it is one image."""
    like = plain(like)
    shape, dtype, last = like.shape, like.dtype, layout == "HWC"
    interleaved = False
    if len(shape) > 2 and not last:
        channels = shape[-3]
        interleaved = channels > 1 and like.stride()[-3:] == (1, shape[-1] * channels, channels)
        if len(shape) == 3 and dtype is _UINT8:
            along, down, across = strides = (
                (1, width * channels, channels) if interleaved else (height * width, width, 1)
            )
            result = _allocate_strided((channels, height, width), strides, dtype)
            return (result.data_ptr(), 0, height, width, channels, 1, down, across, along, 0), ONE_IMAGE, result
        if channels > 1 and max(shape[:-3], default=1) > 1:
            along, down, across = like.stride()[-3:]
            interleaved = interleaved or 0 < along < across < down
    result = allocate(base.resized_shape(shape, last, height, width), dtype, interleaved)
    return base.strided(*memory_of(result), last, result)


def wrap(out: Any, like: Any, layout: str | None, height: int, width: int) -> Pixels:
    if type(out) is not _Tensor and not tv_kind(out):
        raise TypeError(f"out is a {type(out).__name__}; for a tensor, pass a tensor")
    out, like, last = plain(out), plain(like), layout == "HWC"
    if not (_holds_its_values(out) and _is_plain_data(out)):
        raise ValueError("out must be a dense CPU tensor that needs no gradient; pass one, or drop out")
    base.check_out(out.shape, out.dtype, base.resized_shape(like.shape, last, height, width), like.dtype)
    check_apart(memory_of(out), memory_of(like))
    torch.autograd.graph.increment_version(out)  # so that autograd notices, as after any in-place operation
    return base.strided(*memory_of(out), last, out)


def finish(owner: Any, like: Any) -> Any:
    return owner if type(like) is _Tensor else owner.as_subclass(type(like))
