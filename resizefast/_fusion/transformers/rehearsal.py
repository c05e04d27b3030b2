"""Runs a processor once for each size of image, without pixels, and keeps its deferred result for later images.

Its Python takes as long as the kernels, and a data set has few sizes. A rehearsal is given up as soon as it needs a
value, or calls what might not do the same next time: so what it keeps depends on the settings and the size alone.
"""

import enum
import io
import pickle
import sys
from typing import Any

import numpy as np
from PIL import Image
from transformers.image_utils import SizeDict

from resizefast._adapters.source import Source
from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.transformers import pixels, twin
from resizefast._fusion.transformers.batch import Pending
from resizefast._fusion.transformers.deferred import Deferred, is_rehearsing, real
from resizefast._peers import probe
from resizefast._plan import mosaic

_ATOMS = (type(None), int, float, str, enum.Enum, slice, type(...), np.generic)
_MOST_VALUES = 1 << 14  # of a result that is not deferred, and so is kept


class _Settings(pickle.Pickler):
    """Takes plain values only. Their pickle tells 1 from 1.0, and notices an edit at any depth."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, type | enum.Enum | SizeDict):
            raise Declined("a setting is no plain value")
        return NotImplemented


def _pickled(*settings: Any) -> bytes:
    _Settings(file := io.BytesIO()).dump(settings)
    return file.getvalue()


def _outline(images: Any, read: list[Any]) -> Any:
    """Return the lists that hold the images, as tuples with a number for each. `read` gets their sources and pixels."""
    if type(images) is list:
        return tuple([_outline(each, read) for each in images])
    source, found, is_transparent = pixels.read(images)
    if is_transparent or (read and source is not read[0][0]):  # a batch of mixed sizes would never come again
        raise Declined("it is not worth keeping")
    read.append((source, found))
    return len(read) - 1


def _blanks(outline: Any, source: Source) -> Any:
    return pixels.Blank(source, outline) if type(outline) is int else [_blanks(each, source) for each in outline]


@probe.remembered
def _rehearsed(kind: Any, back_end: type, settings: bytes, outline: Any, source: Source, default_dtype: Any) -> Any:
    attributes, args, kwargs = pickle.loads(settings)  # copies, so that a rehearsal that is given up leaves no trace
    before = _pickled(attributes, kwargs)
    rehearsing, listening = is_rehearsing.set(True), notes.reasons.set(None)
    try:
        result = twin.method(kind, attributes, None, back_end, "preprocess")(_blanks(outline, source), *args, **kwargs)
        return result if _pickled(attributes, kwargs) == before and _can_be_kept(result) else None
    except Exception:  # the real call raises it again, if it is the user's to see
        return None
    finally:
        is_rehearsing.reset(rehearsing)
        notes.reasons.reset(listening)


def _can_be_kept(value: Any) -> bool:
    if isinstance(value, Pending):
        return _can_be_kept(list(value.data.values()))
    if type(value) in (list, tuple):
        return all(map(_can_be_kept, value))
    if isinstance(value, Deferred):
        return value.made_by is None or _can_be_kept([*value.made_by[1], *value.made_by[2].values()])
    if type(value) in (np.ndarray, getattr(sys.modules.get("torch"), "Tensor", None)):
        return value.dtype != object and np.prod(value.shape) <= _MOST_VALUES
    return isinstance(value, _ATOMS) or type(value).__name__ == "Size"


def _performed(value: Any, read: list[Any], made: dict[int, Any]) -> Any:
    """Return a rehearsal's result for real images. It shares no memory with any other."""
    if isinstance(value, _ATOMS):
        return value
    if id(value) not in made:
        made[id(value)] = _copy(value, read, made)
    return made[id(value)]


def _copy(value: Any, read: list[Any], made: dict[int, Any]) -> Any:
    if isinstance(value, Deferred):
        if value.made_by is None:
            pieces = mosaic.for_other_pixels(value.pieces(), read, made)
            return real(type(value)(value.shape, value.item_type, pieces, value.steps))
        function, args, kwargs = value.made_by
        return function(*_copy(args, read, made), **_copy(kwargs, read, made))
    if isinstance(value, Pending):
        return type(value.batch)(_copy(value.data, read, made))
    if type(value) is dict:
        return {key: _performed(each, read, made) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)([_performed(each, read, made) for each in value])
    return value.copy("K") if type(value) is np.ndarray else value.clone()


def result_of(kind: Any, attributes: dict[str, Any], back_end: type, args: Any, kwargs: dict[str, Any]) -> Any:
    """Return what `preprocess` would, or None if this call has to run its code."""
    if not args or not isinstance(args[0], list | Image.Image) or any(each is not None for each in args[1:]):
        return None
    read: list[Any] = []
    try:
        outline, settings = _outline(args[0], read), _pickled(attributes, args[1:], kwargs)
    except (Declined, pickle.PickleError, AttributeError):  # the last two are for a local class
        return None
    default_dtype = sys.modules["torch"].get_default_dtype() if "torch" in sys.modules else None
    kept = _rehearsed(kind, back_end, settings, outline, read[0][0], default_dtype) if read else None
    return None if kept is None else _copy(kept, [found for _, found in read], {})
