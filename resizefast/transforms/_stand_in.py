"""Makes one of our modules, or functions, stand in for torchvision's."""

import functools
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any

import torch

from resizefast._dropins import attempt

is_compiling = torch.compiler.is_compiling


def borrow_names(namespace: dict[str, Any], peer: ModuleType) -> Callable[[str], Any]:
    """Give a module every public name of `peer` that it lacks, and return its `__getattr__`, for the private ones."""
    public = [name for name in vars(peer) if not name.startswith("_")]
    for name in public:
        namespace.setdefault(name, getattr(peer, name))
    namespace["__all__"] = list(getattr(peer, "__all__", public))

    def borrowed(name: str) -> Any:
        if name.startswith("__") or not hasattr(peer, name):  # a borrowed __path__ would import its files anew
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        return getattr(peer, name)

    return borrowed


def faster(theirs: Callable[..., Any], ours: Callable[..., Any], module: str) -> Callable[..., Any]:
    """Return a function of `module` that calls `theirs` wherever `ours` declines."""

    @functools.wraps(theirs)
    def function(*args: Any, **kwargs: Any) -> Any:
        return theirs(*args, **kwargs) if is_compiling() else attempt(ours, theirs, *args, **kwargs)

    function.__module__ = module
    function.__prepare_scriptable__ = lambda: theirs  # type: ignore[attr-defined]
    return function


def rewritten(function: Any, scope: dict[str, Any]) -> Any:
    """Return torchvision's own function, as if written in the module whose globals are `scope`, where `F` is ours.

    So every release keeps its draws and its checks, and TorchScript finds the source that it expects. The scope must
    be a module's: torch.compile guards a global through the module that the scope names.
    """
    for name in function.__globals__.keys() & function.__code__.co_names:
        scope.setdefault(name, function.__globals__[name])
    ours = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)
    ours.__annotations__ = function.__annotations__
    return ours


def add_classes(
    scope: dict[str, Any], peer: ModuleType, names: Iterable[str], *first: type, method: str | None = None
) -> None:
    """Give a module subclasses of the peer's classes, with other bases `first`, or with one method rewritten."""
    for name in names:
        theirs = getattr(peer, name)
        body = {"__module__": scope["__name__"], "__doc__": f"torchvision's {name}, with the same results, sooner."}
        if method:
            body[method] = rewritten(getattr(theirs, method), scope)
        scope[name] = type(name, (*first, theirs), body)


COLOUR_STEPS = (
    *("ColorJitter", "Grayscale", "RandomGrayscale", "GaussianBlur", "RandomInvert", "RandomPosterize"),
    *("RandomSolarize", "RandomAdjustSharpness", "RandomAutocontrast", "RandomEqualize"),
)
POLICIES = ("AutoAugment", "RandAugment", "TrivialAugmentWide", "AugMix")
