"""A JPEG's EXIF orientation, without Pillow where the data is in order."""

import struct
from typing import Any

from resizefast._declined import Declined

_ORIENTATION, _SHORT = 0x0112, 3
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}
_APP1, _START_OF_SCAN = 0xFFE1, 0xFFDA
_EXIF = b"Exif\0\0"


def of_jpeg(data: bytes) -> int:
    """Return 1 to 8. What is unusual is declined, so that Pillow decides."""
    try:
        segments, at = [], 2
        while (marker := struct.unpack_from(">H", data, at)[0]) != _START_OF_SCAN:
            end = at + 2 + struct.unpack_from(">H", data, at + 2)[0]
            if not 0xFFC0 <= marker < 0xFFFF:
                raise LookupError
            if marker == _APP1:
                segments.append(data[at + 4 : end])
            at = end
        (exif,) = [segment[len(_EXIF) :] for segment in segments if segment.startswith(_EXIF)] or [b""]
        found = _in_exif(exif) if exif else 0
        if not found and any(b"tiff:Orientation" in segment for segment in segments):  # XMP has it
            raise LookupError
    except (struct.error, LookupError, ValueError):
        raise Declined("its metadata is unusual") from None
    return found if 1 <= found <= 8 else 1


def _in_exif(exif: bytes) -> int:
    order = {b"II*\0": "<", b"MM\0*": ">"}[exif[:4]]
    (directory,) = struct.unpack_from(order + "I", exif, 4)
    (entries,) = struct.unpack_from(order + "H", exif, directory)
    found = 0
    for at in range(directory + 2, directory + 2 + 12 * entries, 12):
        tag, kind, count, offset = struct.unpack_from(order + "HHII", exif, at)
        size = _TYPE_BYTES[kind] * count
        if (size > 4 and offset + size > len(exif)) or (tag == _ORIENTATION and (kind, count) != (_SHORT, 1)):
            raise LookupError
        if tag == _ORIENTATION:
            (found,) = struct.unpack_from(order + "H", exif, at + 8)
    return found


def upright(pixels: Any, orientation: int) -> Any:
    """Return a view of stored HWC pixels."""
    pixels = pixels.swapaxes(0, 1) if orientation > 4 else pixels
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
