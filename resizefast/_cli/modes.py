"""Pillow modes: the one to resize in, and the nearest one that a file format can hold.

Whatever is lost on the way is told to `warn`.
"""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image

from resizefast._cli.formats import Format

Warn = Callable[[str], None]

_WITHOUT_ALPHA = {"LA": "L", "RGBA": "RGB"}


def for_resizing(image: Image.Image, nearest: bool, warn: Warn) -> Image.Image:
    """Indices, bits and colour keys mean nothing once mixed, so a filter gets the colours that they stand for."""
    if image.mode in ("I;16B", "I;16L") or (image.mode == "I" and image.format in ("PNG", "PPM")):
        image = to_16_bits(image)
    return image if nearest else _spelled_out(image, warn)


def for_saving(image: Image.Image, target: Format, warn: Warn) -> Image.Image:
    name = target.name.upper()
    holds_key = target.name == "png" or (target.name == "gif" and image.mode == "P" and _has_one_key(image))
    if image.mode not in target.modes or ("transparency" in image.info and not holds_key):
        if image.mode in ("P", "PA"):
            warn(f"written in colour, because {name} cannot hold this palette")
        image = _spelled_out(image, warn)
    if image.mode in ("I", "F") and image.mode not in target.modes:
        raise ValueError(f"{name} cannot hold 32-bit pixels; use --format tiff")
    if image.mode == "I;16" and image.mode not in target.modes:
        warn(f"16-bit grey scaled to 8 bits, because {name} holds no more")
        image = _with_pixels(image, ((np.asarray(image).astype(np.uint32) + 128) // 257).astype(np.uint8))
    if image.mode in _WITHOUT_ALPHA and "RGBA" not in target.modes:
        image = _flattened(image, name, warn)
    if image.mode not in target.modes:
        image = _in_rgb(image, name, warn)
    if image.info.get("icc_profile") and not target.holds_profile:
        warn(f"colour profile dropped, because it cannot be written to {name}")
        del image.info["icc_profile"]
    if target.name == "gif" and image.mode == "RGBA":
        # GIF has one transparent colour, and Pillow would make every other pixel opaque.
        pixels = np.array(image)
        visible = pixels[..., 3] >= 128
        pixels[~visible] = 0
        pixels[visible, 3] = 255
        image = _with_pixels(image, pixels)
    if target.name == "ppm" and image.mode == "I;16":
        image = image.convert("I")  # the only 16-bit mode that every supported Pillow writes there
    return image


def to_16_bits(image: Image.Image) -> Image.Image:
    return _with_pixels(image, np.asarray(image).clip(0, 65535).astype("<u2"))


def _has_one_key(image: Image.Image) -> bool:
    return isinstance(image.info.get("transparency"), int)


def _with_pixels(image: Image.Image, pixels: np.ndarray) -> Image.Image:
    result = Image.fromarray(pixels)
    result.info = image.info.copy()
    return result


def _spelled_out(image: Image.Image, warn: Warn) -> Image.Image:
    if image.mode in ("P", "PA"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    if "transparency" in image.info:
        if image.mode in ("1", "L", "RGB"):
            return image.convert("RGBA" if image.mode == "RGB" else "LA")
        if image.mode == "I;16":
            warn("its transparent grey level is now opaque, because Pillow has no 16-bit alpha")
        del image.info["transparency"]
    return image.convert("L") if image.mode == "1" else image


def _flattened(image: Image.Image, format_name: str, warn: Warn) -> Image.Image:
    alpha = image.getchannel("A")
    if alpha.getextrema() != (255, 255):
        warn(f"laid over white, because {format_name} has no alpha")
    result = Image.new(_WITHOUT_ALPHA[image.mode], image.size, "white")
    result.paste(image.convert(result.mode), mask=alpha)
    result.info = image.info.copy()
    return result


def _in_rgb(image: Image.Image, format_name: str, warn: Warn) -> Image.Image:
    """A grey or CMYK profile is invalid on RGB pixels, so it is applied, and replaced by sRGB."""
    profile = image.info.get("icc_profile")
    alpha = image.getchannel("A") if image.mode == "LA" else None
    if image.mode in ("CMYK", "LAB") or profile:
        warn(f"converted from {image.mode} to RGB for {format_name}")
    if profile and profile[16:20] != b"RGB ":
        from PIL import ImageCms

        colours = image if alpha is None else image.getchannel("L")
        converted = ImageCms.profileToProfile(
            colours, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
        )
        assert converted is not None
        # Untagged means sRGB, and the profile just made carries the time of day, which would vary the bytes.
        converted.info.pop("icc_profile", None)
        result = converted
    else:
        result = image.convert("RGB")
    if alpha is not None:
        result.putalpha(alpha)
    return result
