"""TIFF. Pillow opens more kinds than it reads truly, so each page's tags decide whether it gets that page."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from PIL import Image, TiffImagePlugin, TiffTags
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Tags

from resizefast._cli.images import modes, pillow, tiff_bands
from resizefast._cli.images.picture import Picture, Refusal, Request, Source
from resizefast._cli.images.tiff_bands import NO_DATA

_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB = 0, 1, 2, 3, 5, 6, 8
_COLOURS = {_WHITE_IS_ZERO: 1, _GREY: 1, _RGB: 3, _PALETTE: 1, _CMYK: 4, _YCBCR: 3, _LAB: 3}
_SENSOR_DATA = (32803, 34892)
_OVERVIEW, _MASK = 1, 4
_DEPTH = 32997
_NUMBERS = {1: "uint", 2: "int", 3: "float", 4: "uint"}
_DEEP_GREYS = ("uint12", "uint16", "int16", "int32", "float32")
_UNREAD_CODECS = {33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000", 34887: "LERC", 50001: "WebP"}
_UNREAD_CODECS |= {50002: "JPEG XL", 52546: "JPEG XL"}


def convert_bands(file: IO[bytes], request: Request) -> bytes | None:
    """The result of a file that Pillow would not keep whole, but tifffile does."""
    pages = _pages(file)
    file.seek(0)
    causes = (_beyond_pillow(tags) or _changed_by_pillow(tags) for _, tags in pages)
    if (cause := next(filter(None, causes), None)) and all(_is_plain_bands(tags) for _, tags in pages):
        return tiff_bands.convert(file, [index for index, _ in pages], cause, request)
    return None


def read(file: IO[bytes], request: Request) -> Source:
    pages = _pages(file)
    for _, tags in pages:
        if cause := _beyond_pillow(tags):
            if all(_is_plain_bands(tags) for _, tags in pages):
                raise Refusal(
                    f"{cause}, which this command cannot write as {request.target.name.upper()}; use --format tiff"
                )
            raise Refusal(f"{cause}, which this command cannot carry; convert it first, as with tifffile or GDAL")
    image = pillow.open_image(file, request)
    compression = image.info.get("compression")
    return Source(
        (_page(image, index, tags, request) for index, tags in pages),
        "pages" if len(pages) > 1 else None,
        encoding={"compression": compression} if compression in ("raw", "packbits", "tiff_lzw") else {},
    )


def write(pictures: list[Picture], source: Source, request: Request) -> bytes:
    """Page by page, because each has its own profile and tags."""
    encoded = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(encoded) as writer:
        for picture in pictures:
            tags: dict[int, Any] = {}
            if picture.white_is_zero and picture.image.mode == "L":
                tags[Tag.PhotometricInterpretation] = _WHITE_IS_ZERO
            if picture.no_data:
                tags[NO_DATA] = picture.no_data
            options = {"compression": "tiff_adobe_deflate", **source.encoding, "tiffinfo": tags}
            writer.write(pillow.encode([picture], request, **options))
            writer.newFrame()
    return encoded.getvalue()


def _directories(file: IO[bytes]) -> Iterator[Tags]:
    header = file.read(16)
    if header.startswith(b"MM\0+"):
        raise Refusal("a big-endian BigTIFF, which Pillow cannot read; convert it first, as with tifffile or GDAL")
    if not header.startswith((b"II", b"MM")) or len(header) < 16:
        raise Refusal("damaged, or not a TIFF")
    header = header if header[2:3] == b"+" else header[:8]
    offset, seen = Tags(header).next, set()
    while offset and offset not in seen:
        seen.add(offset)
        tags = Tags(header)
        tags.next = 0  # it stays so if a tag is damaged
        file.seek(offset)
        tags.load(file)
        if Tag.ImageWidth not in tags:
            raise Refusal(f"truncated or damaged: page {len(seen)} is missing; fetch the file again")
        yield tags
        offset = tags.next


def _pages(file: IO[bytes]) -> list[tuple[int, Tags]]:
    """Overviews are small copies of a page, and are left out."""
    directories = list(_directories(file))
    if any(Tag.DNGVersion in tags or _photometric(tags) in _SENSOR_DATA for tags in directories):
        raise Refusal("a camera raw image, which this command cannot read; convert it to PNG, TIFF or JPEG first")
    pages = [(index, tags) for index, tags in enumerate(directories) if not _is_overview(tags)]
    if not pages:
        if not directories or Tag.SubIFDs in directories[0]:
            raise Refusal("its pages are only previews, as in camera raw; convert it to PNG, TIFF or JPEG first")
        return [(0, directories[0])]
    stack = re.match(r"ImageJ=.*?\bimages=(\d+)", str(pages[0][1].get(Tag.ImageDescription)), re.DOTALL)
    if stack and len(directories) == 1 < int(stack[1]):
        raise Refusal(f"an ImageJ stack of {stack[1]} images in one page; save it in pages first, as with tifffile")
    return pages


def _is_overview(tags: Tags) -> bool:
    return bool(tags.get(Tag.NewSubfileType, 0) & _OVERVIEW) or tags.get(Tag.SubfileType) == 2


def _photometric(tags: Tags) -> int:
    return tags.get(Tag.PhotometricInterpretation, _WHITE_IS_ZERO)


def _bits(tags: Tags) -> int:
    return max(tags.get(Tag.BitsPerSample, (1,)))


def _is_plain_bands(tags: Tags) -> bool:
    """Whether the page is an array of real numbers, which mean the same when they are written back."""
    kinds, depths = set(tags.get(Tag.SampleFormat, (1,))), set(tags.get(Tag.BitsPerSample, (1,)))
    return (
        _photometric(tags) in (_WHITE_IS_ZERO, _GREY, _RGB, _CMYK)
        and tags.get(Tag.InkSet, 1) == 1
        and len(kinds) == len(depths) == 1
        and kinds <= _NUMBERS.keys()
        and depths <= {8, 16, 32, 64}
        and tags.get(_DEPTH, 1) == 1
    )


def _changed_by_pillow(tags: Tags) -> str | None:
    """Pillow widens int16, and reads 8 bits of 16-bit colour. That will do only for another format."""
    if _bits(tags) == 16 and (tags.get(Tag.SamplesPerPixel, 1) > 1 or 2 in tags.get(Tag.SampleFormat, ())):
        return "a TIFF of signed or coloured 16-bit samples"
    return None


def _beyond_pillow(tags: Tags) -> str | None:
    """What keeps Pillow from giving all of this page's values."""
    photometric, bits, bands = _photometric(tags), _bits(tags), tags.get(Tag.SamplesPerPixel, 1)
    compression, extra = tags.get(Tag.Compression, 1), tags.get(Tag.ExtraSamples, ())
    if compression == 6:  # the first way to put JPEG in TIFF, whose other tags mean little
        return None
    if compression in _UNREAD_CODECS or compression not in TiffImagePlugin.COMPRESSION_INFO:
        return f"a TIFF with {_UNREAD_CODECS.get(compression, f'type {compression}')} compression"
    if tags.get(Tag.NewSubfileType, 0) & _MASK:
        return "a TIFF with a separate transparency mask"
    if tags.get(_DEPTH, 1) > 1:
        return "a TIFF that holds a volume"
    if photometric not in _COLOURS or tags.get(Tag.InkSet, 1) != 1:
        return f"a TIFF in an unusual colour space (photometric {photometric})"
    # A fourth band of RGB with no word on it is alpha: OpenCV writes it so.
    has_alpha = extra in ((1,), (2,), (999,)) if extra else (photometric, bands) == (_RGB, 4)
    if bands != _COLOURS[photometric] + (has_alpha and photometric in (_GREY, _RGB, _PALETTE)):
        return f"a TIFF of {bands} bands that are not just colour and alpha"
    kinds = {_NUMBERS.get(kind, "complex") for kind in tags.get(Tag.SampleFormat, (1,))}
    number = f"{'/'.join(sorted(kinds))}{bits}"
    if len(set(tags.get(Tag.BitsPerSample, (1,))[:bands])) > 1:
        return "a TIFF whose bands differ in depth"
    readable: tuple[str, ...]
    if bands > 1:
        readable = ("uint8", "uint16") if photometric == _RGB else ("uint8",)
    else:
        readable = ("uint1", "uint2", "uint4", "uint8", *(_DEEP_GREYS if photometric == _GREY else ()))
    if number not in readable:
        white = "white-is-zero " if photometric == _WHITE_IS_ZERO else ""
        return f"a {white}TIFF of {number} samples{f' in {bands} bands' if bands > 1 else ''}"
    if tags.prefix == b"MM" and (number == "uint12" or (compression != 1 and bits > 8 and number != "uint16")):
        return f"a {'compressed ' * (compression != 1)}big-endian TIFF of {number} samples"
    if photometric == _YCBCR and compression == 1:
        return "an uncompressed YCbCr TIFF"
    if tags.get(Tag.PlanarConfiguration) == 2:
        if compression == 1:
            read_truly = number == "uint8" and photometric in (_GREY, _RGB, _PALETTE, _CMYK) and extra != (1,)
        else:
            read_truly = photometric != _LAB
        if bands == 2 or not read_truly:
            return f"a TIFF with {number} samples in separate planes"
    return None


def _page(image: Any, index: int, tags: Tags, request: Request) -> Picture:
    image.seek(index)
    pillow.check_size(image, request)
    exif = image.getexif()
    for pointer in TiffTags.TAGS_V2_GROUPS:  # Pillow would follow them, and they may be damaged
        exif.pop(pointer, None)
    orientation = exif.get(Tag.Orientation, 1)
    image.load()  # this reader turns the image upright itself
    page: Image.Image = image.convert("LA") if image.mode == "La" else image
    resolution = pillow.uneven((tags.get(Tag.XResolution), tags.get(Tag.YResolution)))
    if request.settings.no_orient:
        page = pillow.turned(page, {6: 8, 8: 6}.get(orientation, orientation))
    elif resolution and orientation in pillow.SIDEWAYS:
        resolution = resolution[::-1]
    page.info.pop("icc_profile", None)  # it may be that of an earlier page
    if isinstance(profile := tags.get(Tag.InterColorProfile), bytes):
        page.info["icc_profile"] = profile
    bits = _bits(tags)
    picture = Picture(
        page,
        resolution=resolution,
        dropped_bits=bits > 8 and len(page.getbands()) > 1,
        white_is_zero=_photometric(tags) == _WHITE_IS_ZERO and page.mode == "L",
        no_data=str(tags[NO_DATA]) if NO_DATA in tags else None,
    )
    if bits == 12:
        picture.maximum = 4095
    elif bits < 8 and page.mode == "L" and request.settings.nearest:
        modes.restore_values(picture, bits)
    return picture
