"""What the user sees: a progress bar, a line for each file in trouble, and the summary."""

import sys
from collections import Counter
from typing import Any

from resizefast._cli.formats import suffix_of
from resizefast._cli.job import Outcome, Status

_KINDS_COUNTED = 100
_SHOWN = 5


def printable(text: str) -> str:
    """A file's name may hold line breaks, terminal escapes or bytes of no encoding."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class _Tally:
    """Counts things, and the commonest kinds of them."""

    def __init__(self) -> None:
        self.total = 0
        self._kinds: Counter[str] = Counter()

    def add(self, kind: str) -> None:
        self.total += 1
        if kind in self._kinds or len(self._kinds) < _KINDS_COUNTED:
            self._kinds[kind] += 1

    def __str__(self) -> str:
        commonest = [f"{count} {kind}" for kind, count in self._kinds.most_common(_SHOWN)]
        return f" ({printable(', '.join(commonest))}{', ...' * (len(self._kinds) > _SHOWN)})" if commonest else ""


class Report:
    def __init__(self) -> None:
        self.counts: Counter[Status] = Counter()
        self._warned: Counter[Status] = Counter()
        self._skipped, self._folders_left_out = _Tally(), _Tally()
        self._left_over = self._removed = 0
        self._bar: Any = None

    def start(self, total: int) -> None:
        if sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # workers are forked, which is only safe with no thread running
            self._bar = tqdm(total=total, unit="file", dynamic_ncols=True, miniters=1, smoothing=0.05)

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.status] += 1
        if outcome.messages:
            failed = outcome.status is Status.FAILED
            self._warned[outcome.status] += not failed
            for message in outcome.messages:
                self.say(f"{'failed' if failed else 'warning'}: {outcome.source}: {message}")
        if outcome.status is Status.SKIPPED:
            self._skipped.add(suffix_of(outcome.source) or "no suffix")
        if self._bar is not None:
            self._bar.update()

    def leave_out(self, folder: str) -> None:
        self._folders_left_out.add(folder)

    def add_left_over(self, path: str) -> None:
        self._left_over += 1
        if self._left_over <= _SHOWN:
            self.say(f"warning: {path} is left over: its source is gone or has another result; --prune removes it")

    def add_pruned(self, path: str, removed: bool) -> None:
        self._removed += removed
        if not removed:
            self.say(f"warning: {path} is left over, but has been edited, and is kept")

    def say(self, message: str) -> None:
        write = print if self._bar is None else self._bar.write
        write(f"resizefast: {printable(message)}", file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def summary(self, seconds: float) -> str:
        parts = []
        for status in Status:
            if self.counts[status] or status is not Status.COPIED:
                warned = f" ({self._warned[status]} with warnings)" if self._warned[status] else ""
                kinds = self._skipped if status is Status.SKIPPED else ""
                parts.append(f"{self.counts[status]} {status.value}{warned}{kinds}")
        if folders := self._folders_left_out.total:
            parts.append(f"{folders} folder{'s' * (folders > 1)} left out{self._folders_left_out}")
        if self._left_over:
            parts.append(f"{self._left_over} left over")
        if self._removed:
            parts.append(f"{self._removed} removed")
        encoding = sys.stdout.encoding or "ascii"
        return f"{', '.join(parts)} in {seconds:.1f} s".encode(encoding, "backslashreplace").decode(encoding)
