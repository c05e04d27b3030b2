"""JPEG. A decoder gets only the segments that make the picture, and is made to notice a scan that ends early."""

import io
import math
import struct
from dataclasses import dataclass, field, replace
from typing import IO, Any

import numpy as np
from PIL import Image

from resizefast._adapters import pil
from resizefast._adapters.jpeg import File
from resizefast._cli.images import pillow
from resizefast._cli.images.picture import CUT_SHORT, Picture, Refusal, Request, Source
from resizefast._cli.images.sizes import result_size
from resizefast._declined import Declined
from resizefast._engine.jpeg import Jpeg
from resizefast._peers import pillow_jpeg

_SEQUENTIAL, _PROGRESSIVE, _LOSSLESS, _ARITHMETIC = (0xC0, 0xC1), (0xC2, 0xCA), 0xC3, (0xC9, 0xCA)
_FRAMES = {*range(0xC0, 0xD0), 0xF7} - {0xC4, 0xC8, 0xCC}
_TABLES = (0xC4, 0xCC, 0xDB)
_RESTART, _START, _END, _SCAN, _RESTART_INTERVAL = 0xD0, 0xD8, 0xD9, 0xDA, 0xDD
_JFIF, _EXIF, _XMP = b"\xe0JFIF\0", b"\xe1Exif\0\0", b"\xe1http://ns.adobe.com/xap/1.0/\0"
_PROFILE, _MORE_PICTURES, _ADOBE = b"\xe2ICC_PROFILE\0", b"\xe2MPF\0", b"\xeeAdobe"
_END_MARKER = b"\xff\xd9"
# libjpeg reads up to 8 bytes ahead. These are all ones, and cannot stand in for more than a few blocks.
_READ_AHEAD = b"\xff\0" * 8
# Any one of these may happen to say that the block ends, as the ones do.
_FILLERS = (b"\x55" * 256, b"\xaa" * 256, b"\xdb\x6d\xb6" * 85)


@dataclass
class _Layout:
    parts: list[bytes] = field(default_factory=lambda: [b"\xff\xd8"])  # all that a decoder needs, but the end marker
    metadata: list[bytes] = field(default_factory=list)  # each with its marker's second byte in front
    process: int = 0  # the marker of the frame
    frame: bytes = b""
    scans: list[bytes] = field(default_factory=list)  # their headers
    interval: int = 0  # how many units of blocks lie between two restart markers
    restarts: int = 0  # how many of those the last scan has
    has_end: bool = False

    def find(self, prefix: bytes) -> list[bytes]:
        return [segment[len(prefix) :] for segment in self.metadata if segment.startswith(prefix)]


def read(file: IO[bytes], request: Request) -> Source:
    layout = _split(file.read())
    _check(layout)
    picture = _decode(layout, request)
    if layout.find(_MORE_PICTURES) and not any(b"hdrgm:Version" in xmp for xmp in layout.find(_XMP)):
        request.warn("only the main picture of this multi-picture JPEG is kept")
    # Each piece starts with its number and the count. Of two profiles, the first is taken.
    if pieces := {piece[0]: piece for piece in reversed(layout.find(_PROFILE)) if len(piece) > 2}:
        if pieces[min(pieces)][1] == len(pieces):
            picture.image.info["icc_profile"] = b"".join(pieces[number][2:] for number in sorted(pieces))
        else:
            request.warn("its colour profile is damaged, and was dropped")
    picture.resolution = pillow.uneven(picture.image.info.get("jfif_density"))
    sampling = layout.frame[7::3]
    return Source([picture], full_chroma=len(sampling) == 3 and len(set(sampling)) == 1)


def write(pictures: list[Picture], source: Source, request: Request) -> bytes:
    chroma = {"subsampling": "4:4:4"} if source.full_chroma else {}
    return pillow.encode(pictures, request, quality=request.settings.quality, **chroma)


def _split(data: bytes) -> _Layout:
    if not data.startswith(b"\xff\xd8"):
        raise Refusal("damaged, or not a JPEG")
    layout, position = _Layout(), 2
    while 0 <= (position := data.find(b"\xff", position)) < len(data) - 1:
        marker = data[position + 1]
        if marker == _END or (marker == _START and layout.scans):
            layout.has_end = marker == _END
            break
        if marker == 0xFF or marker < 0xC0 or _RESTART <= marker <= _START:  # padding or junk
            position += 1
            continue
        end = position + 2 + int.from_bytes(data[position + 2 : position + 4], "big")
        if end > len(data):
            break
        body = data[position + 4 : end]
        if marker == _SCAN:
            layout.scans.append(body)
            end, layout.restarts = _end_of_scan(data, end, layout.interval > 0)
        elif marker == _RESTART_INTERVAL:
            layout.interval = int.from_bytes(body, "big")
        elif marker in _FRAMES and not layout.frame:
            layout.process, layout.frame = marker, body
        elif marker not in _TABLES:
            segment = bytes([marker]) + body
            layout.metadata.append(segment)
            # These two say which colour space the samples are in.
            if not segment.startswith((_JFIF, _ADOBE)) or len(body) < 12:
                position = end
                continue
        layout.parts.append(data[position:end])
        position = end
    return layout


def _end_of_scan(data: bytes, start: int, restarts: bool) -> tuple[int, int]:
    """Also counts its restart markers."""
    scan = np.frombuffer(data, np.uint8, offset=start)
    (places,) = ((scan[:-1] == 0xFF) & (scan[1:] - 1 < 0xFE)).nonzero()  # FF before 00 or FF is no marker
    # Any marker ends the scan, but the restart marker whose turn it is.
    ends = places[scan[places + 1] != _RESTART + np.arange(len(places)) % 8] if restarts else places
    if len(ends):
        end = start + int(ends[0])
    elif data.endswith(bytes(16)):  # a download that broke off may have left zeros in the place of the rest
        end = max(len(data.rstrip(b"\0")), start)
        end += data[end - 1] == 0xFF
    else:
        end = len(data)
    while end > start and data[end - 1] == 0xFF:
        end -= 1
    return end, int(places.searchsorted(end - start))


def _check(layout: _Layout) -> None:
    if len(layout.frame) < 9 or not layout.scans:
        raise Refusal(CUT_SHORT)
    unreadable = "which Pillow cannot read; convert it to PNG or TIFF first"
    if layout.process not in (*_SEQUENTIAL, *_PROGRESSIVE, *_ARITHMETIC, _LOSSLESS):
        raise Refusal(f"a {'JPEG-LS image' if layout.process == 0xF7 else 'hierarchical JPEG'}, {unreadable}")
    if layout.frame[0] != 8:
        raise Refusal(f"a {layout.frame[0]}-bit JPEG, {unreadable}")
    # Each coefficient of each component needs a scan that brings its last bit.
    missing = dict.fromkeys(layout.frame[6::3], (1 << 64) - 1)
    for scan in layout.scans:
        first, last, bits = struct.unpack("3B", scan[-3:]) if layout.process in _PROGRESSIVE else (0, 63, 0)
        for component in scan[1:-3:2]:
            if bits & 15 == 0 and component in missing:
                missing[component] &= ~((2 << last) - (1 << first))
    if any(missing.values()) or (layout.interval and (layout.restarts + 1) * layout.interval < _units(layout)):
        raise Refusal(CUT_SHORT)


def _units(layout: _Layout) -> int:
    """Of the last scan. A unit is one block if the scan has one component, and otherwise a few of each."""
    height, width = struct.unpack_from(">HH", layout.frame, 1)
    sampling = dict(zip(layout.frame[6::3], (divmod(byte, 16) for byte in layout.frame[7::3]), strict=False))
    most_across, most_down = (8 * max(*factors, 1) for factors in zip(*sampling.values(), strict=True))
    across, down = sampling.get(layout.scans[-1][1], (1, 1)) if layout.scans[-1][0] == 1 else (1, 1)
    return math.ceil(width * across / most_across) * math.ceil(height * down / most_down)


def _decode(layout: _Layout, request: Request) -> Picture:
    """At a marker that comes too early, libjpeg paints the rest grey and Pillow does not tell."""
    data = b"".join(layout.parts)
    picture = _open(data, layout, request)
    if picture.reduced_from is None and (decoded := _decoded_by_us(data + _END_MARKER, picture.image)):
        return replace(picture, image=decoded)
    if layout.process in _ARITHMETIC:  # such a scan may leave out its last zeros, so only the marker shows its end
        is_whole = layout.has_end and _load(picture.image, data + _END_MARKER)
    else:
        is_whole = _load(picture.image, data + _READ_AHEAD, waits_for_end=len(layout.scans) > 1)
        # `_load` may miss a cut within the last blocks. But bytes that follow a cut scan become pixels.
        # That takes more decoding, which a draft and a last scan of fine detail are not worth.
        if not (layout.has_end and (picture.reduced_from or layout.process in _PROGRESSIVE)):
            for filler in _FILLERS if is_whole else ():
                other = _open(data, layout, request).image
                is_whole &= _load(other, data + filler + _END_MARKER) and other.tobytes() == picture.image.tobytes()
    if not is_whole:
        raise Refusal(CUT_SHORT)
    return picture


def _decoded_by_us(data: bytes, header: Image.Image) -> Image.Image | None:
    """Our decoder doubts every scan that ends early."""
    try:
        file = File(Jpeg(data), header.mode)
        pillow_jpeg.check()
        output = pil.output(header.mode, file.jpeg.height, file.jpeg.width)
        address, owner = output.new(None)
        file.decode_or_doubt(output.view, address)
    except Declined:
        return None
    return output.finish(owner, header)


def _open(data: bytes, layout: _Layout, request: Request) -> Picture:
    image = pillow.open_image(io.BytesIO(data), request)
    if exif := layout.find(_EXIF):
        image.info["exif"] = b"".join(exif)
    if xmp := layout.find(_XMP):
        image.info["xmp"] = xmp[-1]
    picture = Picture(image, pillow.orientation_of(image, request))
    if request.settings.draft and layout.process != _LOSSLESS:
        _draft(picture, image, request)
    return picture


def _load(image: Any, data: bytes, waits_for_end: bool = False) -> bool:
    """As `image.load()`, but tells whether the decoder still wanted pixels when `data` was over."""
    (codec, extent, _, arguments), image.tile = image.tile[0], []
    image.load_prepare()
    decoder = Image._getdecoder(image.mode, codec, arguments, image.decoderconfig)
    try:
        decoder.setimage(image.im, extent)
        taken, error = decoder.decode(data)
        # Of several scans it shows nothing before the end marker. While it seeks that marker it takes a single
        # byte; within a scan it waits for more.
        if waits_for_end and taken == len(data) and decoder.decode(b"\1")[0] == 1:
            taken, error = decoder.decode(_END_MARKER)
    finally:
        decoder.cleanup()
    if taken < 0 and error < 0:
        raise Refusal("damaged: its data cannot be decoded; fetch the file again")
    return taken < 0


def _draft(picture: Picture, image: Image.Image, request: Request) -> None:
    width, height = image.size
    if picture.orientation in pillow.SIDEWAYS:
        wanted = result_size(width, height, request.settings)
    else:
        wanted = result_size(height, width, request.settings)[::-1]
    if (drafted := image.draft(None, wanted)) and image.size != (width, height):
        picture.reduced_from = width, height, round(width / drafted[1][2])
