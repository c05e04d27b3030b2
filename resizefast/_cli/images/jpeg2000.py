"""JPEG 2000: a bare code stream, or one in a JP2 container, whose colour profile Pillow passes over."""

import io
import struct
from typing import IO

from resizefast._cli.images import boxes, modes, pillow
from resizefast._cli.images.picture import Picture, Refusal, Request, Source

_CODE_STREAM = b"\xff\x4f\xff\x51"
_BY_PROFILE = (b"\2", b"\3")


def read(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    is_bare = data.startswith(_CODE_STREAM)
    start = 0 if is_bare else next(boxes.find(data, b"jp2c"), slice(len(data), None)).start
    bands = int.from_bytes(data[start + 40 : start + 42], "big")
    depths = data[start + 42 : start + 42 + 3 * bands : 3]
    way_out = "which this command cannot carry; convert it first, as with GDAL"
    if any(depth & 0x80 for depth in depths):
        raise Refusal(f"a JPEG 2000 of signed samples, {way_out}")
    bits = max(depths, default=0) + 1
    if bands > 4 or bits > 16:
        raise Refusal(f"a JPEG 2000 of {bands} bands of {bits} bits, {way_out}")
    profile = None
    if (tag := next(boxes.find(data, b"jp2h", b"colr"), None)) and data[tag].startswith(_BY_PROFILE):
        # Older Pillows fail on a profile, so all are told that the colours are sRGB or grey.
        profile, plain = data[tag][3:], struct.pack(">B2xI", 1, 16 if bands > 2 else 17)
        data = data[: tag.start] + plain + data[tag.start + len(plain) :]
    image = pillow.open_image(io.BytesIO(data), request)
    if image.mode in ("LA", "RGBA") and not is_bare and not _declares_alpha(data):
        raise Refusal(f"a JPEG 2000 of {bands} bands that are not just colour and alpha, {way_out}")
    for palette in boxes.bodies(data, b"jp2h", b"pclr"):
        # Pillow merges equal colours, and so shifts the later ones.
        if image.palette is None or len(image.palette.colors) != int.from_bytes(palette[:2], "big"):
            raise Refusal(f"a JPEG 2000 with an unusual palette, {way_out}")
    image.load()
    image.info["icc_profile"] = profile
    picture = Picture(image, dropped_bits=bits > 8 and image.mode != "I;16")
    if bits not in (8, 16) and image.mode in ("L", "RGB", "I;16") and not picture.dropped_bits:
        modes.restore_values(picture, bits)
    return Source([picture], encoding={"no_jp2": is_bare})


def is_bare(source: Source, request: Request) -> bool:
    return request.suffix == ".j2k" if request.suffix else bool(source.encoding.get("no_jp2"))


def write(pictures: list[Picture], source: Source, request: Request) -> bytes:
    data = pillow.encode(pictures, request, no_jp2=is_bare(source, request))
    if not (profile := pictures[0].image.info.get("icc_profile")):
        return data
    header, old = next(boxes.find(data, b"jp2h")), next(boxes.find(data, b"jp2h", b"colr"))
    tag = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    body = data[header.start : old.start - 8] + tag + data[old.stop : header.stop]
    return data[: header.start - 8] + struct.pack(">I4s", 8 + len(body), b"jp2h") + body + data[header.stop :]


def _declares_alpha(data: bytes) -> bool:
    roles = b"".join(body[2:] for body in boxes.bodies(data, b"jp2h", b"cdef"))
    return any(role == 1 for _, role, _ in struct.iter_unpack(">3H", roles))
