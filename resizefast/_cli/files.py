"""Files on disk: telling whether one has changed, who may read it, and what a failed write means.

A stamp is quick: while it stays the same, so does the file. A digest is certain, and survives a copy.
"""

import contextlib
import errno
import hashlib
import os
import stat
import sys
from pathlib import Path
from typing import IO

from resizefast._cli.job import Halt, Outcome, Status

_BLOCK = 1 << 20
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_READERS = stat.S_IRGRP | stat.S_IROTH


def source_stamp(status: os.stat_result) -> int:
    """Tools set the mtime as they like. None sets the ctime, and a renamed folder brings other inodes."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns))


def result_stamp(status: os.stat_result, size: int | None = None) -> int:
    """Without the ctime, because it is taken before the file is renamed into place."""
    return hash((status.st_size if size is None else size, status.st_mtime_ns, status.st_ino))


def digest_of(file: IO[bytes], copy: IO[bytes] | None = None) -> bytes:
    digest = hashlib.sha256()
    while block := file.read(_BLOCK):
        digest.update(block)
        if copy:
            copy.write(block)
    return digest.digest()[:16]


def digest_at(path: str) -> bytes | None:
    """None for all but a plain file that can be read."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return digest_of(file)
    return None


def starts_with(path: str, start: str) -> bool:
    with open(path, "rb") as file, open(start, "rb") as other:
        while block := other.read(_BLOCK):
            if file.read(len(block)) != block:
                return False
    return True


def is_same(one: str | Path, other: str | Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def has_lost_readers(mode: int, earlier: int) -> bool:
    return bool(earlier & ~mode & _READERS)


def keep_private(path: str, source: str, mode: int) -> None:
    """Shuts those out of `path` who may not read `source`, which has this mode. The umask decides the rest."""
    if mode & _READERS == _READERS:
        return
    closed = 0 if mode & stat.S_IROTH else stat.S_IRWXO
    if not (mode & stat.S_IRGRP and _take_group(path, source)):
        closed |= stat.S_IRWXG
    with contextlib.suppress(OSError):  # some file systems have no modes
        os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) & ~closed)


def _take_group(path: str, source: str) -> bool:
    """Whether the group's bits now mean the same people for both."""
    try:
        if sys.platform == "linux" and "system.posix_acl_access" in os.listxattr(source):
            return False  # they are only the list's upper limit
    except OSError:  # this file system has no such lists
        pass
    try:
        os.chown(path, -1, os.stat(source).st_gid)
    except OSError:
        return False
    return True


def failed_write(source: str, what: str, error: OSError) -> Outcome:
    reason = f"cannot write {what}: {error.strerror}"
    if error.errno in _DISK_ERRORS:
        raise Halt(reason) from None
    return Outcome(source, Status.FAILED, (reason,))
