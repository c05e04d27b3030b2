"""An image whose steps have been noted, but not yet done."""

import operator
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from resizefast._adapters import BY_TYPE, adapter_for, array, strided
from resizefast._adapters.source import ARRAY, PIL, PIXELS, PIXELS_WITH_GAPS, PLANES, TENSOR, Order, Source
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._engine.native import lib
from resizefast._engine.requests import Operation
from resizefast._engine.view import Rect
from resizefast._lazy import stopwatch
from resizefast._lazy.values import ValueTable
from resizefast._loading import load
from resizefast._plan import job
from resizefast._plan.plan import Plan, check_size

_CONVOLVE = lib.RF_CONVOLVE


def whole(*values: Any) -> list[int]:
    try:
        return [operator.index(value) for value in values]
    except TypeError:
        raise Declined(f"{values} are not whole numbers") from None


def check_unwatched() -> None:
    load("._adapters.tensor").check_unwatched()


class LazyImage:
    """Stands for what the stock steps would hold by now: its kind, size, values and order in memory."""

    # What most images never change.
    table: ValueTable | None = None  # set once its values are floats
    is_new = False  # the stock steps would have made a copy by now
    was_reshaped = False  # as by v2's resize. That changes the stride of a batch of one, and torch chooses by it
    is_shared = False  # copies of it have been made, which would each do its steps
    # A PIL image's `info` is that of `_first`, as far as the steps have kept it.
    _keeps_info, _was_padded = True, False

    def __init__(self, image: Any, layout: str | None = None) -> None:
        """`layout` is for arrays that are not HWC, and for tensors that are not CHW."""
        self._first = image
        self._read(image, layout)

    def _read(self, image: Any, layout: str | None) -> None:
        try:
            adapter = BY_TYPE.get(type(image)) or adapter_for(image)
        except TypeError:
            raise Declined(f"it gets a {type(image).__name__}, not an image") from None
        self.origin, self.kind = image, adapter.KIND
        if self.kind == PIL:
            source = adapter.describe(image, None)
            if type(image).resize is not sys.modules["PIL.Image"].Image.resize:
                raise Declined(f"a {type(image).__name__} has methods of its own")
        elif self.kind == TENSOR:
            source = self._describe_tensor(adapter, image, layout or "CHW")
        else:
            if type(image) is not np.ndarray or image.dtype != np.uint8 or image.ndim not in (2, 3):
                raise Declined(f"the kernels do not take a {image.ndim}-dimensional {image.dtype} array")
            source = array.describe(image, layout or "HWC")
        self.plan, self.pixels = Plan(source), source.locate(image)
        self.mode, self.labels, self.tensor_type = source.mode, source.labels, source.tensor_type
        self.is_flat = source.is_flat and self.kind == TENSOR
        if self.kind == ARRAY and layout == "CHW" and abs(image.strides[0]) < abs(image.strides[-1]):
            self.plan.order = PIXELS

    def _describe_tensor(self, adapter: Any, image: Any, layout: str) -> Source:
        adapter.check_unwatched()
        if (rank := adapter.plain(image).ndim) < 3 and (rank < 2 or not adapter.labels_of(image)):
            raise Declined(f"a tensor of {rank} dimensions is no image")
        source: Source = adapter.describe(image if layout == "CHW" else image.movedim(-1, -3), "CHW")
        if not (source.holds_bytes or source.labels):
            raise Declined(f"it gets a {source.dtype} tensor; the kernels take uint8")
        if not source.images:
            raise Declined("the batch is empty")
        if not source.is_regular or (source.order is not PLANES and not source.holds_bytes):
            raise Declined("torchvision reorders this tensor's memory; call .contiguous() on it")
        if source.batch:
            self.was_reshaped = source.batch[-1].stride == source.channels
        return source

    def copy(self) -> "LazyImage":
        twin = object.__new__(LazyImage)
        twin.__dict__ = {**self.__dict__, "plan": self.plan.copy(), "is_shared": False}
        return twin

    @property
    def is_callers(self) -> bool:
        """Whether it still is the very image that it was given."""
        return self.origin is self._first and not self.is_new

    @property
    def has_alpha(self) -> bool:
        return self.kind == PIL and self.plan.source.has_alpha

    @property
    def height(self) -> int:
        return self.plan.height

    @property
    def width(self) -> int:
        return self.plan.width

    @property
    def channels(self) -> int:
        source = self.plan.source
        return 2 if self.kind == PIL and source.bands == 2 else self.plan.channels

    @property
    def is_mask(self) -> bool:
        return self.kind == TENSOR and self.labels is not None

    def _need_bytes(self) -> None:
        if self.table:
            raise Declined("it comes after the conversion to float; move it before that")

    def cut(self, top: int, left: int, height: int, width: int, fill: Sequence[int] | None = None) -> None:
        """Keep a window, and pad it with `fill` where it reaches outside."""
        self._need_bytes()
        if not type(top) is type(left) is type(height) is type(width) is int:
            top, left, height, width = whole(top, left, height, width)
        check_size(height, width)
        window = Rect(top, left, height, width)
        if not window.lies_in(self.plan.height, self.plan.width):
            self._start_padding(fill)
        elif self.plan.operations:
            self._settle()
        order = self.plan.order
        self.plan.cut(window)
        if self.kind != TENSOR:  # these have no gaps, and keep their order when padded
            self.plan.order, self.is_new = order, self.is_new or self.kind == PIL

    def _start_padding(self, fill: Sequence[int] | None) -> None:
        source = self.plan.source
        if fill is None:
            raise Declined("it reaches outside the image")
        if not source.holds_bytes or (self.mode and self.mode not in load("._adapters.pil").PLAIN_MODES):
            raise Declined("the kernels pad plain 8-bit values only")
        if self.plan.order is not PLANES and source.leading:
            raise Declined("torch pads this tensor, as it alone knows the order in memory that results")
        pixel = bytes(fill) * (self.channels if len(fill) == 1 else 1)
        if len(pixel) != self.channels:
            raise Declined(f"its fill has {len(pixel)} values for {self.channels} channels")
        if len(pixel) == 2 and source.channels == 4:  # Pillow keeps LA as L, L, L, A
            pixel = pixel[:1] * 3 + pixel[1:]
        if self.plan.operations or self.plan.fill not in (None, pixel):
            self._settle()
        self.plan.fill, self.is_new, self._was_padded = pixel, True, True

    def check_resize(self, height: int, width: int, convention: Convention) -> None:
        """Raise what `resize` would, so that a crop before it is not made in vain."""
        self._need_bytes()
        self.plan.check_resize(height, width, convention)

    def resize(self, height: int, width: int, convention: Convention, alpha: bool = False) -> None:
        self._need_bytes()
        if height == self.plan.height and width == self.plan.width:
            return
        if not self.plan.only_crops:
            self.plan.check_resize(height, width, convention)
            self._settle()
        self.plan.resize(height, width, convention, alpha)
        self.is_new = self.was_reshaped = True

    def hflip(self) -> None:
        self._prepare_flip()
        self.plan.hflip()

    def vflip(self) -> None:
        self._prepare_flip()
        self.plan.vflip()

    def _prepare_flip(self) -> None:
        """A plan flips before its operations. Only a sum of floats could tell."""
        if self.plan.operations and any(each.kind == _CONVOLVE for each in self.plan.operations):
            self._need_bytes()
            self._settle()
        self.is_new = True

    def operate(self, operation: Operation) -> None:
        self._need_bytes()
        if self.plan.channels != self.plan.source.channels:
            self._settle()
        self.plan.operations += (operation,)
        self.plan.close_gaps()
        self.is_new = True

    def operate_now(self, operation: Operation) -> None:
        """For an operation that the kernels may turn out to doubt."""
        twin = self.copy()
        twin.operate(operation)
        twin.settle()
        self.__dict__ = twin.__dict__

    def keep_one_channel(self) -> None:
        """The operations have left all three equal."""
        self.plan.channels, self.mode = 1, self.mode and "L"

    def to_rgb(self) -> None:
        """Repeat the one channel."""
        self._need_bytes()
        if self.plan.source.channels == 1:
            if self.plan.operations:
                self._settle()
            self.plan.source, self.plan.fill = self.plan.source.thrice, self.plan.fill and self.plan.fill * 3
        self.plan.channels, self.mode, self.is_new = 3, self.mode and "RGB", True
        if self.kind == TENSOR:
            self.plan.order = PLANES

    def expand(self) -> None:
        """Become a tensor whose three channels are one and the same memory."""
        self.settle()
        self._read(self.origin.expand(*self.origin.shape[:-3], 3, -1, -1).as_subclass(self.tensor_type), "CHW")

    def check_opaque(self) -> None:
        """A file that has not been asked for its `info` has no transparent colour."""
        if self.kind == PIL and self._keeps_info and "transparency" in vars(self._first).get("info", ()):
            raise Declined("the image has a transparent colour")

    def drop_info(self) -> None:
        self._keeps_info = False

    def replace(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Become what a function, which keeps `info`, makes of the real PIL image."""
        if self.kind != PIL:
            raise Declined("it gets no PIL image")
        if self.is_new or self.plan.source.is_file:
            self.settle()
        self._read(function(self.origin, *args, **kwargs), None)

    def become(self, kind: str, order: Order, tensor_type: Any = None) -> None:
        """Turn into a new CHW tensor or array of the same values."""
        if kind == TENSOR:
            check_unwatched()
        plan = self.plan
        if self.kind == PIL:
            pil = load("._adapters.pil")
            if self.mode not in pil.PLAIN_MODES and self.mode != "P":
                raise Declined(f"a mode {self.mode} image holds no plain 8-bit values")
            if self.mode in pil.DOUBLED_MODES:
                plan.source, plan.fill, plan.channels = pil.as_bands(plan.source), plan.fill and plan.fill[2:], 2
        self.kind, self.mode, self.labels, self.tensor_type, self.is_new = kind, "", None, tensor_type, True
        plan.order, plan.closes_gaps = order, False

    def map_values(self, table: ValueTable) -> None:
        self.table, self.plan.convert, self.is_new = table, table.convert, True
        self.plan.close_gaps()

    def _settle(self) -> None:
        """Do the steps so far, as the next one cannot join them."""
        self._read(self.new_pixels(), "CHW")

    def settle(self) -> None:
        """Do the steps so far, if there are any that cost more than reading does."""
        if self.is_new or (self.plan.source.is_file and not self.is_shared):
            self._settle()
            self.is_new = False

    def result(self) -> Any:
        """Return the real image."""
        if self.kind != PIL:
            return self.new_pixels() if self.is_new else self._view() if self.kind == TENSOR else self.origin
        if self.is_callers:
            return self.origin
        image = self.new_pixels() if self.is_new else self.origin
        image.info = self.info()
        return image

    def info(self) -> dict[Any, Any]:
        if self.is_callers:
            return self.origin.info
        if not (self._keeps_info and self._first.info):
            return {}
        tiny = self._first._new(sys.modules["PIL.Image"].core.new("L", (1, 1)))
        return (load("PIL.ImageOps").expand(tiny, 1) if self._was_padded else tiny).info  # releases differ in that

    def _view(self) -> Any:
        plan, (_, tensor) = self.plan, self.pixels
        if plan.place == plan.crop and type(self.origin) is self.tensor_type:
            return self.origin
        view = tensor[..., plan.top : plan.top + plan.height, plan.left : plan.left + plan.width]
        return view if type(view) is self.tensor_type else view.as_subclass(self.tensor_type)

    def new_pixels(self) -> Any:
        """Return a real image that nothing else refers to. That of a PIL image may lack its `info`."""
        if (watch := stopwatch.running.get()) is None:
            return self._render()
        start = time.perf_counter_ns()
        image = self._render()
        watch.passes += time.perf_counter_ns() - start
        return image

    def _render(self) -> Any:
        plan = self.plan
        if self.kind == PIL:
            pil = load("._adapters.pil")
            like = self.origin if "info" in vars(self.origin) else pil.Image.Image()
            return job.render(plan, self.pixels, pil.output(self.mode, plan.height, plan.width), like)
        source = plan.source
        dtype = self.table.values.dtype if self.table else source.dtype
        if self.kind == ARRAY:
            dtype = dtype if self.table else array.UINT8
            output = array.output((plan.channels, plan.height, plan.width), dtype, False, plan.order is not PLANES)
            return job.render(plan, self.pixels, output)
        tensors = load("._adapters.tensor")
        has_gaps = plan.order is PIXELS_WITH_GAPS and plan.channels > 1
        channels = None if self.is_flat else plan.channels
        shape = strided.shape_of(source.leading, plan.height, plan.width, channels, False)
        output = tensors.output(
            shape,
            dtype if self.table or source.kind == TENSOR else tensors.UINT8,
            False,
            plan.order is not PLANES and plan.channels > 1,
            self.tensor_type,
            has_gaps,  # torch chooses kernels and layouts by them, so a crop keeps some
        )
        result = job.render(plan, self.pixels, output)
        if self.was_reshaped and source.leading and source.images == 1:
            return tensors.plain(result).view(shape).as_subclass(self.tensor_type)
        return result


def real(value: Any) -> Any:
    return value.result() if type(value) is LazyImage else value
