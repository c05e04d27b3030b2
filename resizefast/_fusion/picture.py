"""An image whose steps have been noted, but not yet done. It is rendered in one run of the engine."""

import operator
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from resizefast._adapters import BY_TYPE, adapter_for, array, base
from resizefast._adapters.base import ONE_IMAGE
from resizefast._adapters.overlap import Memory
from resizefast._conventions import Convention
from resizefast._engine.axes import UNCHANGED
from resizefast._engine.resample import ALPHA, MIRROR, PICKS, Plan
from resizefast._engine.view import CHANNELS, HEIGHT, ITEM, MAX_SIDE, ROWS, View, cropped, moved, upside_down
from resizefast._fusion.notes import Unfused
from resizefast._fusion.tail import Tail
from resizefast._ops import batch, canvas

PIL, TENSOR, ARRAY = "PIL image", "tensor", "ndarray"

_TENSOR_ADAPTER = "resizefast._adapters.tensor"  # it imports torch, which a processor on Pillow does not need
_COPY: Plan = (UNCHANGED, UNCHANGED, PICKS)


def whole(*values: Any) -> list[int]:
    try:
        return [operator.index(value) for value in values]
    except TypeError:
        raise Unfused(f"{values} are not whole numbers") from None


def tensor_adapter() -> Any:
    return sys.modules.get(_TENSOR_ADAPTER) or import_module(_TENSOR_ADAPTER)


def check_unwatched() -> None:
    if tensor_adapter().is_recording():
        raise Unfused("torch is tracing or compiling, and would not see a call into C")


def _order(shape: Sequence[int], strides: Sequence[int]) -> tuple[bool, bool]:
    """Say whether a ...CHW image has its channels last in memory, and whether it has no gaps."""
    axes = list(zip(strides, shape, strict=True))
    interleaved = len(shape) > 2 and shape[-3] > 1 and strides[-3] < strides[-1 if shape[-1] > 1 else -2]
    if interleaved:
        axes.append(axes.pop(-3))
    dense, reach = True, 1
    for stride, length in reversed(axes):
        if length > 1:
            if stride < reach:
                raise Unfused("the tensor's memory is in neither CHW nor HWC order; call .contiguous() on it")
            dense, reach = dense and stride == reach, stride * length
    return interleaved, dense


class Picture:
    """Stands for what the stock steps would hold by now: its kind, size, values and order in memory.

    Its pixels are a part of `source` (resized, if there is a plan), maybe flipped, on a canvas of one colour.
    """

    # What most pictures never change.
    plan: Plan | None = None
    flags = 0
    flipped = False
    fill: tuple[int, ...] | None = None  # set once there has been padding
    tail: Tail | None = None
    mode = ""
    tensor_type: Any = None
    leading: tuple[int, ...] = ()
    flat = False  # it has no axis of channels
    holds_bytes = True  # only masks may not
    interleaved = True
    dense = True
    was_reshaped = False  # as by v2's resize. That changes the stride of a batch of one, and torch chooses by it
    is_new = False  # the stock steps would have made a copy by now

    def __init__(self, image: Any, layout: str = "") -> None:
        """Read an image. `layout` is for arrays, and for tensors that are not CHW."""
        try:
            self.adapter: Any = BY_TYPE.get(type(image)) or adapter_for(image)
        except TypeError:
            raise Unfused(f"it gets a {type(image).__name__}, not an image") from None
        self.origin, self.form = image, self.adapter.KIND
        if self.form == PIL:
            pixels = self.adapter.read(image, None, True)
            self.mode = image.mode
            if pixels is None or type(image).resize is not sys.modules["PIL.Image"].Image.resize:
                raise Unfused(f"the kernels do not take a mode {self.mode} {type(image).__name__}")
        elif self.form == TENSOR:
            pixels = self._read_tensor(image, layout or "CHW")
        else:
            if type(image) is not np.ndarray or image.dtype != np.uint8 or image.ndim not in (2, 3):
                raise Unfused(f"the kernels do not take a {image.ndim}-dimensional {image.dtype} array")
            pixels = array.read(image, layout or "HWC", False)
            self.interleaved = layout != "CHW" or abs(image.strides[0]) < abs(image.strides[-1])
        self.source: View
        self.offsets: Sequence[int]
        self.source, self.offsets, self.owner = pixels
        height, width, channels = self.source[HEIGHT : CHANNELS + 1]
        if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE and 0 < channels <= MAX_SIDE and self.offsets):
            raise Unfused(f"the image is empty, or has a side of over {MAX_SIDE:,}")
        self.height, self.width, self.part = height, width, (0, 0, height, width, 0, 0)

    def _read_tensor(self, image: Any, layout: str) -> Any:
        kind = self.tensor_type = type(image)
        is_mask = kind.__name__ == "Mask"
        if (plain := self.adapter.plain(image)).ndim < (2 if is_mask else 3):
            raise Unfused(f"a tensor of {plain.ndim} dimensions is no image")
        pixels = self.adapter.read(image, layout, is_mask)
        if pixels is None:
            check_unwatched()
            raise Unfused(
                f"it gets a {plain.dtype} {kind.__name__} on {plain.device}; the kernels take uint8 on the CPU"
            )
        _, _, height, width, channels, item, down, across, along, _ = pixels[0]
        if plain.ndim == 3 and item == 1 and across == 1 and down == width and along == height * width:
            self.interleaved = False
        elif not (plain.ndim == 3 and item == along == 1 and across == channels > 1 and down == width * channels):
            plain = plain if layout == "CHW" else plain.movedim(-1, -3)
            self.interleaved, self.dense = _order(plain.shape, plain.stride())
            self.leading, self.flat = tuple(plain.shape[:-3]), plain.ndim == 2
            self.was_reshaped = plain.ndim > 3 and plain.stride(-4) == channels
        self.holds_bytes = plain.dtype is self.adapter.torch.uint8
        offsets = pixels[1]
        if self.interleaved and not (
            self.holds_bytes and all(at == i * offsets[1] for i, at in enumerate(offsets[2:], 2))
        ):
            raise Unfused("torchvision reorders this tensor's memory; call .contiguous() on it")
        return pixels

    @property
    def channels(self) -> int:
        return 2 if self.mode in batch.DOUBLED_MODES else self.source[CHANNELS]

    @property
    def is_mask(self) -> bool:
        return self.tensor_type is not None and self.tensor_type.__name__ == "Mask"

    def _need_bytes(self) -> None:
        if self.tail:
            raise Unfused("it comes after the conversion to float; move it before that")

    def cut(self, top: int, left: int, height: int, width: int, fill: Sequence[int] | None = None) -> None:
        """Keep a window, and pad it with `fill` where it reaches outside."""
        self._need_bytes()
        if not type(top) is type(left) is type(height) is type(width) is int:
            top, left, height, width = whole(top, left, height, width)
        if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
            raise Unfused(f"its result is {height}x{width}")
        bottom, right = top + height, left + width
        if top < 0 or left < 0 or bottom > self.height or right > self.width:
            self._start_padding(fill)
        if left > 0 or right < self.width or (len(self.offsets) > 1 and (top > 0 or bottom < self.height)):
            self.dense = False
        row, column, rows, columns, y, x = self.part
        above, below = max(top - y, 0), max(y + rows - bottom, 0)
        before, after = max(left - x, 0), max(x + columns - right, 0)
        rows, columns = rows - above - below, columns - before - after
        row, column = row + (below if self.flipped else above), column + (after if self.flags & MIRROR else before)
        y, x = y + above - top, x + before - left
        self.part = (row, column, rows, columns, y, x) if rows > 0 and columns > 0 else (0, 0, 0, 0, 0, 0)
        self.height, self.width = height, width
        if self.form == PIL:
            self.is_new = True

    def _start_padding(self, fill: Sequence[int] | None) -> None:
        if fill is None:
            raise Unfused("it reaches outside the image")
        if not self.holds_bytes or (self.mode and self.mode not in batch.PLAIN_MODES):
            raise Unfused("the kernels pad plain 8-bit values only")
        if self.form == TENSOR and self.interleaved and self.leading:
            raise Unfused("torch pads this tensor, as it alone knows the order in memory that results")
        fill = tuple(fill) * (self.channels if len(fill) == 1 else 1)
        if len(fill) != self.channels:
            raise Unfused(f"its fill has {len(fill)} values for {self.channels} channels")
        if self.mode in batch.DOUBLED_MODES:
            fill = (fill[0],) * 3 + fill[1:]
        if self.fill not in (None, fill):
            self._settle()
        self.fill, self.is_new, self.dense = fill, True, True
        if self.form == TENSOR:
            self.interleaved = False

    def check_resize(self, height: int, width: int, convention: Convention) -> None:
        """Raise what `resize` would, so that a crop before it is not made in vain."""
        self._need_bytes()
        if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
            raise Unfused(f"its result is {height}x{width}")
        if self.source[ITEM] != 1 and not convention.flags & PICKS:
            raise Unfused(f"the kernels filter 8-bit values, not mode {self.mode}")

    def resize(self, height: int, width: int, convention: Convention, alpha: bool = False) -> None:
        self.check_resize(height, width, convention)
        if height == self.height and width == self.width:
            return
        if self.plan or self.flags or self.flipped or self.fill:
            self._settle()
        if self.part[2:4] != self.source[HEIGHT:CHANNELS]:
            self.source = cropped(self.source, *self.part[:4])
        wide_pixels = self.interleaved and self.dense and self.source[CHANNELS] > 3
        self.plan = convention.plan(self.height, self.width, height, width, wide_pixels)
        if self.form == TENSOR and not self.dense and len(self.offsets) == 1:
            self.interleaved = False
        self.flags = ALPHA if alpha else 0
        self.height, self.width, self.part = height, width, (0, 0, height, width, 0, 0)
        self.is_new = self.dense = True

    def mirror(self) -> None:
        row, column, rows, columns, y, x = self.part
        self.part = (row, column, rows, columns, y, self.width - x - columns)
        self.flags ^= MIRROR
        self.is_new = self.dense = True

    def flip(self) -> None:
        row, column, rows, columns, y, x = self.part
        self.part = (row, column, rows, columns, self.height - y - rows, x)
        self.flipped = not self.flipped
        self.is_new = self.dense = True

    def become(self, form: str, interleaved: bool, tensor_type: Any = None) -> None:
        """Turn into a new CHW tensor or array of the same values."""
        if form == TENSOR:
            check_unwatched()
        if self.form == PIL:
            if self.mode not in batch.PLAIN_MODES and self.mode != "P":
                raise Unfused(f"a mode {self.mode} image holds no plain 8-bit values")
            if self.mode in batch.DOUBLED_MODES:
                self.source, self.fill = batch.two_bands(self.source), self.fill and self.fill[2:]
        self.form, self.mode, self.tensor_type, self.interleaved = form, "", tensor_type, interleaved
        self.is_new = self.dense = True

    def map_values(self, tail: Tail) -> None:
        self.tail, self.is_new, self.dense = tail, True, True

    def _settle(self) -> None:
        """Do the steps so far, as the next one cannot join them."""
        image = self.result()
        vars(self).clear()
        self.__init__(image, "CHW")  # type: ignore[misc]

    def draw(self, target: View, places: Sequence[int]) -> None:
        """Write the picture. The target has its size, channels and dtype, and a table of rows only if not flipped."""
        part = self.part
        if self.flipped:
            part = (*part[:4], self.height - part[4] - part[2], part[5])
            target = target if target[ROWS] else upside_down(target)
        plan, fill, convert = self.plan or _COPY, self.fill or (), self.tail.convert() if self.tail else None
        if self.offsets is ONE_IMAGE and places is ONE_IMAGE:
            canvas.draw(self.source, target, plan, self.flags, part, fill, convert)
            return
        for offset, place in zip(self.offsets, places, strict=True):
            canvas.draw(moved(self.source, offset), moved(target, place), plan, self.flags, part, fill, convert)

    def result(self) -> Any:
        """Return the real image."""
        if not self.is_new:
            return self._view() if self.form == TENSOR else self.origin
        if self.form == TENSOR:
            return self._new_tensor()
        return self._new_pil_image() if self.form == PIL else self._new_array()

    def _view(self) -> Any:
        top, left, height, width, _, _ = self.part
        if (height, width) == self.source[HEIGHT:CHANNELS] and type(self.origin) is self.tensor_type:
            return self.origin
        view = self.owner[..., top : top + height, left : left + width]
        return view if type(view) is self.tensor_type else view.as_subclass(self.tensor_type)

    def _new_tensor(self) -> Any:
        tensors = tensor_adapter()
        torch = tensors.torch
        height, width, channels = self.height, self.width, self.source[CHANNELS]
        dtype = self.tail.values.dtype if self.tail else self.owner.dtype if self.adapter is tensors else torch.uint8
        interleaved = self.interleaved and channels > 1
        has_gaps = interleaved and not self.dense  # torch chooses kernels and layouts by this, so a crop keeps some
        shape = (height, width) if self.flat else (*self.leading, channels, height, width + has_gaps)
        result = tensors.allocate(shape, dtype, interleaved)
        if has_gaps:
            result = result.zero_().narrow(-1, 0, width)
        if self.leading and len(self.offsets) == 1 and (self.plan or self.was_reshaped):
            result = result.view(result.shape)
        memory: Memory = tensors.memory_of(result)
        self.draw(*base.strided(*memory, False, result)[:2])
        return result if self.tensor_type is torch.Tensor else result.as_subclass(self.tensor_type)

    def _new_array(self) -> Any:
        height, width, channels = self.height, self.width, self.source[CHANNELS]
        dtype = self.tail.values.dtype if self.tail else np.dtype(np.uint8)
        if self.interleaved:
            result = array.allocate((height, width, channels), dtype).transpose(2, 0, 1)
        else:
            result = array.allocate((channels, height, width), dtype)
        self.draw(*base.strided(*array.memory_of(result), False, result)[:2])
        return result

    def _new_pil_image(self) -> Any:
        target, places, core = self.adapter.create(self.origin, None, self.height, self.width)
        self.draw(target, places)
        result = self.adapter.finish(core, self.origin)
        if self.flipped and target[ROWS]:
            result = result.transpose(sys.modules["PIL.Image"].Transpose.FLIP_TOP_BOTTOM)
        if self.fill:
            result.info = {}  # torchvision pads by pasting into a new image
        return result
