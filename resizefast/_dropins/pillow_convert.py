"""Image.convert, for a JPEG that has just been opened."""

from typing import Any

from PIL import JpegImagePlugin

from resizefast._adapters import pil_undecoded
from resizefast._adapters.jpeg import File
from resizefast._declined import Declined
from resizefast._engine.jpeg import Jpeg
from resizefast._peers import pillow_jpeg


def convert(image: Any, mode: Any = None, *args: Any, **kwargs: Any) -> Any:
    is_untouched = type(image) is JpegImagePlugin.JpegImageFile and len(image.tile) == 1 and not image.decoderconfig
    if not (is_untouched and mode == "RGB" and not (args or kwargs) and "transparency" not in image.info):
        raise Declined("it is not an unloaded JPEG that becomes RGB")
    pillow_jpeg.check()
    try:
        image.fp.seek(0)
        jpeg = Jpeg(bytes(image.fp.read()))
    except (AttributeError, OSError, ValueError):
        raise Declined("its file cannot be read") from None
    if (image.mode, image.size) != ("L" if jpeg.channels == 1 else "RGB", (jpeg.width, jpeg.height)):
        raise Declined("Pillow reads another picture from this file")
    pil_undecoded.leave_undecoded(image, File(jpeg, image.mode))
    return image.convert(mode)
