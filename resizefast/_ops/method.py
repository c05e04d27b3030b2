"""Chooses whose arithmetic a call gets, from its image, `interpolation`, `antialias`, `match` and `linear_light`."""

from typing import Any, NamedTuple

from resizefast import _conventions
from resizefast._adapters import Adapter
from resizefast._adapters.source import ARRAY, PIL, TENSOR, Species
from resizefast._conventions import AREA, NEAREST_NAMES, Convention, filter_for
from resizefast._peers import pillow, probe
from resizefast._plan import arguments


class Method(NamedTuple):
    interpolation: str
    antialias: bool
    match: str  # the default filled in

    @property
    def picks(self) -> bool:
        return self.interpolation in NEAREST_NAMES


def unread(adapter: Adapter, image: Any) -> Species:
    """Return the species of an image that the kernels cannot read."""
    return Species(adapter.KIND, adapter.labels_of(image), "", False)


def _default_match(image: Species, interpolation: str, antialias: bool) -> str:
    if interpolation == AREA:
        return "opencv"
    if interpolation in NEAREST_NAMES:
        return "pillow" if image.kind == PIL else "torchvision"
    if not antialias:
        return "torchvision"
    if image.is_deep and not image.labels and (image.kind, image.sample) != (TENSOR, "float32"):
        return "pillow-13"
    if image.kind == PIL:
        return "pillow"
    return "torchvision" if interpolation in _conventions.torchvision.RULES else "pillow-13"


def method_for(image: Species, interpolation: Any, antialias: Any, match: Any) -> Method:
    """Check the arguments, and fill in the defaults."""
    name = arguments.interpolation_name(interpolation)
    antialias = antialias is not None and arguments.flag(antialias, "antialias")  # None is False, as in torchvision
    if match is not None and not isinstance(match, str):
        raise TypeError(f"match={match!r}; pass a name such as 'torchvision', 'pillow' or 'pillow-12.3'")
    peer = _default_match(image, name, antialias) if match is None else match
    _conventions.named("pillow-13" if peer == "pillow" else peer, name, antialias)  # for its errors
    if filter_for(name, image.labels) != name:
        return method_for(image, image.labels, True, peer if name == AREA else match)
    return Method("nearest-exact" if (image.kind, name, match) == (ARRAY, "nearest", None) else name, antialias, peer)


def check_linear_light(image: Species, method: Method, match: Any) -> None:
    if not image.is_srgb:
        raise ValueError(
            "linear_light=True takes 8-bit sRGB or grey pixels in memory, with or without alpha; convert the image "
            "first, or drop linear_light"
        )
    if match is not None or method.interpolation == AREA:
        raise ValueError(
            f"linear_light=True gives no other library's bytes, so it cannot match {method.match!r}; "
            + ("drop match" if method.interpolation != AREA else "use interpolation='box' and no match")
        )


@probe.remembered
def choose(image: Species, interpolation: Any, antialias: Any, match: Any, linear_light: Any) -> Convention:
    """Only an installed Pillow whose bytes we cannot give is declined."""
    method = method_for(image, interpolation, antialias, match)
    name, peer = method.interpolation, method.match
    if arguments.flag(linear_light, "linear_light") and not method.picks:
        check_linear_light(image, method, match)
        windows = _conventions.named("pillow-13" if method.antialias else peer, name, method.antialias)
        return _conventions.in_linear_light(windows)
    if peer != "pillow":
        return _conventions.named(peer, name, method.antialias)
    if image.is_deep:  # with its order of passes, but neither its wrapping nor its CPU's rounding
        return _conventions.pillow.convention(pillow.installed_release() or _conventions.pillow.NEWEST, name)
    return pillow.resize_convention(name)
