"""The float stage of preprocess(): (v/255 - mean)/std, rounded as a peer's pipeline rounds it.

Deep samples are scaled as by torchvision's ToDtype: uint16 over 65535, and floats as they are. So is PIL's mode I,
which has no range of its own.
"""

import functools
import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters.source import Source
from resizefast._engine.convert import Convert

UNSCALED = ("uint8", "uint16")
DTYPES = ("float32", "float16", "bfloat16", *UNSCALED)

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


def checked(mean: Numbers | None, std: Numbers | None, channels: int, top: int = 255) -> tuple[Numbers, Numbers]:
    """Return a mean and a deviation for each channel. Values are divided by `top`, or have any range at 1."""
    mean = per_channel((0.0,) if mean is None else mean, channels, "mean")
    std = per_channel((1.0,) if std is None else std, channels, "std")
    for argument, values in (("mean", mean), ("std", std)):
        if any(abs(value) > _LARGEST or math.isnan(value) for value in values):
            raise ValueError(f"{argument}={values} is not finite in float32; pass values on a scale of 0 to 1")
        if top > 1 and max(map(abs, values)) > _SUSPICIOUS:
            raise ValueError(
                f"{argument}={values} is on a scale of 0 to {top}, but v/{top} is normalised; divide it by {top}"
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


@functools.lru_cache(maxsize=64)
def _deep_convert(dtype: str, top: int, channels: int, mean: Numbers | None, std: Numbers | None) -> Convert:
    return Convert(dtype, channels, 1 / top, *checked(mean, std, channels, top))


def for_deep(
    source: Source, dtype: str, fill: bytes, mean: Numbers | None, std: Numbers | None
) -> tuple[Convert | None, bytes]:
    """Return the float stage, and the fill in the source's samples. That runs from 0 to 255, whatever they are."""
    top, values = 65535 if source.item == 2 else 1, np.frombuffer(fill, np.uint8).astype(np.float32)
    white = 255 if source.sample == "int32" else top
    pixel = (values * np.float32(white / 255)).astype(np.float32 if source.sample == "float32" else np.int32)
    own = source.dtype if isinstance(source.dtype, np.dtype) else np.dtype(source.sample)
    convert = None if dtype in UNSCALED else _deep_convert(dtype, top, source.channels, mean, std)
    return convert, pixel.astype(own).tobytes()


def check_unscaled(dtype: str, source: Source) -> None:
    if source.item != (1 if dtype == "uint8" else 2) or source.view.swapped:
        raise ValueError(
            f"dtype={dtype!r} keeps the values of such an image, but this one holds {source.dtype}; use a float dtype, "
            "or convert the image first"
        )
