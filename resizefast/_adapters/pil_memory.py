"""Finds a PIL image's rows in memory.

Pillow has no public way to the pixels of a large image without a copy, so this reads its image struct. The struct has
changed between releases, and may again: a layout is trusted only once it has read sample images right.
"""

import ctypes
import sys
from typing import Any

import PIL
from PIL import Image

from resizefast._engine.native import words

_NEWEST_MAJOR = 13

# Byte offsets of the width (the height follows), the table of rows, and the pixel size (the row size follows).
_LAYOUTS = ((16, 48, 72), (20, 56, 80))  # from 12.0, and before


def _published_address(image: Image.Image) -> int:
    capsule = image.getim()
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)


def _reads_right(layout: tuple[int, int, int], mode: str, width: int, height: int) -> bool:
    size_at, rows_at, pixel_at = layout
    row = width * len(mode)
    data = bytes(i % 251 for i in range(row * height))
    image = Image.frombytes(mode, (width, height), data)
    struct = _published_address(image)

    def two_ints(at: int) -> list[int]:
        return list((ctypes.c_int * 2).from_address(struct + at))

    # No pointer is followed until the numbers on both sides of it are where they should be.
    if words[id(image.im) >> 3] != struct:
        return False
    if two_ints(size_at) != [width, height] or two_ints(pixel_at) != [len(mode), row]:
        return False
    rows = ctypes.c_void_p.from_address(struct + rows_at).value
    typed_rows = ctypes.c_void_p.from_address(struct + rows_at - (16 if mode == "L" else 8)).value
    if not rows or rows != typed_rows:
        return False
    return b"".join(ctypes.string_at(start, row) for start in (ctypes.c_size_t * height).from_address(rows)) == data


def _find_layout() -> tuple[int, int, int] | None:
    if sys.implementation.name != "cpython":
        return None
    try:
        for layout in _LAYOUTS:
            if _reads_right(layout, "L", 37, 11) and _reads_right(layout, "RGBA", 13, 29):
                return layout
    except (AttributeError, TypeError, ValueError):
        pass
    return None


LAYOUT = _find_layout()

_ROWS_WORD = LAYOUT[1] // 8 - 2 if LAYOUT else 0


def locate_core(core: Any) -> tuple[int, Any]:
    """Return the address of a core's table of rows, and the core. It takes a LAYOUT."""
    return words[(words[id(core) >> 3] >> 3) + _ROWS_WORD], core


def _blank() -> tuple[str, dict[str, Any]] | None:
    """Return the name of an image's core and all its attributes, if those are known to be all that makes one."""
    sample = Image.new("L", (1, 1))
    attributes = vars(sample._new(sample.im))
    core_name = next((name for name, value in attributes.items() if value is sample.im), "")
    own = {core_name, "_mode", "_size", "info"}
    shares_rest = all(value is None or type(value) is int for name, value in attributes.items() if name not in own)
    is_known = int(PIL.__version__.split(".")[0]) <= _NEWEST_MAJOR and Image.Image._new.__module__ == "PIL.Image"
    return (core_name, attributes) if is_known and own <= set(attributes) and shares_rest else None


# Filling in these takes a third of the time of `Image._new`, which is as long as a small resize.
BLANK = _blank()
