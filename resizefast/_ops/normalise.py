"""The float stage of preprocess(): (v/255 - mean)/std, rounded as a peer's pipeline rounds it."""

import functools
import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from resizefast._engine.convert import Convert

DTYPES = ("float32", "float16", "bfloat16", "uint8")

_LARGEST = float(np.finfo(np.float32).max)
_ROUNDS_TO_ZERO = 2.0**-150
# No mean or deviation of values from 0 to 1 comes near this, and those of values up to 255 hardly stay below it.
_SUSPICIOUS = 5

Numbers = tuple[float, ...]
_Values = TypeVar("_Values", Numbers, bytes)


def dtype_name(dtype: Any) -> str:
    """Take a name, or NumPy's or torch's own object."""
    name = dtype if isinstance(dtype, str) else getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    if name not in DTYPES:
        raise ValueError(f"dtype={dtype!r} is not served; use one of {', '.join(DTYPES)}")
    return name


def numbers(value: Any, argument: str) -> Numbers | None:
    """Take None, a number or a sequence of numbers."""
    if value is None:
        return None
    if type(value) is not tuple:
        value = value.tolist() if hasattr(value, "tolist") else value
        value = tuple(value) if isinstance(value, list | tuple) else (value,)
    for each in value:
        if type(each) is not float and (isinstance(each, bool) or not isinstance(each, int | np.integer | np.floating)):
            raise TypeError(f"{argument} holds {each!r}; pass one number, or one for each channel")
    return value


def per_channel(values: _Values, channels: int, argument: str) -> _Values:
    if len(values) not in (1, channels):
        raise ValueError(
            f"{argument} has {len(values)} values, but the images have {channels} channel{'s' * (channels > 1)}; "
            "pass one value, or one for each channel"
        )
    return values if len(values) == channels else values * channels


def checked(mean: Numbers | None, std: Numbers | None, channels: int) -> tuple[Numbers, Numbers]:
    """Return a mean and a deviation for each channel."""
    mean = per_channel((0.0,) if mean is None else mean, channels, "mean")
    std = per_channel((1.0,) if std is None else std, channels, "std")
    for argument, values in (("mean", mean), ("std", std)):
        if any(abs(value) > _LARGEST or math.isnan(value) for value in values):
            raise ValueError(f"{argument}={values} is not finite in float32; pass values on a scale of 0 to 1")
        if max(map(abs, values)) > _SUSPICIOUS:
            raise ValueError(
                f"{argument}={values} is on a scale of 0 to 255, but v/255 is normalised; divide it by 255"
            )
    if any(abs(value) <= _ROUNDS_TO_ZERO for value in std):
        raise ValueError(f"std={std} holds a zero, which cannot be divided by; pass 1 to leave a channel's scale")
    return mean, std


def _bfloat16_bits(table: NDArray[Any]) -> NDArray[Any]:
    bits = table.view(np.uint32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).astype(np.uint16)


@functools.lru_cache(maxsize=64)
def convert_for(dtype: str, multiplies: bool, channels: int, mean: Numbers | None, std: Numbers | None) -> Convert:
    """torchvision's v2 `multiplies` by float32(1/255). Its v1, which goes with Pillow, divides by 255."""
    mean, std = checked(mean, std, channels)
    ramp, reciprocal = np.arange(256, dtype=np.float32), np.float32(1 / 255)
    scaled = ramp * reciprocal if multiplies else ramp / np.float32(255)
    with np.errstate(over="ignore", under="ignore"):
        table = (scaled - np.array(mean, np.float32)[:, None]) / np.array(std, np.float32)[:, None]
        table = _bfloat16_bits(table) if dtype == "bfloat16" else table.astype(dtype)
    return Convert(dtype, table, float(reciprocal) if multiplies else 1 / 255, mean, std)
