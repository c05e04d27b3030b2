"""Recognises Hugging Face's image and video processors, in both back ends.

A processor runs its own code, but on deferred arrays (`deferred`, `hosting`). Its resizes, slices, reshapes, pads and
stacks only note where each value will go, and the kernels then write every result once.
"""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image
from transformers import ProcessorMixin

from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.accelerated import original_of, sharing
from resizefast._fusion.equality import same
from resizefast._fusion.transformers import rehearsal, steps, twin
from resizefast._fusion.transformers.deferred import real
from resizefast._lazy.image import check_unwatched

_KNOWN_RELEASES = ("5.27.",)
_BACK_ENDS = ("BaseVideoProcessor", "TorchvisionBackend", "PilBackend")

_trials: dict[type, bool] = {}  # under another release


def _entry(back_end: type, name: str) -> Callable[..., Any]:
    """Return a method of the back end that takes real values and gives real ones, and defers in between."""

    def entry(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            if "torch" in sys.modules:
                check_unwatched()
        except Declined as reason:
            notes.note(f"{type(self).__name__}.{name}", reason, self._strict and name == "resize")
            return getattr(back_end, name)(self, *args, **kwargs)
        kind = twin.class_for(self)
        if name == "preprocess" and _is_known():
            result = rehearsal.result_of(kind, vars(self), back_end, args, kwargs)
            if result is not None:
                notes.note(kind.__name__, notes.FUSED)
                return result
        method = twin.method(kind, vars(self), self, back_end, name)
        heard = notes.heard.get()
        if heard is None and not self._strict:
            return real(method(*args, **kwargs))
        known, reasons = len(heard or ()), list[str]()
        listening = notes.reasons.set(reasons)
        try:
            result = real(method(*args, **kwargs))
        finally:
            notes.reasons.reset(listening)
        if heard is not None and name == "preprocess":
            heard[known:] = _summary(type(self).__name__, heard[known:], reasons)
        return result

    return functools.wraps(getattr(back_end, name))(entry)


def _summary(name: str, heard: list[tuple[str, str]], reasons: list[str]) -> list[tuple[str, str]]:
    """Return one note for a processor that is fused whole, and otherwise one for each of its steps."""
    if not reasons and all(outcome == notes.FUSED for _, outcome in heard):
        return [(name, notes.FUSED)]
    return list(dict.fromkeys(heard)) + [(name, reason) for reason in reasons[:1]]


@functools.cache
def _steps_over(back_end: type) -> type:
    """Return a class that sits between a processor and its back end."""
    entries = {name: _entry(back_end, name) for name in ("preprocess", *steps.NAMES) if hasattr(back_end, name)}
    return type(back_end)(f"Fused{back_end.__name__}", (back_end,), {"__slots__": (), **entries})  # type: ignore[misc]


def _is_known() -> bool:
    return sys.modules["transformers"].__version__.startswith(_KNOWN_RELEASES)


def _agree(fused: Any, processor: Any) -> bool:
    """Try a release whose back ends have not been checked on a few small images."""
    noise = np.random.default_rng(0)
    images = [Image.fromarray(noise.integers(0, 256, (*size, 3), np.uint8)) for size in ((37, 61), (83, 41), (47, 47))]
    try:
        kind = "pt" if "torch" in sys.modules else "np"
        if all(same(fused([image], return_tensors=kind), processor([image], return_tensors=kind)) for image in images):
            return True
        reason = "its bytes differ"
    except Exception as error:  # what it calls has changed, or it takes more than images
        reason = repr(error)
    warnings.warn(
        f"resizefast has not been checked against this release of transformers, and its trial of "
        f"{type(processor).__name__} failed ({reason}); upgrade resizefast",
        RuntimeWarning,
        stacklevel=5,
    )
    return False


class _Part:
    """An attribute that is read accelerated, and kept as it was given."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, processor: Any, owner: Any = None) -> Any:
        if processor is None or self._name not in vars(processor):
            raise AttributeError(self._name)
        part = original_of(vars(processor)[self._name])
        return accelerated(part, processor._strict) or part

    def __set__(self, processor: Any, part: Any) -> None:
        vars(processor)[self._name] = part


class _Parts:
    """For a tokenizer with an image or a video processor."""

    __slots__ = ()

    image_processor, video_processor = _Part(), _Part()


def accelerated(processor: Any, strict: bool) -> Any:
    if isinstance(processor, ProcessorMixin):
        parts = (original_of(vars(processor).get(name)) for name in ("image_processor", "video_processor"))
        return (
            sharing(processor, strict, before=(_Parts,)) if any(accelerated(part, strict) for part in parts) else None
        )
    for kind in type(processor).__mro__[1:]:
        if kind.__name__ in _BACK_ENDS and kind.__module__.startswith("transformers."):
            after = (_steps_over(kind),)
            if not (_is_known() or type(processor) in _trials):
                _trials[type(processor)] = _agree(sharing(processor, False, after=after), processor)
            return sharing(processor, strict, after=after) if _is_known() or _trials[type(processor)] else None
    return None
