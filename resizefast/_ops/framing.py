"""The geometry of preprocess(): from its arguments and an image's size to what is cut, resized and kept."""

from typing import Any

from resizefast._ops import arguments
from resizefast._ops.canvas import Part, centred

Region = tuple[int, int, int, int]  # top, left, height, width

_SIZE_EXAMPLE = "(height, width), or one whole number for a square"


def pair(size: Any, argument: str) -> tuple[int, int]:
    """Take (height, width), or one number for both."""
    sides = size if isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1 else (size,)
    if len(sides) not in (1, 2):
        raise ValueError(f"{argument}={size} has {len(sides)} values; pass {_SIZE_EXAMPLE}")
    return arguments.side(sides[0], argument, _SIZE_EXAMPLE), arguments.side(sides[-1], argument, _SIZE_EXAMPLE)


def fitted(height: int, width: int, rows: int, columns: int) -> Region:
    """Return the largest centred region of a rows x columns canvas that has the picture's proportions."""
    if rows * width <= columns * height:
        new_height, new_width = rows, (2 * width * rows + height) // (2 * height) or 1
    else:
        new_height, new_width = (2 * height * columns + width) // (2 * width) or 1, columns
    return (rows - new_height) // 2, (columns - new_width) // 2, new_height, new_width


def crop_region(crop: Any, height: int, width: int) -> Region:
    example = "whole numbers (top, left, height, width)"
    if not isinstance(crop, tuple | list) or len(crop) != 4:
        raise TypeError(f"crop holds {crop!r}; pass four {example}, or four for each image")
    top, left, rows, columns = (arguments.whole_number(value, "crop", example) for value in crop)
    if not (0 <= top < top + rows <= height and 0 <= left < left + columns <= width):
        raise ValueError(
            f"crop={(top, left, rows, columns)} is empty or reaches outside the {height}x{width} image; "
            "it is (top, left, height, width)"
        )
    return top, left, rows, columns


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

    def frame(self, height: int, width: int, mirrored: bool) -> tuple[int, int, int, int, Part]:
        """Return the size to resize to, the size of the result, and the part of the one that lies on the other."""
        if self.letterbox and self.canvas:
            rows, columns = self.canvas
            y, x, height, width = fitted(height, width, rows, columns)
            return height, width, rows, columns, (0, 0, height, width, y, columns - x - width if mirrored else x)
        if self.size is not None or self.max_size is not None:
            height, width = arguments.output_size(height, width, self.size, self.max_size)
        if self.canvas is None:
            return height, width, height, width, (0, 0, height, width, 0, 0)
        rows, columns = self.canvas
        top, left = centred(height, rows), centred(width, columns)
        if rows <= height and columns <= width:
            return height, width, rows, columns, (top, left, rows, columns, 0, 0)
        kept, x = min(width, columns), max(-left, 0)
        x = columns - x - kept if mirrored else x
        return height, width, rows, columns, (max(top, 0), max(left, 0), min(height, rows), kept, max(-top, 0), x)
