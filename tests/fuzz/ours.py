"""The C decoder, with nothing around it."""

import numpy as np

from resizefast._declined import Doubtful
from resizefast._engine import native
from resizefast._engine.native import ffi, lib


def opened(file):
    """Return an rf_jpeg that points into `file`, or None."""
    jpeg = ffi.new("rf_jpeg *")
    return jpeg if lib.rf_jpeg_open(file, len(file), native.isa, jpeg) else None


def view_of(pixels):
    sizes = zip(("height", "width", "channels"), pixels.shape, strict=True)
    strides = zip(("row_stride", "pixel_stride", "channel_stride"), pixels.strides, strict=True)
    return {"item": 1, **dict(sizes), **dict(strides)}


def request_for(jpeg, view, **fields):
    source = {"height": jpeg.height, "width": jpeg.width, "channels": view["channels"], "item": 1}
    whole = {"crop": (0, 0, jpeg.height, jpeg.width), "place": (0, 0, view["height"], view["width"])}
    return ffi.new("rf_resize_request *", {"source": source, "target": view, **whole, **fields})


def run(jpeg, view, address, **fields):
    """Return whether the request was done, and not doubted."""
    try:
        native.call(lib.rf_resize_jpeg, request_for(jpeg, view, **fields), int(ffi.cast("uintptr_t", jpeg)), address)
    except Doubtful:
        return False
    return True


def decode(file, crop=None):
    """Return the RGB pixels of (top, left, height, width), or None for a file that is left to Pillow."""
    jpeg = opened(file)
    if not jpeg:
        return None
    crop = crop or (0, 0, jpeg.height, jpeg.width)
    pixels = np.empty((*crop[2:], 3), np.uint8)
    return pixels if run(jpeg, view_of(pixels), pixels.ctypes.data, crop=crop) else None
