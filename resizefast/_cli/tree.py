"""Which file of a source tree goes where. The tree is streamed: no list of its files is ever held."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from resizefast._cli.files import is_same
from resizefast._cli.formats import HEADER_BYTES, identify, renamed
from resizefast._cli.job import LEDGER, RECORD, Outcome, Status, Task, UsageError

# Thumbnails, bins and snapshots of storage systems and archivers. Those whose name starts with a dot need no list.
_FOLDERS_OF_TOOLS = {
    *("@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "~snapshot"),
    *("$RECYCLE.BIN", "$Recycle.Bin", "RECYCLER", "System Volume Information"),
    *("__MACOSX", "__pycache__", "lost+found"),
}
_OWN_FILES = (RECORD, LEDGER, f"{LEDGER}-wal", f"{LEDGER}-journal")
_Entry = os.DirEntry[str]


def _is_within(path: str, folder: str) -> bool:
    real = Path(os.path.realpath(path))
    return any(is_same(ancestor, folder) for ancestor in (real, *real.parents))


class Tree:
    def __init__(self, source: str, target: str, format_name: str | None, copy_others: bool) -> None:
        if is_same(source, target):
            raise UsageError("the target is the source, and sources are never written to; choose another folder")
        if os.path.exists(target) and not os.path.isdir(target):
            raise UsageError(f"the source is a folder, but the target {target} is a file; choose a folder")
        if _is_within(source, target):
            raise UsageError("the source lies inside the target, where it could be overwritten; choose another target")
        self._source, self._target, self._format_name, self._copy_others = source, target, format_name, copy_others
        self.holds_target = False  # known after `survey`

    def survey(self, leave_out: Callable[[str], None]) -> int:
        """Counts the files. It also meets any link that `_folders` refuses, before anything is written."""
        return sum(1 for folder, _ in self._folders(leave_out) for _ in self._files(folder))

    def tasks(self, ignores_case: bool) -> Iterator[Task | Outcome]:
        """A task for each file, or its outcome if that is plain already."""
        twins: dict[str, str] = {}  # folders that would share a mirror
        for folder, prefix in self._folders(lambda name: None):
            if twin := next((path for start, path in twins.items() if prefix.startswith(start)), None):
                message = f"the target ignores case, so {twin} would be merged with another folder; rename one of them"
                yield from (Outcome(_path_of(item), Status.FAILED, (message,)) for item in self._files(folder))
                continue
            if ignores_case:
                repeated = _repeated(_folded(entry.name) for entry in self._subfolders(folder))
                found = (entry for entry in self._subfolders(folder) if hash(_folded(entry.name)) in repeated)
                twins.update({f"{prefix}{entry.name}/": entry.path for entry in found})
            items = (item if isinstance(item, Outcome) else self._task(item, prefix) for item in self._files(folder))
            if self._format_name is None and not ignores_case:
                yield from items
            else:
                yield from self._without_clashes(folder, prefix, items, _folded if ignores_case else str)

    def _task(self, entry: _Entry, prefix: str) -> Task:
        name = prefix + entry.name
        result = prefix + renamed(entry.name, self._format_name) if self._format_name else name
        return Task(entry.path, name, result, self._copy_others)

    def _folders(self, leave_out: Callable[[str], None]) -> Iterator[tuple[str, str]]:
        """Each folder, with what its files' names start with. Links are followed, unless they lead in a circle."""
        yield self._source, ""
        way = [(os.path.realpath(self._source), "", self._subfolders(self._source))]
        while way:
            _, prefix, entries = way[-1]
            if (entry := next(entries, None)) is None:
                way.pop()
                continue
            real, name = os.path.realpath(entry.path), prefix + entry.name
            if is_same(entry.path, self._target):
                self.holds_target = True
            elif entry.name.startswith(".") or entry.name in _FOLDERS_OF_TOOLS:
                leave_out(entry.name)
            elif any(real == ancestor for ancestor, _, _ in way):
                continue
            elif os.path.exists(os.path.join(entry.path, RECORD)):
                leave_out(f"the target {name}")
            elif os.path.islink(mirror := os.path.join(self._target, name)):
                raise UsageError(f"{mirror} is a link, through which a source could be overwritten; remove it")
            else:
                yield entry.path, f"{name}/"
                way.append((real, f"{name}/", self._subfolders(entry.path)))

    def _subfolders(self, folder: str) -> Iterator[_Entry]:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self._check_link(entry.path)
                        if os.path.isdir(entry.path):
                            yield entry
                    elif entry.is_dir():
                        yield entry
        except OSError:
            return  # `_files` reports it

    def _check_link(self, path: str) -> None:
        if not is_same(path, self._target) and _is_within(path, self._target):
            raise UsageError(f"the source {path} is a link into the target; choose another target")

    def _files(self, folder: str) -> Iterator[_Entry | Outcome]:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink() and not os.path.exists(entry.path):
                        yield Outcome(entry.path, Status.FAILED, ("a link that leads nowhere",))
                    elif entry.is_file():
                        if entry.name not in _OWN_FILES:
                            yield entry
                    elif not entry.is_dir():
                        yield Outcome(entry.path, Status.SKIPPED)  # reading a pipe or a device could block for ever
        except OSError as error:
            yield Outcome(folder, Status.FAILED, (f"cannot list this folder: {error.strerror}",))

    def _without_clashes(
        self, folder: str, prefix: str, items: Iterator[Task | Outcome], key: Callable[[str], str]
    ) -> Iterator[Task | Outcome]:
        """Fails all files of a folder that share a result. A first pass finds the suspects."""
        entries = (item for item in self._files(folder) if not isinstance(item, Outcome))
        repeated = _repeated(key(prefix + renamed(entry.name, self._format_name)) for entry in entries)
        suspects = defaultdict(list)
        for item in items:
            if isinstance(item, Outcome) or hash(key(item.result)) not in repeated:
                yield item
            elif _is_image(item.source):
                suspects[key(item.result)].append(item)
            elif item.copy:
                suspects[key(item.name)].append(item)
            else:
                yield item
        for name, rivals in suspects.items():
            for task in rivals:
                others = " and ".join(rival.source for rival in rivals if rival is not task)
                message = f"it would share the target {os.path.join(self._target, name)} with {others}; rename one"
                yield Outcome(task.source, Status.FAILED, (message,)) if others else task


def _repeated(names: Iterator[str]) -> set[int]:
    """The hashes of the names that come twice, at 8 bytes a name."""
    hashes = np.fromiter(map(hash, names), np.int64)
    hashes.sort()
    return set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _path_of(item: _Entry | Outcome) -> str:
    return item.source if isinstance(item, Outcome) else item.path


def _is_image(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return identify(path, file.read(HEADER_BYTES)) is not None
    except OSError:
        return True  # it may be one, and must not pass unreported
