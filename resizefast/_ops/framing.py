"""The geometry of preprocess(): from its arguments and an image's size to what is cut, resized and kept."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from resizefast._adapters.source import Source
from resizefast._engine.view import Rect
from resizefast._plan import arguments
from resizefast._plan.plan import centred

ITEM_ERRORS = (TypeError, ValueError, OSError)

_SIZE_EXAMPLE = "(height, width), or one whole number for a square"


def pair(size: Any, argument: str) -> tuple[int, int]:
    """Take (height, width), or one number for both."""
    sides = size if isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1 else (size,)
    if len(sides) not in (1, 2):
        raise ValueError(f"{argument}={size} has {len(sides)} values; pass {_SIZE_EXAMPLE}")
    return arguments.side(sides[0], argument, _SIZE_EXAMPLE), arguments.side(sides[-1], argument, _SIZE_EXAMPLE)


def is_top_left(letterbox: Any) -> bool:
    if isinstance(letterbox, str) and letterbox != "top-left":
        raise ValueError(f"letterbox={letterbox!r} is not known; pass True to centre the picture, or 'top-left'")
    return isinstance(letterbox, str)


def fitted(height: int, width: int, rows: int, columns: int, top_left: bool) -> Rect:
    """Return the largest region of a rows x columns canvas that has the picture's proportions.

    These are the steps of YOLO's letterbox, whose rounding decides a side that lies halfway between two lengths.
    """
    factor = min(rows / height, columns / width)
    new_height, new_width = round(height * factor) or 1, round(width * factor) or 1
    if top_left:
        return Rect(0, 0, new_height, new_width)
    return Rect((rows - new_height) // 2, (columns - new_width) // 2, new_height, new_width)


def crop_region(crop: Any, height: int, width: int) -> Rect:
    example = "whole numbers (top, left, height, width)"
    if not isinstance(crop, tuple | list) or len(crop) != 4:
        raise TypeError(f"crop holds {crop!r}; pass four {example}, or four for each image")
    region = Rect(*(arguments.whole_number(value, "crop", example) for value in crop))
    if not region.lies_in(height, width):
        raise ValueError(
            f"crop={tuple(region)} is empty or reaches outside the {height}x{width} image; "
            "it is (top, left, height, width)"
        )
    return region


def _as_lists(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _one_each(values: Any, count: int | None, argument: str) -> None:
    if len(values) != count:
        images = "there is one image" if count is None else f"there are {count} images"
        raise ValueError(f"{argument} has {len(values)} entries, but {images}; pass one value, or one for each image")


def crops(crop: Any, count: int | None) -> list[Any]:
    """Return the crop of each of `count` images; None counts a lone image."""
    crop = _as_lists(crop)
    if isinstance(crop, tuple | list) and (not crop or crop[0] is None or isinstance(_as_lists(crop[0]), tuple | list)):
        _one_each(crop, count, "crop")
        return [_as_lists(each) for each in crop]
    return [crop] * (1 if count is None else count)


def flips(hflip: Any, count: int | None) -> list[bool]:
    hflip = _as_lists(hflip)
    if isinstance(hflip, tuple | list):
        _one_each(hflip, count, "hflip")
        return [arguments.flag(_as_lists(each), "hflip") for each in hflip]
    return [arguments.flag(hflip, "hflip")] * (1 if count is None else count)


def unequal(own: Sequence[int], first: Sequence[int]) -> ValueError:
    return ValueError(
        f"it would become {'x'.join(map(str, own))}, but the first becomes {'x'.join(map(str, first))}; "
        "pass (height, width) as size, or center_crop, or letterbox=True"
    )


def named(error: Exception, index: int) -> Exception:
    return next(kind for kind in ITEM_ERRORS if isinstance(error, kind))(f"images[{index}]: {error}")


class Frame(NamedTuple):
    """One image is cropped and resized. A window of that is kept, padded where it reaches outside."""

    crop: Rect | None
    height: int
    width: int
    window: Rect
    hflip: bool


class Framing:
    """The arguments that are the same for every image."""

    __slots__ = ("canvas", "letterbox", "max_size", "size", "top_left")

    def __init__(self, size: Any, max_size: Any, center_crop: Any, letterbox: Any) -> None:
        self.size, self.max_size = size, max_size
        self.top_left = letterbox is not False and is_top_left(letterbox)
        self.letterbox = letterbox is not False and (self.top_left or arguments.flag(letterbox, "letterbox"))
        self.canvas = None if center_crop is None else pair(center_crop, "center_crop")
        if self.letterbox:
            if center_crop is not None or max_size is not None:
                raise ValueError("letterbox keeps the whole picture and fills size; drop center_crop and max_size")
            self.canvas = pair(size, "size")

    def of(self, height: int, width: int, crop: Any, hflip: bool) -> Frame:
        if crop is not None:
            _, _, height, width = crop = crop_region(crop, height, width)
        if self.letterbox and self.canvas:
            top, left, height, width = fitted(height, width, *self.canvas, self.top_left)
            return Frame(crop, height, width, Rect(-top, -left, *self.canvas), hflip)
        if self.size is not None or self.max_size is not None:
            height, width = arguments.output_size(height, width, self.size, self.max_size)
        rows, columns = self.canvas or (height, width)
        return Frame(crop, height, width, Rect(centred(height, rows), centred(width, columns), rows, columns), hflip)

    def of_each(self, sources: Sequence[Source], count: int | None, crop: Any, hflip: Any) -> list[Frame]:
        """`count` is None for a lone image. An empty batch has one source all the same, which gives its shape."""
        own_crops = [None] * len(sources) if crop is None else crops(crop, count) or [None]
        own_flips = [False] * len(sources) if hflip is False else flips(hflip, count) or [False]
        frames: list[Frame] = []
        try:
            for source, own_crop, own_flip in zip(sources, own_crops, own_flips, strict=True):
                frame = self.of(source.height, source.width, own_crop, own_flip)
                if frames and frame.window.size != frames[0].window.size:
                    raise unequal(frame.window.size, frames[0].window.size)
                frames.append(frame)
        except ITEM_ERRORS as error:
            raise error if count is None else named(error, len(frames)) from None
        return frames
