"""One peer's way to resize with one filter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from struct import Struct
from typing import NamedTuple

from resizefast._engine.native import lib
from resizefast._engine.requests import Resampling
from resizefast._engine.weights import UNCHANGED, Weights, weights

NEAREST_NAMES = ("nearest", "nearest-exact")
INTERPOLATIONS = (*NEAREST_NAMES, "box", "bilinear", "hamming", "bicubic", "lanczos", "mks2013", "mks2021")
AREA = "area"  # only OpenCV has it

_PICKING_RULES = range(lib.RF_PICK_RUNNING_SUM, lib.RF_CV_LINEAR)
_PICKS, _VERTICAL_FIRST = lib.RF_PICKS, lib.RF_VERTICAL_FIRST
_FLOAT = Struct("f")


class Box(NamedTuple):
    """Pillow's part of an image to resize, in fractions of pixels."""

    left: float
    top: float
    right: float
    bottom: float


def in_float32(value: float) -> float:
    return _FLOAT.unpack(_FLOAT.pack(value))[0]


def filter_for(interpolation: str, labels: str | None) -> str:
    """Masks and palettes hold labels, which cannot be blended. `labels` names the nearest that they take instead."""
    return interpolation if labels is None or interpolation in NEAREST_NAMES else labels


@dataclass(frozen=True, slots=True, eq=False)  # as a key, its identity is the quickest to hash
class Convention:
    rule: int  # an rf_rule
    options: int = 0
    # These take the height, the width, the new height and the new width.
    goes_vertical_first: Callable[[int, int, int, int], bool] | None = None
    # For a peer that has several kernels. It also takes whether the source is dense_channels_last.
    rule_for: Callable[[int, int, int, int, bool], int] | None = None
    multiplies_to_scale: bool = False  # its pipelines make floats with float32(1/255), and not by dividing
    # What serves a source in its place, by the name of the source's sample. None leaves that sample to the peer.
    by_sample: Mapping[str, "Convention | None"] = field(default_factory=dict)

    @property
    def picks(self) -> bool:
        return self.rule in _PICKING_RULES

    def serving(self, sample: str) -> "Convention | None":
        """Unless `by_sample` says otherwise, filters serve bytes, and picks serve anything."""
        return self.by_sample.get(sample, self if sample == "uint8" or self.picks else None)

    def resampling(
        self, height: int, width: int, new_height: int, new_width: int, channels: int, dense_channels_last: bool
    ) -> Resampling:
        """Resize a whole image. An axis that keeps its length is left alone."""
        sizes = height, width, new_height, new_width
        rule = self.rule_for(*sizes, dense_channels_last) if self.rule_for else self.rule
        down = UNCHANGED if new_height == height else weights(rule, self.options, height, new_height, 0, height)
        across = UNCHANGED if new_width == width else weights(rule, self.options, width, new_width, 0, width)
        return Resampling(down, across, self._flags(*sizes))

    def box_resampling(self, height: int, width: int, new_height: int, new_width: int, box: Box) -> Resampling:
        """Resize a box that lies inside the image. Windows reach past it, up to the image's edge."""
        down = self._box_weights(height, new_height, box.top, box.bottom)
        across = self._box_weights(width, new_width, box.left, box.right)
        return Resampling(down, across, self._flags(height, width, new_height, new_width))

    def _flags(self, *sizes: int) -> int:
        if self.picks:
            return _PICKS
        return _VERTICAL_FIRST if self.goes_vertical_first and self.goes_vertical_first(*sizes) else 0

    def _box_weights(self, length: int, new_length: int, start: float, end: float) -> Weights:
        start, end = in_float32(start), in_float32(end)  # as Pillow keeps a box
        if new_length == length and start == 0 and end == length:
            return UNCHANGED
        return weights(self.rule, self.options, length, new_length, start, in_float32(end - start))


def rule_named(rules: dict[str, int], interpolation: str, peer: str) -> int:
    if interpolation not in rules:
        raise ValueError(
            f"{peer} has no interpolation={interpolation!r}; use one of {', '.join(rules)}, or another match"
        )
    return rules[interpolation]
