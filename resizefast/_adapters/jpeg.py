"""JPEG files as sources. A run decodes only what its plan needs, and none of this takes Pillow."""

import functools
import io
from typing import Any

import numpy as np

from resizefast._adapters import array
from resizefast._adapters.source import PIL, PIXELS, Pixels, Source
from resizefast._declined import Doubtful
from resizefast._engine import native, requests
from resizefast._engine.jpeg import Jpeg
from resizefast._engine.native import lib
from resizefast._engine.view import Rect, View, view
from resizefast._engine.weights import UNCHANGED
from resizefast._loading import load

_AS_IT_IS = requests.Resampling(UNCHANGED, UNCHANGED, 0)


class File:
    """A JPEG in a mode, "RGB" or for a grey one "L". A second reading decodes all of it, once, for the rest."""

    __slots__ = ("_planes", "jpeg", "mode", "readings")

    def __init__(self, jpeg: Jpeg, mode: str) -> None:
        self.jpeg, self.mode, self.readings = jpeg, mode, 0
        self._planes: Any = None

    def source(self) -> Source:
        return _source(self.mode, self.jpeg.height, self.jpeg.width)

    def whole(self) -> tuple[Source, Pixels]:
        """Return the picture as planes in memory."""
        if self._planes is None:
            output = array.output((len(self.mode), self.jpeg.height, self.jpeg.width), array.UINT8, False)
            address, planes = output.new(None)
            self.decode_into(output.view, address)
            self._planes = planes
        return array.describe(self._planes, "CHW"), array.locate(self._planes)

    def decode_or_doubt(self, target: View, address: int) -> None:
        _copy(self.source(), locate(self), target, address)

    def decode_into(self, target: View, address: int) -> None:
        """Write the whole picture."""
        if self._planes is None:
            try:
                return self.decode_or_doubt(target, address)
            except Doubtful:
                pixels = np.asarray(load("PIL.Image").open(io.BytesIO(self.jpeg.data)))
                planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
                self._planes = np.broadcast_to(planes, (len(self.mode), *planes.shape[1:]))
        return _copy(*self.whole(), target, address)


def _copy(source: Source, pixels: Pixels, target: View, address: int) -> None:
    origin, _owner = pixels
    everything = Rect(0, 0, source.height, source.width)
    request = requests.resize(source.view, everything, _AS_IT_IS, 0, 0, target, everything)
    native.call(source.kernel, request, origin, address)


def locate(holder: Any) -> Pixels:
    """`holder` is a File, or an image that stands for one."""
    file = holder if type(holder) is File else holder._file
    return file.jpeg.address, file


@functools.lru_cache(256)
def _source(mode: str, height: int, width: int) -> Source:
    source = Source(PIL, view(height, width, len(mode), 1, 0, 0, 0), array.UINT8, locate)
    source.mode, source.order, source.kernel, source.is_file = mode, PIXELS, lib.rf_resize_jpeg, True
    return source
