"""An image file's bytes in, the resized file's bytes out. Pillow decodes and encodes."""

import io
import re
import struct
from typing import IO, Any

import PIL
from PIL import ExifTags, Image, PngImagePlugin

from resizefast._cli import modes
from resizefast._cli.formats import FORMATS, Format
from resizefast._cli.job import Job, Settings
from resizefast._ops.arguments import output_size
from resizefast._ops.resize import resize

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
# Earlier releases refuse to filter I;16, or let its overshoot wrap around.
_PILLOW_FILTERS_16_BITS = tuple(map(int, PIL.__version__.split(".")[:2])) >= (12, 3)


def convert(file: IO[bytes], header: bytes, source: Format, job: Job, warn: modes.Warn) -> bytes:
    target = FORMATS[job.settings.format or source.name]
    # A lossless source may be a label map, so it stays lossless.
    lossless = {"lossless": True, "exact": True} if source.name == target.name == "webp" and _is_lossless(file) else {}
    with _open(file, source, job) as image:
        if _is_deep_colour(image, header):
            warn("more than 8 bits a channel, of which Pillow reads only 8 unless the image is plain grey")
        options = {**_encoder_options(image, target, job.settings.quality), **lossless}
        if source.frames and getattr(image, "is_animated", False):
            frames = _resized_frames(image, source, target, job, options, warn)
        else:
            if image.format == "MPO":
                warn("only the main picture of this multi-picture JPEG is kept")
            frames = [_resized(image, job, warn)]
    first, *rest = (_without_metadata(modes.for_saving(frame, target, warn)) for frame in frames)
    if rest:
        options.update(save_all=True, append_images=rest)
    if target.frames != "pages":  # each page is written with its own
        options.update({str(key): value for key, value in first.info.items()})
    encoded = io.BytesIO()
    first.save(encoded, target.name, **options)
    if rest and target.name == "webp" and first.mode == "RGBA":
        # libwebp omits the alpha flag if it can crop every frame to an opaque rectangle, and Pillow then reads RGB.
        encoded.getbuffer()[20] |= 0x10
    return encoded.getvalue()


def result_size(height: int, width: int, settings: Settings) -> tuple[int, int]:
    size = output_size(height, width, settings.size, settings.max_size)
    return (min(size[0], height), min(size[1], width)) if settings.no_enlarge else size


def _open(file: IO[bytes], source: Format, job: Job) -> Image.Image:
    # Pillow's own guard covers what some readers allocate while they open a file. It trips at twice this value.
    Image.MAX_IMAGE_PIXELS = job.max_pixels
    try:
        return Image.open(file, formats=[source.name])
    except Image.DecompressionBombError:
        raise _over_limit("the image", job) from None
    except KeyError:
        raise ValueError(f"Pillow {PIL.__version__} cannot read {source.name.upper()}; upgrade it") from None
    except PIL.UnidentifiedImageError:
        raise ValueError(f"damaged, or not a kind of {source.name.upper()} that Pillow reads") from None


def _over_limit(what: str, job: Job) -> ValueError:
    return ValueError(f"{what} has more than {job.max_pixels} pixels; raise --max-pixels to allow it")


def _resized(image: Image.Image, job: Job, warn: modes.Warn, mode: str | None = None) -> Image.Image:
    settings = job.settings
    if image.width * image.height > job.max_pixels:
        raise _over_limit(f"the image ({image.height}x{image.width})", job)
    if image.format == "TIFF":
        image.load()  # this reader turns the image upright itself
    orientation = _orientation(image, warn)
    sideways = orientation in _SIDEWAYS
    height, width = result_size(*(image.size if sideways else image.size[::-1]), settings)
    if height * width > job.max_pixels:
        raise _over_limit(f"the result ({height}x{width})", job)
    if settings.draft:
        image.draft(None, (height, width) if sideways else (width, height))
    image.load()
    nearest = settings.interpolation.startswith("nearest")
    image = image.convert(mode) if mode else modes.for_resizing(image, nearest, warn)
    if orientation in _UPRIGHT:
        # Turning the small result would be cheaper, but swaps the two passes and so changes the pixels.
        image = image.transpose(_UPRIGHT[orientation])
    if image.mode == "I;16" and not nearest and not _PILLOW_FILTERS_16_BITS:
        return modes.to_16_bits(resize(image.convert("I"), (height, width), settings.interpolation))
    return resize(image, (height, width), settings.interpolation)


def _orientation(image: Image.Image, warn: modes.Warn) -> Any:
    if image.format == "PNG":
        image.load()  # EXIF may follow the pixels, and damaged pixels must not pass for damaged EXIF
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):
        warn("its EXIF data is damaged, so no orientation was applied")
        return None


def _resized_frames(
    image: Image.Image, source: Format, target: Format, job: Job, options: dict[str, Any], warn: modes.Warn
) -> list[Image.Image]:
    """Also adds an animation's timing to `options`."""
    if target.frames != source.frames:
        able = ", ".join(known.name for known in FORMATS.values() if known.frames == source.frames)
        raise ValueError(f"{target.name.upper()} cannot hold this file's {source.frames}; these formats can: {able}")
    animated = source.frames == "animation"
    # GIF counts the repeats and has no count for "once"; the others count the plays. To all, 0 is "for ever".
    loop = image.info.get("loop")
    plays = 1 if loop is None else loop + 1 if loop and source.name == "gif" else loop
    has_poster = bool(image.info.get("default_image"))  # an APNG's still picture, which is no part of the animation
    frames, durations, pixels = [], [], 0
    for index in range(image.n_frames):  # type: ignore[attr-defined]
        image.seek(index)
        frame = _resized(image, job, warn, "RGBA" if animated else None)
        pixels += frame.width * frame.height
        if pixels > job.max_pixels:
            raise _over_limit("the result, over all its frames,", job)
        frames.append(frame)
        durations.append(round(image.info.get("duration", 0)))
    if not animated:
        return frames
    if has_poster:
        del durations[0]
        if target.name == "png":
            options["default_image"] = True
        else:
            warn(f"the still picture beside the animation is dropped, because {target.name.upper()} has none")
            del frames[0]
    options["duration"] = durations if len(frames) > 1 else durations[0]
    if target.name != "gif":
        options["loop"] = plays
    elif plays != 1:
        options["loop"] = max(plays - 1, 0)
    if all(frame.getchannel("A").getextrema() == (255, 255) for frame in frames):
        return [frame.convert("RGB") for frame in frames]
    if target.name == "gif":
        options["disposal"] = 2  # each frame is whole, so the one before must not show through
    return frames


def _is_deep_colour(image: Image.Image, header: bytes) -> bool:
    """Pillow does not tell when it drops the low bits, so ask the file."""
    if image.mode.startswith(("I", "F")):
        return False
    if image.format == "PNG":
        return header[24] > 8
    if image.format == "TIFF":
        return max(image.tag_v2.get(ExifTags.Base.BitsPerSample, (1,))) > 8  # type: ignore[attr-defined]
    if image.format == "PPM" and image.mode != "1":
        fields = re.sub(rb"#.*", b"", header).split()
        return len(fields) > 3 and int(fields[3]) > 255
    if image.format == "AVIF" and (configuration := re.search(rb"av1C..(.)", header, re.DOTALL)):
        return bool(configuration[1][0] & 0x40)
    if image.format == "JPEG2000" and (size_marker := re.search(rb"\xff\x4f\xff\x51.{38}(.)", header, re.DOTALL)):
        return size_marker[1][0] & 0x7F > 7
    return False


def _encoder_options(image: Image.Image, target: Format, quality: int) -> dict[str, Any]:
    if target.name in ("jpeg", "webp"):
        return {"quality": quality}
    if target.name == "avif":
        return {"quality": quality, "max_threads": 1}  # the bytes must not depend on the number of cores
    if target.name == "tiff":
        compression = image.info.get("compression")
        return {"compression": compression if compression in ("raw", "packbits", "tiff_lzw") else "tiff_adobe_deflate"}
    if target.name == "gif":
        return {"optimize": False}  # it would renumber the palette
    if target.name == "png":
        return {"pnginfo": _png_colour_chunks(image.info)}
    return {}


def _is_lossless(webp: IO[bytes]) -> bool:
    webp.seek(12)
    while (name := webp.read(4)) not in (b"VP8L", b"VP8 ", b""):
        length = int.from_bytes(webp.read(4), "little")
        # A frame of an animation holds its chunks after 16 bytes of its own.
        webp.seek(16 if name == b"ANMF" else length + length % 2, io.SEEK_CUR)
    return name == b"VP8L"


def _png_colour_chunks(info: dict[Any, Any]) -> PngImagePlugin.PngInfo:
    """PNG's other way to state a colour space, which Pillow reads but does not write back."""
    chunks = PngImagePlugin.PngInfo()
    if isinstance(gamma := info.get("gamma"), float):
        chunks.add(b"gAMA", struct.pack(">I", round(gamma * 100_000)))
    if isinstance(points := info.get("chromaticity"), tuple):
        chunks.add(b"cHRM", b"".join(struct.pack(">I", round(value * 100_000)) for value in points))
    if isinstance(intent := info.get("srgb"), int):
        chunks.add(b"sRGB", bytes([intent]))
    return chunks


def _without_metadata(image: Image.Image) -> Image.Image:
    """Some encoders copy from `info`, and an orientation copied along would turn the picture twice."""
    image.info = {key: image.info[key] for key in ("icc_profile", "transparency") if image.info.get(key) is not None}
    return image
