"""Sample images, and comparisons that look at everything a caller can see."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
BYTE_MODES = ["1", "L", "P", "LA", "La", "PA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "LAB"]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def picture(mode, width, height, seed=0):
    if mode in ("1", "I", "F", "I;16"):
        return picture("L", width, height, seed).convert(mode)
    image = Image.frombytes(mode, (width, height), noise(4 * width * height, seed=seed).tobytes())
    if mode in ("P", "PA"):
        image.putpalette(noise(768, seed=seed + 1).tobytes())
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


def python(*arguments, path=(), cwd=ROOT, **variables):
    """Run a fresh interpreter, which must succeed, and return what it prints."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [*path, ROOT])), **variables}
    done = subprocess.run([sys.executable, *arguments], env=environment, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
