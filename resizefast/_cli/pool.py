"""Workers on this machine.

The standard pools share one queue, so a killed worker hangs them or fails everybody's work. With a pipe each, a death
costs one batch, and it is known which.
"""

import contextlib
import math
import multiprocessing
import os
import signal
from collections.abc import Iterator
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from resizefast._cli.job import Batch, Finished, Halt, Job
from resizefast._cli.worker import keep_freed_memory, resize_batch


def usable_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, quota_file.read_text().split())
    except (OSError, ValueError):  # not in a container, or in one without a limit
        return cores
    return min(cores, math.ceil(quota / period))


class Pool:
    def __init__(self, job: Job, jobs: int | None) -> None:
        self.capacity = jobs or usable_cores()
        if os.name == "nt":
            self.capacity = min(self.capacity, 61)  # Windows waits on no more handles at once
        self._job = job
        self._processes: dict[Any, multiprocessing.Process] = {}  # by our end of the pipe
        self._idle: list[Any] = []
        self._busy: dict[Any, Batch] = {}

    def submit(self, batch: Batch) -> None:
        if not self._idle:
            with _interrupts_deferred():
                self._idle.append(self._start_worker())
        pipe = self._idle.pop()
        self._busy[pipe] = batch
        with contextlib.suppress(OSError):  # `collect` notices a dead worker
            pipe.send(batch)

    def collect(self) -> Finished:
        pipe: Any = wait(list(self._busy))[0]
        batch = self._busy.pop(pipe)
        try:
            answer = pipe.recv()
        except (EOFError, OSError):
            self._end_worker(pipe)
            return batch, None
        if isinstance(answer, Halt):
            raise answer
        self._idle.append(pipe)
        return batch, answer

    def close(self) -> None:
        for pipe in list(self._processes):
            self._end_worker(pipe)

    def _start_worker(self) -> Any:
        try:
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.Process(target=_serve, args=(self._job, theirs), daemon=True)
            process.start()
        except OSError as error:
            raise Halt(f"cannot start a worker ({error.strerror}); try fewer --jobs") from None
        theirs.close()
        self._processes[ours] = process
        return ours

    def _end_worker(self, pipe: Any) -> None:
        process = self._processes.pop(pipe)
        process.kill()  # safe at any moment: unfinished files are in the staging folder
        process.join()
        pipe.close()


@contextlib.contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Python discards a KeyboardInterrupt that is raised in one of the hooks around `fork`."""
    arrived: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: arrived.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if arrived:
        signal.raise_signal(arrived[0])


def _serve(job: Job, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent deals with it
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    keep_freed_memory()
    parent = multiprocessing.parent_process()
    assert parent is not None
    # A forked worker holds both ends of its pipe, so only the sentinel shows that the parent was killed.
    with contextlib.suppress(EOFError, ConnectionError):
        while parent.sentinel not in wait([pipe, parent.sentinel]):
            try:
                pipe.send(resize_batch(job, pipe.recv()))
            except Halt as halt:
                pipe.send(halt)
