"""Memory for PIL results.

Pillow fills a new image with zeros, which takes up to a fifth of a resize. A pipeline drops each result before it asks
for the next of that size, so the last two serve again once nothing else refers to them.
"""

import sys
from typing import Any

from PIL import Image

from resizefast._adapters.pil_memory import is_exported

MOST_KEPT_PIXELS = 1 << 22

_new_core = Image.core.new  # type: ignore[attr-defined]
_recent: tuple[Any, ...] = ()


def _references_when_dropped() -> int:
    """Count as `core_for` does: the tuple, the loop and, before Python 3.14, the call. A debugger may add its own."""
    for thing in (object(),):
        count = sys.getrefcount(thing)
    return min(count, 3)


_DROPPED = _references_when_dropped() if is_exported else 0


def core_for(mode: str, size: tuple[int, int]) -> Any:
    """Return the core of an image, with any pixels, to which nothing else refers."""
    global _recent
    # A core keeps its palette. Under patch(), code that was written for Pillow may count what Pillow allocates.
    if not is_exported or mode[0] == "P" or hasattr(Image.Image.resize, "_resizefast_original"):
        return _new_core(mode, size)
    for core in _recent:  # two threads that look at one core see each other's reference
        if sys.getrefcount(core) == _DROPPED and core.size == size and core.mode == mode and not is_exported(core):
            return core
    core = _new_core(mode, size)
    if size[0] * size[1] <= MOST_KEPT_PIXELS:
        _recent = (core, *_recent[:1])
    return core
