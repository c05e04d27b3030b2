"""AVIF and HEIF, which share a container. Pillow neither reads nor writes AVIF's colour code points and loop count."""

import io
import re
import struct
from typing import IO, Any

from resizefast._cli.images import boxes, colour, pillow
from resizefast._cli.images.picture import Picture, Request, Source

_PROPERTIES = (b"meta", b"iprp", b"ipco")
_TRACK = (b"moov", b"trak")


def read_avif(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    # The container has the orientation, and damaged EXIF would fail the file. An item of no known type is passed over.
    for items in boxes.find(data, b"meta", b"iinf"):
        data = data[: items.start] + data[items].replace(b"\0\0Exif", b"\0\0skip") + data[items.stop :]
    image = pillow.open_image(io.BytesIO(data), request)
    codec = next(iter(boxes.bodies(data, *_PROPERTIES, b"av1C")), b"\0\0\x0c")[2]
    source = pillow.still_or_animation(image, request, dropped_bits=bool(codec & 0x40))
    source.full_chroma = not codec & 0x1C
    tags = [body for body in boxes.bodies(data, *_PROPERTIES, b"colr") if body.startswith(b"nclx")]
    source.code_points = colour.unless_srgb(*struct.unpack_from(">HH", tags[0], 4)) if tags else None
    source.plays = _plays(data)
    return source


def write_avif(pictures: list[Picture], source: Source, request: Request) -> bytes:
    options = pillow.timing(pictures, source)
    if source.full_chroma and pictures[0].image.mode != "L":
        options["subsampling"] = "4:4:4"
    # The bytes must not depend on the number of cores.
    data = bytearray(pillow.encode(pictures, request, quality=request.settings.quality, max_threads=1, **options))
    if source.code_points:
        for tag in list(re.finditer(rb"\0\0\0\x13colrnclx", data[: next(boxes.find(data, b"mdat")).start])):
            struct.pack_into(">HH", data, tag.end(), *source.code_points)
    _set_plays(data, source.plays)
    return bytes(data)


def read_heif(file: IO[bytes], request: Request) -> Source:
    image = pillow.open_image(file, request)
    if getattr(image, "n_frames", 1) > 1:
        request.warn("only the main picture of this multi-picture HEIF is kept")
    image.load()  # upright
    tags = image.info.get("nclx_profile")
    return Source(
        [Picture(image, dropped_bits=image.info.get("bit_depth", 8) > 8)],
        full_chroma=image.info.get("chroma") == 444,
        code_points=colour.unless_srgb(tags["color_primaries"], tags["transfer_characteristics"]) if tags else None,
    )


def write_heif(pictures: list[Picture], source: Source, request: Request) -> bytes:
    options: dict[str, Any] = {"chroma": 444} if source.full_chroma else {}
    if source.code_points:
        options["color_primaries"], options["transfer_characteristics"] = source.code_points
    return pillow.encode(pictures, request, quality=request.settings.quality, **options)


def _plays(data: bytes) -> int:
    """A track repeats its edit list, if that has the flag, until its own duration is over."""
    edits, tracks = boxes.bodies(data, *_TRACK, b"edts", b"elst"), boxes.bodies(data, *_TRACK, b"tkhd")
    if not edits:
        return 0  # as browsers play it
    if not edits[0][3] & 1:
        return 1
    once = int.from_bytes(edits[0][8 : 16 if edits[0][0] else 12], "big")
    duration = tracks[0][28:36] if tracks[0][0] else tracks[0][20:24]
    return -(-int.from_bytes(duration, "big") // once) if once and duration.strip(b"\xff") else 0


def _set_plays(data: bytearray, plays: int) -> None:
    """libavif has written "for ever", with 64-bit fields, and the time of day, which would vary the bytes."""
    once = 0
    for edits in boxes.find(data, *_TRACK, b"edts", b"elst"):
        (once,) = struct.unpack_from(">Q", data, edits.start + 8)
        data[edits.start + 3] = plays != 1
    for path, duration_at in (((b"moov", b"mvhd"), 24), ((*_TRACK, b"tkhd"), 28), ((*_TRACK, b"mdia", b"mdhd"), 0)):
        for header in boxes.find(data, *path):
            struct.pack_into(">QQ", data, header.start + 4, 0, 0)
            if plays and duration_at:
                struct.pack_into(">Q", data, header.start + duration_at, plays * once)
