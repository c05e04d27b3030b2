"""The least time that this machine allows a job: the longer of its multiplications and one read of its source."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench import BenchError
from bench.jobs import Job
from bench.reference import FILTERS, windows
from bench.results import Limit, Peaks


def measure_peaks(isa: str) -> Peaks:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder) / "peaks", Path(__file__).with_name("peaks.c")
        compiler = shlex.split(os.environ.get("CC") or "cc")
        try:
            subprocess.run([*compiler, "-O2", "-o", program, source], capture_output=True, text=True, check=True)
            output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError) as error:
            raise BenchError(f"peaks.c did not build or run: {getattr(error, 'stderr', '') or error}") from error
    return parse_peaks(output, isa)


def parse_peaks(output: str, isa: str) -> Peaks:
    lines = [line.split() for line in output.splitlines()]
    rates = {line[2]: float(line[3]) for line in lines if line[0] == "multiply"}
    usable = [line[2] for line in lines if line[:2] == ["multiply", isa]] or list(rates)
    return Peaks(
        products_per_second=rates,
        instruction=max(usable, key=rates.__getitem__),
        bytes_per_second={int(line[1]): float(line[2]) for line in lines if line[0] == "read"},
    )


def work(job: Job) -> tuple[int, int]:
    """The products of a horizontal and then a vertical pass, and the bytes of the source rows that they need."""
    height, width, channels = job.shape
    rows, down = windows(height, job.size[0], job.filter, job.antialias)
    _, across = windows(width, job.size[1], job.filter, job.antialias)
    rows_read = len(np.unique(rows[np.abs(down) > 1e-12]))
    horizontal = rows_read * np.count_nonzero(np.abs(across) > 1e-12) * (width != job.size[1])
    vertical = job.size[1] * np.count_nonzero(np.abs(down) > 1e-12) * (height != job.size[0])
    return int(horizontal + vertical) * channels * job.frames, rows_read * width * channels * job.frames


def limit(job: Job, peaks: Peaks) -> Limit | None:
    if job.filter not in FILTERS or job.threads > 1 or job.shape[:2] == job.size:
        return None
    products, size = work(job)
    sizes, rates = zip(*sorted(peaks.bytes_per_second.items()), strict=True)
    bandwidth = float(np.interp(np.log(size), np.log(sizes), rates))
    return Limit(
        multiply_us=1e6 * products / peaks.products_per_second[peaks.instruction], read_us=1e6 * size / bandwidth
    )
