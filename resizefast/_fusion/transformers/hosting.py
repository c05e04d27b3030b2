"""Runs a processor's own code on deferred arrays.

Neither NumPy nor torch lets an argument take over `np.array([...])` or `torch.zeros(...)`. So transformers' functions
are copied with other globals, in which NumPy, torch and all else are stand-ins. Nothing in transformers is changed.
A stand-in defers a call that it knows, and otherwise makes the call with real arguments: so a user's code, in a
subclass or a patch, never sees a deferred array.
"""

import builtins
import functools
import itertools
import operator
import re
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from resizefast._fusion.transformers.deferred import Deferred, StandIn, attempt, end_rehearsal, real

_HOSTED = re.compile(r"transformers\.(image_|video_|models\.|utils\.generic$)")
# Methods that see no image. They are not copied, as each copy's globals are checked in every call.
_ASIDE = re.compile(r"post_process|.*(pretrained|_dict$|_json_|_to_hub|auto_class)")
# Functions whose results depend on their arguments alone.
_PURE = re.compile(r"(?!.*rand)(torch|torchvision|numpy|transformers|huggingface_hub|math)\.")
_IMPURE_MODULES = ("random", "secrets", "time")


def name_of(function: Any) -> str:
    """Return a function's public name. Go by its globals, as functools.wraps copies all else."""
    if type(function) is type(_public):  # lru_cache's
        return name_of(function.__wrapped__)
    if type(function) is FunctionType:
        module = str(function.__globals__.get("__name__"))
        return _public("numpy" if module.startswith("numpy._core.") else module, function.__code__.co_name)
    if type(function).__module__ in ("builtins", "numpy"):
        return _public(str(getattr(function, "__module__", "")), getattr(function, "__name__", ""))
    return type(function).__name__


@functools.lru_cache(1024)
def _public(module: str, name: str) -> str:
    return re.sub(r"\._\w+", "", module) + "." + name


def is_hosted(function: Any) -> bool:
    """A closure would call the original of what it wraps."""
    if type(function) is not FunctionType or function.__code__.co_freevars not in ((), ("__class__",)):
        return False
    return bool(_HOSTED.match(str(function.__globals__.get("__name__"))))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _isinstance(value: Any, kinds: Any) -> bool:
    if type(kinds) is Foreign:
        kinds = real(kinds)
    if isinstance(value, StandIn):
        return issubclass(value.real_type, kinds) if isinstance(value, Deferred) else isinstance(real(value), kinds)
    return isinstance(value, kinds)


class Foreign(StandIn):
    """A module, or something to call, that is not hosted."""

    def __init__(self, target: Any, host: "Host") -> None:
        name = name_of(target)
        self._target, self._host = target, host
        self._why, self._is_pure = f"{name} needs the values", bool(_PURE.match(name))

    def _made_real(self, why: object) -> Any:
        return self._target

    def __getattr__(self, name: str) -> Any:
        if not isinstance(self._target, ModuleType):
            return self._host.stand_in(getattr(self._target, name))
        return vars(self).setdefault(name, self._host.stand_in(self._host.watched(self._target, name)))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not self._is_pure:
            end_rehearsal()
        return self._target(*real(args, self._why), **real(kwargs, self._why))


class Twin(StandIn):
    """The `self` of hosted methods. It shares the attributes of the accelerated processor."""

    __slots__ = ()

    _outer: Any

    def _made_real(self, why: object) -> Any:
        end_rehearsal()
        return self._outer


class Host:
    """The copies for one class. `deferring` has the functions that can wait, by name, and takes the classes."""

    def __init__(self, deferring: dict[str, Callable[..., Any]], for_class: Callable[[type], Any]) -> None:
        self._deferring, self._for_class = deferring, for_class
        self._copies: dict[FunctionType, FunctionType] = {}
        self._globals: dict[int, dict[str, Any]] = {}  # of the copies, by the id of the originals'
        self._seen: list[tuple[Any, str, Any]] = []  # a module's globals, a name, and the value that it had
        self._classes: list[tuple[Any, tuple[Any, ...]]] = []
        self._containers: list[tuple[Any, Any]] = []  # lists and dicts in those, and their copies
        self._modules: dict[ModuleType, Foreign] = {}
        self._builtins = vars(builtins) | {"isinstance": _isinstance, "__import__": self._import}
        self._lock = threading.RLock()

    def _import(self, *args: Any, **kwargs: Any) -> Any:
        return self.stand_in(builtins.__import__(*args, **kwargs))

    def is_current(self) -> bool:
        """Say whether all that the copies were made from is as it was."""
        for attributes, seen in self._classes:
            if len(attributes) != len(seen) or not all(map(operator.is_, attributes.values(), seen)):
                return False
        for names, name, value in self._seen:
            if names.get(name) is not value:
                return False
        return all(itertools.starmap(operator.eq, self._containers))

    def _watch_items(self, value: Any) -> None:
        if type(value) in (list, dict):
            self._containers.append((value, value.copy()))

    def watched(self, module: ModuleType, name: str) -> Any:
        value = getattr(module, name)
        self._seen.append((vars(module), name, vars(module).get(name)))
        return value

    def stand_in(self, value: Any) -> Any:
        if isinstance(value, type):
            return self._for_class(value)
        if isinstance(value, ModuleType):
            package = value.__name__.partition(".")[0]
            if package in sys.stdlib_module_names and package not in _IMPURE_MODULES:
                return value
            return self._modules.get(value) or self._modules.setdefault(value, Foreign(value, self))
        if not callable(value) or type(value).__module__ == "typing":
            return value
        name, hosted = name_of(value), self._copy(value) if is_hosted(value) else None
        if deferring := self._deferring.get(name):
            return lambda *args, **kwargs: attempt(deferring, value, name, args, kwargs, hosted)
        return hosted or Foreign(value, self)

    def _copy(self, function: FunctionType) -> FunctionType:
        with self._lock:
            if function not in self._copies:
                names = function.__globals__
                bare = {"__name__": names["__name__"], "__package__": names["__package__"]}
                own = self._globals.setdefault(id(names), bare | {"__builtins__": self._builtins})
                copy = FunctionType(function.__code__, own, None, function.__defaults__, function.__closure__)
                copy.__kwdefaults__, self._copies[function] = function.__kwdefaults__, copy
                for name in _names_in(function.__code__):
                    if name in names and name not in own:
                        own[name] = None  # it may lead back here
                        own[name] = self._global(names, name)
            return self._copies[function]

    def _global(self, names: dict[str, Any], name: str) -> Any:
        value = names[name]
        self._seen.append((names, name, value))
        self._watch_items(value)
        if isinstance(value, type) and hasattr(value, "preprocess") and value.__module__ != names["__name__"]:
            return Foreign(value, self)  # as in TorchvisionBackend.resize(self, ...)
        return self.stand_in(value)

    def methods_of(self, kind: type) -> dict[str, Any]:
        """Return what stands in for the methods that a class defines."""
        self._classes.append((vars(kind), tuple(vars(kind).values())))
        found: dict[str, Any] = {}
        for name, value in vars(kind).items():
            if name.startswith("__") and name != "__call__":
                continue
            self._watch_items(value)
            if type(value) is staticmethod:
                found[name] = staticmethod(self.stand_in(value.__func__))
            elif is_hosted(value) and not _ASIDE.match(name):
                found[name] = self._copy(value)
            elif isinstance(value, classmethod | functools.partialmethod) or (
                callable(value) and not isinstance(value, type)
            ):
                found[name] = _foreign_method(name, value)
        return found

    def own_attribute(self, name: str) -> property:
        """Return what stands in for an instance's attribute that can be called."""
        return property(
            lambda twin: Foreign(vars(twin)[name], self), lambda twin, value: vars(twin).update({name: real(value)})
        )


def _foreign_method(name: str, method: Any) -> Callable[..., Any]:
    why = f"{name} is code that cannot be followed"

    def call(twin: Twin, /, *args: Any, **kwargs: Any) -> Any:
        outer = real(twin)
        bound = method.__get__(outer, type(outer)) if hasattr(method, "__get__") else method
        return bound(*real(args, why), **real(kwargs, why))

    return call
