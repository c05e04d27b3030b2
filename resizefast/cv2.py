"""OpenCV's `resize`, with the installed OpenCV's result and its exceptions. Sizes are (width, height)."""

from collections.abc import Sequence
from typing import Any

from cv2 import (
    INTER_AREA,
    INTER_CUBIC,
    INTER_LANCZOS4,
    INTER_LINEAR,
    INTER_LINEAR_EXACT,
    INTER_NEAREST,
    INTER_NEAREST_EXACT,
    error,
)

from resizefast._dropins import attempt, opencv_resize
from resizefast._peers.opencv import original

__all__ = [
    "INTER_AREA",
    "INTER_CUBIC",
    "INTER_LANCZOS4",
    "INTER_LINEAR",
    "INTER_LINEAR_EXACT",
    "INTER_NEAREST",
    "INTER_NEAREST_EXACT",
    "error",
    "resize",
]


def _by_opencv(*arguments: Any) -> Any:
    return original()(*arguments)


def resize(
    src: Any,
    dsize: Sequence[int] | None,
    dst: Any = None,
    fx: float = 0,
    fy: float = 0,
    interpolation: int = INTER_LINEAR,
) -> Any:
    """Return `cv2.resize(src, dsize, dst, fx, fy, interpolation)`."""
    return attempt(opencv_resize.resize, _by_opencv, src, dsize, dst, fx, fy, interpolation)
