"""What accelerate() returns: an instance of a subclass of the original's class, with the very same attributes."""

import copy
import functools
from typing import Any

from resizefast._loading import load


class Accelerated:
    """Its `__dict__` is the original's, so an edit through either shows in both, and nothing of ours is saved."""

    __slots__ = ()

    _original: Any
    _strict: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls._original_class(*args, **kwargs)  # type: ignore[attr-defined]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return load("._fusion").restore, (self._original, self._strict)

    def __copy__(self) -> Any:
        return load("._fusion").restore(copy.copy(self._original), self._strict)


def original_of(value: Any) -> Any:
    return value._original if isinstance(value, Accelerated) else value


@functools.cache
def _subclass(kind: type, before: tuple[type, ...], after: tuple[type, ...], strict: bool) -> type:
    """It has the same name and module, as a processor writes those into its configuration."""
    slots = ("_original", *(slot for base in before for slot in getattr(base, "_more_slots", ())))
    names = {"__slots__": slots, "__module__": kind.__module__, "__doc__": kind.__doc__}
    bases = (Accelerated, *before, kind, *after)
    return type(kind)(kind.__name__, bases, {**names, "_original_class": kind, "_strict": strict})  # type: ignore[misc]


def sharing(original: Any, strict: bool, before: tuple[type, ...] = (), after: tuple[type, ...] = ()) -> Any:
    """The methods of `before` override the original's. Those of `after` are what its own reach with super()."""
    kind: type = type(original)
    result: Any = object.__new__(_subclass(kind, before, after, strict))
    object.__setattr__(result, "__dict__", original.__dict__)
    object.__setattr__(result, "_original", original)
    return result
