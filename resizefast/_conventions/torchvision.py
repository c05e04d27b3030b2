"""How torchvision's v2 resizes uint8 tensors."""

from resizefast._conventions.convention import Convention, rule_named
from resizefast._engine.native import lib

_PICKS = {"nearest": lib.RF_PICK_CORNER_FLOAT, "nearest-exact": lib.RF_PICK_CENTRE_FLOAT}
RULES = {**_PICKS, "bilinear": lib.RF_TRIANGLE, "bicubic": lib.RF_CUBIC_EXPANDED, "lanczos": lib.RF_LANCZOS}
_ALIASED_RULES = {**_PICKS, "bilinear": lib.RF_TWO_POINT, "bicubic": lib.RF_FOUR_POINT}


def _centre_picks(height: int, width: int, new_height: int, new_width: int, dense_channels_last: bool) -> int:
    """torch has two kernels for nearest-exact, and they break exact ties differently."""
    is_plain = dense_channels_last or new_height + new_width <= 128
    return lib.RF_PICK_CENTRE_FLOAT if is_plain else lib.RF_PICK_CENTRE_FLOAT_SHIFTED


def convention(interpolation: str, antialias: bool) -> Convention:
    rules, peer = (RULES, "torchvision") if antialias else (_ALIASED_RULES, "torchvision with antialias=False")
    rule_for = _centre_picks if interpolation == "nearest-exact" else None
    return Convention(rule_named(rules, interpolation, peer), rule_for=rule_for, multiplies_to_scale=True)
