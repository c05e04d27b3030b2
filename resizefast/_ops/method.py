"""Chooses whose arithmetic a call gets, from its kind of image, `interpolation`, `antialias` and `match`."""

from typing import Any, NamedTuple

from resizefast import _conventions
from resizefast._adapters.source import ARRAY, PIL
from resizefast._conventions import NEAREST_NAMES, Convention, filter_for
from resizefast._peers import pillow, probe
from resizefast._plan import arguments


class Method(NamedTuple):
    interpolation: str
    antialias: bool
    match: str  # the default filled in

    @property
    def picks(self) -> bool:
        return self.interpolation in NEAREST_NAMES


def _default_match(kind: str, interpolation: str, antialias: bool) -> str:
    if kind == PIL:
        return "pillow" if antialias or interpolation in NEAREST_NAMES else "torchvision"
    return "torchvision" if interpolation in _conventions.torchvision.RULES or not antialias else "pillow-13"


def method_for(kind: str, labels: str | None, interpolation: Any, antialias: Any, match: Any) -> Method:
    """Check the arguments, and fill in the defaults."""
    name = arguments.interpolation_name(interpolation)
    antialias = antialias is not None and arguments.flag(antialias, "antialias")  # None is False, as in torchvision
    if match is not None and not isinstance(match, str):
        raise TypeError(f"match={match!r}; pass a name such as 'torchvision', 'pillow' or 'pillow-12.3'")
    peer = _default_match(kind, name, antialias) if match is None else match
    _conventions.named("pillow-13" if peer == "pillow" else peer, name, antialias)  # for its errors
    if filter_for(name, labels) != name:
        return method_for(kind, None, labels, True, match)
    return Method("nearest-exact" if (kind, name, match) == (ARRAY, "nearest", None) else name, antialias, peer)


@probe.remembered
def choose(kind: str, labels: str | None, interpolation: Any, antialias: Any, match: Any) -> Convention:
    """Only an installed Pillow whose bytes we cannot give is declined."""
    method = method_for(kind, labels, interpolation, antialias, match)
    if method.match == "pillow":
        return pillow.resize_convention(method.interpolation)
    return _conventions.named(method.match, method.interpolation, method.antialias)
