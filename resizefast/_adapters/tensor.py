"""PyTorch tensors: HW or ...CHW. Imported only once the caller has handed one over."""

import functools
import itertools
import sys
from collections.abc import Sequence
from typing import Any

import torch

from resizefast._adapters import strided
from resizefast._adapters.overlap import check_apart
from resizefast._adapters.source import (
    PIXELS,
    PIXELS_WITH_GAPS,
    PLANES,
    TENSOR,
    Order,
    Output,
    Pixels,
    Source,
    too_large,
)
from resizefast._adapters.strided import Dense, Given, Memory
from resizefast._declined import Declined
from resizefast._engine.view import Axis

KIND = TENSOR
Tensor = torch.Tensor
UINT8 = torch.uint8

_RESIZED_AS_THEY_ARE = (UINT8, torch.float32, torch.float64)  # torchvision copies the others to float32
_LABELS: dict[str | None, str] = {"Mask": "nearest"}
_STRIDED = torch.strided
_CPU = torch.device("cpu")
_empty_strided = torch.empty_strided
_is_compiling = torch.compiler.is_compiling
_is_tracing = torch._C._is_tracing
_dispatch_modes = torch._C._len_torch_dispatch_stack
_function_modes = torch._C._len_torch_function_stack
_functorch_level = torch._C._functorch.peek_interpreter_stack
_unpack_dual = torch.autograd.forward_ad.unpack_dual
_as_plain_tensors = torch._C.DisableTorchFunctionSubclass


def check_unrecorded() -> None:
    if _is_compiling() or _is_tracing() or _dispatch_modes() or _functorch_level() is not None:
        raise Declined("torch is tracing, compiling or transforming, and would not see a call into C")


def check_unwatched() -> None:
    """For what stands in for torch's own operations, which a mode such as a default device may change."""
    check_unrecorded()
    if _function_modes():
        raise Declined("a default device or another mode of torch's is set")


def is_transformed() -> bool:
    """Say whether vmap or another of torch.func's transforms is running, outside the compiler."""
    return not _is_compiling() and _functorch_level() is not None


def tv_kind(kind: type) -> str | None:
    """Return "Image", "Video" or "Mask" for exactly those types of torchvision."""
    module = sys.modules.get("torchvision.tv_tensors")
    return kind.__name__ if module and kind in (module.Image, module.Video, module.Mask) else None


def labels_of(image: Any) -> str | None:
    return _LABELS.get(tv_kind(type(image)))


def plain(image: Any) -> Any:
    """Return the same memory as a plain tensor, whose attributes are many times faster to read."""
    if type(image) is Tensor:
        return image
    with _as_plain_tensors():
        return image.as_subclass(Tensor)


def locate(image: Any) -> Pixels:
    if type(image) is not Tensor:
        image = plain(image)
    return image.data_ptr(), image


def memory_of(image: Any) -> Memory:
    address, tensor = locate(image)
    item = tensor.element_size()
    return Memory(address, tensor.shape, [stride * item for stride in tensor.stride()], item)


def _holds_its_values(tensor: Any) -> bool:
    if not tensor.is_cpu or tensor.layout is not _STRIDED or tensor.is_nested or tensor.is_neg():
        return False
    if tensor.dtype is not UINT8 and (
        tensor.requires_grad or tensor.is_quantized or tensor.is_conj() or _unpack_dual(tensor).tangent is not None
    ):
        return False
    return tensor.data_ptr() != 0 or not tensor.numel()  # a tensor's storage can be freed, or never be made


def describe(image: Any, layout: str | None) -> Source:
    check_unrecorded()
    kind: type = type(image)
    if kind is not Tensor:
        if not tv_kind(kind):
            raise Declined(f"a {kind.__name__} is not a tensor of pixels that the kernels know")
        image = plain(image)
    if not _holds_its_values(image):
        raise Declined(f"it gets a {image.dtype} tensor on {image.device}; the kernels take plain values on the CPU")
    return _source(kind, image.shape, image.stride(), image.dtype, layout and str(layout))


@functools.lru_cache(256)
def _source(kind: type, shape: Sequence[int], strides: Sequence[int], dtype: Any, layout: str | None) -> Source:
    last = strided.channels_last(KIND, shape, layout, False)
    source = strided.source(KIND, shape, [stride * dtype.itemsize for stride in strides], dtype, last, locate)
    source.tensor_type, source.labels = kind, _LABELS.get(tv_kind(kind))
    if last:
        source.order = PIXELS
    else:
        source.closes_gaps = dtype not in _RESIZED_AS_THEY_ARE
        source.order, source.is_regular = _order(source)
    return source


def _rises(axes: Sequence[Axis]) -> bool:
    return all(outer.stride >= inner.stride * inner.length > 0 for inner, outer in itertools.pairwise(axes))


def _is_dense(axes: Sequence[Axis]) -> bool:
    return all(outer.stride == inner.stride * inner.length for inner, outer in itertools.pairwise(axes))


def _order(source: Source) -> tuple[Order, bool]:
    """Return how torch finds a ...CHW tensor once torchvision has flattened its batch, and whether that is regular."""
    view = source.view
    along, across = Axis(source.channels, view.channel_stride), Axis(source.width, view.pixel_stride)
    down, batch = Axis(source.height, view.row_stride), [axis for axis in reversed(source.batch) if axis.length > 1]
    pixels = [axis for axis in (along, across, down, *batch) if axis.length > 1]
    packed = [axis for axis in pixels if axis.stride or axis not in batch or not source.closes_gaps]
    is_one_planar_pixel = source.height == source.width == 1 and across.stride < along.stride * along.length
    if source.channels > 1 and _rises(packed) and _is_dense(batch) and not is_one_planar_pixel:
        return PIXELS if along.stride == source.item and _is_dense(pixels) else PIXELS_WITH_GAPS, packed == pixels
    planes = [axis for axis in (across, down, *[along] * bool(along.stride), *batch) if axis.length > 1]
    return PLANES, _rises(planes) and all(axis.stride for axis in planes)


class NewTensor(Dense):
    """`interleaved` is for a CHW shape. With `gaps`, its rows do not follow each other, as after a crop."""

    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: Any,
        last: bool,
        interleaved: bool = False,
        kind: type = Tensor,
        gaps: bool = False,
    ) -> None:
        super().__init__(shape, dtype, last, interleaved, (*shape[:-1], shape[-1] + gaps))
        self._strides, self._kind, self._gaps = tuple(stride // dtype.itemsize for stride in self.strides), kind, gaps

    def new(self, like: Any) -> Pixels:
        try:
            result = _empty_strided(self.shape, self._strides, dtype=self.dtype, device=_CPU)
        except RuntimeError:
            raise too_large(self.shape, self.dtype.itemsize) from None
        if self._gaps:  # saving a tensor saves its gaps too
            result.as_strided([result.untyped_storage().nbytes() // self.dtype.itemsize], [1]).zero_()
        return result.data_ptr(), result

    def finish(self, owner: Any, like: Any) -> Any:
        return owner if self._kind is Tensor else owner.as_subclass(self._kind)


output = functools.lru_cache(256)(NewTensor)


def dtype_named(name: str) -> Any:
    return getattr(torch, name)


def output_like(source: Source, height: int, width: int, order: Order) -> Dense:
    channels, last = None if source.is_flat else source.channels, source.channels_last
    shape = strided.shape_of(source.leading, height, width, channels, last)
    return output(shape, source.dtype, last, order is not PLANES, source.tensor_type)


def given(out: Any, wanted: Dense, sources: Sequence[Memory]) -> Output:
    """Check the caller's `out`."""
    if type(out) is not Tensor and not tv_kind(type(out)):
        raise TypeError(f"out is a {type(out).__name__}; for a tensor, pass a tensor")
    try:
        check_unrecorded()
        is_plain = _holds_its_values(plain(out))
    except Declined:
        is_plain = False
    if not is_plain:
        raise ValueError("out must be a dense CPU tensor that needs no gradient and is not traced; or drop out")
    if out.is_inference() and not torch.is_inference_mode_enabled():
        raise ValueError("out is an inference tensor, which is read-only outside inference_mode; pass out.clone()")
    checked = Given(out, memory := memory_of(out), wanted)
    check_apart(memory, sources)
    torch.autograd.graph.increment_version(plain(out))  # so that autograd notices, as after any in-place operation
    return checked


def given_like(out: Any, wanted: Dense, like: Any) -> Output:
    return given(out, wanted, [memory_of(like)])
