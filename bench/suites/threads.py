from dataclasses import replace
from functools import partial

from bench.cases import Call, Case, Setup, Suite
from bench.jobs import Job
from bench.libraries import LIBRARIES
from bench.resize_cases import contenders, resize_case

JOBS = {
    "batch": Job((375, 500, 3), (224, 224), frames=32, threads=2),
    "12-megapixels": Job((3024, 4032, 3), (768, 1024), "bicubic", threads=2),
}
ARRAY, ONE_THREAD = "resizefast-array", "resizefast-1-thread"


def _two_against_one(job: Job, setup: Setup) -> dict[str, Call]:
    one = contenders(replace(job, threads=1), setup, only=[ARRAY])[ARRAY]
    return contenders(job, setup, only=[ARRAY]) | {ONE_THREAD: one}


# The gain has cases of its own, because the peers' idle threads spin on the second core for a while.
GAINS = [
    Case(
        f"gain-{name}",
        f"Against one thread: {job}",
        partial(_two_against_one, job),
        ours=(ARRAY, ONE_THREAD),
        same_bytes={ARRAY: ONE_THREAD},
        ratios={"1 thread / 2 threads": (ONE_THREAD, ARRAY)},
    )
    for name, job in JOBS.items()
]

SUITE = Suite(
    "Two threads",
    GAINS + [resize_case(job, only=LIBRARIES.keys() - {"scikit-image"}) for job in JOBS.values()],
    "A library without batches gets a pool of two threads for the frames. Pillow and Pillow-SIMD cannot split one "
    "image.",
    order=6,
)
