"""Opening, decoding and encoding with Pillow: what all formats share."""

import io
from collections.abc import Iterator, Sequence
from typing import IO, Any

import PIL
from PIL import ExifTags, Image

from resizefast._cli.images.picture import Picture, Refusal, Request, Source

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)
DAMAGED_EXIF = "its EXIF data is damaged, so no orientation was applied"


def open_image(file: IO[bytes], request: Request) -> Image.Image:
    name = request.source.name.upper()
    # Pillow's own guard covers what some readers allocate while they open a file. It trips at twice this value.
    Image.MAX_IMAGE_PIXELS = request.max_pixels
    try:
        image = Image.open(file, formats=[name])
    except Image.DecompressionBombError:
        request.check_pixels(2 * request.max_pixels, "the image")
        raise
    except PIL.UnidentifiedImageError:
        raise Refusal(f"damaged, or not a kind of {name} that Pillow reads") from None
    check_size(image, request)
    return image


def check_size(image: Image.Image, request: Request) -> None:
    request.check_pixels(image.width * image.height, f"the image ({image.height}x{image.width})")


def still_or_animation(image: Image.Image, request: Request, **facts: Any) -> Source:
    """`facts` are the fields that all its pictures share."""
    count = getattr(image, "n_frames", 1)

    def pictures() -> Iterator[Picture]:
        for index in range(count):
            image.seek(index)
            check_size(image, request)
            image.load()
            yield Picture(image, orientation_of(image, request), duration=image.info.get("duration") or 0, **facts)

    return Source(pictures(), "animation" if count > 1 else None, plays=image.info.get("loop", 1))


def orientation_of(image: Image.Image, request: Request) -> int:
    if request.settings.no_orient:
        return 1
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # the parser raises nearly anything
        request.warn(DAMAGED_EXIF)
        return 1
    return value if isinstance(value, int) and value in _UPRIGHT else 1


def turned(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image


def uneven(resolution: Sequence[Any] | None) -> tuple[float, float] | None:
    """The resolution, if it says that pixels are not square. Rounded and absurd values say nothing."""
    try:
        across, down = map(float, resolution or ())
        return (across, down) if 1.02 < max(across, down) / min(across, down) < 17 else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None


def saving_options(picture: Picture) -> dict[str, Any]:
    options = {str(key): value for key, value in picture.image.info.items()}
    if picture.resolution:
        options["dpi"] = tuple(round(100 * value / min(picture.resolution)) for value in picture.resolution)
    return options


def encode(pictures: list[Picture], request: Request, **options: Any) -> bytes:
    first, *rest = pictures
    if rest:
        options.update(save_all=True, append_images=[picture.image for picture in rest])
    encoded = io.BytesIO()
    first.image.save(encoded, request.target.name, **saving_options(first), **options)
    return encoded.getvalue()


def timing(pictures: list[Picture], source: Source, step: int = 1) -> dict[str, Any]:
    """Each frame's end is rounded to the format's step, and not its length, so that the errors do not add up."""
    if not source.frames:
        return {}
    durations, elapsed, written = [], 0.0, 0
    for picture in pictures[source.has_poster :]:
        elapsed += picture.duration
        durations.append(round(elapsed / step) * step - written)
        written += durations[-1]
    return {"duration": durations if len(pictures) > 1 else durations[0]}
