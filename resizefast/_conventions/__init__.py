"""What each peer and release computes, as data for the engine. Nothing here imports a peer."""

from resizefast._conventions import opencv, pillow, torchvision
from resizefast._conventions.convention import (
    AREA,
    INTERPOLATIONS,
    NEAREST_NAMES,
    Box,
    Convention,
    filter_for,
    rule_named,
)
from resizefast._engine.native import lib

__all__ = ["AREA", "INTERPOLATIONS", "NEAREST_NAMES", "Box", "Convention", "filter_for", "in_linear_light", "named"]

_SKIMAGE_RULES = dict.fromkeys(NEAREST_NAMES, lib.RF_PICK_CENTRE_DOUBLE)


def named(match: str, interpolation: str, antialias: bool) -> Convention:
    """Return the convention of any `match` but "pillow", which depends on what is installed."""
    if match == "torchvision":
        return torchvision.convention(interpolation, antialias)
    if match == "opencv":
        return opencv.convention(interpolation, antialias)
    if match == "skimage":
        return Convention(rule_named(_SKIMAGE_RULES, interpolation, "match='skimage'"))
    if release := pillow.release_named(match):
        return pillow.convention(release, interpolation, antialias)
    raise ValueError(
        f"match={match!r} is not known; use 'torchvision', 'pillow', a release from 'pillow-10.4' to 'pillow-13.0', "
        "'opencv' or, for nearest, 'skimage'"
    )


def in_linear_light(convention: Convention) -> Convention:
    """Return a filter of torchvision's or Pillow's with its windows, and floats for everything else."""
    return Convention(convention.rule, lib.RF_LINEAR_LIGHT)
