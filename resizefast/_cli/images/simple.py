"""GIF, WebP, BMP and TGA, of which Pillow tells nearly all."""

import io
import struct
from typing import IO

from resizefast._cli.images import pillow
from resizefast._cli.images.picture import CUT_SHORT, Picture, Refusal, Request, Source


def read_gif(file: IO[bytes], request: Request) -> Source:
    if _ends_within_a_block(file.read()):  # Pillow would just count fewer frames
        raise Refusal(CUT_SHORT)
    image = pillow.open_image(file, request)
    # GIF counts the repeats and has no count for "once"; the others count the plays. To all, 0 is "for ever".
    repeats = image.info.get("loop")
    source = pillow.still_or_animation(image, request)
    source.plays = 1 if repeats is None else repeats and repeats + 1
    if not source.frames and image.mode == "L":  # Pillow drops a palette of (0, 0, 0), (1, 1, 1) and so on
        (picture,) = source.pictures = list(source.pictures)
        picture.image = picture.image.convert("P")
    return source


def _ends_within_a_block(gif: bytes) -> bool:
    def after_palette(flags_at: int) -> int:
        return flags_at + 1 + (6 << (gif[flags_at] & 7) if gif[flags_at] & 0x80 else 0)

    try:
        position = after_palette(10) + 2
        while gif[position : position + 1] in (b"!", b","):
            position = position + 2 if gif[position] == ord("!") else after_palette(position + 9) + 1
            while length := gif[position]:
                position += 1 + length
            position += 1
    except IndexError:
        return True
    return False


def write_gif(pictures: list[Picture], source: Source, request: Request) -> bytes:
    options = pillow.timing(pictures, source, step=10)
    if source.frames and source.plays != 1:
        options["loop"] = min(max(source.plays - 1, 0), 65535)
    if source.frames and pictures[0].image.mode == "RGBA":
        options["disposal"] = 2  # each frame is whole, so the one before must not show through
    return pillow.encode(pictures, request, optimize=False, **options)  # optimising would renumber the palette


def read_webp(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    position, codecs = 12, []
    while position < len(data):
        name, length = data[position : position + 4], int.from_bytes(data[position + 4 : position + 8], "little")
        if name in (b"EXIF", b"XMP ") and position + 8 + length > len(data):  # libwebp would refuse the whole file
            data = b"RIFF" + struct.pack("<I", position - 8) + data[8:position]
            if name == b"EXIF" and not request.settings.no_orient:
                request.warn(pillow.DAMAGED_EXIF)
        elif name in (b"VP8L", b"VP8 "):
            codecs.append(name)
        # A frame of an animation holds its chunks after 16 bytes of its own.
        position += 8 + (16 if name == b"ANMF" else length + length % 2)
    source = pillow.still_or_animation(pillow.open_image(io.BytesIO(data), request), request)
    if codecs[:1] == [b"VP8L"]:  # it may be a label map, so it stays lossless
        source.encoding = {"lossless": True, "exact": True}
    return source


def write_webp(pictures: list[Picture], source: Source, request: Request) -> bytes:
    options = {**pillow.timing(pictures, source), **source.encoding, "loop": min(source.plays, 65535)}
    data = bytearray(pillow.encode(pictures, request, quality=request.settings.quality, **options))
    if source.frames and pictures[0].image.mode == "RGBA" and data[12:16] == b"VP8X":
        # libwebp omits the alpha flag if it can crop every frame to an opaque rectangle, and Pillow then reads RGB.
        data[20] |= 0x10
    return bytes(data)


def read_bmp(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    image = pillow.open_image(io.BytesIO(data), request)
    header_length = data[14]
    if image.mode in ("1", "L") and data[24 if header_length == 12 else 28] != (1 if image.mode == "1" else 8):
        # Pillow takes the depth from a grey palette, and so misreads the rows. It gets one whose black is blue.
        at = 14 + header_length
        image = pillow.open_image(io.BytesIO(data[:at] + b"\1" + data[at + 1 :]), request)
        image.putpalette([0, 0, 0, *(image.getpalette() or [])[3:]])
    image.load()
    if header_length == 124 and data[70:74] == b"DEBM":
        offset, length = struct.unpack_from("<II", data, 126)
        image.info["icc_profile"] = data[14 + offset :][:length]
    return Source([Picture(image, resolution=pillow.uneven(image.info.get("dpi")))])


def read_tga(file: IO[bytes], request: Request) -> Source:
    return pillow.still_or_animation(pillow.open_image(file, request), request)


def write_plainly(pictures: list[Picture], source: Source, request: Request) -> bytes:
    return pillow.encode(pictures, request)
