"""A plain resize, described apart from any library, and its source in each library's form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from bench.photos import Pixels


@dataclass(frozen=True)
class Job:
    shape: tuple[int, int, int]
    """Height, width and channels of the source."""
    size: tuple[int, int]
    filter: str = "bilinear"
    antialias: bool = True
    alpha: bool = False
    frames: int = 1
    threads: int = 1

    def __post_init__(self) -> None:
        if min(*self.shape, *self.size, self.frames, self.threads) < 1:
            raise ValueError(f"a job's lengths and counts start at 1: {self!r}")

    @property
    def reduces(self) -> bool:
        return self.size[0] < self.shape[0] or self.size[1] < self.shape[1]

    @property
    def widens_filter(self) -> bool:
        """Whether antialiasing is asked for and makes a difference."""
        return self.antialias and self.reduces and self.filter != "nearest"

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.size[1], self.size[0]

    def __str__(self) -> str:
        parts = ["{}x{}x{} to {}x{}".format(*self.shape, *self.size), self.filter]
        parts += ["no antialias"] * (not self.antialias) + ["alpha"] * self.alpha
        parts += [f"{self.frames} frames"] * (self.frames > 1) + [f"{self.threads} threads"] * (self.threads > 1)
        return ", ".join(parts)


@dataclass
class Source:
    """The same pixels in every form, each converted once and before any timing."""

    array: Pixels
    alpha: bool = False

    @cached_property
    def hwc(self) -> Any:
        import torch

        return torch.from_numpy(self.array).movedim(-1, -3)

    @cached_property
    def chw(self) -> Any:
        return self.hwc.contiguous()

    @cached_property
    def pil(self) -> Image.Image:
        height, width, channels = self.array.shape
        # CMYK stands for four plain channels, which nobody premultiplies.
        mode = {1: "L", 3: "RGB", 4: "RGBA" if self.alpha else "CMYK"}[channels]
        return Image.frombytes(mode, (width, height), self.array.tobytes())


def as_array(result: Any) -> Any:
    """Any contender's result as an array with its channels last."""
    if isinstance(result, list | tuple):
        return np.stack([as_array(item) for item in result])
    if hasattr(result, "movedim"):
        return (result.movedim(-3, -1) if result.ndim >= 3 else result[..., None]).numpy()
    array = np.asarray(result)
    return array[..., None] if array.ndim == 2 else array


def differing_values(first: object, second: object) -> int:
    ours, theirs = as_array(first), as_array(second)
    if ours.shape != theirs.shape:
        return int(max(ours.size, theirs.size))
    return int(np.count_nonzero(ours != theirs))
