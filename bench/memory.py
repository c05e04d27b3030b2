"""Peak memory of one call, as the kernel counts it, so that no allocator can hide any."""

import ctypes
import multiprocessing
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from bench import BenchError
from bench.cases import Call, Case, built
from bench.photos import Photo
from bench.resize_cases import resize_case

PROCESS = Path("/proc/self")


def peak_bytes(case: Case, photos: list[Photo], wants_peer: Callable[[str], bool]) -> dict[str, int]:
    """By contender. Run it before any timing: scratch memory kept from earlier calls would go uncounted."""
    assert case.job is not None
    small = resize_case(replace(case.job, shape=(64, 64, case.job.shape[2]), size=(16, 16)))
    with built(case, photos, wants_peer) as (calls, _), built(small, photos, calls.__contains__) as (warm_ups, _):
        return {name: peak_of(call, warm_ups[name]) for name, call in calls.items()}


def peak_of(call: Call, warm_up: Call) -> int:
    """The growth of a forked process during `call`, its result included. `warm_up` pages the code in first."""
    if not (PROCESS / "clear_refs").exists():
        raise BenchError("peak memory is read from Linux's /proc")
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_measure, args=(call, warm_up, sender))
    child.start()
    sender.close()
    try:
        return int(receiver.recv())
    except EOFError as error:
        raise BenchError("the process that measured peak memory died") from error
    finally:
        child.join()


def _measure(call: Call, warm_up: Call, sender: Connection) -> None:
    warm_up()
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    (PROCESS / "clear_refs").write_text("5")  # resets the high-water mark
    before = _status("VmRSS")
    result = call()
    sender.send(max(_status("VmHWM") - before, 0))
    del result


def _status(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", (PROCESS / "status").read_text())[0])
