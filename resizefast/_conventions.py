"""What each peer and release computes, as data for the engine."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct

from resizefast._engine import axes
from resizefast._engine.axes import UNCHANGED
from resizefast._engine.native import lib
from resizefast._engine.resample import PICKS, VERTICAL_FIRST, Plan

Release = tuple[int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom

OLDEST_PILLOW: Release = (10, 4)
NEWEST_PILLOW: Release = (13, 0)
PILLOW_RELEASES = (OLDEST_PILLOW, *((major, minor) for major in (11, 12) for minor in range(4)), NEWEST_PILLOW)

NEAREST_NAMES = ("nearest", "nearest-exact")
INTERPOLATIONS = (*NEAREST_NAMES, "box", "bilinear", "hamming", "bicubic", "lanczos", "mks2013", "mks2021")

_PILLOW_RULES = {
    **dict.fromkeys(NEAREST_NAMES, lib.RF_PICK_RUNNING_SUM),
    "box": lib.RF_BOX,
    "bilinear": lib.RF_TRIANGLE,
    "hamming": lib.RF_HAMMING,
    "bicubic": lib.RF_CUBIC,
    "lanczos": lib.RF_LANCZOS,
}
_PILLOW_13_RULES = {**_PILLOW_RULES, "mks2013": lib.RF_MKS2013, "mks2021": lib.RF_MKS2021}
_CENTRE_PICKS = lib.RF_PICK_CENTRE_FLOAT
_TORCHVISION_PICKS = {"nearest": lib.RF_PICK_CORNER_FLOAT, "nearest-exact": _CENTRE_PICKS}
_TORCHVISION_RULES = {
    True: {
        **_TORCHVISION_PICKS,
        "bilinear": lib.RF_TRIANGLE,
        "bicubic": lib.RF_CUBIC_EXPANDED,
        "lanczos": lib.RF_LANCZOS,
    },
    False: {**_TORCHVISION_PICKS, "bilinear": lib.RF_TWO_POINT, "bicubic": lib.RF_FOUR_POINT},
}
_NEAREST_ONLY = {
    "opencv": {"nearest": lib.RF_PICK_CORNER_INVERSE, "nearest-exact": lib.RF_PICK_RUNNING_SUM},
    "skimage": dict.fromkeys(NEAREST_NAMES, lib.RF_PICK_CENTRE_DOUBLE),
}

_FLOATS = Struct("2f")


def _when_very_tall(height: int, width: int, new_height: int, new_width: int) -> bool:
    return height > 100 * width and new_height < height


def _when_more_rows_go(height: int, width: int, new_height: int, new_width: int) -> bool:
    return height > new_height and height - new_height > 2 * (width - new_width)


@dataclass(frozen=True, slots=True, eq=False)  # as a key, its identity is the quickest to hash
class Convention:
    """One peer's way to resize with one filter."""

    rule: int
    options: int = 0
    flags: int = 0
    goes_vertical_first: Callable[[int, int, int, int], bool] | None = None

    def plan(self, height: int, width: int, new_height: int, new_width: int, wide_pixels: bool = False) -> Plan:
        """Plan the resize of a whole image. An axis that keeps its length is left alone.

        `wide_pixels` is for a dense channels-last source of over 3 channels. Like the size of the result, it decides
        which of torch's two nearest-exact kernels runs, and they break exact ties differently.
        """
        rule, options, flags, order = self.rule, self.options, self.flags, self.goes_vertical_first
        if rule == _CENTRE_PICKS and new_height + new_width > 128 and not wide_pixels:
            rule = lib.RF_PICK_CENTRE_FLOAT_SHIFTED
        down = across = UNCHANGED
        if new_height != height:
            key = (rule, options, height, new_height, 0, height)
            down = axes.cached(key) or axes.build(key)
        if new_width != width:
            key = (rule, options, width, new_width, 0, width)
            across = axes.cached(key) or axes.build(key)
        if order and order(height, width, new_height, new_width):
            flags |= VERTICAL_FIRST
        return down, across, flags

    def plan_box(self, height: int, width: int, new_height: int, new_width: int, box: Box) -> Plan:
        """Plan the resize of a box that lies inside the image. Windows reach past it, up to the image's edge."""
        order = self.goes_vertical_first
        flags = self.flags | (VERTICAL_FIRST if order and order(height, width, new_height, new_width) else 0)
        return self._axis(height, new_height, box[1], box[3]), self._axis(width, new_width, box[0], box[2]), flags

    def _axis(self, length: int, new_length: int, start: float, end: float) -> axes.Axis:
        start, end = _FLOATS.unpack(_FLOATS.pack(start, end))  # Pillow keeps a box in float32
        if new_length == length and start == 0 and end == length:
            return UNCHANGED
        extent = _FLOATS.unpack(_FLOATS.pack(end - start, 0))[0]
        key = (self.rule, self.options, length, new_length, start, extent)
        return axes.cached(key) or axes.build(key)


def _rule(rules: dict[str, int], interpolation: str, peer: str) -> int:
    if interpolation not in rules:
        raise ValueError(
            f"{peer} has no interpolation={interpolation!r}; use one of {', '.join(rules)}, or another match"
        )
    return rules[interpolation]


def pillow(release: Release, interpolation: str, antialias: bool = True, fused: bool = False) -> Convention:
    """Return what a Pillow release computes; `fused` is for builds that fuse multiply-adds, as Arm's do."""
    name = f"Pillow {release[0]}.{release[1]}"
    rule = _rule(_PILLOW_13_RULES if release >= (13, 0) else _PILLOW_RULES, interpolation, name)
    if interpolation in NEAREST_NAMES:
        return Convention(rule, flags=PICKS)
    if not antialias:
        raise ValueError(f"{name} always antialiases; drop antialias=False, or pass match='torchvision'")
    order = _when_more_rows_go if release >= (13, 0) else _when_very_tall if release >= (12, 2) else None
    return Convention(rule, lib.RF_WEIGHTS_22_BIT | (lib.RF_FUSED_CENTRES if fused else 0), 0, order)


def torchvision(interpolation: str, antialias: bool) -> Convention:
    """Return what torchvision's v2 computes on uint8 tensors."""
    peer = "torchvision" if antialias else "torchvision with antialias=False"
    rule = _rule(_TORCHVISION_RULES[antialias], interpolation, peer)
    return Convention(rule, flags=PICKS if interpolation in NEAREST_NAMES else 0)


def torchvision_has(interpolation: str) -> bool:
    return interpolation in _TORCHVISION_RULES[True]


def pillow_release(match: str) -> Release | None:
    """Return the known release that a name such as "pillow-12.3" means."""
    found = re.fullmatch(r"pillow-([0-9]{1,3})(?:\.([0-9]{1,3}))?", match)
    release = (int(found[1]), int(found[2] or 0)) if found else None
    return release if release in PILLOW_RELEASES else None


def named(match: str, interpolation: str, antialias: bool) -> Convention:
    """Return the convention of any `match` but "pillow", which depends on what is installed."""
    if match == "torchvision":
        return torchvision(interpolation, antialias)
    if match in _NEAREST_ONLY:
        return Convention(_rule(_NEAREST_ONLY[match], interpolation, f"match={match!r}"), flags=PICKS)
    if release := pillow_release(match):
        return pillow(release, interpolation, antialias)
    raise ValueError(
        f"match={match!r} is not known; use 'torchvision', 'pillow', a release from 'pillow-10.4' to 'pillow-13.0', "
        "or, for nearest, 'opencv' or 'skimage'"
    )
