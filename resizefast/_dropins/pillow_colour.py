"""Image.filter, ImageOps and ImageEnhance."""

import functools
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance

from resizefast._adapters.source import ARRAY, PLANES
from resizefast._declined import Declined
from resizefast._dropins.deferred import edited, lent_copy, pending
from resizefast._lazy import pillow_colour
from resizefast._lazy.image import LazyImage

filter, autocontrast, equalize, invert, posterize, solarize = (
    functools.partial(edited, getattr(pillow_colour, name))
    for name in ("filter", "autocontrast", "equalize", "invert", "posterize", "solarize")
)


def _planes(image: Any) -> Any:
    lazy = LazyImage(image)
    lazy.become(ARRAY, PLANES)
    return lazy.result()


class _Enhancer:
    """Pillow makes a base image at once, to blend with later. This only remembers what that would be made from."""

    image: Any
    _name: str
    _lazy: LazyImage | None  # what the image stood for, if it was lent
    _before: Any  # then a copy of it, and otherwise its planes and `info`

    def __getattr__(self, name: str) -> Any:
        if name not in ("degenerate", "intermediate_mode"):
            raise AttributeError(name)
        self._turn_stock()
        return getattr(self, name)

    def _turn_stock(self) -> None:
        image, before = self.image, vars(self).pop("_before")
        base = before
        if vars(self).pop("_lazy") is None:
            planes, info = before
            base = Image.fromarray(np.dstack(planes) if len(planes) > 1 else planes[0])
            base.info = info
        self.__class__ = kind = type(self).__bases__[-1]
        getattr(kind.__init__, "_resizefast_original", kind.__init__)(self, base)  # type: ignore[misc]
        self.image = image

    def _is_unchanged(self) -> bool:
        if "degenerate" in vars(self):
            return False
        if self._lazy:
            return pending(self.image) is self._lazy
        planes, info = self._before
        return self.image.info == info and np.array_equal(_planes(self.image), planes)

    def enhance(self, factor: float) -> Any:
        try:
            if self._is_unchanged():
                return edited(functools.partial(pillow_colour.enhance, self._name), self.image, factor)
        except Declined:
            pass
        given = {name: value for name, value in vars(self).items() if name == "degenerate"}
        self._turn_stock()
        vars(self).update(given)
        return self.enhance(factor)

    def __reduce_ex__(self, protocol: Any) -> Any:
        self._turn_stock()
        return self.__reduce_ex__(protocol)


ENHANCERS: dict[type, type] = {
    kind: type(kind.__name__, (_Enhancer, kind), {"_name": name})
    for kind, name in (
        (ImageEnhance.Brightness, "brightness"),
        (ImageEnhance.Contrast, "contrast"),
        (ImageEnhance.Color, "saturation"),
        (ImageEnhance.Sharpness, "sharpness"),
    )
}


def begin_enhancing(enhancer: Any, image: Any) -> None:
    """Stands in for the `__init__` of ImageEnhance's classes."""
    if type(enhancer) not in ENHANCERS or not isinstance(image, Image.Image) or image.mode not in ("RGB", "L"):
        raise Declined("the kernels enhance RGB and grey images")
    lazy = pending(image)
    enhancer._before = lent_copy(image) if lazy else (_planes(image), image.info.copy())
    enhancer._lazy = lazy
    enhancer.image, enhancer.__class__ = image, ENHANCERS[type(enhancer)]
