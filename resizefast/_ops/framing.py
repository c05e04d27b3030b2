"""The geometry of preprocess(): from its arguments and an image's size to what is cut, resized and kept."""

from typing import Any

from resizefast._engine.view import Rect
from resizefast._plan import arguments
from resizefast._plan.plan import centred

_SIZE_EXAMPLE = "(height, width), or one whole number for a square"


def pair(size: Any, argument: str) -> tuple[int, int]:
    """Take (height, width), or one number for both."""
    sides = size if isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1 else (size,)
    if len(sides) not in (1, 2):
        raise ValueError(f"{argument}={size} has {len(sides)} values; pass {_SIZE_EXAMPLE}")
    return arguments.side(sides[0], argument, _SIZE_EXAMPLE), arguments.side(sides[-1], argument, _SIZE_EXAMPLE)


def fitted(height: int, width: int, rows: int, columns: int) -> Rect:
    """Return the largest centred region of a rows x columns canvas that has the picture's proportions."""
    if rows * width <= columns * height:
        new_height, new_width = rows, (2 * width * rows + height) // (2 * height) or 1
    else:
        new_height, new_width = (2 * height * columns + width) // (2 * width) or 1, columns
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


class Framing:
    """The arguments that are the same for every image."""

    __slots__ = ("canvas", "letterbox", "max_size", "size")

    def __init__(self, size: Any, max_size: Any, center_crop: Any, letterbox: Any) -> None:
        self.size, self.max_size = size, max_size
        self.letterbox = letterbox is not False and arguments.flag(letterbox, "letterbox")
        self.canvas = None if center_crop is None else pair(center_crop, "center_crop")
        if self.letterbox:
            if center_crop is not None or max_size is not None:
                raise ValueError("letterbox=True keeps the whole picture and fills size; drop center_crop and max_size")
            self.canvas = pair(size, "size")

    def frame(self, height: int, width: int) -> tuple[int, int, Rect]:
        """Return the size to resize to, and the window of that to keep. It is padded where it reaches outside."""
        if self.letterbox and self.canvas:
            top, left, height, width = fitted(height, width, *self.canvas)
            return height, width, Rect(-top, -left, *self.canvas)
        if self.size is not None or self.max_size is not None:
            height, width = arguments.output_size(height, width, self.size, self.max_size)
        rows, columns = self.canvas or (height, width)
        return height, width, Rect(centred(height, rows), centred(width, columns), rows, columns)
