"""What accelerate() returns: an instance of a subclass of the original's class, with the very same attributes."""

import copy
import functools
from importlib import import_module
from typing import Any


class Twin:
    """Its `__dict__` is the original's, so an edit through either shows in both, and nothing of ours is saved."""

    __slots__ = ()

    _original: Any
    _strict: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls._original_class(*args, **kwargs)  # type: ignore[attr-defined]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return import_module(__package__).restore, (self._original, self._strict)

    def __copy__(self) -> Any:
        return self.__reduce_ex__(2)[0](copy.copy(self._original), self._strict)


@functools.cache
def _twin_class(kind: type, before: tuple[type, ...], after: tuple[type, ...], strict: bool) -> type:
    """Return a subclass of the same name, as that is what a processor writes into its configuration."""
    names = {"__slots__": ("_original",), "__module__": __name__, "__doc__": kind.__doc__}
    bases = (Twin, *before, kind, *after)
    return type(kind)(kind.__name__, bases, {**names, "_original_class": kind, "_strict": strict})  # type: ignore[misc]


def twin_of(original: Any, strict: bool, before: tuple[type, ...] = (), after: tuple[type, ...] = ()) -> Any:
    """The methods of `before` override the original's. Those of `after` are what its own reach with super()."""
    kind: type = type(original)
    twin: Any = object.__new__(_twin_class(kind, before, after, strict))
    object.__setattr__(twin, "__dict__", original.__dict__)
    object.__setattr__(twin, "_original", original)
    return twin
