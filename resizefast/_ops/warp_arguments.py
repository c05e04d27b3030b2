"""Checks of the arguments of warp() and rotate()."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from resizefast._conventions.warps import TAPS
from resizefast._engine.requests import Matrix
from resizefast._plan import arguments

_MATRIX = "pass a 2x3 or 3x3 matrix of finite numbers that maps the result to the source"


def interpolation_name(interpolation: Any) -> str:
    if type(interpolation) is str and interpolation in TAPS:
        return interpolation
    try:
        name = arguments.interpolation_name(interpolation)
    except (TypeError, ValueError) as error:
        message = (
            f"interpolation={interpolation!r} is not the name of a warp's filter; pass nearest, bilinear or bicubic"
        )
        raise type(error)(message) from None
    if name not in TAPS:
        raise ValueError(f"a warp has no interpolation={name!r}; pass nearest, bilinear or bicubic")
    return name


def _plain(value: Any) -> Any:
    """Return the Python numbers of an array, a tensor or one of their scalars."""
    return value.tolist() if hasattr(value, "tolist") else value


def coefficients(matrix: Any) -> Matrix:
    try:
        values = np.asarray(_plain(matrix))
    except ValueError:
        raise ValueError(f"matrix has rows of unequal length; {_MATRIX}") from None
    if values.dtype.kind not in "iuf":
        raise TypeError(f"matrix={matrix!r} does not hold real numbers; {_MATRIX}")
    if values.shape not in ((2, 3), (3, 3)):
        raise ValueError(f"matrix has the shape {values.shape}; {_MATRIX}")
    flat = [float(value) for value in values.ravel().tolist()]
    if len(flat) == 9 and math.isfinite(last := flat[8]):
        if last == 0:
            raise ValueError("a 3x3 matrix is divided by its last entry, which is 0 here; pass one where it is not")
        flat = [value / last for value in flat[:8]]
    if not all(map(math.isfinite, flat)):
        raise ValueError(f"matrix={values.tolist()} is not finite, or not once divided by its last entry; {_MATRIX}")
    return flat


def finite_number(value: Any, argument: str, example: str) -> float:
    value = _plain(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{argument} holds {value!r}; pass {example}")
    number: Any = value
    if not abs(number) < 1e300:
        raise ValueError(f"{argument} holds {value!r}, which is not finite or is too large; pass {example}")
    return float(value)


def point(center: Any) -> tuple[float, float] | None:
    if center is None:
        return None
    center, example = _plain(center), "(x, y) in pixels"
    if not isinstance(center, tuple | list):
        raise TypeError(f"center={center!r}; pass {example}")
    if len(center) != 2:
        raise ValueError(f"center={center!r} has {len(center)} values; pass {example}")
    return finite_number(center[0], "center", example), finite_number(center[1], "center", example)


def fill_values(fill: Any, channels: int) -> Sequence[Any]:
    """Return one number for each channel."""
    if type(fill) is int:
        return (fill,) * channels
    fill = _plain(fill)
    values = [_plain(value) for value in fill] if isinstance(fill, tuple | list) else [fill]
    if not all(isinstance(value, numbers.Complex) for value in values):
        raise TypeError(f"fill={fill!r}; pass one number, or one for each channel")
    if len(values) not in (1, channels):
        raise ValueError(f"fill has {len(values)} values for {channels} channels; pass one, or one for each channel")
    return values * channels if len(values) == 1 else values
