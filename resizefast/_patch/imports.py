"""Calls back once a module is loaded, so that patch() never makes a program import a peer that it does not use."""

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from resizefast._loading import load


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, loaded: Callable[[str], None]) -> None:
        self._spec, self._loader, self._loaded = spec, spec.loader, loaded

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        loader: Any = self._loader
        self._spec.loader = module.__loader__ = loader
        loader.exec_module(module)
        self._loaded(self._spec.name)


class _Finder:
    def __init__(self, names: Sequence[str], loaded: Callable[[str], None]) -> None:
        self._names, self._loaded = names, loaded

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._names:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec, self._loaded)  # type: ignore[assignment]
                return spec
        return None


def watch(names: Iterable[str], loaded: Callable[[str], None]) -> None:
    """Call `loaded` with each name: now if that module is there, and otherwise when it has been imported."""
    names = list(names)
    if pending := [name for name in names if name not in sys.modules]:
        sys.meta_path.insert(0, _Finder(pending, loaded))
    for name in names:
        if name not in pending and sys.modules[name] is not None:
            load(name)  # waits for another thread that is importing it
            loaded(name)


def stop_watching() -> None:
    for finder in [finder for finder in sys.meta_path if isinstance(finder, _Finder)]:
        sys.meta_path.remove(finder)
