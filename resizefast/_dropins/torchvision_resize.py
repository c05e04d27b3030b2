"""torchvision's resizing functionals."""

import warnings
from typing import Any

from PIL import Image

from resizefast._adapters import Adapter, pil, tensor
from resizefast._adapters.source import Source
from resizefast._declined import Declined
from resizefast._engine.view import Rect
from resizefast._peers import torchvision
from resizefast._plan import arguments, job

_BILINEAR = Image.Resampling.BILINEAR
_WHOLE_NUMBERS = frozenset(map(tensor.dtype_named, ("uint8", "bool", "int8", "int16", "int32", "int64")))


def _describe(image: Any, v2: bool) -> tuple[Adapter, Source]:
    if isinstance(image, Image.Image):
        size = image.size
        source = pil.describe(image)
        if type(image).resize is not Image.Image.resize or image.size != size:
            raise Declined("the image has a resize of its own, or loading has changed its size")
        return pil, source
    if not (v2 and isinstance(image, tensor.Tensor)):
        raise Declined("it gets no image that the kernels resize")
    tensor.check_unwatched()
    try:
        source = tensor.describe(image, "CHW")
    except ValueError:
        raise Declined("the tensor has too few dimensions") from None
    if source.dtype not in _WHOLE_NUMBERS or (source.is_flat and not source.labels) or 0 in source.leading:
        raise Declined("the tensor holds floats, no channels or no images")
    return tensor, source


def _new_size(height: int, width: int, size: Any, max_size: Any, v2: bool) -> tuple[int, int]:
    is_pair = isinstance(size, list | tuple) and len(size) == 2
    if isinstance(size, list | tuple) or type(size) is int or (v2 and size is None and type(max_size) is int):
        try:
            new_size = arguments.output_size(height, width, tuple(size) if type(size) is list else size, max_size)
            if new_size != (height, width) and (is_pair or 1 not in new_size):  # perhaps 0, which torchvision refuses
                return new_size
        except (TypeError, ValueError):
            pass
    raise Declined("it keeps the size, or its size is not understood")


def _resize(
    image: Any, window: Rect | None, size: Any, interpolation: Any, max_size: Any, antialias: Any, v2: bool
) -> Any:
    adapter, source = _describe(image, v2)
    convention = torchvision.choose(source.kind, source.labels, interpolation, antialias, v2, window is not None)
    if window and not (all(type(each) is int for each in window) and window.lies_in(source.height, source.width)):
        raise Declined("its crop reaches outside the image")
    height, width = _new_size((window or source).height, (window or source).width, size, max_size, v2)
    resizing, output = job.resizing(adapter, source, height, width, convention, source.has_alpha, window)
    try:
        result = job.run(resizing, source.locate(image), output, image)
    except MemoryError:
        raise Declined("torch has its own exception for a result that is too large") from None
    if antialias is False and adapter is pil:  # in torchvision's words, which users' filters match
        message = "Anti-alias option is always applied for PIL Image input. Argument antialias is ignored."
        warnings.warn(message, stacklevel=2)
    return result


def v2_resize(inpt: Any, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = True) -> Any:
    return _resize(inpt, None, size, interpolation, max_size, antialias, True)


def v1_resize(img: Any, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = True) -> Any:
    return _resize(img, None, size, interpolation, max_size, antialias, False)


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
    return _resize(inpt, Rect(top, left, height, width), size, interpolation, None, antialias, True)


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
    return _resize(img, Rect(top, left, height, width), size, interpolation, None, antialias, False)
