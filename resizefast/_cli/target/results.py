"""Which of a target's files are done, and which are the command's own to replace or remove.

A result is entered in the ledger first, and renamed into place after that. So whenever a run dies, each file that it
has put into the target is known.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import replace

from resizefast._cli import files
from resizefast._cli.arguments import Options
from resizefast._cli.formats import renamed
from resizefast._cli.job import ANY_IMAGE, LEDGER, RECORD, Batch, Halt, Outcome, Status, Task, UsageError, Work
from resizefast._cli.target import inherited, record
from resizefast._cli.target.folder import locked_staging
from resizefast._cli.target.ledger import Entry, Ledger


@contextlib.contextmanager
def claim(source: str, target: str, options: Options, is_in_source: bool) -> Iterator["Results"]:
    try:
        with contextlib.ExitStack() as cleanup:
            try:
                is_new = not os.path.exists(target)
                staging = cleanup.enter_context(locked_staging(target))
                settled = record.settle(source, target, staging, options, is_in_source)
                ledger = cleanup.enter_context(contextlib.closing(Ledger(target, staging)))
                results = Results(source, target, staging, settled, ledger)
                results.follow_folder_modes(is_new)
            except OSError as error:
                raise UsageError(f"cannot write to {target}: {error.strerror}") from None
            yield results
    except sqlite3.OperationalError as error:
        raise Halt(f"cannot write {os.path.join(target, LEDGER)}: {error}") from None
    except sqlite3.DatabaseError:
        way_out = "delete it, and the next run makes each result again to see whether it is the one in place"
        raise Halt(f"{os.path.join(target, LEDGER)} is damaged; {way_out}") from None


class Results:
    def __init__(self, source: str, target: str, staging: str, settled: record.Record, ledger: Ledger) -> None:
        self.staging, self.record = staging, settled
        self.ignores_case = os.path.exists(os.path.join(target, RECORD.upper()))
        self._source, self._target = os.path.join(source, ""), os.path.join(target, "")
        self._ledger = ledger
        self._current = 0  # how many entries this run has found or made
        self._last_folder = ""
        earlier = settled.inherited
        self._resumed = earlier if earlier and earlier["valid_from_ns"] == settled.valid_from_ns else None

    def plan(self, task: Task) -> Task | Outcome:
        """The outcome if the file is done, or else its task with all that the ledger adds."""
        if self._is_done(task, task.result):
            return Outcome(task.source, Status.UP_TO_DATE)
        name, entry = self._entry_of(task)
        if name != task.result and self._is_done(task, name):  # a copy
            return Outcome(task.source, Status.UP_TO_DATE)
        path = self._target + name
        if entry is None:
            if self._resumed and not self._ledger.get(name) and inherited.is_done(task.source, path, self._resumed):
                return task._replace(known=ANY_IMAGE)
            return task
        is_current = entry.valid_from_ns == self.record.valid_from_ns and _is_in_place(path, entry)
        # A copy must not fall behind, with or without the flag.
        return task._replace(known=entry.source_digest if is_current else None, copy=task.copy or entry.copied)

    def place(self, batch: Batch, outcomes: list[Outcome]) -> list[Outcome]:
        """Takes in what a worker has done."""
        entered = []
        for task, outcome in zip(batch, outcomes, strict=True):
            try:
                entered.append(self._enter(task, outcome))
            except OSError as error:
                entered.append(files.failed_write(task.source, self._target + task.result, error))
        self._ledger.commit()
        return [self._rename(task, outcome) for task, outcome in zip(batch, entered, strict=True)]

    def left_over(self) -> Iterator[str]:
        """The results of sources that are gone, or that now have a result of another name."""
        if self._ledger.count() > self._current:
            yield from (self._target + name for name, _ in self._left_over())

    def prune(self) -> Iterator[tuple[str, bool]]:
        """Each result that is left over, and whether it was removed. An edited one is the user's from now on."""
        for name, entry in self._left_over():
            path = self._target + name
            if is_ours := _is_ours(files.digest_at(path), entry):
                try:
                    os.remove(path)
                except OSError as error:
                    raise Halt(f"cannot remove {path}: {error.strerror}") from None
                with contextlib.suppress(OSError):  # an empty folder would pass for a class
                    os.removedirs(os.path.dirname(path))
            self._ledger.forget(name)
            yield path, is_ours

    def follow_folder_modes(self, target_is_new: bool) -> None:
        """A folder that the command has made is closed to those who have since lost its source."""
        if target_is_new:
            self._mirror_mode("")
        for name, earlier in self._ledger.folders():
            with contextlib.suppress(OSError):
                if files.has_lost_readers(os.stat(self._source + name).st_mode, earlier):
                    self._mirror_mode(name)
        self._ledger.commit()

    def finish(self) -> None:
        """Every file has been seen."""
        self._ledger.commit()
        if self.record.inherited:
            with contextlib.suppress(OSError):  # the next run tries again
                record.write(replace(self.record, inherited=None), self._target, self.staging)

    def _entry_of(self, task: Task) -> tuple[str, Entry | None]:
        entry = self._ledger.get(task.result)
        if entry and entry.source == task.name:
            return task.result, entry
        if task.name != task.result and (entry := self._ledger.get(task.name)) and entry.copied:
            return task.name, entry
        return task.result, None

    def _is_done(self, task: Task, name: str) -> bool:
        stamps = self._ledger.stamps(name, self.record.valid_from_ns)
        try:
            if stamps and stamps == (
                files.source_stamp(os.stat(task.source)),
                files.result_stamp(os.stat(self._target + name)),
            ):
                self._current += 1
                return True
        except OSError:
            pass
        return False

    def _enter(self, task: Task, outcome: Outcome) -> Outcome:
        """The outcome keeps its work only if that is to be renamed into place."""
        work = outcome.work
        if work is None:
            name, entry = self._entry_of(task)
            if outcome.status is Status.FAILED and entry and os.path.exists(path := self._target + name):
                return outcome._replace(messages=(f"{outcome.messages[0]} (its earlier result {path} stays)",))
            return outcome
        if not work.staged:
            self._confirm(task, work)
            return outcome._replace(work=None)
        copied = outcome.status is Status.COPIED
        name = task.name if copied else task.result
        path, there = self._target + name, None
        if os.path.lexists(path):
            there, entry = files.digest_at(path), self._ledger.get(name)
            if self._resumed and not entry and not copied and there == work.digest:
                os.remove(work.staged)
                self._confirm(task, work)
                return Outcome(task.source, Status.UP_TO_DATE)
            if there is None or not self._may_replace(task, work, path, there, entry, copied):
                os.remove(work.staged)
                return self._keep(task, work, name, entry if there else None)
        self._make_folder(name.rpartition("/")[0])
        states = (work.source_stamp, work.source_digest, work.source_mode, work.stamp, work.digest)
        self._put(name, Entry(task.name, copied, self.record.valid_from_ns, *states, there))
        return outcome

    def _may_replace(self, task: Task, work: Work, path: str, there: bytes, entry: Entry | None, copied: bool) -> bool:
        if there == work.digest or (entry and _is_ours(there, entry)):
            return True
        # A power cut or a broken transfer leaves only the start of a file. But so may an edit of a text.
        if files.starts_with(work.staged, path):
            stamp = files.result_stamp(os.stat(path), os.path.getsize(work.staged))
            return not copied or (entry is not None and stamp == entry.stamp)
        earlier = self.record.inherited
        return bool(earlier and not entry and not copied and inherited.is_ours(task.source, path, earlier))

    def _keep(self, task: Task, work: Work, name: str, entry: Entry | None) -> Outcome:
        """The file in a result's place is not the command's."""
        path = self._target + name
        if entry is None:
            message = f"{path} is in the way, and this command did not write it; move or delete it"
            return Outcome(task.source, Status.FAILED, (message,))
        has_same_settings = entry.copied or entry.valid_from_ns == self.record.valid_from_ns
        if entry.source_digest != work.source_digest or not has_same_settings:
            message = f"its result {path} is out of date, but has been edited; move or delete it"
            return Outcome(task.source, Status.FAILED, (message,))
        self._refresh(name, entry, task, work)
        message = f"its result {path} has been edited, and is kept; delete it to have it made again"
        return Outcome(task.source, Status.UP_TO_DATE, (message,))

    def _confirm(self, task: Task, work: Work) -> None:
        """The source needs no new result."""
        name, entry = self._entry_of(task)
        if entry is None:
            assert self._resumed
            path = self._target + name
            digest = inherited.is_ours(task.source, path, self._resumed) and files.digest_at(path)
            entry = Entry(task.name, False, 0, 0, work.source_digest, work.source_mode, 0, digest or b"", None)
        self._refresh(name, entry, task, work)

    def _refresh(self, name: str, entry: Entry, task: Task, work: Work) -> None:
        path = self._target + name
        if files.has_lost_readers(work.source_mode, entry.source_mode):
            files.keep_private(path, task.source, work.source_mode)
        entry = entry._replace(source=task.name, source_stamp=work.source_stamp, source_mode=work.source_mode)
        self._put(
            name, entry._replace(valid_from_ns=self.record.valid_from_ns, stamp=files.result_stamp(os.stat(path)))
        )

    def _put(self, name: str, entry: Entry) -> None:
        self._ledger.put(name, entry)
        self._current += 1

    def _rename(self, task: Task, outcome: Outcome) -> Outcome:
        if outcome.work:
            path = self._target + (task.name if outcome.status is Status.COPIED else task.result)
            try:
                os.replace(outcome.work.staged, path)
            except OSError as error:
                return files.failed_write(task.source, path, error)
        return outcome

    def _make_folder(self, name: str) -> None:
        if name != self._last_folder and not os.path.isdir(self._target + name):
            self._make_folder(name.rpartition("/")[0])
            # Closed before it has its name, or a kill between the two steps would leave it open for good.
            staged = os.path.join(self.staging, os.urandom(12).hex())
            os.mkdir(staged)
            self._mirror_mode(name, staged)
            os.rename(staged, self._target + name)
        self._last_folder = name

    def _mirror_mode(self, name: str, path: str | None = None) -> None:
        source = self._source + name
        mode = os.stat(source).st_mode
        for mirror in (path or self._target + name, self._ledger.path):  # the ledger lists the folder's files
            files.keep_private(mirror, source, mode)
        self._ledger.put_folder(name, mode)

    def _left_over(self) -> Iterator[tuple[str, Entry]]:
        for name, entry in self._ledger.entries():
            is_renamed = not entry.copied and name != renamed(entry.source, self.record.settings["format"])
            if is_renamed or _is_gone(self._source + entry.source):
                if _is_gone(self._target + name):
                    self._ledger.forget(name)
                else:
                    yield name, entry


def _is_ours(digest: bytes | None, entry: Entry) -> bool:
    return digest is not None and digest in (entry.digest, entry.replaced)


def _is_in_place(path: str, entry: Entry) -> bool:
    try:
        return files.result_stamp(os.stat(path)) == entry.stamp or files.digest_at(path) == entry.digest
    except OSError:
        return False


def _is_gone(path: str) -> bool:
    """A file that merely cannot be reached is not gone."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
