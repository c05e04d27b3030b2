"""open() and decode()."""

import builtins
import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from resizefast._adapters import array
from resizefast._adapters.jpeg import File
from resizefast._adapters.source import Source
from resizefast._declined import Declined
from resizefast._engine.jpeg import Jpeg
from resizefast._loading import forks_held_off, load
from resizefast._ops import framing, orientation
from resizefast._plan import arguments, job
from resizefast._plan.plan import Plan

if TYPE_CHECKING:
    from PIL import Image

FileLike = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

_PILLOWS_LIMIT = 89_478_485  # pixels, unless the user has changed it


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read")


def _read(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        with builtins.open(source, "rb", buffering=0) as file:
            return file.readall()
    if hasattr(source, "read"):
        with contextlib.suppress(AttributeError, io.UnsupportedOperation):
            source.seek(0)  # as Pillow does
        source = source.read()
        if isinstance(source, str):
            raise ValueError("the file is open as text; open it with mode 'rb'")
    try:
        return source if type(source) is bytes else bytes(memoryview(source))  # a copy, which nobody can change
    except TypeError:
        raise TypeError(f"source is a {type(source).__name__}; pass a path, a file's bytes or a binary file") from None


class _Named(io.BytesIO):
    """Pillow's errors name a file by its repr."""

    def __init__(self, data: bytes, source: Any) -> None:
        super().__init__(data)
        self._source = source

    def __repr__(self) -> str:
        source = self._source
        if isinstance(source, str | os.PathLike):
            return repr(os.fspath(source))
        return repr(source) if hasattr(source, "read") else f"of {len(self.getbuffer())} bytes"


def _open_by_pillow(data: bytes, source: Any) -> Any:
    try:
        pillow = load("PIL.Image")
    except ImportError as error:
        raise ImportError("only baseline JPEG is read without Pillow; install resizefast's 'pil' extra") from error
    with forks_held_off():  # it imports its readers as it needs them
        return pillow.open(_Named(data, source))


def _by_pillow(data: bytes, source: Any, mode: str, upright: bool) -> Any:
    image = _open_by_pillow(data, source)
    if upright:
        load("PIL.ImageOps").exif_transpose(image, in_place=True)
    return image.convert(mode)


def _is_over_limit(jpeg: Jpeg) -> bool:
    limit = getattr(sys.modules.get("PIL.Image"), "MAX_IMAGE_PIXELS", _PILLOWS_LIMIT)
    return limit is not None and jpeg.height * jpeg.width > limit


def open(source: FileLike, mode: str = "RGB", *, upright: bool = False) -> "Image.Image":
    """Return `Image.open(source).convert(mode)`, decoded as late and as little as possible.

    The file is read and closed now, and whatever that expression would raise is raised now.

    Args:
        source: A path, a file's bytes or a binary file, in any format that Pillow reads.
        mode: The mode of the result.
        upright: Apply the EXIF orientation, as `ImageOps.exif_transpose` does.
    """
    data = _read(source)
    upright = upright is not False and arguments.flag(upright, "upright")
    try:
        image = _open_jpeg(data, source, mode, upright)
    except Declined:
        pass
    else:
        return image
    return _by_pillow(data, source, mode, upright)


def _open_jpeg(data: bytes, source: Any, mode: str, upright: bool) -> Any:
    jpeg = Jpeg(data)
    load("._peers.pillow_jpeg").check()
    turn = orientation.of_jpeg(data) if upright else 1
    own_mode, info = "L" if jpeg.channels == 1 else "RGB", None
    if not jpeg.has_plain_header or _is_over_limit(jpeg):
        header = _open_by_pillow(data, source)  # for its errors and warnings
        if (header.mode, header.size) != (own_mode, (jpeg.width, jpeg.height)):
            raise Declined("Pillow reads another picture from this file")
        info = header.info
    image = load("._adapters.pil_undecoded").undecoded(File(jpeg, "RGB" if mode == "RGB" else own_mode), info)
    if turn != 1:
        load("PIL.ImageOps").exif_transpose(image, in_place=True)
    return image if mode == image.mode else image.convert(mode)


def in_rgb(source: Any, upright: bool) -> tuple[Any, Source]:
    """Return a file as something that a plan can read, and the form of that."""
    data = _read(source)
    try:
        file = File(Jpeg(data), "RGB")
        turn = orientation.of_jpeg(data) if upright else 1
    except Declined:
        pass
    else:
        if _is_over_limit(file.jpeg):
            _open_by_pillow(data, source)  # for its warning or error
        if turn == 1:
            return file, file.source()
        pixels = orientation.upright(_as_array(file, file.source(), None), turn)
        return pixels, array.describe(pixels, "HWC")
    image = _by_pillow(data, source, "RGB", upright)
    return image, load("._adapters.pil").describe(image)


def _as_array(holder: Any, source: Source, crop: Any) -> NDArray[np.uint8]:
    plan = Plan(source)
    if crop is not None:
        plan.cut(framing.crop_region(crop.tolist() if hasattr(crop, "tolist") else crop, source.height, source.width))
    return job.render(plan, source.locate(holder), array.output((plan.height, plan.width, 3), array.UINT8, True))


def decode(source: FileLike, *, crop: Sequence[int] | None = None, upright: bool = False) -> NDArray[np.uint8]:
    """Return the pixels of `Image.open(source).convert("RGB")` as an HWC array. Baseline JPEG needs no Pillow.

    Args:
        source: A path, a file's bytes or a binary file, in any format that Pillow reads.
        crop: The (top, left, height, width) to return. Of a JPEG, no more is decoded than that takes.
        upright: Apply the EXIF orientation first, as `ImageOps.exif_transpose` does.
    """
    return _as_array(*in_rgb(source, upright is not False and arguments.flag(upright, "upright")), crop)
