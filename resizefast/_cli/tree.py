"""Which file of a source tree goes where. The tree is streamed: no list of its files is ever held."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from resizefast._cli.formats import HEADER_BYTES, identify, renamed
from resizefast._cli.job import Outcome, Status, Task, UsageError
from resizefast._cli.target import RECORD, WORKSPACE


def is_same(one: str | Path, other: str | Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def _is_within(path: str, folder: str) -> bool:
    real = Path(os.path.realpath(path))
    return any(is_same(ancestor, folder) for ancestor in (real, *real.parents))


class Tree:
    def __init__(self, source: str, target: str, format_name: str | None) -> None:
        if is_same(source, target):
            raise UsageError("the target is the source, and sources are never written to; choose another folder")
        if os.path.exists(target) and not os.path.isdir(target):
            raise UsageError(f"the source is a folder, but the target {target} is a file; choose a folder")
        if _is_within(source, target):
            raise UsageError("the source lies inside the target, where it could be overwritten; choose another target")
        self._source, self._target, self._format_name = source, target, format_name

    def survey(self) -> int:
        """Counts the files. It also meets any link that `_folders` refuses, before anything is written."""
        return sum(1 for folder, _ in self._folders() for _ in self._files(folder))

    def tasks(self, ignores_case: bool) -> Iterator[Task | Outcome]:
        """A task for each file, or its outcome if that is plain already."""
        for folder, mirror in self._folders():
            items = (
                Task(item.path, os.path.join(mirror, renamed(item.name, self._format_name)))
                if isinstance(item, os.DirEntry)
                else item
                for item in self._files(folder)
            )
            if self._format_name is None and not ignores_case:
                yield from items
            else:
                yield from self._without_clashes(folder, items, ignores_case)

    def _folders(self) -> Iterator[tuple[str, str]]:
        """Each folder with its mirror. Links are followed, unless they lead in a circle."""
        waiting: list[tuple[str, str, tuple[str, ...]]] = [(self._source, self._target, ())]
        while waiting:
            folder, mirror, ancestors = waiting.pop()
            real = os.path.realpath(folder)
            if real in ancestors or is_same(folder, self._target):
                continue
            if ancestors and os.path.islink(mirror):
                raise UsageError(f"{mirror} is a link, through which a source could be overwritten; remove it")
            yield folder, mirror
            try:
                with os.scandir(folder) as entries:
                    names = [entry.name for entry in entries if self._leads_to_folder(entry)]
            except OSError:
                continue  # `_files` reports it
            for name in sorted(set(names) - {WORKSPACE}, reverse=True):
                waiting.append((os.path.join(folder, name), os.path.join(mirror, name), (*ancestors, real)))

    def _leads_to_folder(self, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink() and not is_same(entry.path, self._target) and _is_within(entry.path, self._target):
            raise UsageError(f"the source {entry.path} is a link into the target; choose another target")
        return _is_folder(entry)

    def _files(self, folder: str) -> Iterator[os.DirEntry[str] | Outcome]:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name == RECORD or _is_folder(entry):
                        continue
                    if entry.is_symlink() and not os.path.exists(entry.path):
                        yield Outcome(entry.path, Status.FAILED, ("a link that leads nowhere",))
                    elif entry.is_file():
                        yield entry
                    else:
                        yield Outcome(entry.path, Status.SKIPPED)  # reading a pipe or a device could block for ever
        except OSError as error:
            yield Outcome(folder, Status.FAILED, (f"cannot list this folder: {error.strerror}",))

    def _without_clashes(
        self, folder: str, items: Iterator[Task | Outcome], ignores_case: bool
    ) -> Iterator[Task | Outcome]:
        """Fails all images of a folder that share a target. A first pass finds the suspects, at 8 bytes a file."""

        def key(name: str) -> str:
            return unicodedata.normalize("NFC", name).casefold() if ignores_case else name

        names = (renamed(item.name, self._format_name) for item in self._files(folder) if isinstance(item, os.DirEntry))
        hashes = np.fromiter((hash(key(name)) for name in names), np.int64)
        hashes.sort()
        repeated = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        suspects = defaultdict(list)
        for item in items:
            if isinstance(item, Task) and hash(name := key(os.path.basename(item.target))) in repeated:
                if _is_image(item.source):
                    suspects[name].append(item)
                else:
                    yield Outcome(item.source, Status.SKIPPED)
            else:
                yield item
        for rivals in suspects.values():
            for task in rivals:
                others = " and ".join(rival.source for rival in rivals if rival is not task)
                message = f"it would share the target {task.target} with {others}; rename one of them"
                yield Outcome(task.source, Status.FAILED, (message,)) if others else task


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _is_image(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return identify(path, file.read(HEADER_BYTES)) is not None
    except OSError:
        return True  # it may be one, and must not pass unreported
