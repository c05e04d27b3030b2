"""PIL images that stand for a JPEG file, and decode it only when their pixels are asked for."""

import functools
import io
from typing import Any

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from resizefast._adapters import pil
from resizefast._adapters.jpeg import File
from resizefast._adapters.source import Source

_BLANK = vars(Image.Image())
CORE = "_im" if "_im" in _BLANK else "im"  # where an image keeps its pixels


class Unloaded(Image.Image):
    """It lacks the attributes that hold its pixels and its `info`. Given both, it turns into its plain class."""

    _plain_class: type = Image.Image

    def _make_core(self) -> Any:
        raise NotImplementedError

    def _make_info(self) -> dict[Any, Any]:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name == "info" and issubclass(kind := type(self), Unloaded):
            return vars(self).setdefault(name, kind._make_info(self))
        if name == CORE:
            self.load()
        return object.__getattribute__(self, name)

    def _turn_plain(self, core: Any) -> None:
        self.info  # noqa: B018
        vars(self).setdefault(CORE, core)
        self.__class__ = getattr(self, "_plain_class", type(self))

    def load(self) -> Any:
        if issubclass(kind := type(self), Unloaded):  # unless another thread has just done it
            kind._turn_plain(self, None if CORE in vars(self) else kind._make_core(self))
        return self.load()

    def close(self) -> None:
        self._turn_plain(None)
        self.close()

    def __eq__(self, other: object) -> bool:
        for image in (self, other):
            if isinstance(image, Unloaded):
                image.load()
        return self == other

    __hash__ = None  # type: ignore[assignment]

    def __reduce_ex__(self, protocol: Any) -> Any:
        self.load()
        return self.__reduce_ex__(protocol)


def blank(kind: type, mode: str, height: int, width: int) -> Any:
    image: Any = object.__new__(kind)
    image.__dict__ = attributes = {**_BLANK, "_mode": mode, "_size": (width, height)}
    del attributes[CORE], attributes["info"]
    return image


class Undecoded(Unloaded):
    """Another thread may load it at any moment. So it keeps its file, and its methods do without super()."""

    _file: File

    def _unloaded_source(self) -> Source | None:
        return None if CORE in vars(self) else self._file.source()

    def _make_core(self) -> Any:
        output = pil.output(self.mode, self.height, self.width)
        address, owner = output.new(None)
        self._file.decode_into(output.view, address)
        return output.finish(owner, Image.Image()).im

    def _make_info(self) -> dict[Any, Any]:
        """Pillow's parser takes a sixth of the time of a whole pipeline, and few of those ever look."""
        return JpegImageFile(io.BytesIO(self._file.jpeg.data)).info

    def close(self) -> None:
        Unloaded.close(self)
        vars(self).pop("_file", None)

    def convert(self, mode: str | None = None, *args: Any, **kwargs: Any) -> Image.Image:
        own = vars(self)
        if args or kwargs or mode not in ("RGB", self.mode) or CORE in own or "transparency" in own.get("info", ()):
            return Image.Image.convert(self, mode, *args, **kwargs)
        file = self._file if mode == self.mode else File(self._file.jpeg, "RGB")
        return undecoded(file, Undecoded._new_info(self) if "info" in own else None)

    def _new_info(self) -> dict[Any, Any]:
        return self._new(Image.new("L", (0, 0)).im).info


def undecoded(file: File, info: dict[Any, Any] | None) -> Undecoded:
    image = blank(Undecoded, file.mode, file.jpeg.height, file.jpeg.width)
    image._file = file
    if info is not None:
        image.info = info
    return image


@functools.cache
def _undecoded_class(kind: type) -> type:
    return type(kind)(kind.__name__, (Undecoded, kind), {"_plain_class": kind})  # type: ignore[misc]


def leave_undecoded(opened: Any, file: File) -> None:
    """Make an image from `Image.open` behave as if it had been loaded, and let go of its file."""
    if opened._exclusive_fp:
        opened.fp.close()
    opened.fp, opened.tile, opened.readonly, opened._file = None, [], 0, file
    del vars(opened)[CORE]
    kind: type = type(opened)
    opened.__class__ = _undecoded_class(kind)
