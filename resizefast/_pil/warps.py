"""Image.transform and Image.rotate."""

import operator
from array import array
from typing import Any

import numpy as np
from PIL import Image, ImageTransform

from resizefast._adapters import pil
from resizefast._adapters.base import ONE_IMAGE
from resizefast._adapters.pil import ALPHA_MODES, INDEX_MODES
from resizefast._engine import warp
from resizefast._engine.view import MAX_SIDE
from resizefast._engine.warp import Matrix
from resizefast._peers import pillow, pillow_warps

_AFFINE, _EXTENT, _PERSPECTIVE = Image.Transform.AFFINE, Image.Transform.EXTENT, Image.Transform.PERSPECTIVE
_NEAREST = Image.Resampling.NEAREST
_NAMES = {_NEAREST: "nearest", Image.Resampling.BILINEAR: "bilinear", Image.Resampling.BICUBIC: "bicubic"}
_HANDLERS = (ImageTransform.AffineTransform, ImageTransform.ExtentTransform, ImageTransform.PerspectiveTransform)
_SIZE_TYPES = (tuple, list) if (pillow.installed_release() or (0, 0)) >= (13, 0) else (tuple,)
_PREMULTIPLIED = {"RGBA": "RGBa", "LA": "La"}
_MISTAKES = (TypeError, ValueError, LookupError, ArithmeticError)  # Pillow then raises its own


def _may_give_nan(matrix: Matrix) -> bool:
    """Say whether a coordinate could be inf - inf or 0 / 0, which Pillow casts to an int that C leaves open."""
    if not sum(map(abs, matrix)) < 1e100:
        return True
    if len(matrix) == 6:
        return False
    a, b, c, d, e, f, g, j = matrix
    terms = (a * e, -a * f * j, -b * d, b * f * g, c * d * j, -c * e * g)
    return abs(sum(terms)) <= 1e-9 * sum(map(abs, terms))


def _matrix(method: Any, data: Any, width: int, height: int) -> Matrix | None:
    if not (isinstance(method, int) and isinstance(data, tuple | list | np.ndarray)):
        return None
    if method == _EXTENT:
        left, top, right, bottom = data
        data = ((right - left) / width, 0, left, 0, (bottom - top) / height, top)
    elif method not in (_AFFINE, _PERSPECTIVE):
        return None
    count = 8 if method == _PERSPECTIVE else 6
    matrix = array("d", data[:count])
    return None if len(matrix) != count or _may_give_nan(matrix) else matrix


def _pixel(mode: str, colour: Any) -> bytes:
    """Return the bytes that Pillow keeps for a colour."""
    if colour is None:
        return bytes(4)
    one = Image.new(mode, (1, 1), colour)
    if mode in ("I", "F"):
        return one.tobytes()
    bands = bytes(one.im.getband(band).getpixel((0, 0)) for band in range(one.im.bands))
    return bands[:1] * 3 + bands[1:] if len(bands) == 2 else bands.ljust(4, b"\xff")


def try_transform(
    image: Any, size: Any, method: Any, data: Any = None, resample: Any = _NEAREST, fill: Any = 1, fillcolor: Any = None
) -> Image.Image | None:
    """Warp as Pillow's method does, for AFFINE, PERSPECTIVE and EXTENT."""
    if type(method) in _HANDLERS:  # they pass no colour on
        (method, data), fillcolor = method.getdata(), None
    if not (isinstance(size, _SIZE_TYPES) and isinstance(resample, int) and resample in _NAMES):
        return None
    mode = image.mode
    name = "nearest" if mode in INDEX_MODES else _NAMES[resample]  # type: ignore[index]
    weighs = mode in ALPHA_MODES and name != "nearest"
    try:
        width, height = map(operator.index, size)
        matrix = _matrix(method, data, width, height)
        if matrix is None or not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            return None
        pixel = _pixel(_PREMULTIPLIED[mode] if weighs else mode, fillcolor)
    except _MISTAKES:
        return None
    pixels = pil.read(image, None, name == "nearest")
    if pixels is None or image.mode != mode or (mode in ("P", "PA") and not image.palette):
        return None
    source = pixels[0]
    flags = pillow_warps.installed_flags(name, weighs)
    if flags is None or not (0 < source[2] <= MAX_SIDE and 0 < source[3] <= MAX_SIDE):
        return None
    target, _, core = pil.create(image, None, height, width)
    sampling = pillow_warps.sampling(matrix, warp.TAPS[name], flags)
    warp.run(source, ONE_IMAGE, target, ONE_IMAGE, matrix, sampling, pixel)
    return pil.finish(core, image)


def try_rotate(
    image: Any,
    angle: Any,
    resample: Any = _NEAREST,
    expand: Any = False,
    center: Any = None,
    translate: Any = None,
    fillcolor: Any = None,
) -> Image.Image | None:
    """Rotate as Pillow's method does. Its copies and transpositions are left to it."""
    if type(image).transform is not Image.Image.transform:
        return None
    width, height = image.size
    try:
        angle = angle % 360.0
        if not (center or translate) and pillow_warps.quarter_turns(angle, width, height, expand) is not None:
            return None
        matrix, width, height = pillow_warps.rotation(angle, width, height, expand, center, translate)
    except _MISTAKES:
        return None
    return try_transform(image, (width, height), _AFFINE, matrix, resample, fillcolor=fillcolor)
