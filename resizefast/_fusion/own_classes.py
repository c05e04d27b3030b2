"""A user's own class that holds pipelines, as multi-crop recipes do. During a call it sees them accelerated."""

import functools
from typing import Any

import torch

from resizefast._adapters.pil_undecoded import Undecoded
from resizefast._fusion import foreign
from resizefast._fusion.accelerated import Accelerated, original_of, sharing
from resizefast._fusion.recipes import known
from resizefast._loading import load

_CONTAINERS = (list, tuple, dict, torch.nn.ModuleList)
_MOST_ITEMS = 256
_DEEPEST = 4


@functools.cache
def is_own_class(kind: type) -> bool:
    """A subclass of a library's step may do anything with that step's attributes, so it is left alone."""
    libraries = {str(base.__module__).partition(".")[0] for base in kind.__mro__ if base is not torch.nn.Module}
    is_callable = any("__call__" in vars(base) for base in kind.__mro__)
    has_python_state = kind.__dictoffset__ != 0 and not any("__new__" in vars(base) for base in kind.__mro__[:-1])
    return is_callable and has_python_state and libraries.isdisjoint(("torch", "torchvision", "timm", "transformers"))


def _items(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def _is_pipeline(value: Any, depth: int) -> bool:
    if type(value) in _CONTAINERS:
        return len(value) <= _MOST_ITEMS and depth > 0 and any(_is_pipeline(each, depth - 1) for each in _items(value))
    return callable(value) and (known(type(value)) is not None or holds_pipelines(value, depth - 1))


def holds_pipelines(step: Any, depth: int = _DEEPEST) -> bool:
    kind: type = type(step)
    if depth <= 0 or isinstance(step, Accelerated) or not is_own_class(kind):
        return False
    attributes = vars(step)
    return any(_is_pipeline(value, depth) for value in (*attributes.values(), *attributes.get("_modules", {}).values()))


class _Seeing:
    """Has the original's attributes, with accelerated pipelines in place of its own."""

    __slots__ = ()
    _more_slots = ("_seen",)

    def __getattribute__(self, name: str) -> Any:
        try:
            value = super().__getattribute__(name)
        except AttributeError:
            if not hasattr(type(self), "__getattr__"):
                raise
            value = type(self).__getattr__(self, name)  # type: ignore[attr-defined]
        if name.startswith("__") or name in ("_original", "_modules") or not _is_pipeline(value, _DEEPEST):
            return value
        return object.__getattribute__(self, "_seen").get(value)


class _Seen:
    """What one call has been shown. Its changes to a list or a dict of pipelines are copied back."""

    def __init__(self, strict: bool) -> None:
        self._strict = strict
        self._shown: dict[int, tuple[Any, Any]] = {}

    def get(self, value: Any) -> Any:
        if id(value) not in self._shown:
            self._shown[id(value)] = value, self._accelerated(value)
        return self._shown[id(value)][1]

    def _accelerated(self, value: Any) -> Any:
        if type(value) is dict:
            return {key: self.get(each) for key, each in value.items()}
        if type(value) in _CONTAINERS:
            return (tuple if type(value) is tuple else list)(map(self.get, value))
        if isinstance(value, Accelerated) or not _is_pipeline(value, _DEEPEST):
            return value
        return load("._fusion.pipelines").accelerated(value, self._strict)

    def copy_back(self) -> None:
        originals = {id(shown): value for value, shown in self._shown.values()}
        for value, shown in self._shown.values():
            if type(value) is list:
                value[:] = [originals.get(id(each), each) for each in shown]
            elif type(value) is dict:
                now = {key: originals.get(id(each), each) for key, each in shown.items()}
                value.update(now)
                for key in value.keys() - now.keys():
                    del value[key]


_takes_several_crops: dict[type, bool] = {}


def call(step: Any, strict: bool, *args: Any, **kwargs: Any) -> Any:
    inside, seen = sharing(original_of(step), strict, before=(_Seeing,)), _Seen(strict)
    object.__setattr__(inside, "_seen", seen)
    file = vars(args[0]).get("_file") if args and type(args[0]) is Undecoded else None
    if file and _takes_several_crops.get(type(step), True):
        file.readings += 1  # so that even the first crop shares the whole picture
    readings = file.readings if file else 0
    try:
        with foreign.hooks:
            return inside(*args, **kwargs)
    finally:
        seen.copy_back()
        if file:
            _takes_several_crops[type(step)] = file.readings - readings > 1
