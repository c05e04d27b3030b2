"""Imports that wait for their first use.

Each goes through `load`, so that no thread sees half a module, and no child is forked in the middle of one: it would
wait for ever on the lock of a thread that it does not have.
"""

# Hooks run before a fork in reverse order of registration. Ours must precede that of logging, whose lock imports need.
import logging  # noqa: F401
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

_LONGEST_WAIT = 60  # seconds; the import may itself be waiting for the thread that forks

_loaded: dict[str, Any] = {}
_importing: list[int] = []  # threads
_changed = threading.Condition()


@contextmanager
def forks_held_off() -> Iterator[None]:
    """For code that may import, as a peer does on its first call."""
    with _changed:
        _importing.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _importing.remove(threading.get_ident())
            _changed.notify_all()


def load(name: str) -> Any:
    """Return a module. A name that begins with a dot is one of ours."""
    if name in _loaded:
        return _loaded[name]
    with forks_held_off():
        module = import_module(name, __package__)
    _loaded[name] = module
    return module


def _wait_for_imports() -> None:
    _changed.acquire()
    _changed.wait_for(lambda: set(_importing) <= {threading.get_ident()}, _LONGEST_WAIT)


def _begin_child() -> None:
    global _changed
    _changed = threading.Condition()
    _importing[:] = [thread for thread in _importing if thread == threading.get_ident()]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_imports, after_in_parent=lambda: _changed.release(), after_in_child=_begin_child
    )
