"""The real libraries' answers."""

import numpy as np
from PIL import Image

from tests.support.images import FILTERS

PILLOW_FILTERS = tuple(name for name in ("nearest", *FILTERS) if name.upper() in Image.Resampling.__members__)


def by_pillow(image, size, interpolation):
    return image.resize(size[::-1], Image.Resampling[interpolation.upper()])


def array_by_pillow(values, size, interpolation, alpha=False):
    """Resize an ...HWC array: as LA or RGBA with `alpha`, and otherwise each channel alone."""
    if values.ndim > 3:
        return np.stack([array_by_pillow(image, size, interpolation, alpha) for image in values])
    parts = [values] if alpha else np.moveaxis(values, -1, 0)
    return np.dstack([by_pillow(Image.fromarray(np.ascontiguousarray(part)), size, interpolation) for part in parts])


def by_torchvision(tensor, size, interpolation, **options):
    from torchvision.transforms import InterpolationMode
    from torchvision.transforms.v2 import functional

    return functional.resize(tensor, size, InterpolationMode(interpolation), **options)
