"""What the user sees: a progress bar, a line for each file in trouble, and the summary."""

import sys
from collections import Counter
from typing import Any

from resizefast._cli.formats import suffix_of
from resizefast._cli.job import Outcome, Status

_SUFFIXES_COUNTED = 100
_SUFFIXES_SHOWN = 5


def printable(text: str) -> str:
    """A file's name may hold line breaks, terminal escapes or bytes of no encoding."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Report:
    def __init__(self) -> None:
        self.counts: Counter[Status] = Counter()
        self._warned = 0
        self._skipped_suffixes: Counter[str] = Counter()
        self._bar: Any = None

    def start(self, total: int) -> None:
        if sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # workers are forked, which is only safe with no thread running
            self._bar = tqdm(total=total, unit="file", dynamic_ncols=True, miniters=1, smoothing=0.05)

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.status] += 1
        failed = outcome.status is Status.FAILED
        for message in outcome.messages:
            self.say(f"{'failed' if failed else 'warning'}: {outcome.source}: {message}")
        if outcome.messages and not failed:
            self._warned += 1
        if outcome.status is Status.SKIPPED:
            suffix = suffix_of(outcome.source) or "no suffix"
            if suffix in self._skipped_suffixes or len(self._skipped_suffixes) < _SUFFIXES_COUNTED:
                self._skipped_suffixes[suffix] += 1
        if self._bar is not None:
            self._bar.update()

    def say(self, message: str) -> None:
        write = print if self._bar is None else self._bar.write
        write(f"resizefast: {printable(message)}", file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def summary(self, seconds: float) -> str:
        parts = {status: f"{self.counts[status]} {status.value}" for status in Status}
        if self._warned:
            parts[Status.RESIZED] += f" ({self._warned} with warnings)"
        if self._skipped_suffixes:
            commonest = [f"{count} {suffix}" for suffix, count in self._skipped_suffixes.most_common(_SUFFIXES_SHOWN)]
            more = ", ..." if len(self._skipped_suffixes) > _SUFFIXES_SHOWN else ""
            parts[Status.SKIPPED] += f" ({printable(', '.join(commonest))}{more})"
        encoding = sys.stdout.encoding or "ascii"
        return f"{', '.join(parts.values())} in {seconds:.1f} s".encode(encoding, "backslashreplace").decode(encoding)
