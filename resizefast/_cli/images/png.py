"""PNG. Pillow gets only the chunks that make the picture, so damage or bulk in the others cannot fail it."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import Image

from resizefast._cli.images import colour, modes, pillow
from resizefast._cli.images.picture import CUT_SHORT, Picture, Refusal, Request, Source

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_AFTER_HEADER = 33
_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND")
_COLOUR_LENGTHS = {b"cICP": 4, b"mDCV": 24, b"cLLI": 8, b"gAMA": 4, b"cHRM": 32, b"sRGB": 1}
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_MOST_METADATA = 32 << 20
_GREY, _PALETTE = 0, 3
_SAMPLES = {_GREY: 1, 2: 3, _PALETTE: 1, 4: 2, 6: 4}
_INTERLACED = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))


def read(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    if data[12:16] == b"CgBI":
        raise Refusal("Apple's own kind of PNG (CgBI), which Pillow cannot read; save it as a plain PNG first")
    chunks = list(_chunks(data))
    picture_only = b"".join([data[:8], *(whole for name, whole in chunks if name in _PICTURE)])
    image = pillow.open_image(io.BytesIO(picture_only), request)
    metadata = [(name, bytes(whole[8:-4])) for name, whole in chunks if name not in _PICTURE and _is_intact(whole)]
    header = bytes(chunks[0][1][8:-4])
    depth, colour_type = header[8:10]
    by_name = dict(metadata)
    source = pillow.still_or_animation(
        image,
        request,
        resolution=pillow.uneven(
            struct.unpack(">IIx", by_name[b"pHYs"]) if len(by_name.get(b"pHYs", b"")) == 9 else ()
        ),
        dropped_bits=depth > 8 and colour_type != _GREY,
    )
    source.has_poster = bool(source.frames and image.info.get("default_image"))
    source.png_colour = {name: body for name, body in by_name.items() if len(body) == _COLOUR_LENGTHS.get(name)}
    if tag := source.png_colour.get(b"cICP"):
        source.code_points = colour.unless_srgb(tag[0], tag[1])
    image.info.update(_info(metadata))
    if b"iCCP" in dict(chunks) and "icc_profile" not in image.info:
        request.warn("its colour profile is damaged, and was dropped")
    if colour_type == _GREY and depth < 8 and "transparency" in image.info:  # Pillow stretches the pixels, not the key
        key = dict(chunks)[b"tRNS"][9] % (1 << depth)
        image.info["transparency"] = key * 255 // ((1 << depth) - 1)
    if not source.frames:
        (picture,) = source.pictures = list(source.pictures)
        _check_rows(image, header, chunks)
        if colour_type == _GREY and depth in (2, 4) and request.settings.nearest:
            modes.restore_values(picture, depth)
    return source


def write(pictures: list[Picture], source: Source, request: Request) -> bytes:
    options = pillow.timing(pictures, source)
    if source.frames:
        options.update(loop=source.plays, default_image=source.has_poster)
    first = pictures[0]
    key = first.image.info.get("transparency")
    if first.image.mode == "1" and key:
        first.image.info["transparency"] = 1
    data = _few_greys(first, request) if first.maximum else pillow.encode(pictures, request, **options)
    tags = dict(source.png_colour)
    if source.code_points:
        tags.setdefault(b"cICP", bytes([*source.code_points, 0, 1]))
    if "icc_profile" in first.image.info:
        tags.pop(b"sRGB", None)
    return b"".join((data[:_AFTER_HEADER], *map(_chunk, tags, tags.values()), data[_AFTER_HEADER:]))


def _few_greys(picture: Picture, request: Request) -> bytes:
    """Pillow packs 2 or 4 bits only under a palette. The rows are the same, so the palette is taken out again."""
    assert picture.maximum
    key = picture.image.info.pop("transparency", None)
    picture.image.putpalette(bytes(3 * (picture.maximum + 1)))
    parts: list[bytes | memoryview] = [_SIGNATURE]
    for name, whole in _chunks(pillow.encode([picture], request)):
        if name == b"IHDR":
            parts.append(_chunk(name, bytes([*whole[8:17], _GREY, *whole[18:21]])))
        elif name != b"PLTE":
            parts.append(whole)
        elif key is not None:
            parts.append(_chunk(b"tRNS", struct.pack(">H", key)))
    return b"".join(parts)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    position, name = len(_SIGNATURE), b""
    while position + 8 < len(data) and name != b"IEND":
        length, name = struct.unpack_from(">I4s", data, position)
        yield name, memoryview(data)[position : position + length + 12]
        position += length + 12


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def _is_intact(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:], "big")


def _info(metadata: list[tuple[bytes, bytes]]) -> dict[str, bytes | str]:
    """The profile and all that may hold an orientation, under the keys at which Pillow looks for them."""
    info: dict[str, bytes | str] = {}
    for name, body in metadata:
        keyword, _, value = body.partition(b"\0")
        try:
            if name == b"eXIf":
                info["exif"] = body
            elif name == b"iCCP":
                info["icc_profile"] = _inflated(value[1:])
            elif name in _TEXT and keyword == b"exif":
                info["exif"] = _text(name, value)
            elif name in _TEXT and keyword in (b"Raw profile type exif", b"XML:com.adobe.xmp"):
                info[keyword.decode()] = _text(name, value).decode("latin-1")
        except zlib.error:
            continue
    return info


def _text(name: bytes, value: bytes) -> bytes:
    if name == b"iTXt":
        text = value[2:].split(b"\0", 2)[-1]
        return _inflated(text) if value[:1] == b"\1" else text
    return _inflated(value[1:]) if name == b"zTXt" else value


def _inflated(data: bytes) -> bytes:
    stream = zlib.decompressobj()
    whole = stream.decompress(data, _MOST_METADATA)
    if not stream.eof:
        raise zlib.error("cut short, or too long")
    return whole


def _check_rows(image: Image.Image, header: bytes, chunks: list[tuple[bytes, memoryview]]) -> None:
    """Where the compressed data ends in good order but too early, Pillow leaves the other rows zero."""
    width, height, depth, colour_type, interlaced = struct.unpack_from(">IIBBxxB", header)
    if not interlaced and np.asarray(image.crop((0, height - 1, width, height))).any():
        return
    missing = 0
    for left, top, across, down in _INTERLACED if interlaced else [(0, 0, 1, 1)]:
        if columns := len(range(left, width, across)):
            missing += len(range(top, height, down)) * (1 + (columns * depth * _SAMPLES[colour_type] + 7) // 8)
    stream = zlib.decompressobj()
    for name, whole in chunks:
        if name == b"IDAT" and missing > 0:
            missing -= len(stream.decompress(whole[8 : 8 + int.from_bytes(whole[:4], "big")], missing))
    if missing > 0:
        raise Refusal(CUT_SHORT)
