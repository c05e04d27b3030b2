"""Chooses whose arithmetic a call gets, from its kind of image, `interpolation`, `antialias` and `match`."""

from dataclasses import dataclass
from typing import Any

from resizefast import _conventions
from resizefast._conventions import NEAREST_NAMES, Convention
from resizefast._ops import arguments
from resizefast._peers import pillow


@dataclass(frozen=True, slots=True)
class Method:
    interpolation: str
    antialias: bool
    match: str  # the default filled in
    picks: bool
    convention: Convention | None  # None for an installed Pillow whose bytes we cannot give


def _default_match(kind: str, interpolation: str, antialias: bool) -> str:
    if kind == "PIL image":
        return "pillow" if antialias or interpolation in NEAREST_NAMES else "torchvision"
    return "torchvision" if _conventions.torchvision_has(interpolation) or not antialias else "pillow-13"


def _choose(kind: str, interpolation: Any, antialias: Any, match: Any) -> Method:
    name = arguments.interpolation_name(interpolation)
    antialias = antialias is not None and arguments.flag(antialias, "antialias")  # None is False, as in torchvision
    if match is None:
        match = _default_match(kind, name, antialias)
        if kind == "ndarray" and name == "nearest":
            name = "nearest-exact"
    elif not isinstance(match, str):
        raise TypeError(f"match={match!r}; pass a name such as 'torchvision', 'pillow' or 'pillow-12.3'")
    if match == "pillow":
        _conventions.pillow(_conventions.NEWEST_PILLOW, name, antialias)  # for its errors
        convention = pillow.resize_convention(name)
    else:
        convention = _conventions.named(match, name, antialias)
    return Method(name, antialias, match, name in NEAREST_NAMES, convention)


_methods: dict[tuple[Any, ...], Method] = {}


def method_for(kind: str, interpolation: Any, antialias: Any, match: Any) -> Method:
    # The types are in the key because 1, True and Resampling.LANCZOS are all equal.
    key = (kind, interpolation, type(interpolation), antialias, type(antialias), match)
    try:
        return _methods[key]
    except (KeyError, TypeError):
        pass
    method = _methods[key] = _choose(kind, interpolation, antialias, match)
    return method
