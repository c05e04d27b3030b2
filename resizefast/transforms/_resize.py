"""torchvision's resizing functionals, argument for argument. None means that torchvision must resize, or refuse."""

import functools
import warnings
from typing import Any

import torch
from PIL import Image
from torchvision import tv_tensors

from resizefast._adapters import base, tensor
from resizefast._conventions import NEAREST_NAMES, Convention
from resizefast._engine.resample import run, run_batch
from resizefast._engine.view import CHANNEL_STRIDE, ITEM, MAX_SIDE, PIXEL_STRIDE, is_dense_interleaved
from resizefast._ops import arguments
from resizefast._peers import pillow, torchvision
from resizefast._pil.resize import Window, try_resize

Size = tuple[int, int]  # height, width

_Tensor, _Mask, _PILImage = torch.Tensor, tv_tensors.Mask, Image.Image
_TENSOR_TYPES = frozenset((_Tensor, tv_tensors.Image, tv_tensors.Video, _Mask))
_UINT8, _STRIDED = torch.uint8, torch.strided
_LABEL_TYPES = frozenset((torch.bool, torch.int8, torch.int16, torch.int32, torch.int64))
_CPU = torch.device("cpu")
_BILINEAR = Image.Resampling.BILINEAR
_empty_strided = torch.empty_strided


def _new_size(height: int, width: int, size: Any, max_size: Any) -> Size | None:
    if isinstance(size, (list, tuple)):
        if len(size) == 2 and max_size is None:
            rows, columns = size
            if type(rows) is type(columns) is int:
                return (rows, columns) if 0 < rows <= MAX_SIDE and 0 < columns <= MAX_SIDE else None
    elif not (type(size) is int or (size is None and type(max_size) is int)):
        return None
    try:
        new_size = arguments.output_size(height, width, size, max_size)
    except (TypeError, ValueError):
        return None
    return None if 1 in new_size else new_size  # perhaps 0, which torchvision refuses


def _is_inside(window: Window, height: int, width: int) -> bool:
    top, left, rows, columns = window
    return (
        type(top) is type(left) is type(rows) is type(columns) is int
        and 0 <= top < top + rows <= height
        and 0 <= left < left + columns <= width
    )


@functools.lru_cache(64, typed=True)
def _pillow_filter(interpolation: Any, v2: bool) -> Any:
    name = torchvision.interpolation_name(interpolation, v2)
    return name and pillow.resampling(name)


def _resize_pil(
    image: Any, window: Window | None, size: Any, interpolation: Any, max_size: Any, antialias: Any, v2: bool
) -> Any:
    try:
        resample = _pillow_filter(interpolation, v2)
    except TypeError:  # not hashable
        return None
    if resample is None or type(image).resize is not _PILImage.resize:
        return None
    width, height = image.size
    if window:
        if not _is_inside(window, height, width):
            return None
        height, width = window[2:]
    new_size = _new_size(height, width, size, max_size) if width and height else None
    if new_size is None or new_size == (height, width):
        return None
    result = try_resize(image, new_size[::-1], resample, window=window)
    if antialias is False and result is not None:  # in torchvision's words, which users' filters match
        message = "Anti-alias option is always applied for PIL Image input. Argument antialias is ignored."
        warnings.warn(message, stacklevel=2)
    return result


@functools.lru_cache(256, typed=True)
def _tensor_method(interpolation: Any, antialias: Any, is_mask: bool, crops: bool) -> tuple[Convention, bool] | None:
    """Return the convention, and whether it only picks pixels."""
    name = torchvision.interpolation_name(interpolation, True)
    if name is None or not (antialias is None or type(antialias) is bool):
        return None
    if is_mask:
        name = "nearest" if crops else torchvision.mask_interpolation(name)
    convention = torchvision.resize_convention(name, bool(antialias))
    return (convention, name in NEAREST_NAMES) if convention else None


def _gives_channels_last(batch: Any) -> bool:
    """Say whether torch takes an NCHW tensor for channels-last, as it does if the strides rise from C to W, H and N."""
    sizes, strides = batch.shape, batch.stride()
    least = 0
    for axis in (1, 3, 2, 0):
        if strides[axis] < least or (axis == 0 and least == strides[1]):
            return False
        least = strides[axis] * sizes[axis]
    return strides[1] != 0


def _resize_batch(image: Any, convention: Convention, new_height: int, new_width: int) -> Any:
    shape = image.shape
    batch = image.reshape(-1, shape[-3] if len(shape) > 2 else 1, shape[-2], shape[-1])
    count, channels, height, width = batch.shape
    # The strides decide the result's memory format, so they must be those that torch would see.
    if count == 1 and batch.is_contiguous(memory_format=torch.channels_last):
        batch = batch.as_strided(batch.shape, (batch.numel(), *batch.stride()[1:]))
    if image.dtype is not _UINT8 and channels > 1 and batch.stride(1) <= max(batch.stride()[2:]):
        batch = batch.clone()  # packed, as by the conversion to float
    result = tensor.allocate((count, channels, new_height, new_width), image.dtype, _gives_channels_last(batch))
    source, offsets, _ = base.strided(*tensor.memory_of(batch), False, batch)
    target, target_offsets, _ = base.strided(*tensor.memory_of(result), False, result)
    wide_pixels = channels > 3 and batch.is_contiguous(memory_format=torch.channels_last)
    plan = convention.plan(height, width, new_height, new_width, wide_pixels)
    if count == 1:
        run(source, target, plan)
    else:
        run_batch(source, offsets, target, target_offsets, plan, 0, 1)
    return result.view(*shape[:-2], new_height, new_width)


def _resize_unusual(image: Any, new_size: Size, convention: Convention, picks: bool) -> Any:
    rank, dtype = image.ndim, image.dtype
    pixels = tensor.read(image, None if rank == 3 and image.shape[0] <= 4 else "CHW", picks)
    if pixels is None:
        return None
    source = pixels[0]
    height, width, channels = source[2:5]
    if not (pixels[1] and 0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE and 0 < channels <= MAX_SIDE):
        return None
    new_height, new_width = new_size

    # One image, in few steps. torchvision packs other types first, which may make them channels-last.
    if (
        rank < 4
        and height > 1
        and width > 1
        and (dtype is _UINT8 or channels == 1 or source[CHANNEL_STRIDE] > source[PIXEL_STRIDE])
    ):
        interleaved = channels > 1 and is_dense_interleaved(source)
        along, down, across = (
            (1, new_width * channels, channels) if interleaved else (new_height * new_width, new_width, 1)
        )
        if rank == 3:
            result = _empty_strided((channels, new_height, new_width), (along, down, across), dtype=dtype, device=_CPU)
        else:
            result = _empty_strided(new_size, (down, across), dtype=dtype, device=_CPU)
        item = source[ITEM]
        target = (result.data_ptr(), 0, *new_size, channels, item, down * item, across * item, along * item, 0)
        run(source, target, convention.plan(height, width, new_height, new_width, interleaved and channels > 3))
    else:
        result = _resize_batch(image, convention, new_height, new_width)
    return result


def _resize_tensor(
    inpt: Any, window: Window | None, size: Any, interpolation: Any, max_size: Any, antialias: Any
) -> Any:
    if tensor.is_recording():
        return None
    kind = type(inpt)
    image = inpt if kind is _Tensor else tensor.plain(inpt)
    dtype = image.dtype
    if not (image.is_cpu and image.layout is _STRIDED and (dtype is _UINT8 or dtype in _LABEL_TYPES)):
        return None
    try:
        method = _tensor_method(interpolation, antialias, kind is _Mask, window is not None)
    except TypeError:  # not hashable
        return None
    shape = image.shape
    if method is None or len(shape) < (2 if kind is _Mask else 3):
        return None
    convention, picks = method
    height, width = shape[-2], shape[-1]
    if window:
        if not _is_inside(window, height, width):
            return None
        top, left, height, width = window
        strides = image.stride()  # as_strided takes half the time of a slice
        start = image.storage_offset() + top * strides[-2] + left * strides[-1]
        image = image.as_strided((*shape[:-2], height, width), strides, start)
    new_size = _new_size(height, width, size, max_size) if height and width else None
    if new_size is None or new_size == (height, width):
        return None
    try:
        result = _resize_unusual(image, new_size, convention, picks)
    except MemoryError:  # torch has its own exception for that
        return None
    return result if kind is _Tensor or result is None else result.as_subclass(kind)


def v2_resize(inpt: Any, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = True) -> Any:
    if type(inpt) in _TENSOR_TYPES:
        return _resize_tensor(inpt, None, size, interpolation, max_size, antialias)
    if isinstance(inpt, _PILImage):
        return _resize_pil(inpt, None, size, interpolation, max_size, antialias, True)
    return None


def v2_resized_crop(
    inpt: Any,
    top: Any,
    left: Any,
    height: Any,
    width: Any,
    size: Any,
    interpolation: Any = _BILINEAR,
    antialias: Any = True,
) -> Any:
    if type(inpt) in _TENSOR_TYPES:
        return _resize_tensor(inpt, (top, left, height, width), size, interpolation, None, antialias)
    if isinstance(inpt, _PILImage):
        return _resize_pil(inpt, (top, left, height, width), size, interpolation, None, antialias, True)
    return None


def v1_resize(img: Any, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = True) -> Any:
    if isinstance(img, _PILImage) and size is not None:
        return _resize_pil(img, None, size, interpolation, max_size, antialias, False)
    return None


def v1_resized_crop(
    img: Any,
    top: Any,
    left: Any,
    height: Any,
    width: Any,
    size: Any,
    interpolation: Any = _BILINEAR,
    antialias: Any = True,
) -> Any:
    if isinstance(img, _PILImage):
        return _resize_pil(img, (top, left, height, width), size, interpolation, None, antialias, False)
    return None
