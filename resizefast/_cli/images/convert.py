"""The route of one image: read, resize each picture, fit it to the target's format, write."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import IO

import PIL
from PIL import Image

from resizefast import pil
from resizefast._cli.formats import FORMATS, Format
from resizefast._cli.images import colour, heif, jpeg, jpeg2000, modes, netpbm, pillow, png, simple, tiff
from resizefast._cli.images.picture import Picture, Refusal, Request, Source
from resizefast._cli.images.sizes import result_size
from resizefast._ops.resize import resize

_Reader = Callable[[IO[bytes], Request], Source]
_Writer = Callable[[list[Picture], Source, Request], bytes]
_CODECS: dict[str, tuple[_Reader, _Writer]] = {
    "jpeg": (jpeg.read, jpeg.write),
    "png": (png.read, png.write),
    "webp": (simple.read_webp, simple.write_webp),
    "avif": (heif.read_avif, heif.write_avif),
    "heif": (heif.read_heif, heif.write_heif),
    "tiff": (tiff.read, tiff.write),
    "gif": (simple.read_gif, simple.write_gif),
    "bmp": (simple.read_bmp, simple.write_plainly),
    "ppm": (netpbm.read, netpbm.write),
    "jpeg2000": (jpeg2000.read, jpeg2000.write),
    "tga": (simple.read_tga, simple.write_plainly),
}
_PILLOW = tuple(map(int, PIL.__version__.split(".")[:2]))


def missing_codec(known: Format) -> str | None:
    """What to install before this format can be read or written. Loads the plug-in that it needs."""
    if known.name == "avif" and _PILLOW < (11, 3):
        return f"Pillow {PIL.__version__} has no AVIF; upgrade it"
    if known.name == "heif" and "HEIF" not in Image.OPEN:
        if _PILLOW < (11, 1) or find_spec("pillow_heif") is None:
            return "HEIC and HEIF need a plug-in, and Pillow 11.1 or later: pip install pillow-heif"
        import pillow_heif

        pillow_heif.register_heif_opener()
    return None


def convert(file: IO[bytes], request: Request) -> bytes:
    target = request.target
    if missing := missing_codec(request.source) or missing_codec(target):
        raise Refusal(missing)
    if request.source.name == target.name == "tiff" and (result := tiff.convert_bands(file, request)):
        return result
    source = _CODECS[request.source.name][0](file, request)
    if target is not request.source:
        source.encoding = {}
    if source.frames not in (None, target.frames):
        able = ", ".join(known.name for known in FORMATS.values() if known.frames == source.frames)
        raise Refusal(f"{target.name.upper()} cannot hold this file's {source.frames}; these formats can: {able}")
    pictures, pixels = [], 0
    for picture in source.pictures:
        pictures.append(_fitted(picture, source, request))
        pixels += pictures[-1].image.width * pictures[-1].image.height
        request.check_pixels(pixels, "the result, over all its frames,")
    if source.has_poster and target.name != "png":
        request.warn(f"the still picture beside the animation is dropped, because {target.name.upper()} has none")
        pictures, source.has_poster = pictures[1:], False
    if source.frames == "animation" and all(_is_opaque_rgba(picture.image) for picture in pictures):
        pictures = [replace(picture, image=picture.image.convert("RGB")) for picture in pictures]
    return _CODECS[target.name][1](pictures, source, request)


def _fitted(picture: Picture, source: Source, request: Request) -> Picture:
    settings, image = request.settings, picture.image
    # The frames of an animation may differ in mode and palette. Those of grey ones do not.
    is_grey = image.mode in ("LA", "L", "I", "I;16") and request.source.name != "gif"
    if source.frames == "animation" and not is_grey:
        picture.image = image = image.convert("RGBA")
    nearest = settings.nearest or (settings.interpolation is None and image.mode in ("P", "PA"))
    colour.check_tags(source, bool(image.info.get("icc_profile")), nearest, request)
    picture.image = modes.for_resizing(picture, nearest, request)
    is_srgb = picture.image.mode in ("L", "LA", "RGB", "RGBA") and not picture.maximum and colour.has_srgb_curve(source)
    if settings.linear_light and not (nearest or is_srgb):
        raise Refusal(modes.NOT_SRGB)
    picture.image = _resized(picture, settings.interpolation or ("nearest" if nearest else "lanczos"), request)
    # Some encoders copy from `info`, and an orientation copied along would turn the picture twice.
    info = picture.image.info
    picture.image.info = {key: info[key] for key in ("icc_profile", "transparency") if info.get(key) not in (None, b"")}
    picture.resolution = _resolution(picture, request)
    is_bare = request.target.name == "jpeg2000" and jpeg2000.is_bare(source, request)
    picture.image = modes.for_saving(picture, nearest, "profile" in request.target.holds and not is_bare, request)
    return picture


def _resized(picture: Picture, interpolation: str, request: Request) -> Image.Image:
    image, sideways = picture.image, picture.orientation in pillow.SIDEWAYS
    full_width, full_height, divisor = picture.reduced_from or (*image.size, 1)
    upright = (full_width, full_height) if sideways else (full_height, full_width)
    height, width = result_size(*upright, request.settings)
    request.check_pixels(height * width, f"the result ({height}x{width})")
    if full_width % divisor or full_height % divisor:
        size = (height, width) if sideways else (width, height)
        small = _resized_draft(image, full_width / divisor, full_height / divisor, size, interpolation)
        return pillow.turned(small, picture.orientation)
    # Turning the small result would be cheaper, but swaps the two passes and so changes the pixels.
    image = pillow.turned(image, picture.orientation)
    return resize(image, (height, width), interpolation, linear_light=request.settings.linear_light)


def _resized_draft(
    image: Image.Image, width: float, height: float, size: tuple[int, int], interpolation: str
) -> Image.Image:
    """The last column and row are part picture and part the encoder's padding. Their neighbours stand in for them."""
    name = interpolation.removesuffix("-exact").upper()
    if name not in Image.Resampling.__members__:
        raise Refusal(f"Pillow {PIL.__version__} has no {interpolation} filter; upgrade it")
    columns, rows = int(width), int(height)
    image.paste(image.crop((columns - 1, 0, columns, image.height)), (image.width - 1, 0))
    image.paste(image.crop((0, rows - 1, image.width, rows)), (0, image.height - 1))
    return pil.resize(image, size, Image.Resampling[name], (0, 0, width, height))


def _resolution(picture: Picture, request: Request) -> tuple[float, float] | None:
    """Pixels that are not square stay so, as labels were drawn on them, and the result says so."""
    if picture.resolution is None or isinstance(request.settings.size, tuple):
        return None
    if "aspect" in request.target.holds:
        return picture.resolution[::-1] if picture.orientation in pillow.SIDEWAYS else picture.resolution
    cause = f"its pixels are not square, which {request.target.name.upper()} cannot say"
    if request.source.name == "tiff":  # in the other formats, hardly a viewer heeds it
        raise Refusal(f"{cause}; use --format png or tiff, or give the shape with --size HxW")
    request.warn(cause)
    return None


def _is_opaque_rgba(image: Image.Image) -> bool:
    return image.mode == "RGBA" and image.getchannel("A").getextrema() == (255, 255)
