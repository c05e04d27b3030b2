"""How NumPy, and the Pillow back end's helpers, spell the steps that can wait."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from resizefast._adapters.source import ARRAY, PIXELS
from resizefast._declined import Declined
from resizefast._fusion.transformers import layouts, pixels
from resizefast._fusion.transformers.deferred import Deferred, methods
from resizefast._lazy.image import whole
from resizefast._peers import pillow


def _permuted(x: Any, axes: Any = None, *more: int) -> Any:
    return layouts.permuted(x, range(x.ndim)[::-1] if axes is None else layouts.integers((axes, *more)))


def _as_type(x: Any, dtype: Any = None, *, copy: bool = True) -> Any:
    if layouts.pieces_of(x) and dtype is not None and np.dtype(dtype) != x.item_type:
        raise Declined("it changes their type")
    return layouts.copied(x, True) if copy else x


@methods(
    __getitem__=layouts.indexed,
    __setitem__=layouts.assign,
    astype=_as_type,
    copy=lambda x: layouts.copied(x),
    reshape=lambda x, *shape: layouts.reshaped(x, layouts.integers(shape)),
    transpose=_permuted,
)
class DeferredArray(Deferred):
    __slots__ = ()

    real_type = np.ndarray

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.item_type

    @staticmethod
    def allocate(shape: Sequence[int], steps: Sequence[int], item_type: np.dtype[Any]) -> tuple[Any, NDArray[Any]]:
        result = np.ndarray(shape, item_type, strides=[step * item_type.itemsize for step in steps])
        return result, result.ravel("K")


def _spelled(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy's functions take tensors too, but then give arrays."""

    def for_arrays(x: Any, *args: Any, **kwargs: Any) -> Any:
        if type(x) is not DeferredArray:
            raise Declined("it gets no deferred array")
        return function(x, *args, **kwargs)

    return for_arrays


def _stacked(value: Any) -> Any:
    if type(value) not in (list, tuple):
        layouts.pieces_of(value)
        return value
    return layouts.joined([_stacked(each) for each in value], 0, True, DeferredArray)


def array(value: Any, dtype: Any = None, *, copy: bool = True) -> Any:
    if isinstance(value, Image.Image) and copy:
        return _as_type(pixels.of_pil(DeferredArray, value), dtype, copy=False)
    return _spelled(_as_type)(_stacked(value), dtype, copy=copy and isinstance(value, Deferred))


def _joined(parts: Any, axis: int, is_new_axis: bool) -> Any:
    """The result's order in memory follows that of the parts, as a miniature shows."""
    result = _spelled(lambda x: x)(layouts.joined(parts, axis, is_new_axis))
    if all(each.is_dense() for each in parts):
        return result
    if any(0 in each.steps for each in parts):
        raise Declined("its order in memory is open")
    shapes = [[min(length, 2) for length in each.shape] for each in parts]
    small = [
        np.ndarray(shape, np.uint8, strides=layouts.steps_in_order(shape, each.order()))
        for shape, each in zip(shapes, parts, strict=True)
    ]
    strides = (np.stack if is_new_axis else np.concatenate)(small, axis).strides
    order = sorted(range(result.ndim), key=lambda each: -strides[each])
    return result.laid_out(layouts.steps_in_order(result.shape, order))


def _pad(x: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Any:
    widths = np.broadcast_to(pad_width, (x.ndim, 2))
    values = set(np.broadcast_to(constant_values, widths.shape)[widths > 0].tolist())
    in_fortran_order = [axis for axis in x.order() if x.shape[axis] > 1] == [
        axis for axis in range(x.ndim)[::-1] if x.shape[axis] > 1
    ]
    if mode != "constant" or len(values) > 1 or in_fortran_order:
        raise Declined("it pads with more than one value, or in Fortran's order")
    return layouts.padded(x, widths.tolist(), values.pop() if values else 0)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    item_type = np.dtype(type(fill_value) if dtype is None else dtype)
    return layouts.filled(DeferredArray, layouts.integers([shape]), item_type, fill_value)


def _zeros_like(x: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    shape = x.shape if shape is None else layouts.integers([shape])
    if len(shape) != x.ndim or 1 in x.shape or 0 in x.steps:
        raise Declined("its order in memory is open")
    item_type = x.item_type if dtype is None else np.dtype(dtype)
    return layouts.filled(DeferredArray, shape, item_type, 0).laid_out(layouts.steps_in_order(shape, x.order()))


def _to_rgb(image: Any, return_numpy: bool = False, input_data_format: Any = None) -> Any:
    if not return_numpy:
        raise Declined("it gives a PIL image")
    return pixels.of_pil(DeferredArray, image, True)


@pixels.reported
def _resize(
    image: Any,
    size: Any,
    resample: Any = None,
    reducing_gap: Any = None,
    data_format: Any = None,
    return_numpy: bool = True,
    input_data_format: Any = None,
) -> Any:
    resample = Image.Resampling.BILINEAR if resample is None else resample
    if input_data_format is None and image.shape[0] in (1, 3) and image.shape[-1] not in (1, 3):
        input_data_format = "channels_first"
    is_planes = input_data_format == "channels_first" and data_format in (None, input_data_format) and return_numpy
    if not is_planes or type(image) not in (np.ndarray, DeferredArray) or image.ndim != 3 or len(image) > 4:
        raise Declined("it gets no CHW image")
    if reducing_gap is not None or not isinstance(resample, int) or not pixels.PILLOW.is_stock():
        raise Declined("it has a reducing_gap or an unknown filter, or Pillow has been patched")
    convention = pillow.resize_convention(Image.Resampling(resample).name.lower())
    (height, width), channels = whole(*size), len(image)
    if not (isinstance(image, Deferred) and image.holds_bytes()):
        lazy = pixels.resized_now(image, (height, width), convention, channels in (2, 4))
        lazy.become(ARRAY, PIXELS)  # it has been through a PIL image
        return lazy.result()
    pieces = image.pieces()
    if (height, width) != image.shape[1:]:
        pieces = pixels.resized(image, (height, width), convention, channels in (2, 4))
    return DeferredArray((channels, height, width), image.item_type, pieces).laid_out((1, width * channels, channels))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "numpy.array": lambda value, dtype=None: array(value, dtype),
    "numpy.asarray": lambda value, dtype=None: array(value, dtype, copy=False),
    "numpy.ascontiguousarray": _spelled(layouts.contiguous),
    "numpy.broadcast_to": _spelled(lambda x, shape: layouts.expanded(x, layouts.integers([shape]))),
    "numpy.concatenate": lambda parts, axis=0: _joined(parts, axis, False),
    "numpy.expand_dims": _spelled(layouts.unsqueezed),
    "numpy.full": _full,
    "numpy.moveaxis": _spelled(layouts.axis_moved),
    "numpy.ones": lambda shape, dtype=None: _full(shape, 1.0, dtype),
    "numpy.pad": _spelled(_pad),
    "numpy.stack": lambda parts, axis=0: _joined(parts, axis, True),
    "numpy.transpose": _spelled(_permuted),
    "numpy.zeros": lambda shape, dtype=None: _full(shape, 0.0, dtype),
    "numpy.zeros_like": _spelled(_zeros_like),
    "transformers.image_transforms.convert_to_rgb": _to_rgb,
    "transformers.image_transforms.resize": _resize,
}
