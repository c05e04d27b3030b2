"""torchvision's geometry. Where its two versions differ, an edit's first argument says whether it is v2's."""

from collections.abc import Sequence
from typing import Any

from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2.functional._geometry import _compute_resized_output_size

from resizefast._adapters.source import PIL
from resizefast._declined import Declined
from resizefast._lazy.image import LazyImage, whole
from resizefast._peers import torchvision
from resizefast._plan.plan import centred

_BILINEAR = InterpolationMode.BILINEAR


def _new_size(v2: bool, height: int, width: int, size: Any, max_size: Any) -> Sequence[int]:
    try:
        if not (v2 or (size is not None and (type(size) is int or len(size) <= 2))):
            raise ValueError(f"size={size}")
        new_height, new_width = new_size = _compute_resized_output_size((height, width), size, max_size)
    except Exception as error:  # the step raises it again, in its own words
        raise Declined(f"its arguments are not understood ({error})") from None
    return new_size if type(new_height) is type(new_width) is int else whole(new_height, new_width)


def resize(
    v2: bool, image: LazyImage, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = True
) -> None:
    convention = torchvision.choose(image.kind, image.labels, interpolation, antialias, v2, False)
    height, width = _new_size(v2, image.plan.height, image.plan.width, size, max_size)
    image.resize(height, width, convention, image.has_alpha)


def resized_crop(
    v2: bool,
    image: LazyImage,
    top: int,
    left: int,
    height: int,
    width: int,
    size: Any,
    interpolation: Any = _BILINEAR,
    antialias: Any = True,
) -> None:
    convention = torchvision.choose(image.kind, image.labels, interpolation, antialias, v2, True)
    new_height, new_width = _new_size(v2, height, width, size, None)
    image.check_resize(new_height, new_width, convention)
    image.cut(top, left, height, width)
    image.resize(new_height, new_width, convention, image.has_alpha)


def colour(v2: bool, image: LazyImage, fill: Any, padding_mode: str) -> list[int]:
    if padding_mode != "constant":
        raise Declined(f"the kernels pad with one colour, not by {padding_mode}")
    if type(fill) not in (tuple, list):
        fill = (0 if fill is None and v2 else fill,)
    elif image.channels == 1 or image.is_mask or not (v2 or image.kind == PIL):
        raise Declined("it has a fill for each channel, which is for images in colour, and in v1 for PIL images")
    if not all(type(value) in (int, float) and 0 <= value <= 255 and value == int(value) for value in fill):
        raise Declined(f"fill={fill!r} is not whole numbers from 0 to 255")
    return list(map(int, fill))


def borders(padding: Any) -> list[int]:
    """Return a `padding` argument as left, top, right and bottom."""
    sides = whole(*padding) if type(padding) in (tuple, list) else [padding] if type(padding) is int else []
    if len(sides) not in (1, 2, 4) or min(sides) < 0:
        raise Declined(f"padding={padding!r} is not 1, 2 or 4 lengths of at least 0")
    return sides * (4 // len(sides))


def pad(v2: bool, image: LazyImage, padding: Any, fill: Any = 0, padding_mode: str = "constant") -> None:
    pixel = colour(v2, image, fill, padding_mode)
    left, top, right, bottom = borders(padding)
    if not (left or top or right or bottom):
        raise Declined("it only copies")
    image.cut(-top, -left, image.height + top + bottom, image.width + left + right, pixel)


def crop(image: LazyImage, top: int, left: int, height: int, width: int) -> None:
    image.cut(top, left, height, width)


def _sides(size: Any) -> Sequence[int]:
    sides = size if type(size) in (tuple, list) else (size,)
    if len(sides) not in (1, 2):
        raise Declined(f"size={size!r} is not one or two numbers")
    return whole(sides[0], sides[-1])


def center_crop(image: LazyImage, output_size: Any, fill: Sequence[int] | None = (0,)) -> None:
    height, width = _sides(output_size)
    image.cut(centred(image.plan.height, height), centred(image.plan.width, width), height, width, fill)
