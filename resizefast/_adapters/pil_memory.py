"""Finds a PIL image's rows in memory.

Pillow has no public way to the pixels of a large image without a copy, so this reads its image struct. The struct has
changed between releases, and may again: a layout is trusted only once it has read sample images right.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import PIL
from PIL import Image

from resizefast._conventions import NEWEST_PILLOW
from resizefast._engine.native import WORDS

# Byte offsets of the width (the height follows), the table of rows, and the pixel size (the row size follows).
_LAYOUTS = ((16, 48, 72), (20, 56, 80))  # from 12.0, and before
_STRUCT_WORD = object.__basicsize__ // 8 - 1


def _struct_of(core: Any) -> int:
    return WORDS[(id(core) >> 3) + _STRUCT_WORD]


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
    if _struct_of(image.im) != struct or two_ints(size_at) != [width, height] or two_ints(pixel_at) != [len(mode), row]:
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


def _rows_reader(layout: tuple[int, int, int]) -> Callable[[Any], int]:
    word = layout[1] // 8 - 1
    return lambda core: WORDS[(WORDS[(id(core) >> 3) + _STRUCT_WORD] >> 3) + word]


def _export_reader(layout: tuple[int, int, int]) -> Callable[[Any], bool] | None:
    """An Arrow export shares the pixels without referring to the core. The struct counts it, after the row size."""
    if int(PIL.__version__.split(".")[0]) > NEWEST_PILLOW[0]:  # it may have further ways to share them
        return None
    sample, word = Image.new("L", (1, 1)), layout[2] // 8 + 1
    if not hasattr(sample, "__arrow_c_array__"):
        return lambda core: False

    def is_exported(core: Any) -> bool:
        return WORDS[(WORDS[(id(core) >> 3) + _STRUCT_WORD] >> 3) + word] & 0xFFFFFFFF != 1

    before, _export = is_exported(sample.im), sample.__arrow_c_array__()
    return is_exported if is_exported(sample.im) and not before else None


_layout = _find_layout()

# Each takes an image's core, and is None where there is no safe way.
rows_of = _rows_reader(_layout) if _layout else None  # the address of the table of rows
is_exported = _export_reader(_layout) if _layout else None
