"""The command line."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal

from resizefast._cli.formats import FORMATS, Format, named_by
from resizefast._cli.job import Settings
from resizefast._conventions import INTERPOLATIONS
from resizefast._engine.view import MAX_SIDE
from resizefast._version import VERSION

DEFAULT_MAX_PIXELS = 200_000_000


@dataclass(frozen=True)
class Options:
    source: str
    target: str
    settings: Settings
    max_pixels: int
    jobs: int | None
    copy_others: bool
    overwrite: bool
    prune: bool
    source_moved: bool
    ray: str | None


def parse(argv: Sequence[str] | None) -> Options:
    parser = _parser()
    given = parser.parse_args(argv)
    if not (given.source and given.target):
        parser.error("SOURCE and TARGET must not be empty; the current folder is '.'")
    if given.ray == "":
        parser.error("--ray needs an address, such as 'auto' or HOST:6379")
    if given.size is None and given.max_size is None:
        parser.error("give --size, --max-size or both")
    if given.size is not None and given.max_size is not None:
        if isinstance(given.size, tuple):
            parser.error("--size HxW fixes both sides; leave out --max-size, or give --size the shorter side")
        if isinstance(given.size, int) and given.max_size <= given.size:
            parser.error(f"--max-size {given.max_size} limits the longer side, so it must exceed --size {given.size}")
    if given.linear_light and given.draft:
        parser.error("--draft shrinks a JPEG before its light can be made linear; leave out that or --linear-light")
    given.settings = Settings(**{field.name: getattr(given, field.name) for field in fields(Settings)})
    return Options(**{field.name: getattr(given, field.name) for field in fields(Options)})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="resizefast",
        usage="%(prog)s SOURCE TARGET --size SIZE [options]",
        description="Resize an image, or a tree of images, to the pixels that Pillow gives. Run it again to resume.",
        epilog="Exit status: 0 all done, 1 some files failed, 2 bad usage, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("source", metavar="SOURCE", help="an image or a folder; never written to")
    add("target", metavar="TARGET", help="the file or folder to write")
    add("--size", type=_size, help="the shorter side (256), height and width (224x320), or a share of both (50%%)")
    add("--max-size", type=_number(MAX_SIDE), metavar="N", help="the most that the longer side may be")
    add(
        "--interpolation",
        type=str.lower,
        choices=INTERPOLATIONS,
        metavar="NAME",
        help="one of %(choices)s (default: lanczos; nearest for palette images). nearest keeps a label map's values",
    )
    add("--linear-light", action="store_true", help="filter in linear light, so fine detail keeps its brightness")
    add("--no-enlarge", action="store_true", help="never make a side longer")
    add("--no-orient", action="store_true", help="resize the pixels as they are stored, whatever EXIF says")
    add("--format", type=_format, metavar="NAME", help=f"one of {', '.join(FORMATS)} (default: each source's own)")
    add("--quality", type=_number(100), default=95, metavar="N", help="of lossy formats, 1 to 100 (default: 95)")
    add("--draft", action="store_true", help="decode large JPEGs at a reduced scale: faster, but other pixels")
    add(
        "--max-pixels",
        type=_number(1 << 40),
        default=DEFAULT_MAX_PIXELS,
        metavar="N",
        help="fail a source or a result that has more pixels (default: %(default)s)",
    )
    add("--jobs", type=_number(4096), metavar="N", help="worker processes (default: the usable cores)")
    add("--copy-others", action="store_true", help="copy the files that are no images, such as labels, unchanged")
    add("--overwrite", action="store_true", help="redo every result, also with other settings or from another source")
    add("--prune", action="store_true", help="remove the results whose source is gone")
    add("--source-moved", action="store_true", help="SOURCE is the folder that TARGET was made from, in a new place")
    add("--ray", metavar="ADDRESS", help="run on this Ray cluster, whose nodes all see SOURCE and TARGET")
    add("--version", action="version", version=f"resizefast {VERSION}")
    return parser


def _number(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,20}", text) or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"expected a whole number from 1 to {most}, got {text!r}")
        return int(text)

    return number


def _size(text: str) -> int | tuple[int, int] | str:
    if re.fullmatch(r"([0-9]{1,4}(\.[0-9]{0,8})?|\.[0-9]{1,8})%", text) and float(text[:-1]):
        return f"{Decimal(text[:-1]).normalize():f}%"  # one spelling, since it is recorded
    side = _number(MAX_SIDE)
    height, cross, width = text.lower().partition("x")
    try:
        return (side(height), side(width)) if cross else side(height)
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(
            f"expected the shorter side (256) or HxW (224x320), each from 1 to {MAX_SIDE}, or a percentage (50%), "
            f"got {text!r}"
        ) from None


def _format(text: str) -> str:
    known = FORMATS.get(text.lower()) or named_by(f"image.{text}")
    if not isinstance(known, Format):
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(FORMATS)}, got {text!r}")
    return known.name
