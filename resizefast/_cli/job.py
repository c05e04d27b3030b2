"""The plain data that the parts of the command exchange. All of it pickles."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class UsageError(Exception):
    """The run is refused before any image is written."""


class Halt(Exception):
    """Every further file would fail in the same way, so the run ends."""


@dataclass(frozen=True)
class Settings:
    """All that decides a result's bytes. The field names are those of the flags, and are stored in the target."""

    size: int | tuple[int, int] | None
    max_size: int | None
    interpolation: str
    no_enlarge: bool
    format: str | None
    quality: int
    draft: bool


@dataclass(frozen=True)
class Job:
    """What a worker needs to know beside its files."""

    settings: Settings
    max_pixels: int
    staging: str


class Task(NamedTuple):
    source: str
    target: str


class Status(Enum):
    RESIZED = "resized"
    UP_TO_DATE = "already done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Outcome(NamedTuple):
    source: str
    status: Status
    messages: tuple[str, ...] = ()


Batch = list[Task]
# A batch with its outcomes, or with None if its worker died.
Finished = tuple[Batch, list[Outcome] | None]
