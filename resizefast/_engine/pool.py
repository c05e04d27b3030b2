"""Worker threads. They start on first use, and again in a forked child, which inherits none."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Any

MAX_THREADS = 256

_jobs: "SimpleQueue[Callable[[], None]]" = SimpleQueue()
_workers: list[threading.Thread] = []


def _serve(jobs: "SimpleQueue[Callable[[], None]]") -> None:
    while True:
        jobs.get()()


def _forget_workers() -> None:
    global _jobs
    _jobs = SimpleQueue()
    _workers.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_workers)


def _wait_for_all(locks: Sequence[threading.Lock]) -> None:
    """Wait even through Ctrl-C, as the workers hold raw addresses of memory that the caller is about to drop."""
    interrupt = None
    for lock in locks:
        while True:
            try:
                with lock:
                    break
            except BaseException as error:
                interrupt = error
    if interrupt:
        raise interrupt


def _start_workers(count: int) -> int:
    """Return how many of them there are: the system may refuse a thread."""
    while len(_workers) < count:
        worker = threading.Thread(target=_serve, args=(_jobs,), name="resizefast", daemon=True)
        try:
            worker.start()
        except RuntimeError:
            return len(_workers)
        _workers.append(worker)
    return count


def run_parallel(work: Callable[..., object], tasks: Sequence[Sequence[Any]], threads: int) -> None:
    """Call `work` with each task's arguments, on up to `threads` threads, this one included.

    Nothing runs once this returns or raises.
    """
    if threads < 2 or len(tasks) < 2:
        for task in tasks:
            work(*task)
        return
    pending: Iterator[Sequence[Any]] = iter(list(tasks))
    errors: list[BaseException] = []

    def drain(busy: threading.Lock) -> None:
        with busy:
            try:
                for task in pending:
                    if errors:
                        break
                    work(*task)
            except BaseException as error:
                errors.append(error)

    locks = [threading.Lock() for _ in range(_start_workers(min(threads, len(tasks), MAX_THREADS) - 1))]
    try:
        for lock in locks:
            _jobs.put(lambda lock=lock: drain(lock))  # type: ignore[misc]
        drain(threading.Lock())
    except BaseException as error:
        errors.append(error)
    # A helper that has not begun by now finds nothing left to do.
    _wait_for_all(locks)
    if errors:
        raise errors[0]


def run_in_bands(work: Callable[..., object], images: Sequence[Sequence[Any]], height: int, threads: int) -> None:
    """Call `work` with each image's arguments and a range of its rows, or None for all of them."""
    bands: Sequence[range | None] = [None]
    if threads > 1 and len(images) < 4 * threads and len(images) % threads:
        count = min(threads, height)
        bands = [range(height * i // count, height * (i + 1) // count) for i in range(count)]
    run_parallel(work, [(*image, band) for image in images for band in bands], threads)
