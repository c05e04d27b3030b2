"""The nested boxes of which AVIF, HEIF and JPEG 2000 files are made."""

import struct
from collections.abc import Iterator

# What some boxes hold before their first child.
_PREAMBLE = {b"meta": 4}


def find(data: bytes | bytearray, *path: bytes, within: slice | None = None) -> Iterator[slice]:
    """The body of each box at this path of names."""
    position, end = (within.start, within.stop) if within else (0, len(data))
    while position + 8 <= end:
        length, name = struct.unpack_from(">I4s", data, position)
        start = position + 8
        if length == 1:
            length, start = int.from_bytes(data[start : start + 8], "big"), start + 8
        position = min(position + length, end) if length >= 8 else end
        if name == path[0]:
            body = slice(start + _PREAMBLE.get(name, 0), position)
            yield from find(data, *path[1:], within=body) if path[1:] else [body]


def bodies(data: bytes | bytearray, *path: bytes) -> list[bytes]:
    return [bytes(data[body]) for body in find(data, *path)]
