"""Makes one of our modules, or functions, stand in for torchvision's."""

import functools
from collections.abc import Callable
from types import ModuleType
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
