"""warp() and rotate()."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from resizefast._adapters import BY_TYPE, adapter_for
from resizefast._adapters.source import ARRAY, PIL
from resizefast._conventions import filter_for
from resizefast._conventions import warps as conventions
from resizefast._conventions.warps import ALPHA, TAPS
from resizefast._declined import Declined
from resizefast._engine.requests import Matrix
from resizefast._loading import load
from resizefast._ops import resize_handover, warp_arguments
from resizefast._peers import pillow, pillow_warps
from resizefast._plan import arguments, warps
from resizefast._plan.arguments import SizeLike

_Image = TypeVar("_Image")
Fill = complex | Sequence[complex]

# Takes the source's height and width. Gives the matrix, the result's height and width, and whether whole pixels move.
_Geometry = Callable[[int, int], tuple[Matrix, int, int, bool]]

_UINT8 = np.dtype(np.uint8)
_PIL_DTYPES: dict[str, np.dtype[Any]] = {
    "I": np.dtype(np.int32),
    "F": np.dtype(np.float32),
    "I;16": np.dtype(np.uint16),
}


def warp(
    img: _Image,
    matrix: Any,
    size: SizeLike = None,
    interpolation: Any = "bilinear",
    *,
    fill: Fill = 0,
    layout: str | None = None,
    alpha: bool | None = None,
    out: _Image | None = None,
    threads: int = 1,
) -> _Image:
    """Return `img` under an affine or perspective map, with exactly the bytes of Pillow's `transform` on x86-64.

    Args:
        img: An ndarray (HW or ...HWC), a tensor (HW or ...CHW) or a PIL image. The result is of the same kind.
        matrix: 2x3 or 3x3. It maps (x, y, 1) of the result to the source, with pixel centres at +0.5.
        size: The result's (height, width), or one number for its shorter side. By default the source's.
        interpolation: nearest, bilinear or bicubic. Filters take uint8; nearest takes any numbers.
        fill: What lies outside the source: one value, or one for each channel.
        layout: "HWC" or "CHW", where it is not the usual one for the type.
        alpha: Whether the last of 2 or 4 channels weighs the others. By default only for RGBA and LA images.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    coefficients = warp_arguments.coefficients(matrix)

    def geometry(height: int, width: int) -> tuple[Matrix, int, int, bool]:
        if size is not None:
            height, width = arguments.output_size(height, width, size, None)
        return coefficients, height, width, False

    return _warp(img, geometry, interpolation, fill, layout, alpha, out, threads)


def rotate(
    img: _Image,
    angle: float,
    interpolation: Any = "bilinear",
    *,
    expand: bool = False,
    center: Sequence[float] | None = None,
    fill: Fill = 0,
    layout: str | None = None,
    alpha: bool | None = None,
    out: _Image | None = None,
    threads: int = 1,
) -> _Image:
    """Return `img` turned counter-clockwise, with exactly the bytes of Pillow's `rotate` on x86-64.

    Args:
        angle: In degrees.
        expand: Whether the result grows to hold the whole picture, as turned about its middle.
        center: The (x, y) to turn about, from the top left corner. By default the middle.

    The other arguments are those of `warp`.
    """
    degrees = warp_arguments.finite_number(angle, "angle", "a number of degrees") % 360.0
    grows, pivot = arguments.flag(expand, "expand"), warp_arguments.point(center)

    def geometry(height: int, width: int) -> tuple[Matrix, int, int, bool]:
        turns = None if pivot else conventions.quarter_turns(degrees, width, height, grows)
        if turns is not None:
            return _quarter_turn(turns, height, width), *((width, height) if turns % 2 else (height, width)), True
        matrix, width, height = conventions.rotation(degrees, width, height, grows, pivot, None)
        argument = "the size of the expanded result"
        return matrix, arguments.side(height, argument), arguments.side(width, argument), False

    return _warp(img, geometry, interpolation, fill, layout, alpha, out, threads)


def _quarter_turn(turns: int, height: int, width: int) -> Matrix:
    return ((1, 0, 0, 0, 1, 0), (0, -1, width, 1, 0, 0), (-1, 0, width, 0, -1, height), (0, 1, 0, -1, 0, height))[turns]


def _warp(
    image: Any,
    geometry: _Geometry,
    interpolation: Any,
    fill: Any,
    layout: str | None,
    alpha: Any,
    out: Any,
    threads: Any,
) -> Any:
    adapter = BY_TYPE.get(type(image)) or adapter_for(image)
    name, threads = warp_arguments.interpolation_name(interpolation), arguments.thread_count(threads)
    try:
        if adapter.KIND == PIL:
            image.load()  # a warp cannot decode on the way
        source = adapter.describe(image, layout)
    except Declined:
        source = None
    name = filter_for(name, adapter.labels_of(image))
    if source is None or source.mode.startswith("I;16") or not (source.holds_bytes or TAPS[name] == 1):
        if adapter.KIND == ARRAY:
            resize_handover.check_array(image, layout, TAPS[name] == 1, ("uint8",))
        if alpha or out is not None:
            argument, library = "alpha" if alpha else "out", "Pillow" if adapter.KIND == PIL else "torch"
            raise ValueError(
                f"this {adapter.KIND} is warped by {library}, which cannot honour {argument}; "
                f"drop {argument}, or pass 8-bit pixels in memory"
            )
        if adapter.KIND == PIL:
            return _by_pillow(image, geometry, name, fill)
        return _by_torch(image, geometry, name, fill, layout)

    matrix, height, width, moves_pixels = geometry(source.height, source.width)
    flags = ALPHA if arguments.has_alpha(alpha, source.channels, source.has_alpha) else 0
    if source.kind == PIL:
        pixel = _pil_pixel(image, fill)
    else:
        pixel = arguments.fill_bytes(warp_arguments.fill_values(fill, source.channels), source.dtype)
    output = adapter.output_like(source, height, width, source.order_of_result(source.order))
    if out is not None:
        output = adapter.given_like(out, output, image)
    sampling = conventions.pillow_sampling(matrix, 1 if moves_pixels else TAPS[name], flags)
    return warps.warp(source, image, output, matrix, sampling, pixel, (), threads)


def _pil_pixel(image: Any, fill: Any) -> bytes:
    """Return the fill as Pillow keeps a pixel: several bands in 4 bytes, and two as first, first, first, second."""
    values = warp_arguments.fill_values(fill, len(image.getbands()))
    pixel = arguments.fill_bytes(values, _PIL_DTYPES.get(image.mode[:4], _UINT8))
    if image.mode == "1":
        return b"\xff" if pixel[0] else pixel
    return pixel[:1] * 3 + pixel[1:] if len(values) == 2 else pixel.ljust(4, b"\xff")


def _by_pillow(image: Any, geometry: _Geometry, name: str, fill: Any) -> Any:
    arguments.check_source(image.height, image.width)
    matrix, height, width, moves_pixels = geometry(image.height, image.width)
    _pil_pixel(image, fill)  # for its errors
    value = warp_arguments.fill_values(fill, 1)[0]
    value = float(value) if image.mode == "F" else int(value)
    name = "nearest" if moves_pixels else name

    def warped(image: Any) -> Any:
        return pillow_warps.transform(image, (width, height), matrix, name, value)

    return pillow.through_mode("I;16" if TAPS[name] == 1 else "I", image, warped)  # its filters take I;16 for bytes


def _by_torch(image: Any, geometry: _Geometry, name: str, fill: Any, layout: str | None) -> Any:
    if hasattr(image, "canvas_size"):
        raise TypeError(f"img is a {type(image).__name__}, which holds no pixels; use rf.transforms.v2 to warp it")
    if TAPS[name] > 1 and (image.is_complex() or str(image.dtype) == "torch.bool"):
        raise TypeError(f"img has dtype {image.dtype}, which cannot be blended; pass interpolation='nearest'")
    handover = load("._ops.torch_handover")
    planes = handover.as_planes(image, layout)
    channels, height, width = map(int, planes.shape[-3:])
    arguments.check_source(height, width, channels)
    matrix, height, width, moves_pixels = geometry(height, width)
    values = warp_arguments.fill_values(fill, channels)
    if not planes.is_floating_point():
        arguments.fill_bytes(values, planes.dtype)  # for its errors
    result = handover.warp(planes, matrix, height, width, "nearest" if moves_pixels else name, values)
    return handover.as_given(result, image, layout)
