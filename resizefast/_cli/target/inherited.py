"""Results under a record of version 1, which has no ledger. Only their times and sizes can tell about them."""

import os
import stat
import warnings
from typing import Any

from PIL import Image

from resizefast._cli.formats import HEADER_BYTES, Format, identify
from resizefast._cli.images.convert import missing_codec


def is_done(source: str, result: str, record: dict[str, Any]) -> bool:
    """The rule of the release that wrote them. A source with a later ctime may have been moved there since."""
    try:
        made, read = os.stat(result), os.stat(source)
    except OSError:
        return False
    is_whole = made.st_size > 0 and stat.S_ISREG(made.st_mode)
    is_newer = made.st_mtime_ns >= read.st_mtime_ns and made.st_ctime_ns >= read.st_ctime_ns
    return is_whole and is_newer and _written(made) >= record["valid_from_ns"]


def is_ours(source: str, result: str, record: dict[str, Any]) -> bool:
    """Whether it has a size that the settings give, or an interrupted --overwrite was about to replace it."""
    if max(_written(os.stat(result)), os.stat(source).st_ctime_ns) < record["valid_from_ns"]:
        return True
    if (shape := _shape(result)) is None:
        return False
    size, longest, no_enlarge = (record["settings"].get(name) for name in ("size", "max_size", "no_enlarge"))
    fixes_both = isinstance(size, list)
    sides = zip(shape, size, strict=True) if fixes_both else zip(sorted(shape), (size, longest), strict=True)
    spare = [limit - side for side, limit in sides if limit]
    return min(spare) >= 0 and (no_enlarge or (max(spare) if fixes_both else min(spare)) == 0)


def _written(status: os.stat_result) -> int:
    """The mtime is in the future if the source's was. The ctime never is, but means creation on Windows."""
    return status.st_mtime_ns if os.name == "nt" else min(status.st_mtime_ns, status.st_ctime_ns)


def _shape(path: str) -> tuple[int, int] | None:
    try:
        with open(path, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            kind = identify(path, file.read(HEADER_BYTES))
            if isinstance(kind, Format) and not missing_codec(kind):
                return Image.open(file, formats=[kind.name]).size[::-1]
    except Exception:  # readers raise nearly anything on damaged input
        pass
    return None
