"""Steps that the fuser does not know. Their Pillow operations still reach the kernels, through a lent image."""

import functools
import os
import threading
from collections.abc import Callable
from types import CodeType
from typing import Any

from PIL import Image, ImageOps

from resizefast._adapters.pil_undecoded import CORE, Undecoded
from resizefast._adapters.source import PIL
from resizefast._declined import Declined
from resizefast._dropins import attempt, pillow_colour
from resizefast._dropins.deferred import Deferred, Loan, pending
from resizefast._fusion import notes
from resizefast._lazy.image import LazyImage, real

_OPS = ("autocontrast", "equalize", "invert", "posterize", "solarize")
_PLAIN_ATTRIBUTES = {*vars(Image.Image()), CORE, "_file"}


class _Hooks:
    """ImageOps and ImageEnhance go past an image's methods. So they are replaced while any image is lent, by functions
    that pass every other image on."""

    def __init__(self) -> None:
        self._lock, self._loans = threading.RLock(), 0
        self._places: list[tuple[Any, str, Any]] = [
            *((ImageOps, name, getattr(pillow_colour, name)) for name in _OPS),
            *((kind, "__init__", pillow_colour.begin_enhancing) for kind in pillow_colour.ENHANCERS),
        ]
        self._installed: list[tuple[Any, str, Any, Any]] = []

    def __enter__(self) -> None:
        with self._lock:
            self._loans += 1
            if self._loans == 1:
                for holder, name, ours in self._places:
                    theirs = getattr(holder, name)
                    if hook := _hook(theirs, ours, name):
                        self._installed.append((holder, name, theirs, hook))
                        setattr(holder, name, hook)

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._loans -= 1
            while self._installed and not self._loans:
                holder, name, theirs, hook = self._installed.pop()
                if getattr(holder, name) is hook:
                    setattr(holder, name, theirs)

    def begin_child(self) -> None:
        self._lock = threading.RLock()


@functools.lru_cache(64)
def _hook(theirs: Any, ours: Callable[..., Any], name: str) -> Any:
    """There is none for a function that is not Pillow's own, as under patch()."""
    if not getattr(theirs, "__globals__", {}).get("__name__", "").startswith("PIL."):
        return None
    place = int(name == "__init__")

    @functools.wraps(theirs)
    def hook(*args: Any, **kwargs: Any) -> Any:
        is_lent = len(args) > place and type(args[place]) is Deferred
        return attempt(ours, theirs, *args, **kwargs) if is_lent else theirs(*args, **kwargs)

    hook._resizefast_original = theirs  # type: ignore[attr-defined]
    return hook


hooks = _Hooks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=hooks.begin_child)


@functools.lru_cache(256)
def names_in(code: CodeType) -> frozenset[str]:
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(code.co_names).union(*inner)


def code_names(step: Any) -> frozenset[str]:
    """Return the global names and the attributes that a step's own call uses."""
    function = getattr(step, "lambd", step)  # of torchvision's Lambda
    kind = type(function)
    code = getattr(function, "__code__", None) or getattr(getattr(kind, "forward", kind.__call__), "__code__", None)
    return names_in(code) if type(code) is CodeType else frozenset()


def _lendable(step: Any, value: Any) -> LazyImage | None:
    """A lent image is of a subclass, so a step that goes by exact types gets the real one."""
    if type(value) is not LazyImage:
        if type(value) not in (Image.Image, Undecoded) or not vars(value).keys() <= _PLAIN_ATTRIBUTES:
            return None
        try:
            value = LazyImage(value)
        except Declined:
            return None
    if value.kind != PIL or value.mode in ("P", "PA") or type(value.origin) not in (Image.Image, Undecoded):
        return None
    goes_by_type = not code_names(step).isdisjoint(("type", "__class__")) or len(getattr(step, "_fill", ())) > 1
    return None if goes_by_type else value


def through_pillow(step: Any, value: Any) -> Any:
    """The recipe of a library's step that works with Pillow's own methods and functions."""
    result, loan = call(step, value)
    for reason in loan.declined if loan else ["it gets no plain PIL image"]:
        notes.declined(reason)
    return result


def call(step: Any, value: Any) -> tuple[Any, Loan | None]:
    """Return `step(value)`, lazy if it can be, and the loan if there was one."""
    if (lazy := _lendable(step, value)) is None:
        return step(real(value)), None
    loan = Loan()
    try:
        with hooks:
            result = step(loan.lend(lazy))
        result = pending(result) or result
        if type(result) is LazyImage and result.is_shared:
            result = result.copy()
    finally:
        loan.load_all()
    if lazy.is_callers and getattr(result, "__dict__", None) is vars(lazy.origin):
        return lazy.origin, loan
    return result, loan
