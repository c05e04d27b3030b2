"""PIL images. Imported only once the caller has handed one over."""

import functools
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from resizefast._adapters import array, pil_memory
from resizefast._adapters.pil_memory import locate_core
from resizefast._adapters.source import PIL, PIXELS, Order, Output, Pixels, Source, too_large
from resizefast._declined import Declined
from resizefast._engine.view import View, view

KIND = PIL

# The modes whose bytes in memory are the values that an array of the image holds.
PLAIN_MODES = frozenset(("L", "RGB", "RGBA", "LA", "CMYK", "YCbCr", "HSV", "RGBX", "RGBa", "La"))
ALPHA_MODES = frozenset(("RGBA", "LA"))
DOUBLED_MODES = frozenset(("LA", "La", "PA"))  # kept as L, L, L, A

_LABELS = dict.fromkeys(("1", "P"), "nearest-exact")
_RISKY_PIXELS = 1 << 28

_Image, _unmade = Image.Image, object.__new__
_new_core = Image.core.new  # type: ignore[attr-defined]


class _Pixel(NamedTuple):
    channels: int
    dtype: np.dtype[Any]
    size: int  # in bytes. Pillow keeps every mode of several bands in 4


_PIXELS = {
    **dict.fromkeys(("1", "L", "P"), _Pixel(1, array.UINT8, 1)),
    **dict.fromkeys(("RGB", "YCbCr", "HSV", "LAB"), _Pixel(3, array.UINT8, 4)),
    **dict.fromkeys(("RGBA", "RGBa", "RGBX", "CMYK", *DOUBLED_MODES), _Pixel(4, array.UINT8, 4)),
    **dict.fromkeys(("I;16", "I;16L"), _Pixel(1, np.dtype("<u2"), 2)),
    "I;16B": _Pixel(1, np.dtype(">u2"), 2),
    "I;16N": _Pixel(1, np.dtype(np.uint16), 2),
    "I": _Pixel(1, np.dtype(np.int32), 4),
    "F": _Pixel(1, np.dtype(np.float32), 4),
}
DEEP_MODES = frozenset(mode for mode, pixel in _PIXELS.items() if pixel.dtype.itemsize > 1)
_SAMPLES = {
    "I": "int32",
    "I;16": "I;16",
    "I;16L": "I;16",
    "I;16B": "I;16B",
    "I;16N": "I;16N",
}  # where the dtype does not tell


def labels_of(image: Image.Image) -> str | None:
    return _LABELS.get(image.mode)


def _view(mode: str, height: int, width: int) -> View:
    channels, dtype, size = _PIXELS[mode]
    row_stride = None if pil_memory.LAYOUT else width * size
    return view(height, width, channels, dtype.itemsize, row_stride, size, dtype.itemsize, channels == 3)


def describe(image: Image.Image, layout: str | None = None) -> Source:
    if layout is not None:
        raise ValueError(f"layout={layout!r} is for arrays and tensors; drop it for a PIL image")
    if type(image) is not _Image or image.palette:
        if (unloaded := getattr(type(image), "_unloaded_source", None)) and (source := unloaded(image)):
            return source
        image.load()  # some formats know their mode and size only then, and a palette may be pending
    core = image.im
    return source_of(core.mode, core.size, pil_memory.LAYOUT is None)


@functools.lru_cache(256)
def source_of(mode: str, size: tuple[int, int], through_copies: bool) -> Source:
    if mode not in _PIXELS:
        raise Declined(f"the kernels do not take mode {mode}")
    width, height = size
    locate = _copy if through_copies else _locate
    source = Source(KIND, _view(mode, height, width), _PIXELS[mode].dtype, locate, _SAMPLES.get(mode, ""))
    source.mode, source.has_alpha, source.labels = mode, mode in ALPHA_MODES, _LABELS.get(mode)
    source.bands = Image.getmodebands(mode)
    if mode not in DOUBLED_MODES:
        source.order = PIXELS
    return source


def describe_loaded(image: Image.Image) -> Source:
    image.load()
    return describe(image)


def as_bands(source: Source) -> Source:
    """Return the same pixels with one channel for each band."""
    if source.mode not in DOUBLED_MODES:
        return source
    row_stride = None if source.view.by_rows else source.view.row_stride
    bands = Source(KIND, view(source.height, source.width, 2, 1, row_stride, 4, 3), source.dtype, source.locate)
    bands.mode, bands.has_alpha = source.mode, source.has_alpha
    return bands


def _locate(image: Image.Image) -> Pixels:
    return locate_core(image.im)


class NewImage(Output):
    def __init__(self, mode: str, height: int, width: int, through_copies: bool) -> None:
        self.mode, self.size, self.view = mode, (width, height), _view(mode, height, width)
        self._shape = height, width, _PIXELS[mode].size
        self._through_copies, self._is_risky = through_copies, height * width >= _RISKY_PIXELS
        self._attributes = None
        if pil_memory.BLANK and mode not in ("P", "PA") and not through_copies:
            self._core_name, blank = pil_memory.BLANK
            self._attributes = {**blank, "_mode": mode, "_size": self.size}

    def new(self, like: Any) -> Pixels:
        try:
            # Pillow allocates in blocks, which the system grants one by one until it has to kill the process.
            if self._is_risky or self._through_copies:
                pixels = np.empty(self._shape, np.uint8)
                if self._through_copies:
                    return array.locate(pixels)
            return locate_core(_new_core(self.mode, self.size))
        except MemoryError:
            raise too_large(self._shape, 1) from None

    def finish(self, owner: Any, like: Image.Image) -> Image.Image:
        if self._attributes and type(like) is _Image and not like.info:
            result = _unmade(_Image)
            result.__dict__ = {**self._attributes, self._core_name: owner, "info": {}}
            return result
        core = _from_copy(owner, self.mode).im if self._through_copies else owner
        result = like._new(core)
        if result.palette:  # loading gives the new core its palette
            result.palette.dirty = 1
            if like.im.mode in ("P", "PA") and like.palette:
                mode = like.im.getpalettemode()
                core.putpalette(mode, mode, like.im.getpalette(mode, mode))
                result.palette.dirty = 0
        return result


_output = functools.lru_cache(256)(NewImage)


def output(mode: str, height: int, width: int) -> NewImage:
    return _output(mode, height, width, pil_memory.LAYOUT is None)


def output_like(source: Source, height: int, width: int, order: Order) -> NewImage:
    return output(source.mode, height, width)


class _GivenImage(Output):
    def __init__(self, out: Image.Image, wanted: NewImage) -> None:
        self._out, self.view = out, wanted.view

    def new(self, like: Any) -> Pixels:
        return _locate(self._out)

    def finish(self, owner: Any, like: Image.Image) -> Image.Image:
        self._out.info = like.info.copy()  # it holds the transparent colour
        if like.mode in ("P", "PA") and (palette := like.getpalette(None)):
            self._out.putpalette(palette, like.palette.mode if like.palette else "RGB")
        return self._out


def given_like(out: Any, wanted: NewImage, like: Image.Image) -> Output:
    """Check the caller's `out`."""
    if not isinstance(out, Image.Image):
        raise TypeError(f"out is a {type(out).__name__}; for a PIL image, pass a PIL image")
    if (out.mode, out.size) != (wanted.mode, wanted.size):
        raise ValueError(f"out is {out.mode} {out.size}; pass an image that is {wanted.mode} {wanted.size}")
    out.load()
    if out is like or out.im is vars(like).get("_im", vars(like).get("im")):
        raise ValueError("out overlaps the source, and would change it while it is read; pass another image")
    if out.readonly:
        raise ValueError("out is read-only, as it borrows its memory; pass an Image.new, or drop out")
    if not pil_memory.LAYOUT:
        raise ValueError("this Pillow's images cannot be written in place; drop out")
    return _GivenImage(out, wanted)


# The slower route, through copies, for a Pillow whose memory we cannot reach.


def _band_places(mode: str) -> list[int]:
    if mode in DEEP_MODES:
        return list(range(_PIXELS[mode].size))
    return [0, 3] if mode in DOUBLED_MODES else list(range(Image.getmodebands(mode)))


def _sign_flips(mode: str) -> Any:
    """Return what Pillow's packer XORs into each band: LAB's colour bands leave it signed."""
    return np.array([0, 128, 128] if mode == "LAB" else 0, np.uint8)


def _copy(image: Image.Image) -> Pixels:
    mode, places = image.mode, _band_places(image.mode)
    pixels = np.zeros((image.height, image.width, _PIXELS[mode].size), np.uint8)
    packed = np.frombuffer(image.tobytes("raw", "L" if mode == "1" else mode), np.uint8)
    pixels[..., places] = packed.reshape(image.height, image.width, len(places)) ^ _sign_flips(mode)
    return array.locate(pixels)


def _from_copy(pixels: Any, mode: str) -> Image.Image:
    height, width, _ = pixels.shape
    packed = (pixels[..., _band_places(mode)] ^ _sign_flips(mode)).tobytes()
    return Image.frombytes(mode, (width, height), packed, "raw", "1;8" if mode == "1" else mode)
