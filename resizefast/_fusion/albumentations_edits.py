"""What albumentations' steps do to an image or a mask, as edits of a plan.

An edit takes a Draft, the step, whether it has a mask, and the step's drawn parameters. It may raise Declined.
"""

import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from resizefast._adapters import array
from resizefast._declined import Declined
from resizefast._dropins.opencv_resize import DTYPES
from resizefast._engine.convert import Convert
from resizefast._engine.view import Rect
from resizefast._lazy import stopwatch
from resizefast._lazy.image import whole
from resizefast._peers import opencv
from resizefast._plan import job
from resizefast._plan.plan import Plan, check_size

_FLOAT32 = np.dtype(np.float32)
_NO_PIXELS = bytes(8)
_MOST_CHANNELS = 4  # albumentations cuts more into parts
_MOST_TABLES = 64
_SIDES = ("pad_top", "pad_bottom", "pad_left", "pad_right")

_tables: dict[tuple[Any, ...], Convert] = {}


class Pending(np.ndarray[Any, Any]):
    """Has a draft's shape and no pixels, for the library's code that asks only about shapes."""

    draft: "Draft"


class Draft:
    """An array whose steps have been noted, but not yet done."""

    __slots__ = ("origin", "plan")
    origin: Any
    plan: Plan

    def __init__(self, value: Any) -> None:
        """Take an array, or go on from a Pending one, which stays as it is."""
        if type(value) is Pending:
            self.origin, self.plan = value.draft.origin, value.draft.plan.copy()
        elif type(value) is np.ndarray and value.dtype in DTYPES and value.ndim in (2, 3):
            self.origin, self.plan = value, Plan(array.describe(value, "HWC"))
        else:
            raise Declined("it gets no array that OpenCV takes as it is")
        if self.plan.channels > _MOST_CHANNELS:
            raise Declined(f"it gets {self.plan.channels} channels")

    def _form(self) -> tuple[tuple[int, ...], np.dtype[Any]]:
        plan = self.plan
        return (plan.height, plan.width, *self.origin.shape[2:]), _FLOAT32 if plan.convert else self.origin.dtype

    def pending(self) -> Pending:
        shape, dtype = self._form()
        stand_in = Pending(shape, dtype, _NO_PIXELS, 0, (0,) * len(shape))
        stand_in.draft = self
        return stand_in

    def result(self) -> Any:
        start = time.perf_counter_ns()
        image = job.render(self.plan, array.locate(self.origin), array.output(*self._form(), True))
        if watch := stopwatch.running.get():
            watch.passes += time.perf_counter_ns() - start
        return image

    def _settle(self) -> None:
        """Do the steps so far, as the next one cannot join them."""
        self.origin = self.result()
        self.plan = Plan(array.describe(self.origin, "HWC"))

    def _need_bytes(self) -> None:
        if self.plan.convert or not self.plan.source.holds_bytes:
            raise Declined("it gets no uint8; move it before any conversion to float")

    def crop(self, corners: Any) -> None:
        left, top, right, bottom = whole(*corners)
        window = Rect(top, left, bottom - top, right - left)
        if not window.lies_in(self.plan.height, self.plan.width):
            raise Declined("its crop is empty or reaches outside")
        self.plan.cut(window)

    def pad(self, step: Any, is_mask: bool, sides: Any) -> None:
        top, bottom, left, right = lengths = whole(*(sides[name] for name in _SIDES))
        if not any(lengths):
            return
        if step.border_mode != cv2.BORDER_CONSTANT or min(lengths) < 0:
            raise Declined("the kernels pad with one colour only")
        fill = step.fill_mask if is_mask else step.fill
        values = [fill] * self.plan.channels if type(fill) is float else fill
        if type(values) not in (tuple, list) or len(values) != self.plan.channels or self.plan.convert:
            raise Declined("its fill is not one value for each channel, or it comes after Normalize")
        if not all(value in range(128 if self.origin.dtype == np.int8 else 256) for value in values):
            raise Declined(f"fill={fill!r} is not whole numbers from 0 to 255")
        window = Rect(-top, -left, self.plan.height + top + bottom, self.plan.width + left + right)
        check_size(*window.size)
        pixel = np.array(values, self.origin.dtype).tobytes()
        if self.plan.fill not in (None, pixel):
            self._settle()
        self.plan.fill = pixel
        self.plan.cut(window)

    def resize(self, height: Any, width: Any, step: Any, is_mask: bool, shrinks: bool) -> None:
        height, width = whole(height, width)
        if height == self.plan.height and width == self.plan.width:
            return
        interpolation = step.mask_interpolation if is_mask else step.interpolation
        if shrinks and getattr(step, "area_for_downscale", None) in ("image_mask", "" if is_mask else "image"):
            interpolation = cv2.INTER_AREA
        if opencv.is_inexact() or self.plan.convert:
            raise Declined("it comes after Normalize, or IPP's inexact code is switched on")
        convention = opencv.convention(interpolation, self.plan.channels, None)
        self.plan.check_resize(height, width, convention)
        if not self.plan.only_crops:
            self._settle()
        self.plan.resize(height, width, convention)

    def normalise(self, step: Any) -> None:
        self._need_bytes()
        if step.normalization != "standard":
            raise Declined("it normalises by the image's own statistics")
        statistics = np.asarray(step.mean_np), np.asarray(step.denominator)
        key = (self.origin.shape[2:], *((each.tobytes(), each.dtype, each.shape) for each in statistics))
        if (convert := _tables.get(key)) is None:
            if len(_tables) >= _MOST_TABLES:
                _tables.clear()
            convert = _tables[key] = _table(step, self.origin.shape[2:], *statistics)
        self.plan.convert = convert


def _table(step: Any, channels: tuple[int, ...], mean: Any, factor: Any) -> Convert:
    """The step's own code makes it, from a ramp of bytes."""
    count = channels[0] if channels else 1
    ramp = np.arange(256, dtype=np.uint8).repeat(count).reshape(16, 16, *channels)
    try:
        values = step.apply(ramp)
    except Exception as error:  # the step raises it again, on the real image
        raise Declined(f"it fails on {count} channels ({error})") from None
    if (values.shape, values.dtype) != (ramp.shape, _FLOAT32):
        raise Declined("it changes the shape, or gives no float32")
    with np.errstate(all="ignore"):
        deviation = 1 / np.resize(factor, count).astype(float)
    return Convert("float32", values.reshape(256, count).T, 1, np.resize(mean, count), deviation)


def _crop(draft: Draft, step: Any, is_mask: bool, drawn: Any) -> None:
    if drawn.get("pad_params") is not None:
        draft.pad(step, is_mask, drawn["pad_params"])
    draft.crop(drawn["crop_coords"])


def _sized_crop(draft: Draft, step: Any, is_mask: bool, drawn: Any) -> None:
    draft.crop(drawn["crop_coords"])
    height, width = getattr(step, "size", None) or (step.height, step.width)
    # This one takes INTER_AREA for a mask whether it shrinks or not.
    shrinks = is_mask or height < draft.plan.height or width < draft.plan.width
    draft.resize(height, width, step, is_mask, shrinks)


def _resize(draft: Draft, step: Any, is_mask: bool, drawn: Any) -> None:
    shrinks = step.height < draft.plan.height or step.width < draft.plan.width
    draft.resize(step.height, step.width, step, is_mask, shrinks)


def _max_size(draft: Draft, step: Any, is_mask: bool, drawn: Any) -> None:
    height, width = (max(round(side * drawn["scale"]), 1) for side in (draft.plan.height, draft.plan.width))
    draft.resize(height, width, step, is_mask, drawn["scale"] < 1)


def _scale(draft: Draft, step: Any, is_mask: bool, drawn: Any) -> None:
    height, width = (int(side * drawn["scale"]) for side in (draft.plan.height, draft.plan.width))
    draft.resize(height, width, step, is_mask, drawn["scale"] < 1)


Edit = Callable[[Draft, Any, bool, Any], None]

# By the name of the step's class. None of these looks at pixels to draw its parameters.
RESIZES: dict[str, Edit] = {
    "Resize": _resize,
    "RandomScale": _scale,
    **dict.fromkeys(("LongestMaxSize", "SmallestMaxSize"), _max_size),
    **dict.fromkeys(("RandomResizedCrop", "RandomSizedCrop", "RandomSizedBBoxSafeCrop"), _sized_crop),
}
EDITS: dict[str, Edit] = {
    **RESIZES,
    **dict.fromkeys(("Crop", "CenterCrop", "RandomCrop", "RandomCropFromBorders", "BBoxSafeRandomCrop"), _crop),
    **dict.fromkeys(("Pad", "PadIfNeeded"), Draft.pad),
    "HorizontalFlip": lambda draft, *_: draft.plan.hflip(),
    "VerticalFlip": lambda draft, *_: draft.plan.vflip(),
    "Normalize": lambda draft, step, *_: draft.normalise(step),
    "NoOp": lambda *_: None,
}
