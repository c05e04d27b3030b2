"""PBM, PGM, PPM and PFM. Pillow stretches samples to its own range, so it is told that they have that range."""

import io
import re
from typing import IO

from resizefast._cli.images import modes, pillow
from resizefast._cli.images.picture import Picture, Refusal, Request, Source

_GAP = rb"(?:\s|#[^\r\n]*[\r\n])+"
_HEADER = re.compile(rb"P([2356f])%b\d+%b\d+%b([^\s#]+)" % (_GAP, _GAP, _GAP))
_MODES_BY_SUFFIX = {".pbm": ("1",), ".pgm": ("1", "L", "I;16"), ".ppm": ("1", "L", "I;16", "RGB"), ".pfm": ("F",)}


def read(file: IO[bytes], request: Request) -> Source:
    data = file.read()
    maximum, dropped_bits = None, False
    encoding: dict[str, object] = {"suffix": ".pbm"} if data[1:2] in (b"1", b"4") else {}
    if header := _HEADER.match(data):
        if header[1] == b"f":
            encoding["scale"] = header[2].lstrip(b"+-")
        elif int(header[2]) > 255 and header[1] in b"36":
            dropped_bits = True
        elif int(header[2]) not in (0, 255, 65535):
            maximum = int(header[2])
            data = _with_last_field(data, b"255" if maximum < 255 else b"65535")
    image = pillow.open_image(io.BytesIO(data), request)
    image.load()
    return Source([Picture(image, maximum=maximum, dropped_bits=dropped_bits)], encoding=encoding)


def write(pictures: list[Picture], source: Source, request: Request) -> bytes:
    (picture,) = pictures
    suffix = request.suffix or source.encoding.get("suffix")
    if suffix == source.encoding.get("suffix") == ".pbm":  # a filter has made it grey
        picture.image = picture.image.convert("L").point(lambda value: 255 * (value > 127), "1")
    if picture.image.mode not in _MODES_BY_SUFFIX.get(str(suffix), request.target.modes):
        fitting = next(name for name, held in _MODES_BY_SUFFIX.items() if picture.image.mode in held)
        raise Refusal(f"a {suffix} file cannot hold its {picture.image.mode} pixels; name the result {fitting}")
    if picture.maximum:
        picture.image = modes.clipped(picture.image, picture.maximum)
    if picture.image.mode == "I;16":
        picture.image = picture.image.convert("I")  # the only 16-bit mode that every supported Pillow writes here
    data = pillow.encode(pictures, request)
    if picture.maximum:
        return _with_last_field(data, b"%d" % picture.maximum)
    scale = source.encoding.get("scale")
    return _with_last_field(data, b"-" + scale) if isinstance(scale, bytes) else data


def _with_last_field(data: bytes, value: bytes) -> bytes:
    header = _HEADER.match(data)
    assert header
    return data[: header.start(2)] + value + data[header.end(2) :]
