"""Turns a job into a case in which every library takes part."""

import re
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from bench.cases import Call, Case, Setup
from bench.jobs import Job, Source
from bench.libraries import LIBRARIES, OURS, Unable
from bench.photos import Pixels

SAME_BYTES = {
    "resizefast-array": "torchvision-HWC",
    "resizefast-HWC": "torchvision-HWC",
    "resizefast-CHW": "torchvision-CHW",
    "resizefast-PIL": "Pillow",
}


def resize_case(
    job: Job,
    label: str = "",
    *,
    pixels: Pixels | None = None,
    only: Collection[str] = LIBRARIES,
    ratios: Mapping[str, tuple[str, str]] | None = None,
) -> Case:
    title = f"{label}: {job}" if label else str(job)
    unlike = {name: library.unlike(job) for name, library in LIBRARIES.items() if library.unlike(job)}
    return Case(
        name=re.sub(r"[\s,:]+", "-", title),
        title=title,
        build=partial(contenders, job, pixels=pixels, only=only),
        ours=OURS,
        same_bytes={ours: peer for ours, peer in SAME_BYTES.items() if peer not in unlike},
        versus={name: library.versus for name, library in LIBRARIES.items() if name not in OURS},
        unlike=unlike,
        ratios=ratios or {},
        threads=job.threads,
        job=job,
    )


def contenders(
    job: Job, setup: Setup, pixels: Pixels | None = None, only: Collection[str] = LIBRARIES
) -> dict[str, Call]:
    arrays = [setup.photo(*job.shape, index) for index in range(job.frames)] if pixels is None else [pixels]
    frames = [Source(array, job.alpha) for array in arrays]
    whole = frames[0] if job.frames == 1 else Source(np.stack(arrays), job.alpha)
    calls = {}
    for name, library in LIBRARIES.items():
        if name not in only or not setup.wants(name):
            continue
        try:
            if job.frames == 1 or library.batches:
                calls[name] = library.prepare(job, whole)
            else:
                each = [library.prepare(replace(job, frames=1, threads=1), frame) for frame in frames]
                calls[name] = _frame_by_frame(each, job.threads, setup)
        except Unable:
            continue
        except ImportError as error:
            setup.absent[name] = str(error)
    return calls


def _frame_by_frame(calls: list[Call], threads: int, setup: Setup) -> Call:
    if threads == 1:
        return lambda: [call() for call in calls]
    pool = setup.cleanup.enter_context(ThreadPoolExecutor(threads))
    return lambda: list(pool.map(lambda call: call(), calls))
