"""What runs in a worker, local or on Ray: one file in, one whole file out. It writes to the staging folder only."""

import ctypes
import io
import os
import sys
import warnings
from collections.abc import Callable
from typing import IO

from resizefast._cli import files
from resizefast._cli.formats import (
    FORMATS,
    HEADER_BYTES,
    Format,
    Unreadable,
    identify,
    is_apple_double,
    is_text,
    suffix_of,
)
from resizefast._cli.images.convert import convert
from resizefast._cli.images.picture import Refusal, Request
from resizefast._cli.job import ANY_IMAGE, LITTER, Batch, Halt, Job, Outcome, Status, Task, Work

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
        return [_outcome(job, task) for task in batch]


def _outcome(job: Job, task: Task) -> Outcome:
    try:
        with open(task.source, "rb") as file:
            return _process(file, job, task)
    except Halt:
        raise
    except Exception as error:  # decoders raise nearly anything on damaged input
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        return Outcome(task.source, Status.FAILED, (reason,))


def _process(file: IO[bytes], job: Job, task: Task) -> Outcome:
    status = os.fstat(file.fileno())  # first, so that the next run sees a change that is made meanwhile
    header = file.read(HEADER_BYTES)
    kind = identify(task.source, header)
    if kind is None and (not task.copy or is_apple_double(header) or os.path.basename(task.source) in LITTER):
        return Outcome(task.source, Status.SKIPPED)
    if isinstance(kind, Unreadable):
        raise Refusal(f"this command cannot read {kind.name} images; convert it to PNG, TIFF or JPEG first")
    file.seek(0)
    work = Work(files.source_stamp(status), files.digest_of(file), status.st_mode)
    if task.known == work.source_digest or (task.known == ANY_IMAGE and kind):
        return Outcome(task.source, Status.UP_TO_DATE, work=work)
    file.seek(0)
    messages: list[str] = []
    content = io.BytesIO(_resized(file, header, kind, job, task, messages.append)) if kind else file
    staged = os.path.join(job.staging, os.urandom(12).hex())
    try:
        with open(staged, "xb") as result:
            files.keep_private(staged, task.source, status.st_mode)
            digest = files.digest_of(content, copy=result)
        work = work._replace(staged=staged, stamp=files.result_stamp(os.stat(staged)), digest=digest)
    except OSError as error:
        return files.failed_write(task.source, f"in {job.staging}", error)
    return Outcome(task.source, Status.RESIZED if kind else Status.COPIED, tuple(dict.fromkeys(messages)), work)


def _resized(file: IO[bytes], header: bytes, kind: Format, job: Job, task: Task, warn: Callable[[str], None]) -> bytes:
    if not header:
        raise Refusal("an empty file; fetch it again")
    if is_text(header) and kind.name != "ppm":
        if header.startswith(b"version https://git-lfs"):
            raise Refusal("a Git LFS pointer, not the image; run git lfs pull")
        raise Refusal("text, not an image; fetch the file again")
    asked = job.settings.format
    suffix = suffix_of(task.result) if asked and suffix_of(task.result) in FORMATS[asked].suffixes else None
    return convert(file, Request(job.settings, job.max_pixels, kind, FORMATS[asked or kind.name], suffix, warn))
