"""PIL images. Imported only once the caller has handed one over."""

from typing import Any

import numpy as np
from PIL import Image

from resizefast._adapters import array, base, pil_memory
from resizefast._adapters.base import ONE_IMAGE, Pixels

KIND = "PIL image"

ALPHA_MODES = frozenset(("RGBA", "LA"))
INDEX_MODES = frozenset(("1", "P"))  # their values cannot be blended

# The fields of a view from `channels` on. Pillow keeps every mode of several bands in 4 bytes, and LA as L, L, L, A.
_ONE_BYTE, _THREE_BYTES, _FOUR_BYTES = (1, 1, 0, 1, 1, 0), (3, 1, 0, 4, 1, 1), (4, 1, 0, 4, 1, 0)
_FILTERED = {
    **dict.fromkeys(("1", "L", "P"), _ONE_BYTE),
    **dict.fromkeys(("RGB", "YCbCr", "HSV", "LAB"), _THREE_BYTES),
    **dict.fromkeys(("RGBA", "RGBa", "RGBX", "CMYK", "LA", "La", "PA"), _FOUR_BYTES),
}
_PICKED = {**_FILTERED, **dict.fromkeys(("I", "F"), (1, 4, 0, 4, 4, 0))}

_RISKY_PIXELS = 1 << 28


def read(image: Image.Image, layout: str | None, picks: bool) -> Pixels | None:
    if layout is not None:
        raise ValueError(f"layout={layout!r} is for arrays and tensors; drop it for a PIL image")
    image.load()
    core = image.im
    form = (_PICKED if picks else _FILTERED).get(core.mode)
    if form is None:
        return None
    width, height = core.size
    if rows_of := pil_memory.rows_of:
        return (0, rows_of(core), height, width, *form), ONE_IMAGE, core
    return _copied(image, form)


def create(like: Image.Image, layout: str | None, height: int, width: int) -> Pixels:
    mode = like.im.mode
    form = _PICKED[mode]
    if not (rows_of := pil_memory.rows_of):
        return _in_array(array.allocate((height, width, form[3]), np.dtype(np.uint8)), form)
    try:
        if height * width >= _RISKY_PIXELS:
            # Pillow allocates in blocks, which the system grants one by one until it has to kill the process.
            np.empty((height, width, form[3]), np.uint8)
        core = Image.core.new(mode, (width, height))  # type: ignore[attr-defined]
    except MemoryError:
        raise base.too_large((height, width, form[3]), 1) from None
    return (0, rows_of(core), height, width, *form), ONE_IMAGE, core


def wrap(out: Any, like: Image.Image, layout: str | None, height: int, width: int) -> Pixels:
    if not isinstance(out, Image.Image):
        raise TypeError(f"out is a {type(out).__name__}; for a PIL image, pass a PIL image")
    if (out.mode, out.size) != (like.mode, (width, height)):
        raise ValueError(f"out is {out.mode} {out.size}; pass an image that is {like.mode} {(width, height)}")
    out.load()
    if out.im is like.im:
        raise ValueError("out overlaps the source, and would change it while it is read; pass another image")
    if out.readonly:
        raise ValueError("out is read-only, as it borrows its memory; pass an Image.new, or drop out")
    if not pil_memory.rows_of:
        raise ValueError("this Pillow's images cannot be written in place; drop out")
    out.info = like.info.copy()  # it holds the transparent colour
    if like.mode in ("P", "PA") and (palette := like.getpalette(None)):
        out.putpalette(palette, like.palette.mode if like.palette else "RGB")
    return (0, pil_memory.rows_of(out.im), height, width, *_PICKED[out.mode]), ONE_IMAGE, out.im


def finish(owner: Any, like: Image.Image) -> Image.Image:
    core = _from_array(owner, like.mode).im if type(owner) is np.ndarray else owner
    result = like._new(core)
    if result.palette:  # loading gives the new core its palette
        result.palette.dirty = 1
        if like.im.mode in ("P", "PA") and like.palette:
            mode = like.im.getpalettemode()
            core.putpalette(mode, mode, like.im.getpalette(mode, mode))
            result.palette.dirty = 0
    return result


# The slower route, through copies, for a Pillow whose memory we cannot reach.


def _in_array(pixels: Any, form: tuple[int, int, int, int, int, int]) -> Pixels:
    height, width, _ = pixels.shape
    view = (array.address_of(pixels), 0, height, width, form[0], form[1], pixels.strides[0], *form[3:])
    return view, ONE_IMAGE, pixels


def _band_places(mode: str) -> list[int]:
    if mode in ("I", "F"):
        return [0, 1, 2, 3]
    return [0, 3] if mode in ("LA", "La", "PA") else list(range(Image.getmodebands(mode)))


def _raw_mode(mode: str) -> str:
    return "L" if mode == "1" else mode


def _sign_flips(mode: str) -> Any:
    """Return what Pillow's packer XORs into each band: LAB's colour bands leave it signed."""
    return np.array([0, 128, 128] if mode == "LAB" else 0, np.uint8)


def _copied(image: Image.Image, form: tuple[int, int, int, int, int, int]) -> Pixels:
    mode, places = image.mode, _band_places(image.mode)
    pixels = np.zeros((image.height, image.width, form[3]), np.uint8)
    packed = np.frombuffer(image.tobytes("raw", _raw_mode(mode)), np.uint8)
    pixels[..., places] = packed.reshape(image.height, image.width, len(places)) ^ _sign_flips(mode)
    return _in_array(pixels, form)


def _from_array(pixels: Any, mode: str) -> Image.Image:
    packed = (pixels[..., _band_places(mode)] ^ _sign_flips(mode)).tobytes()
    return Image.frombytes(mode, pixels.shape[1::-1], packed, "raw", "1;8" if mode == "1" else mode)
