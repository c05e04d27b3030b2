"""What runs in a worker, local or on Ray: one file in, one whole file out."""

import ctypes
import errno
import os
import sys
import warnings

from resizefast._cli.convert import convert
from resizefast._cli.formats import HEADER_BYTES, identify
from resizefast._cli.job import Batch, Halt, Job, Outcome, Status, Task

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """glibc returns each image's memory to the system, so that the next 12-megapixel photo pays 12,000 page faults."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # above Pillow's blocks of 16 MiB
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def resize_batch(job: Job, batch: Batch) -> list[Outcome]:
    if not os.path.isdir(job.staging):
        raise Halt(f"a worker cannot see {job.staging}; the target must stay in place, and be shared by all nodes")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")  # they name no file, and concern metadata that is dropped
        return [_resize_file(job, task) for task in batch]


def write_atomically(data: bytes, path: str, staging: str) -> None:
    partial = os.path.join(staging, os.urandom(12).hex())
    with open(partial, "xb") as file:
        file.write(data)
    try:
        os.replace(partial, path)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.replace(partial, path)


def _resize_file(job: Job, task: Task) -> Outcome:
    messages: list[str] = []
    try:
        with open(task.source, "rb") as file:
            modified = os.fstat(file.fileno()).st_mtime_ns
            header = file.read(HEADER_BYTES)
            source_format = identify(task.source, header)
            if source_format is None:
                return Outcome(task.source, Status.SKIPPED)
            data = convert(file, header, source_format, job, messages.append)
    except Exception as error:  # decoders raise nearly anything on damaged input
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        return Outcome(task.source, Status.FAILED, (reason,))
    try:
        write_atomically(data, task.target, job.staging)
        # A rerun compares the two times. They mislead if the source changed meanwhile, or is dated in the future.
        if os.stat(task.source).st_mtime_ns != modified or os.stat(task.target).st_mtime_ns < modified:
            os.utime(task.target, ns=(modified, modified))
    except OSError as error:
        reason = f"cannot write {task.target}: {error.strerror}"
        if error.errno in _DISK_ERRORS:
            raise Halt(reason) from None
        return Outcome(task.source, Status.FAILED, (reason,))
    return Outcome(task.source, Status.RESIZED, tuple(dict.fromkeys(messages)))
