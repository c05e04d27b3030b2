"""The one module that touches cffi: kernel sets, scratch, and calls into the C."""

import os
import threading
from collections.abc import Callable
from typing import Any

from resizefast._engine._native import ffi, lib

__all__ = ["ISAS", "address_of", "call", "ffi", "isa", "isa_name", "lib", "own"]

_FIRST_SCRATCH = 256 << 10
_KEPT_SCRATCH = 4 << 20  # a larger one serves one call

_allocate = ffi.new_allocator(should_clear_after_alloc=False)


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


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.scratch = (_allocate("char[]", _FIRST_SCRATCH), _FIRST_SCRATCH)


_thread = _PerThread()


def call(function: Callable[[bytes, Any, int], int], request: bytes) -> int:
    """Run a packed request with this thread's scratch, without the GIL, and return its report."""
    scratch, size = _thread.scratch
    report = function(request, scratch, size)
    while report < 0:
        size = -report
        scratch = None  # so that the old and the new one never coexist
        scratch = _allocate("char[]", size)
        if size <= _KEPT_SCRATCH:
            _thread.scratch = (scratch, size)
        report = function(request, scratch, size)
    return report


def address_of(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def own(pointer: Any, free: Callable[[Any], None]) -> tuple[int, Any]:
    """Return the address of a new C object, and an owner that frees it when dropped."""
    if not pointer:
        raise MemoryError("there is not enough memory to plan this operation; free some, or use smaller sizes")
    return address_of(pointer), ffi.gc(pointer, free)


# All of memory: the word at an aligned address is WORDS[address // 8 - 1]. (cffi refuses to index a null pointer.)
WORDS = ffi.cast("intptr_t *", 8)
