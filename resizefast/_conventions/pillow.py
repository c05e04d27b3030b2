"""How each release of Pillow resizes."""

import re
from collections.abc import Collection

from resizefast._conventions.convention import NEAREST_NAMES, Convention, rule_named
from resizefast._engine.native import lib

Release = tuple[int, int]

NEWEST: Release = (13, 0)
RELEASES = ((10, 4), *((major, minor) for major in (11, 12) for minor in range(4)), NEWEST)
RADII = {"box": 0.5, "bilinear": 1, "hamming": 1, "bicubic": 2, "lanczos": 3, "mks2013": 2.5, "mks2021": 4.5}
_WORD_MODES = ("I;16", "I;16B", "I;16N")  # their nearest has a rule of its own, which arrays do not get
DEEP_SAMPLES = (*_WORD_MODES, "uint16", "int32", "float32")

_RULES = {
    **dict.fromkeys(NEAREST_NAMES, lib.RF_PICK_RUNNING_SUM),
    "box": lib.RF_BOX,
    "bilinear": lib.RF_TRIANGLE,
    "hamming": lib.RF_HAMMING,
    "bicubic": lib.RF_CUBIC,
    "lanczos": lib.RF_LANCZOS,
}
_RULES_FROM_13 = {**_RULES, "mks2013": lib.RF_MKS2013, "mks2021": lib.RF_MKS2021}


def _when_very_tall(height: int, width: int, new_height: int, new_width: int) -> bool:
    return height > 100 * width and new_height < height


def _when_more_rows_go(height: int, width: int, new_height: int, new_width: int) -> bool:
    return height > new_height and height - new_height > 2 * (width - new_width)


def convention(
    release: Release,
    interpolation: str,
    antialias: bool = True,
    fused: bool = False,
    samples: Collection[str] = DEEP_SAMPLES,
) -> Convention:
    """`fused` is for builds that fuse multiply-adds, as Arm's do. It filters bytes, and these deep `samples`."""
    name = "Pillow {}.{}".format(*release)
    rule = rule_named(_RULES_FROM_13 if release >= (13, 0) else _RULES, interpolation, name)
    if interpolation in NEAREST_NAMES:
        for_words = Convention(lib.RF_PICK_CENTRE_PRODUCT) if "I;16" in samples else None
        return Convention(rule, by_sample=dict.fromkeys(_WORD_MODES, for_words))
    if not antialias:
        raise ValueError(f"{name} always antialiases; drop antialias=False, or pass match='torchvision'")
    order = _when_more_rows_go if release >= (13, 0) else _when_very_tall if release >= (12, 2) else None
    deep = dict.fromkeys(samples, Convention(rule, lib.RF_DEEP_SAMPLES, order))
    return Convention(rule, lib.RF_WEIGHTS_22_BIT | (lib.RF_FUSED_CENTRES if fused else 0), order, by_sample=deep)


def release_named(match: str) -> Release | None:
    """Return the known release that a name such as "pillow-12.3" means."""
    found = re.fullmatch(r"pillow-([0-9]{1,3})(?:\.([0-9]{1,3}))?", match)
    release = (int(found[1]), int(found[2] or 0)) if found else None
    return release if release in RELEASES else None
