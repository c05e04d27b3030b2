"""The plain data that the parts of the command exchange. All of it pickles."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

# The command's own files in a target all start so.
OWN_PREFIX = ".resizefast"
RECORD, LEDGER, WORKSPACE = f"{OWN_PREFIX}.json", f"{OWN_PREFIX}.db", f"{OWN_PREFIX}-partial"
# What file managers put into folders.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
ANY_IMAGE = b"any image"


class UsageError(Exception):
    """The run is refused before any image is written."""


class Halt(Exception):
    """Every further file would fail in the same way, so the run ends."""


@dataclass(frozen=True)
class Settings:
    """All that decides a result's bytes. The field names are those of the flags, and are stored in the target.

    A new field needs a default that means what the command did without it: older records are read with that.
    """

    size: int | tuple[int, int] | str | None  # a string is a percentage
    max_size: int | None
    interpolation: str | None  # None is nearest for palette images, and lanczos for the others
    no_enlarge: bool
    format: str | None
    quality: int
    draft: bool
    no_orient: bool = False
    linear_light: bool = False

    @property
    def nearest(self) -> bool:
        return self.interpolation in ("nearest", "nearest-exact")


@dataclass(frozen=True)
class Job:
    """What a worker needs to know beside its files."""

    settings: Settings
    max_pixels: int
    staging: str


class Task(NamedTuple):
    source: str  # a path. The next two are relative to the source and the target folder, with forward slashes
    name: str  # also that of a copy
    result: str
    copy: bool = False  # whether to copy the file if it is no image
    known: bytes | None = None  # the digest of a source that needs no new result, or ANY_IMAGE


class Status(Enum):
    RESIZED = "resized"
    COPIED = "copied"
    UP_TO_DATE = "already done"
    SKIPPED = "skipped"
    FAILED = "failed"

    __hash__ = object.__hash__  # Enum's own is written in Python, and each file is counted


class Work(NamedTuple):
    """What a worker has read, and what it has left in the staging folder."""

    source_stamp: int
    source_digest: bytes
    source_mode: int
    staged: str = ""
    stamp: int = 0
    digest: bytes = b""


class Outcome(NamedTuple):
    source: str
    status: Status
    messages: tuple[str, ...] = ()
    work: Work | None = None


Batch = list[Task]
# A batch with its outcomes, or with None if its worker died.
Finished = tuple[Batch, list[Outcome] | None]
