"""The file formats that the command reads and writes: how each is recognised, and what it can hold.

The list is closed on purpose. Pillow also opens PostScript (by running Ghostscript), video and fonts, and a data set's
other files must not reach those readers.
"""

import os
import re
from dataclasses import dataclass
from typing import Literal

HEADER_BYTES = 4096


@dataclass(frozen=True)
class Format:
    name: str  # Pillow's, in lower case
    suffixes: tuple[str, ...]
    magic: bytes | None
    modes: tuple[str, ...]
    holds_profile: bool = False
    frames: Literal["animation", "pages"] | None = None


_COLOUR = ("RGB", "RGBA")
_PLAIN = ("1", "L", "P", *_COLOUR)

FORMATS = {
    known.name: known
    for known in (
        Format("jpeg", (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), rb"\xff\xd8\xff", ("L", "RGB", "CMYK"), True),
        Format("png", (".png", ".apng"), rb"\x89PNG\r\n", (*_PLAIN, "LA", "I;16"), True, "animation"),
        Format("webp", (".webp",), rb"RIFF....WEBP", _COLOUR, True, "animation"),
        Format("avif", (".avif", ".avifs"), rb"....ftypavi[fs]", ("L", *_COLOUR), True, "animation"),
        Format(
            "tiff",
            (".tif", ".tiff"),
            rb"II[*+]\0|MM\0[*+]",
            (*_PLAIN, "LA", "PA", "CMYK", "LAB", "I;16", "I", "F"),
            True,
            "pages",
        ),
        Format("gif", (".gif",), rb"GIF8[79]a", _PLAIN, False, "animation"),
        Format("bmp", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", ("1", "L", "P", "RGB")),
        Format(
            "ppm",
            (".ppm", ".pgm", ".pbm", ".pnm", ".pfm"),
            rb"P[1-6f]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
            ("1", "L", "RGB", "I;16", "F"),
        ),
        Format("jpeg2000", (".jp2", ".j2k"), rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", ("L", "LA", "I;16", *_COLOUR)),
        Format("tga", (".tga",), None, (*_PLAIN, "LA")),
    )
}
_BY_SUFFIX = {suffix: known for known in FORMATS.values() for suffix in known.suffixes}
# These are TIFF files inside, of which Pillow would read the small preview.
_CAMERA_RAW = {".3fr", ".arw", ".cr2", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".pef", ".sr2", ".srw"}
# macOS keeps the attributes of photo.jpg in ._photo.jpg on foreign disks and in archives.
_APPLE_DOUBLE = b"\0\x05\x16\x07"


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def named_by(path: str) -> Format | None:
    return _BY_SUFFIX.get(suffix_of(path))


def identify(path: str, header: bytes) -> Format | None:
    """The content decides. Failing that the name does, so that a damaged image fails and is not skipped."""
    if header.startswith(_APPLE_DOUBLE) or suffix_of(path) in _CAMERA_RAW:
        return None
    for known in FORMATS.values():
        if known.magic and re.match(known.magic, header, re.DOTALL):
            return known
    return named_by(path)


def renamed(name: str, format_name: str | None) -> str:
    """Only an image suffix is replaced: scan.001 and scan.002 must stay apart."""
    if format_name is None:
        return name
    wanted, named = FORMATS[format_name], named_by(name)
    if named is wanted:
        return name
    return (os.path.splitext(name)[0] if named else name) + wanted.suffixes[0]
