"""The target folder: the record of its settings, the lock on it, and the staging folder for unfinished files."""

import contextlib
import errno
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from resizefast._cli.job import Settings, Task, UsageError
from resizefast._cli.worker import write_atomically

RECORD = ".resizefast.json"
WORKSPACE = ".resizefast-partial"
_RECORD_VERSION = 1
# What a file system or a file manager puts into a folder that its user calls empty.
_CLUTTER = {WORKSPACE, "lost+found", ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}


@dataclass(frozen=True)
class Claim:
    staging: str
    # Files written before this time predate the last --overwrite. It lets an interrupted one be resumed.
    valid_from_ns: int
    ignores_case: bool

    def is_done(self, task: Task) -> bool:
        try:
            result, source = os.stat(task.target), os.stat(task.source)
        except OSError:
            return False
        # A result's mtime is in the future if its source's is. Its ctime never is, but means creation on Windows.
        written = result.st_mtime_ns if os.name == "nt" else min(result.st_mtime_ns, result.st_ctime_ns)
        whole = result.st_size > 0 and os.path.isfile(task.target)  # a power cut can leave an empty file
        return whole and result.st_mtime_ns >= source.st_mtime_ns and written >= self.valid_from_ns


@contextlib.contextmanager
def claim(folder: str, settings: Settings, overwrite: bool, say: Callable[[str], None]) -> Iterator[Claim]:
    """Makes `folder` the target of this run alone, or refuses."""
    with contextlib.ExitStack() as cleanup:
        try:
            staging = cleanup.enter_context(_locked_staging(folder))
            valid_from = _settle_record(folder, staging, settings, overwrite, say)
        except OSError as error:
            raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
        yield Claim(staging, valid_from, os.path.exists(os.path.join(folder, RECORD.upper())))


@contextlib.contextmanager
def _locked_staging(folder: str) -> Iterator[str]:
    workspace = os.path.join(folder, WORKSPACE)
    os.makedirs(workspace, exist_ok=True)
    with open(os.path.join(workspace, "lock"), "wb") as lock:
        if not _try_lock(lock.fileno()):
            raise UsageError(f"another run is writing to {folder}; wait for it, or choose another target")
        try:
            for name in set(os.listdir(workspace)) - {"lock"}:
                shutil.rmtree(os.path.join(workspace, name), ignore_errors=True)
            # A name of its own, so that workers left over from a killed run can finish nothing more.
            staging = os.path.join(workspace, os.urandom(8).hex())
            os.mkdir(staging)
            yield staging
        finally:
            lock.close()  # Windows and NFS cannot remove an open file
            for _ in range(3):  # a worker on another node may add a file just as the folder goes
                shutil.rmtree(workspace, ignore_errors=True)


def _try_lock(descriptor: int) -> bool:
    """The system frees this lock however its process ends, and forked workers do not inherit it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)  # any other: this file system has no locks
    return True


def _settle_record(folder: str, staging: str, settings: Settings, overwrite: bool, say: Callable[[str], None]) -> int:
    path = os.path.join(folder, RECORD)
    wanted = json.loads(json.dumps(asdict(settings)))
    record = _read_record(path)
    valid_from = 0
    if set(os.listdir(folder)) - _CLUTTER - {RECORD}:
        if overwrite:
            valid_from = os.stat(staging).st_mtime_ns  # "now", by the clock that will date the results
            if record and record["settings"].get("format") != settings.format:
                say(f"warning: results in the earlier format have other names, and stay in {folder}")
        elif record is None:
            raise UsageError(
                f"{folder} holds files, and no readable record of a run that made them; "
                "choose an empty folder, or pass --overwrite to replace those of the same name"
            )
        elif record["settings"] != wanted:
            raise UsageError(
                f"{folder} was made with other settings ({_differences(record['settings'], wanted)}); "
                "choose another folder, or pass --overwrite to redo it"
            )
        else:
            return int(record["valid_from_ns"])
    record = {"version": _RECORD_VERSION, "settings": wanted, "valid_from_ns": valid_from}
    write_atomically(json.dumps(record, indent=2).encode() + b"\n", path, staging)
    return valid_from


def _read_record(path: str) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:
            record = json.load(file)
    except (FileNotFoundError, ValueError):
        return None
    match record:
        case {"version": version, "settings": dict(), "valid_from_ns": int()} if version == _RECORD_VERSION:
            return dict(record)
    return None


def _differences(recorded: dict[str, Any], wanted: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return "x".join(map(str, value))
        return "not given" if value is None or value is False else "given" if value is True else str(value)

    return "; ".join(
        f"--{name.replace('_', '-')} was {shown(recorded.get(name))}, is now {shown(wanted.get(name))}"
        for name in {**wanted, **recorded}
        if recorded.get(name) != wanted.get(name)
    )
