"""Pillow modes: the one to resize in, and the nearest one that a file format can hold.

What the user's choice of format costs is a warning. What would make the values wrong is a refusal.
"""

import numpy as np
from PIL import Image

from resizefast._cli.images import colour
from resizefast._cli.images.picture import Picture, Refusal, Request

_WITHOUT_ALPHA = {"LA": "L", "RGBA": "RGB"}
MOST_FILTERED = 1 << 30
MIXES_NO_DATA = "a filter would mix the value that marks its empty pixels into the others; use --interpolation nearest"
OVERFLOWS = "its values could overflow the 32 bits of a filter; use --interpolation nearest"
NOT_SRGB = "--linear-light takes 8-bit sRGB or grey, which this is not; resize it without that flag"


def restore_values(picture: Picture, bits: int) -> None:
    """Pillow stretches or shifts samples of other depths to fill 8 or 16 bits."""
    pixels = np.asarray(picture.image)
    shift = 8 * pixels.itemsize - bits
    picture.image, picture.maximum = _with_pixels(picture.image, pixels >> shift), (1 << bits) - 1
    if "transparency" in picture.image.info:
        picture.image.info["transparency"] >>= shift


def clipped(image: Image.Image, maximum: int) -> Image.Image:
    return _with_pixels(image, np.minimum(np.asarray(image), maximum))


def to_16_bits(image: Image.Image) -> Image.Image:
    return _with_pixels(image, np.asarray(image).clip(0, 65535).astype("<u2"))


def for_resizing(picture: Picture, nearest: bool, request: Request) -> Image.Image:
    """Indices, bits and colour keys mean nothing once mixed, so a filter gets the colours that they stand for."""
    image = picture.image
    if picture.dropped_bits:
        _allow_8_bits(picture, nearest, request)
    if image.mode in ("I;16B", "I;16L") or (image.mode == "I" and request.source.name != "tiff"):
        image = to_16_bits(image)
    if nearest:
        return image
    if image.mode in ("I;16", "I", "F") and (picture.no_data or "transparency" in image.info):
        raise Refusal(MIXES_NO_DATA)
    if image.mode == "I" and np.abs(np.array(image.getextrema())).max() > MOST_FILTERED:
        raise Refusal(OVERFLOWS)
    if picture.maximum and not (request.target is request.source and request.target.name in ("ppm", "tiff")):
        pixels = np.asarray(image).clip(0, picture.maximum)
        stretched = np.rint(pixels * (np.iinfo(pixels.dtype).max / picture.maximum))
        image, picture.maximum = _with_pixels(image, stretched.astype(pixels.dtype)), None
    return _spelled_out(image)


def for_saving(picture: Picture, nearest: bool, holds_profile: bool, request: Request) -> Image.Image:
    image, target, name = picture.image, request.target, request.target.name.upper()
    _check_values(picture, nearest, request)
    has_one_key = image.mode == "P" and isinstance(image.info.get("transparency"), int)
    holds_key = target.name == "png" or (target.name == "gif" and has_one_key)
    if image.mode not in target.modes or ("transparency" in image.info and not holds_key):
        if image.mode in ("P", "PA"):
            if request.settings.interpolation is None:
                raise Refusal(
                    f"{name} cannot hold its palette, and it may be a label map; use --format png, "
                    "or pass --interpolation lanczos to treat palette images as pictures"
                )
            request.warn(f"written in colour, because {name} cannot hold this palette")
        image = _spelled_out(image)
    if image.mode == "I;16" and image.mode not in target.modes:
        request.warn(f"16-bit grey scaled to 8 bits, because {name} holds no more")
        image = _with_pixels(image, ((np.asarray(image).astype(np.uint32) + 128) // 257).astype(np.uint8))
    if image.info.get("icc_profile") and not holds_profile:
        image = _without_profile(image, nearest, request)
    if image.mode in _WITHOUT_ALPHA and "RGBA" not in target.modes:
        image = _flattened(image, request)
    if image.mode not in target.modes:
        image = _in_rgb(image, request)
    if image.mode == "P":
        # Encoders keep only as many bits of an index as the palette needs, and Pillow misreads a BMP of two greys.
        _extend_palette(image, 256 if target.name == "bmp" else int(np.asarray(image).max()) + 1)
    if target.name == "gif" and image.mode == "RGBA":
        # GIF has one transparent colour, and Pillow would make every other pixel opaque.
        pixels = np.array(image)
        visible = pixels[..., 3] >= 128
        pixels[~visible] = 0
        pixels[visible, 3] = 255
        image = _with_pixels(image, pixels)
    return image


def _allow_8_bits(picture: Picture, nearest: bool, request: Request) -> None:
    """Deep colour may be measurements, unless it is a lossy photo or the user has asked for a format of 8 bits."""
    cause = "more than 8 bits a channel, of which Pillow reads only 8"
    if nearest or "transparency" in picture.image.info:
        raise Refusal(f"{cause}, so its values would change; resize it with another tool")
    if "I;16" in request.target.modes and request.source.name not in ("avif", "heif"):
        raise Refusal(f"{cause}; if 8 bits will do, ask for a format that has no more, such as --format jpeg or tga")
    request.warn(cause)


def _check_values(picture: Picture, nearest: bool, request: Request) -> None:
    """Refuses the values that the target's format would change."""
    image, target, name = picture.image, request.target, request.target.name.upper()
    if image.mode in ("I", "F") and image.mode not in target.modes:
        raise Refusal(f"{name} cannot hold signed or 32-bit pixels; use --format tiff")
    if not nearest:
        return
    if image.mode == "I;16" and (image.mode not in target.modes or ("transparency" in image.info and name != "PNG")):
        raise Refusal(f"{name} cannot hold its 16-bit values as they are; use --format png")
    if picture.white_is_zero and (target.name != "tiff" or picture.maximum):
        raise Refusal(f"its white is zero, so its values would be inverted in this {name}; use a filter")
    if picture.maximum and not (name == "PPM" or (name == "PNG" and image.mode == "L" and picture.maximum in (3, 15))):
        request.warn(f"its values of 0 to {picture.maximum} are kept, so it looks darker as this {name}")
        picture.maximum = None


def _with_pixels(image: Image.Image, pixels: np.ndarray) -> Image.Image:
    result = Image.fromarray(pixels)
    result.info = image.info.copy()
    return result


def _spelled_out(image: Image.Image) -> Image.Image:
    if image.mode in ("P", "PA"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode == "1":
        image = image.convert("L")
    if "transparency" in image.info and image.mode in ("L", "RGB"):
        return image.convert("RGBA" if image.mode == "RGB" else "LA")
    return image


def _extend_palette(image: Image.Image, length: int) -> None:
    assert image.palette
    mode = image.palette.mode
    palette = bytes(image.getpalette(mode) or ())
    if missing := max(length - len(palette) // len(mode), 0):
        image.putpalette(palette + b"\0\0\0\xff"[: len(mode)] * missing, mode)


def _without_profile(image: Image.Image, nearest: bool, request: Request) -> Image.Image:
    because = f"because this {request.target.name.upper()} cannot hold a colour profile"
    if image.mode in ("CMYK", "LAB"):
        return image  # it is applied on the way to RGB
    if nearest or image.mode not in ("L", "LA", "RGB", "RGBA"):
        request.warn(f"profile dropped, {because}")
        del image.info["icc_profile"]
        return image
    request.warn(f"converted to sRGB, {because}")
    return colour.in_srgb(image, request).convert(image.mode)


def _flattened(image: Image.Image, request: Request) -> Image.Image:
    alpha, name = image.getchannel("A"), request.target.name.upper()
    if alpha.getextrema() != (255, 255):
        if request.target is request.source:
            raise Refusal(f"Pillow writes no alpha to {name}; use --format png")
        request.warn(f"laid over white, because {name} has no alpha")
    result = Image.new(_WITHOUT_ALPHA[image.mode], image.size, "white")
    result.paste(image.convert(result.mode), mask=alpha)
    result.info = image.info.copy()
    return result


def _in_rgb(image: Image.Image, request: Request) -> Image.Image:
    """A grey or CMYK profile is invalid on RGB pixels, so it is applied."""
    profile = image.info.get("icc_profile")
    if image.mode in ("CMYK", "LAB") or profile:
        request.warn(f"converted from {image.mode} to RGB for {request.target.name.upper()}")
    if profile and profile[16:20] == b"RGB " and image.mode in ("L", "LA"):
        return image.convert("RGBA" if image.mode == "LA" else "RGB")
    return colour.in_srgb(image, request) if profile else image.convert("RGBA" if image.mode == "LA" else "RGB")
