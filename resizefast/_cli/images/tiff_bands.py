"""TIFFs whose bands, depth or sign Pillow cannot hold. tifffile reads and writes them, and they stay TIFF."""

import io
import math
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag

from resizefast._cli.images import modes, pillow
from resizefast._cli.images.picture import CUT_SHORT, Refusal, Request
from resizefast._cli.images.sizes import result_size
from resizefast._ops import orientation
from resizefast._ops.resize import resize

NO_DATA = 42113  # GDAL's tag
_UNASSOCIATED_ALPHA = 2

_Pixels = NDArray[Any]  # HWC
_Resize = Callable[[Any], Any]


def convert(file: IO[bytes], indices: Sequence[int], cause: str, request: Request) -> bytes:
    if find_spec("tifffile") is None:
        raise Refusal(f"{cause}, which needs tifffile: pip install tifffile")
    import tifffile

    size, encoded, total = file.seek(0, io.SEEK_END), io.BytesIO(), 0
    file.seek(0)
    with tifffile.TiffFile(file) as source, tifffile.TiffWriter(encoded, bigtiff=source.is_bigtiff) as target:
        for index in indices:
            page: Any = source.pages[index]
            if any(offset + count > size for offset, count in zip(page.dataoffsets, page.databytecounts, strict=True)):
                raise Refusal(CUT_SHORT)
            # The limit is there to bound memory, and a pixel is taken to have 4 bytes.
            weight = math.ceil(page.samplesperpixel * page.bitspersample / 32)
            what = f"the image ({page.imagelength}x{page.imagewidth}, each pixel counted {weight} times for its bytes)"
            request.check_pixels(page.imagelength * page.imagewidth * weight, what)
            turn = 1 if request.settings.no_orient else int(page.tags.valueof(Tag.Orientation, 1))
            pixels = _read(page, turn)
            height, width = result_size(pixels.shape[0], pixels.shape[1], request.settings)
            total += height * width * weight
            request.check_pixels(total, "the result, over all its pages and bands,")
            _write(target, _resized(pixels, (height, width), page, request), page, turn, request)
    return encoded.getvalue()


def _read(page: Any, turn: int) -> _Pixels:
    # Its axes are planes, depth, rows, columns and the bands of a pixel.
    stored = page.asarray(squeeze=False, maxworkers=1)
    pixels: _Pixels = np.moveaxis(stored[:, 0, ..., 0], 0, 2) if len(stored) > 1 else stored[0, 0]
    return orientation.upright(pixels, turn) if 2 <= turn <= 8 else pixels


def _write(target: Any, pixels: _Pixels, page: Any, turn: int, request: Request) -> None:
    options: dict[str, Any] = {}
    if pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    else:
        options.update(planarconfig=page.planarconfig, extrasamples=page.extrasamples or None)
        pixels = np.moveaxis(pixels, 2, 0) if page.planarconfig == 2 else pixels
    if (resolution := pillow.uneven(page.resolution)) and not isinstance(request.settings.size, tuple):
        options["resolution"] = resolution[::-1] if turn in pillow.SIDEWAYS else resolution
    if NO_DATA in page.tags:
        options["extratags"] = [(NO_DATA, "s", 0, page.tags[NO_DATA].value)]
    compression = None if page.compression == 1 else "zlib"
    target.write(
        pixels,
        photometric=page.photometric,
        iccprofile=page.iccprofile,
        compression=compression,
        metadata=None,
        software=False,
        maxworkers=1,
        **options,
    )


def _resized(pixels: _Pixels, size: tuple[int, int], page: Any, request: Request) -> _Pixels:
    settings = request.settings

    def resized(image: Any) -> Any:
        layout = "HWC" if isinstance(image, np.ndarray) else None
        return resize(image, size, settings.interpolation or "lanczos", match="pillow", layout=layout)

    if settings.nearest:
        return resized(pixels)
    if settings.linear_light:
        raise Refusal(modes.NOT_SRGB)
    if NO_DATA in page.tags:
        raise Refusal(modes.MIXES_NO_DATA)
    colours, extra = pixels.shape[2] - len(page.extrasamples), page.extrasamples
    result = _filtered(pixels, resized, request)
    if _UNASSOCIATED_ALPHA in extra or (not extra and (page.photometric, colours) == (2, 4)):
        colours, alpha = (colours, colours + extra.index(_UNASSOCIATED_ALPHA)) if extra else (3, 3)
        result[..., :colours] = _weighed(pixels[..., :colours], pixels[..., alpha, None], resized)
    return result


def _filtered(pixels: _Pixels, resized: _Resize, request: Request) -> _Pixels:
    """Each band as Pillow filters the nearest of its modes L, I;16, I and F."""
    kind = pixels.dtype
    if kind in (np.uint8, np.uint16, np.float32):
        return resized(pixels)
    if kind.kind == "f":
        if np.abs(pixels[np.isfinite(pixels)]).max(initial=0) > np.float64(np.finfo(np.float32).max / 2):
            raise Refusal(modes.OVERFLOWS)
        if kind == np.float64:
            request.warn("its float64 samples were filtered with the 7 digits of float32")
        return _stored(resized(pixels.astype(np.float32)), kind)
    if max(-int(pixels.min()), int(pixels.max())) > modes.MOST_FILTERED:
        raise Refusal(modes.OVERFLOWS)
    bands = [np.asarray(resized(Image.fromarray(band.astype(np.int32)))) for band in np.moveaxis(pixels, 2, 0)]
    return _stored(np.dstack(bands).astype(np.int64), kind)


def _weighed(colours: _Pixels, alpha: _Pixels, resized: _Resize) -> _Pixels:
    """Transparent pixels must not tint their neighbours."""
    weights = alpha.astype(np.float32)
    sums, total = resized(colours.astype(np.float32) * weights), resized(weights)
    return _stored(np.divide(sums, total, out=np.zeros(sums.shape), where=total > 0), colours.dtype)


def _stored(values: _Pixels, kind: np.dtype[Any]) -> _Pixels:
    """A filter's overshoot stops at the end of the type's range."""
    if kind.kind == "f":
        most = min(float(np.finfo(kind).max), float(np.finfo(values.dtype).max))
        return np.where(np.isfinite(values), values.clip(-most, most), values).astype(kind)
    return np.rint(values).clip(np.iinfo(kind).min, np.iinfo(kind).max).astype(kind)
