"""What each peer and release computes, as data for the engine. Nothing here imports a peer."""

from resizefast._conventions import pillow, torchvision
from resizefast._conventions.convention import INTERPOLATIONS, NEAREST_NAMES, Box, Convention, filter_for, rule_named
from resizefast._engine.native import lib

__all__ = ["INTERPOLATIONS", "NEAREST_NAMES", "Box", "Convention", "filter_for", "named"]

_NEAREST_ONLY = {
    "opencv": {"nearest": lib.RF_PICK_CORNER_INVERSE, "nearest-exact": lib.RF_PICK_RUNNING_SUM},
    "skimage": dict.fromkeys(NEAREST_NAMES, lib.RF_PICK_CENTRE_DOUBLE),
}


def named(match: str, interpolation: str, antialias: bool) -> Convention:
    """Return the convention of any `match` but "pillow", which depends on what is installed."""
    if match == "torchvision":
        return torchvision.convention(interpolation, antialias)
    if match in _NEAREST_ONLY:
        return Convention(rule_named(_NEAREST_ONLY[match], interpolation, f"match={match!r}"))
    if release := pillow.release_named(match):
        return pillow.convention(release, interpolation, antialias)
    raise ValueError(
        f"match={match!r} is not known; use 'torchvision', 'pillow', a release from 'pillow-10.4' to 'pillow-13.0', "
        "or, for nearest, 'opencv' or 'skimage'"
    )
