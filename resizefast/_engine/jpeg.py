"""A JPEG that our decoder takes."""

from resizefast._declined import Declined
from resizefast._engine import native
from resizefast._engine.native import ffi, lib

_JPEG, _BYTES, _ADDRESS = map(ffi.typeof, ("rf_jpeg *", "uint8_t[]", "uintptr_t"))


class Jpeg:
    """Its header is parsed and its markers are checked. `address` is what rf_resize_jpeg takes as a source."""

    __slots__ = ("_header", "address", "channels", "data", "has_plain_header", "height", "width")

    def __init__(self, data: bytes) -> None:
        header = ffi.new(_JPEG)
        if not lib.rf_jpeg_open(ffi.from_buffer(_BYTES, data), len(data), native.isa, header):
            raise Declined("it is not a whole baseline JPEG in grey or YCbCr")
        self.data, self._header, self.address = data, header, int(ffi.cast(_ADDRESS, header))
        self.height, self.width, self.channels = header.height, header.width, header.channels
        self.has_plain_header = header.plain_header
