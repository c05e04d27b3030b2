from collections.abc import Callable
from typing import Any

def call(function: int, request: bytes, /) -> int:
    """Run a packed request through the C function at that address, without the GIL, and return its report."""

def follow(offset: int | None, holder: object, /) -> int:
    """Return the pointer that is an object's first field or, given an offset, the one that lies so far behind it."""

def bind(name: str, /, *given: object) -> Callable[..., Any]:
    """Return the C function of that name, with what it must be told. It trusts all of that."""
