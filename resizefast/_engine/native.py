"""The extension: its kernel sets, and the one place from which the kernels are called."""

import os
from collections.abc import Callable
from typing import Any

from resizefast._declined import Doubtful
from resizefast._engine._native import ffi, lib

__all__ = ["ISAS", "call", "ffi", "isa", "isa_name", "lib", "owned", "words"]

_FIRST_SCRATCH = 256 << 10
_KEPT_SCRATCH = 4 << 20  # a larger one serves one call
_NEEDS_SCRATCH = lib.RF_NEEDS_SCRATCH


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

# words[address >> 3] is the pointer that is stored 16 bytes after an address: a Python object's first field.
words = ffi.cast("uintptr_t *", 16)

_unset_bytes = ffi.new_allocator(should_clear_after_alloc=False)

# Workspaces, each with the owner of its scratch. There are as many as calls have ever run at once.
_idle: list[tuple[Any, Any]] = []


def _workspace(size: int) -> tuple[Any, Any]:
    try:
        scratch = _unset_bytes("char[]", size)
    except MemoryError:
        raise MemoryError(
            f"there are not {size} bytes free for this operation; free some, or use smaller sizes"
        ) from None
    return ffi.new("rf_workspace *", {"scratch": scratch, "scratch_bytes": size}), scratch


def call(function: Callable[..., int], request: Any, source: int, target: int) -> int:
    """Run a request on the images at two addresses, without the GIL. Return the report of the kernels that ran."""
    try:
        workspace, _ = lent = _idle.pop()
    except IndexError:
        workspace, _ = lent = _workspace(_FIRST_SCRATCH)
    while (status := function(request, source, target, isa, workspace)) == _NEEDS_SCRATCH:
        # Later tiles may need a little more, and each shortfall starts the call anew. Unused pages cost nothing.
        workspace, _ = larger = _workspace(workspace.needed + workspace.needed // 8)
        if workspace.scratch_bytes <= _KEPT_SCRATCH:
            lent = larger
    ran = workspace.ran
    _idle.append(lent)
    if status:
        raise Doubtful("the kernels cannot prove that these bytes are the peer's")
    return ran


def owned(pointer: Any, free: Callable[[Any], None]) -> Any:
    """Return a new C object's pointer, which now frees it when dropped."""
    if not pointer:
        raise MemoryError("there is not enough memory to plan this operation; free some, or use smaller sizes")
    return ffi.gc(pointer, free)
