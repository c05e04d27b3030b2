"""The data that pass between readers, the resize and writers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from PIL import Image

from resizefast._cli.formats import Format
from resizefast._cli.job import Settings

CUT_SHORT = "truncated: its data ends before its picture does; fetch the file again"


class Refusal(ValueError):
    """The file cannot be resized truly. The message names the cause and the way out."""


@dataclass(frozen=True)
class Request:
    settings: Settings
    max_pixels: int
    source: Format
    target: Format
    suffix: str | None  # the result's, if the user chose it. It picks among a format's variants
    warn: Callable[[str], None]

    def check_pixels(self, count: int, what: str) -> None:
        if count > self.max_pixels:
            raise Refusal(f"{what} has more than {self.max_pixels} pixels; raise --max-pixels to allow it")


@dataclass
class Picture:
    """One frame or page, with what its pixels do not say."""

    image: Image.Image  # its `info` may hold "icc_profile" and "transparency"
    orientation: int = 1  # EXIF's number for the turn that is still to be made
    reduced_from: tuple[int, int, int] | None = None  # of a draft: the full width and height, and the divisor
    resolution: tuple[float, float] | None = None  # across and down, only if the pixels are not square
    maximum: int | None = None  # the value of white, where it is not the highest of the mode
    dropped_bits: bool = False  # the file has deeper samples than the image
    white_is_zero: bool = False  # as stored; the image has the inverse
    no_data: str | None = None  # GDAL's value for pixels that were not measured
    duration: float = 0  # in milliseconds


@dataclass
class Source:
    """What holds for a whole file. Its pictures are decoded one at a time, and each is valid until the next."""

    pictures: Iterable[Picture]
    frames: Literal["animation", "pages"] | None = None
    plays: int = 1  # 0 is for ever
    has_poster: bool = False  # the first picture is an APNG's still, which is no part of the animation
    full_chroma: bool = False
    code_points: tuple[int, int] | None = None  # H.273's primaries and curve, unless they stand for sRGB
    png_colour: dict[bytes, bytes] = field(default_factory=dict)  # chunks, by name
    # How the file is encoded, for its own format's writer only.
    encoding: dict[str, object] = field(default_factory=dict)
