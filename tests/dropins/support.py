"""Sample images, and comparisons that look at everything a caller can see."""

import warnings

import numpy as np
from PIL import Image

from tests.support.images import pil_noise


def picture(mode, width, height, seed=0):
    image = pil_noise(mode, height, width, seed)
    image.info["comment"] = "kept"
    return image


def facts(value):
    """Return what can be compared with ==, through any nesting."""
    if isinstance(value, dict):
        return {key: facts(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value), [facts(each) for each in value]
    if isinstance(value, Image.Image):
        palette = value.getpalette(None) if value.mode == "P" else value.palette and value.palette.tobytes()
        return type(value), value.mode, value.size, value.info, value.readonly, palette, value.tobytes()
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if hasattr(value, "stride"):
        strides = [stride for stride, length in zip(value.stride(), value.shape, strict=True) if length > 1]
        return type(value), strides, value.requires_grad, dict(vars(value)), facts(value.detach().numpy())
    return value


def outcome(function, *args, **kwargs):
    """Return the facts of a call's result or its exception's type, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            result = type(error)
    return facts(result), [(each.category, str(each.message)) for each in caught]
