"""The file formats that the command knows: how each is recognised, and what it can hold.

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
    # Beside the pixels: an ICC "profile", colour "code points", PNG's "gamma", and the "aspect" of a pixel.
    holds: tuple[str, ...] = ()
    frames: Literal["animation", "pages"] | None = None


@dataclass(frozen=True)
class Unreadable:
    """An image all the same. Left out in silence, it would be missing from the data set."""

    name: str
    suffixes: tuple[str, ...]
    magic: bytes | None = None


_COLOUR = ("RGB", "RGBA")
_PLAIN = ("1", "L", "P", *_COLOUR)

FORMATS = {
    known.name: known
    for known in (
        Format(
            "jpeg",
            (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
            rb"\xff\xd8\xff",
            ("L", "RGB", "CMYK"),
            ("profile", "aspect"),
        ),
        Format(
            "png",
            (".png", ".apng"),
            rb"\x89PNG\r\n",
            (*_PLAIN, "LA", "I;16"),
            ("profile", "code points", "gamma", "aspect"),
            "animation",
        ),
        Format("webp", (".webp",), rb"RIFF....WEBP", _COLOUR, ("profile",), "animation"),
        Format(
            "avif",
            (".avif", ".avifs"),
            rb"....ftyp(m[is]f1(....){1,8})?avi[fs]",
            ("L", *_COLOUR),
            ("profile", "code points"),
            "animation",
        ),
        Format(
            "heif",
            (".heic", ".heif", ".hif", ".heics"),
            rb"....ftyp(he[iv][cxms]|m[is]f1)",
            ("L", *_COLOUR),
            ("profile", "code points"),
        ),
        Format(
            "tiff",
            (".tif", ".tiff"),
            rb"II[*+]\0|MM\0[*+]",
            (*_PLAIN, "LA", "PA", "CMYK", "LAB", "I;16", "I", "F"),
            ("profile", "aspect"),
            "pages",
        ),
        Format("gif", (".gif",), rb"GIF8[79]a", _PLAIN, (), "animation"),
        Format("bmp", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", ("1", "L", "P", "RGB"), ("aspect",)),
        Format(
            "ppm",
            (".ppm", ".pgm", ".pbm", ".pnm", ".pfm"),
            rb"P[1-6f]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
            ("1", "L", "RGB", "I;16", "F"),
        ),
        Format(
            "jpeg2000",
            (".jp2", ".j2k"),
            rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
            ("L", "LA", "I;16", *_COLOUR),
            ("profile",),
        ),
        Format("tga", (".tga",), None, (*_PLAIN, "LA")),
    )
}
_RAW_SUFFIXES = "3fr arw cr2 cr3 crw dcr dng erf iiq k25 kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f"
CAMERA_RAW = Unreadable(
    "camera raw",
    tuple(f".{suffix}" for suffix in _RAW_SUFFIXES.split()),
    rb"II\*\0....CR\x02|....ftypcrx |II\x1a\0\0\0HEAP|FUJIFILMCCD|IIR[OS]\x08\0|MMOR\0\0|IIU\0.\0\0\0|\0MRM|FOVb",
)
_UNREADABLE = (
    CAMERA_RAW,
    Unreadable("JPEG XL", (".jxl",), rb"\0\0\0\x0cJXL "),
    Unreadable("JPEG XR", (".jxr", ".wdp"), rb"II\xbc\x01"),
    Unreadable("JPEG-LS", (".jls",), rb"\xff\xd8\xff\xf7"),
    Unreadable("DICOM", (".dcm", ".dicom"), rb".{128}DICM"),
    Unreadable("FITS", (".fits", ".fts"), rb"SIMPLE  = {20}T"),
    Unreadable("OpenEXR", (".exr",), rb"v/1\x01"),
    Unreadable("Radiance HDR", (), rb"#\?(RADIANCE|RGBE)\n"),
    Unreadable("PAM", (".pam",), rb"P7\n(#[^\n]*\n)*WIDTH"),
    Unreadable("colour PFM", (), rb"PF\s+\d+\s+\d+\s"),
    Unreadable("Photoshop", (".psd", ".psb"), rb"8BPS\0"),
    Unreadable("GIMP", (".xcf",), rb"gimp xcf "),
    Unreadable("QOI", (".qoi",), rb"qoif\0"),
    Unreadable("DDS", (".dds",), rb"DDS \x7c\0"),
    Unreadable("PCX", (".pcx",)),
    Unreadable("SGI", (".sgi",)),
    Unreadable("Sun raster", (".ras",), rb"\x59\xa6\x6a\x95"),
    Unreadable("icon", (".ico", ".icns")),
)
_KINDS: tuple[Format | Unreadable, ...] = (*_UNREADABLE, *FORMATS.values())
_BY_SUFFIX = {suffix: kind for kind in _KINDS for suffix in kind.suffixes}
_BY_MAGIC = [(re.compile(kind.magic, re.DOTALL), kind) for kind in _KINDS if kind.magic]
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f\xff]")


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def named_by(path: str) -> Format | Unreadable | None:
    return _BY_SUFFIX.get(suffix_of(path))


def is_text(header: bytes) -> bool:
    return bool(header) and not _BINARY.search(header)


def is_apple_double(header: bytes) -> bool:
    """macOS keeps the attributes of photo.jpg in ._photo.jpg on foreign disks and in archives."""
    return header.startswith(b"\0\x05\x16\x07")


def identify(path: str, header: bytes) -> Format | Unreadable | None:
    """The content decides. Failing that the name does, so that a damaged image fails and is not skipped."""
    named = named_by(path)
    if is_apple_double(header) or (named is None and is_text(header)):
        return None
    for magic, kind in _BY_MAGIC:
        if magic.match(header):
            # Most raw files are TIFFs inside, of which Pillow would read the small preview.
            return named if named is CAMERA_RAW and kind is FORMATS["tiff"] else kind
    return None if isinstance(named, Unreadable) and is_text(header) else named


def renamed(name: str, format_name: str | None) -> str:
    """Only an image suffix is replaced: scan.001 and scan.002 must stay apart."""
    if format_name is None:
        return name
    wanted, named = FORMATS[format_name], named_by(name)
    if named is wanted:
        return name
    return (os.path.splitext(name)[0] if isinstance(named, Format) else name) + wanted.suffixes[0]
