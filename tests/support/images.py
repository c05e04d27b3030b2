"""Seeded images, the ways to lay them out in memory, and exact comparison."""

import numpy as np
from PIL import Image

FILTERS = ("box", "bilinear", "hamming", "bicubic", "lanczos", "mks2013", "mks2021")
FILTERED_MODES = ("L", "RGB", "RGBA", "LA", "RGBa", "La", "RGBX", "CMYK", "YCbCr", "HSV", "LAB", "PA")
SERVED_MODES = (*FILTERED_MODES, "1", "P")


def noise(*shape, seed=0):
    """Return noise; for an odd seed, mostly 0 and 255, so that sums overshoot and alpha reaches both ends."""
    random = np.random.default_rng(seed)
    values = random.integers(0, 256, shape, np.uint8)
    if seed % 2:
        values = np.where(random.random(shape) < 0.8, (values > 127) * np.uint8(255), values)
    return values


def pil_noise(mode, height, width, seed=0):
    if mode in ("I", "F", "I;16"):
        values = np.random.default_rng(seed).integers(0, 60000, (height, width))
        return Image.fromarray(values.astype({"I": "i4", "F": "f4", "I;16": "u2"}[mode]))
    values = noise(height, width, Image.getmodebands(mode), seed=seed)
    if mode == "1":
        return Image.fromarray(values[..., 0] > 127)
    image = Image.frombytes(mode, (width, height), values.tobytes())
    if mode in ("P", "PA"):
        image.putpalette(noise(768, seed=2).tobytes())
    return image


def _inside(values, larger_shape, index):
    view = noise(*larger_shape, seed=98).astype(values.dtype)[index]
    view[...] = values
    return view


def _window(values):
    *batch, height, width, channels = values.shape
    return _inside(values, (*batch, height + 3, width + 5, channels), np.s_[..., 1:-2, 2:-3, :])


def _some_channels(values):
    return _inside(values, (*values.shape[:-1], values.shape[-1] + 1), np.s_[..., 1:])


def _steps(values):
    *batch, height, width, channels = values.shape
    return _inside(values, (*batch, 2 * height, 3 * width, 2 * channels), np.s_[..., ::2, ::3, ::2])


def _planar(values, arrange=np.ascontiguousarray):
    return np.moveaxis(arrange(np.moveaxis(values, -1, -3)), -3, -1)


def _reversed(axis):
    return lambda values: np.flip(np.flip(values, axis).copy(), axis)


# Each returns a new, writeable array with the values of an ...HWC one. torch can hold the forward ones.
FORWARD_ARRANGEMENTS = {
    "dense": np.copy,
    "window": _window,
    "some channels": _some_channels,
    "steps": _steps,
    "planar": lambda values: _planar(values, lambda planes: planes.copy("C")),
    "planar window": lambda values: _planar(values, _window),
    "column-major": lambda values: values.copy("F"),
}
ARRANGEMENTS = {
    **FORWARD_ARRANGEMENTS,
    "upside down": _reversed(-3),
    "mirrored": _reversed(-2),
    "channels reversed": _reversed(-1),
}


def assert_same(ours, theirs):
    """Compare kind, shape, dtype or mode, and every value."""
    if isinstance(theirs, Image.Image):
        assert (type(ours), ours.mode, ours.size) == (Image.Image, theirs.mode, theirs.size)
        ours, theirs = (np.frombuffer(image.tobytes(), np.uint8) for image in (ours, theirs))
    assert (type(ours), ours.shape, ours.dtype) == (type(theirs), theirs.shape, theirs.dtype)
    np.testing.assert_array_equal(np.asarray(ours), np.asarray(theirs))
