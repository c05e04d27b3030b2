"""Pillow's methods as functions: the image comes first, and sizes are (width, height).

Each gives the installed Pillow's result and raises its exceptions. Modes of more than 8 bits go to Pillow.
"""

from collections.abc import Sequence

from PIL import Image as _Image

from resizefast._peers.pillow import original as _original
from resizefast._pil.resize import try_resize as _try_resize

__all__ = ["resize"]


def resize(
    image: _Image.Image,
    size: Sequence[int],
    resample: int | None = None,
    box: tuple[float, float, float, float] | None = None,
    reducing_gap: float | None = None,
) -> _Image.Image:
    """Return `image.resize(size, resample, box, reducing_gap)`."""
    result = _try_resize(image, size, resample, box, reducing_gap)
    return _original("resize")(image, size, resample, box, reducing_gap) if result is None else result
