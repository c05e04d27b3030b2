"""New PIL images, with less work than Pillow spends on them.

Pillow fills a new image with zeros, which takes up to a fifth of a resize. A pipeline drops each result before it asks
for the next of that size, so the last two serve again once nothing else refers to them.
"""

import sys
from collections.abc import Callable
from typing import Any

import PIL
from PIL import Image

from resizefast._adapters.pil_memory import LAYOUT
from resizefast._conventions import NEWEST_PILLOW
from resizefast._engine import native

MOST_KEPT_PIXELS = 1 << 22

_IS_KNOWN = int(PIL.__version__.split(".")[0]) <= NEWEST_PILLOW[0]  # a later one may share or keep more

_new_core = Image.core.new  # type: ignore[attr-defined]
_recent: list[Any] = []


def _finder(size_at: int, pixel_at: int) -> Callable[[list[Any], str, tuple[int, int]], Any] | None:
    """An Arrow export shares the pixels without referring to the core. The struct counts it, after the row size."""
    sample, users_at = Image.new("L", (1, 1)), pixel_at + 16
    if not hasattr(sample, "__arrow_c_array__"):
        return native.bind("dropped_core", size_at, None)

    def users() -> int:
        return native.follow(users_at, sample.im) & 0xFFFFFFFF

    before, _export = users(), sample.__arrow_c_array__()
    return native.bind("dropped_core", size_at, users_at) if before == 1 != users() else None


_dropped = _finder(LAYOUT[0], LAYOUT[2]) if LAYOUT and _IS_KNOWN else None


def core_for(mode: str, size: tuple[int, int]) -> Any:
    """Return the core of an image, with any pixels, to which nothing else refers."""
    # A core keeps its palette. Under patch(), code that was written for Pillow may count what Pillow allocates.
    if not _dropped or mode[0] == "P" or hasattr(Image.Image.resize, "_resizefast_original"):
        return _new_core(mode, size)
    core = _dropped(_recent, mode, size)
    if core is None:
        core = _new_core(mode, size)
        if size[0] * size[1] <= MOST_KEPT_PIXELS:
            _recent[:] = core, *_recent[:1]
    return core


def _blank() -> tuple[Any, str, dict[str, Any], Any]:
    """Return what the bridge needs to do the work of `Image._new`. With None for that method, it calls it."""
    sample = Image.new("L", (1, 1))
    attributes = {sys.intern(name): value for name, value in vars(sample._new(sample.im)).items()}  # matched by address
    core_name = next((name for name, value in attributes.items() if value is sample.im), "")
    own = {core_name, "_mode", "_size", "info"}
    shares_rest = all(value is None or type(value) is int for name, value in attributes.items() if name not in own)
    is_plain = _IS_KNOWN and own <= set(attributes) and shares_rest and Image.Image._new.__module__ == "PIL.Image"
    return Image.Image._new if is_plain else None, core_name, attributes, object.__new__


BLANK = _blank()
