"""Worker threads. They start on first use, and again in a forked child, which inherits none."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import TypeVar

_Task = TypeVar("_Task")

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


def spread(work: Callable[[_Task], object], tasks: Sequence[_Task], threads: int) -> None:
    """Do all tasks on up to `threads` threads, this one included. Nothing runs once this returns or raises."""
    helpers = min(threads, len(tasks), MAX_THREADS) - 1
    pending: Iterator[_Task] = iter(list(tasks))
    errors: list[BaseException] = []

    def drain(busy: threading.Lock) -> None:
        with busy:
            try:
                for task in pending:
                    if errors:
                        break
                    work(task)
            except BaseException as error:
                errors.append(error)

    while len(_workers) < helpers:
        worker = threading.Thread(target=_serve, args=(_jobs,), name="resizefast", daemon=True)
        worker.start()
        _workers.append(worker)
    locks = [threading.Lock() for _ in range(helpers)]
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


def bands(height: int, count: int) -> list[tuple[int, int]]:
    """Cut `height` rows into up to `count` runs, as (top, height)."""
    count = max(min(count, height), 1)
    edges = [height * i // count for i in range(count + 1)]
    return [(edges[i], edges[i + 1] - edges[i]) for i in range(count)]
