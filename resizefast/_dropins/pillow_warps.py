"""Image.transform and Image.rotate."""

import operator
from array import array
from typing import Any

import numpy as np
from PIL import Image, ImageTransform

from resizefast._adapters import pil
from resizefast._conventions import filter_for
from resizefast._conventions import warps as conventions
from resizefast._conventions.warps import TAPS
from resizefast._declined import Declined
from resizefast._engine.requests import Matrix
from resizefast._peers import pillow, pillow_warps
from resizefast._plan import warps
from resizefast._plan.plan import check_size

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


def _matrix(method: Any, data: Any, width: int, height: int) -> Matrix:
    if not (isinstance(method, int) and isinstance(data, tuple | list | np.ndarray)):
        raise Declined("its method is not understood")
    if method == _EXTENT:
        left, top, right, bottom = data
        data = ((right - left) / width, 0, left, 0, (bottom - top) / height, top)
    elif method not in (_AFFINE, _PERSPECTIVE):
        raise Declined("the kernels have affine and perspective maps only")
    count = 8 if method == _PERSPECTIVE else 6
    matrix = array("d", data[:count])
    if len(matrix) != count or _may_give_nan(matrix):
        raise Declined("its matrix is short, or may give a coordinate that is no number")
    return matrix


def _pixel(mode: str, colour: Any) -> bytes:
    """Return the bytes that Pillow keeps for a colour."""
    if colour is None:
        return bytes(4)
    one = Image.new(mode, (1, 1), colour)
    if mode in ("I", "F"):
        return one.tobytes()
    bands = bytes(one.im.getband(band).getpixel((0, 0)) for band in range(one.im.bands))
    return bands[:1] * 3 + bands[1:] if len(bands) == 2 else bands.ljust(4, b"\xff")


def transform(
    image: Any, size: Any, method: Any, data: Any = None, resample: Any = _NEAREST, fill: Any = 1, fillcolor: Any = None
) -> Image.Image:
    if type(method) in _HANDLERS:  # they pass no colour on
        (method, data), fillcolor = method.getdata(), None
    if not (isinstance(size, _SIZE_TYPES) and isinstance(resample, int) and resample in _NAMES):
        raise Declined("its size or filter is not understood")
    mode, name = image.mode, filter_for(_NAMES[resample], pil.labels_of(image))  # type: ignore[index]
    weighs = mode in pil.ALPHA_MODES and TAPS[name] > 1
    try:
        width, height = map(operator.index, size)
        matrix = _matrix(method, data, width, height)
        check_size(height, width)
        pixel = _pixel(_PREMULTIPLIED[mode] if weighs else mode, fillcolor)
    except _MISTAKES:
        raise Declined("its arguments are not understood") from None
    source = pil.describe_loaded(image)
    if (
        source.mode != mode
        or source.item == 2  # Pillow picks its I;16 pixels by another rule
        or (mode in ("P", "PA") and not image.palette)
        or (TAPS[name] > 1 and not source.holds_bytes)
    ):
        raise Declined(f"the kernels do not warp this mode {mode} image")
    sampling = conventions.pillow_sampling(matrix, TAPS[name], pillow_warps.installed_flags(name, weighs))
    return warps.warp(source, image, pil.output(mode, height, width), matrix, sampling, pixel)


def rotate(
    image: Any,
    angle: Any,
    resample: Any = _NEAREST,
    expand: Any = False,
    center: Any = None,
    translate: Any = None,
    fillcolor: Any = None,
) -> Image.Image:
    if type(image).transform is not Image.Image.transform:
        raise Declined("the image has a transform of its own")
    width, height = image.size
    try:
        angle = angle % 360.0
        if not (center or translate) and conventions.quarter_turns(angle, width, height, expand) is not None:
            raise Declined("it only copies or transposes")
        matrix, width, height = conventions.rotation(angle, width, height, expand, center, translate)
    except _MISTAKES:
        raise Declined("its arguments are not understood") from None
    return transform(image, (width, height), _AFFINE, matrix, resample, fillcolor=fillcolor)
