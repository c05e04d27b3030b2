"""The one module that touches the extensions: kernel sets, and calls into the C."""

import os
from collections.abc import Callable
from typing import Any

from resizefast._engine._bridge import bind, call, follow
from resizefast._engine._native import ffi, lib

__all__ = ["ISAS", "address_of", "bind", "call", "entry_point", "ffi", "follow", "isa", "isa_name", "lib", "own"]


def isa_name(code: int) -> str:
    return ffi.string(lib.rf_isa_name(code)).decode()


# The kernel sets that this CPU runs, slowest first.
ISAS = {isa_name(code): code for code in range(lib.RF_ISA_COUNT) if lib.rf_isa_usable(code)}


def _chosen_isa() -> int:
    name = os.environ.get("RESIZEFAST_ISA", "").strip().lower() or list(ISAS)[-1]
    if name not in ISAS:
        raise ImportError(
            f"RESIZEFAST_ISA={name} is not a kernel set that this CPU runs; unset it, or use one of: {', '.join(ISAS)}"
        )
    return ISAS[name]


isa = _chosen_isa()


def address_of(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def entry_point(name: str) -> int:
    """Return the address of a function that takes a packed request, for `call`."""
    return address_of(ffi.addressof(lib, name))


def own(pointer: Any, free: Callable[[Any], None]) -> tuple[int, Any]:
    """Return the address of a new C object, and an owner that frees it when dropped."""
    if not pointer:
        raise MemoryError("there is not enough memory to plan this operation; free some, or use smaller sizes")
    return address_of(pointer), ffi.gc(pointer, free)
