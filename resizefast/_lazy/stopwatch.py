"""Lets explain() tell a pass over the pixels from the step that happens to set it off."""

from collections import Counter
from contextvars import ContextVar


class Stopwatch:
    def __init__(self, fuses: bool) -> None:
        self.fuses = fuses  # otherwise every step runs as its library wrote it
        self.steps: Counter[str] = Counter()  # in nanoseconds, as is the next
        self.passes = 0


running: ContextVar[Stopwatch | None] = ContextVar("running", default=None)
