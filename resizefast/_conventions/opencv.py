"""How OpenCV's x86-64 wheels resize uint8. Which algorithm a filter means depends on both factors."""

import sys
from dataclasses import dataclass

from resizefast._conventions.convention import AREA, NEAREST_NAMES, Convention, rule_named
from resizefast._engine.native import lib
from resizefast._engine.requests import Resampling
from resizefast._engine.weights import weights

RULES = {
    "nearest": lib.RF_PICK_CORNER_INVERSE,
    "nearest-exact": lib.RF_PICK_RUNNING_SUM,
    "bilinear": lib.RF_CV_LINEAR,
    AREA: lib.RF_CV_AREA,
    "lanczos": lib.RF_CV_LANCZOS4,
}


def _cell(factor: float) -> int:
    """Return the whole number by which a factor shrinks, or 0."""
    scale = 1 / factor
    return round(scale) if abs(scale - round(scale)) < sys.float_info.epsilon else 0


def _rule_at(rule: int, down: float, across: float, channels: int) -> int:
    cells = _cell(down), _cell(across)
    is_halved = cells == (2, 2) and (rule == lib.RF_CV_LINEAR or (rule == lib.RF_CV_LINEAR_EXACT and channels != 2))
    if rule != lib.RF_CV_AREA and not is_halved:
        return rule
    if down > 1 or across > 1:
        return lib.RF_CV_AREA_GROWING
    if not all(cells):
        return lib.RF_CV_AREA
    return lib.RF_CV_HALVES if cells == (2, 2) and channels in (1, 3, 4) else lib.RF_CV_CELLS


@dataclass(frozen=True, slots=True, eq=False)
class OpenCV(Convention):
    factors: tuple[float, float] | None = None  # fy and fx, which then stand for the ratios of the sizes

    def resampling(
        self, height: int, width: int, new_height: int, new_width: int, channels: int, dense_channels_last: bool
    ) -> Resampling:
        """An axis that keeps its length still goes through the arithmetic."""
        down, across = self.factors or (new_height / height, new_width / width)
        rule = _rule_at(self.rule, down, across, channels)
        return Resampling(
            weights(rule, lib.RF_BY_FACTOR, height, new_height, 0, down),
            weights(rule, lib.RF_BY_FACTOR, width, new_width, 0, across),
            lib.RF_PICKS if self.picks else 0,
        )


def convention(interpolation: str, antialias: bool) -> Convention:
    if interpolation == "bicubic":
        raise ValueError(
            "match='opencv' has no interpolation='bicubic', as OpenCV's own bytes depend on Intel's IPP and the CPU; "
            "drop match for the same filter with antialias=False, rounded as torchvision does"
        )
    rule = rule_named(RULES, interpolation, "match='opencv'")
    if antialias and interpolation not in (*NEAREST_NAMES, AREA):
        raise ValueError(
            f"OpenCV's {interpolation} does not antialias; pass antialias=False, or interpolation='area', or drop match"
        )
    return OpenCV(rule)
