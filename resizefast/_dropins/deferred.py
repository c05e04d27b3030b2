"""PIL images whose methods only note their work. A pipeline lends one to each step that it does not know."""

import weakref
from collections.abc import Callable
from typing import Any

from PIL import Image

from resizefast._adapters.pil_undecoded import Unloaded, blank
from resizefast._conventions import filter_for
from resizefast._declined import Declined
from resizefast._dropins import pillow_resize, pillow_warps
from resizefast._lazy import pillow_colour
from resizefast._lazy.image import LazyImage, whole
from resizefast._peers import pillow

_FLIPS = {Image.Transpose.FLIP_LEFT_RIGHT: LazyImage.hflip, Image.Transpose.FLIP_TOP_BOTTOM: LazyImage.vflip}


class Loan:
    """The images of one step. None outlives it unloaded, as the caller may then change what they are made from."""

    __slots__ = ("_images", "declined")

    def __init__(self) -> None:
        self._images: list[weakref.ref[Deferred]] = []
        self.declined: list[str] = []

    def lend(self, lazy: LazyImage) -> "Deferred":
        image = blank(Deferred, lazy.mode, lazy.height, lazy.width)
        image._lazy, image._loan = lazy, self
        self._images.append(weakref.ref(image))
        return image

    def load_all(self, but: object = None) -> None:
        images, self._images = self._images, []
        for reference in images:
            if type(image := reference()) is Deferred and image is not but:
                image.load()


def pending(image: Any) -> LazyImage | None:
    """Return what a lent image stands for, unless its borrower has looked inside it or changed it."""
    return image._lazy if type(image) is Deferred and len(vars(image)) == _UNTOUCHED else None


def edited(edit: Callable[..., None], image: Any, *args: Any, **kwargs: Any) -> Any:
    """Return a PIL image after an edit: lent if it was, and otherwise real."""
    if (lazy := pending(image)) is None:
        if not isinstance(image, Image.Image):
            raise Declined("it gets no PIL image")
        edit(lazy := LazyImage(image), *args, **kwargs)
        return lazy.result()
    if lazy.is_shared:  # or each result would do the steps so far again
        lazy.settle()
    try:
        edit(result := lazy.copy(), *args, **kwargs)
    except Declined as reason:
        image._loan.declined.append(str(reason))
        raise
    lazy.is_shared = True
    return image._loan.lend(result)


def _copy(image: LazyImage) -> None:
    image.is_new = True


def lent_copy(image: Any) -> Any:
    """Return a copy of a pending image that will probably never be looked at."""
    _copy(lazy := image._lazy.copy())
    return image._loan.lend(lazy)


def _crop(image: LazyImage, box: Any = None) -> None:
    if type(box) not in (tuple, list) or len(box) != 4:
        raise Declined("its box is not four numbers")
    left, top, right, bottom = whole(*box)
    image.cut(top, left, bottom - top, right - left)


def _transpose(image: LazyImage, method: Any) -> None:
    if not isinstance(method, int) or method not in _FLIPS:
        raise Declined("the kernels flip, and do not transpose")
    _FLIPS[method](image)  # type: ignore[index]


def _resize(image: LazyImage, size: Any, resample: Any = None, box: Any = None, reducing_gap: Any = None) -> None:
    if box is not None or reducing_gap is not None:
        return image.replace(pillow_resize.resize, size, resample, box, reducing_gap)
    height, width, name = pillow_resize.understood(size, resample)
    image.resize(height, width, pillow.resize_convention(filter_for(name, image.labels)), image.has_alpha)
    return _copy(image)


def _method(name: str, edit: Callable[..., None]) -> Callable[..., Any]:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        if pending(self):
            try:
                return edited(edit, self, *args, **kwargs)
            except Declined:
                pass
        self.load()
        return getattr(self, name)(*args, **kwargs)

    return method


def _reader(name: str) -> Callable[..., Any]:
    """Return a method that changes nothing, so that the image's later operations still reach the kernels."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        if lazy := pending(self):
            lazy.settle()
        else:
            self.load()
        return getattr(lazy.origin if lazy else self, name)(*args, **kwargs)

    return method


class Deferred(Unloaded):
    _lazy: LazyImage
    _loan: Loan

    copy, crop, transpose = _method("copy", _copy), _method("crop", _crop), _method("transpose", _transpose)
    resize, convert = _method("resize", _resize), _method("convert", pillow_colour.convert)
    filter, point = _method("filter", pillow_colour.filter), _method("point", pillow_colour.point)
    rotate = _method("rotate", lambda image, *args, **kwargs: image.replace(pillow_warps.rotate, *args, **kwargs))
    transform = _method(
        "transform", lambda image, *args, **kwargs: image.replace(pillow_warps.transform, *args, **kwargs)
    )

    tobytes, histogram = _reader("tobytes"), _reader("histogram")

    def _make_info(self) -> dict[Any, Any]:
        return self._lazy.info()

    def _make_core(self) -> Any:
        lazy = self._lazy
        if lazy.is_callers:  # a change to these pixels shows in the caller's image, as it should, and in no other
            self._loan.load_all(but=self)
            lazy.origin.load()
            return lazy.origin.im
        return lazy.new_pixels().im

    def _turn_plain(self, core: Any) -> None:
        lazy = self._lazy
        super()._turn_plain(core)
        del self._lazy, self._loan
        if lazy.is_callers:  # it is now that image in all but its identity
            vars(lazy.origin).update(vars(self))
            self.__dict__ = vars(lazy.origin)


_UNTOUCHED = len(vars(blank(Deferred, "L", 1, 1))) + 2
