"""The lock on a target folder, and the staging folder for unfinished files."""

import contextlib
import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator

from resizefast._cli.job import LITTER, OWN_PREFIX, WORKSPACE, UsageError

# What a folder may hold that its user calls empty.
_CLUTTER = (*LITTER, "lost+found", "@eaDir", ".gitkeep", ".gitignore")


def holds_files(folder: str) -> bool:
    with os.scandir(folder) as entries:
        return any(entry.name not in _CLUTTER and not entry.name.startswith(OWN_PREFIX) for entry in entries)


@contextlib.contextmanager
def locked_staging(folder: str) -> Iterator[str]:
    """Makes `folder` the target of this run alone, or refuses."""
    workspace = os.path.join(folder, WORKSPACE)
    os.makedirs(workspace, exist_ok=True)
    with open(os.path.join(workspace, "lock"), "wb") as lock:
        if not _try_lock(lock.fileno()):
            raise UsageError(f"another run is writing to {folder}; wait for it, or choose another target")
        try:
            for name in set(os.listdir(workspace)) - {"lock"}:
                shutil.rmtree(os.path.join(workspace, name), ignore_errors=True)
            # A name of its own, so that workers left over from a killed run stop.
            staging = os.path.join(workspace, os.urandom(8).hex())
            os.mkdir(staging)
            # Some files will go into private folders. Until then, only those who can write here learn their names.
            with contextlib.suppress(OSError):
                mode = stat.S_IMODE(os.stat(staging).st_mode)
                os.chmod(staging, mode & ~((~mode & 0o022) << 1))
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
