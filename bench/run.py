"""One whole run: memory, peaks, the timed cases, and pixels."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bench import BenchError, cases, limit, machine, memory, nearest, pixels, speed
from bench.libraries import LIBRARIES
from bench.photos import Photo
from bench.results import Results, SuiteResult

PIXELS = "pixels"
"""Selects the comparison of pixels, as a suite's name selects its cases."""
MEMORY_SUITE = "scaling"


def progress_printer(steps: int) -> Callable[[str], None]:
    started, numbers = time.perf_counter(), iter(range(1, steps + 1))

    def show(step: str) -> None:
        line = f"[{next(numbers)}/{steps}] {time.perf_counter() - started:4.0f} s  {step}"
        # On a terminal each step overwrites the last, and the summary overwrites them all.
        print(f"{line[:79]:79}\r" if sys.stderr.isatty() else f"{line}\n", end="", file=sys.stderr, flush=True)

    return show


def run(
    command: str, photos: list[Photo], patterns: Sequence[str], peers: Sequence[str], seconds: float, quick: bool
) -> Results:
    with_pixels = not patterns or PIXELS in patterns
    timed = [pattern for pattern in patterns if pattern != PIXELS]
    chosen = cases.select(photos, timed, quick) if timed or not patterns else {}
    weighed = [name for name in chosen if name.startswith(f"{MEMORY_SUITE}/")]
    needs_peaks = any(case.job for case in chosen.values())
    if not chosen or all(case.job for case in chosen.values()):  # other cases name their peers only once built
        _check_peers(peers, list(LIBRARIES))
    results = Results(
        format="resizefast-bench",
        version=1,
        command=command,
        machine=machine.describe(),
        versions=machine.versions(),
        photos=[photo.name for photo in photos],
        suites=[],
    )
    show = progress_printer(len(weighed) + needs_peaks + len(chosen) + with_pixels)
    asked_for = set(LIBRARIES)

    def wants(peer: str) -> bool:
        asked_for.add(peer)
        return not peers or any(cases.matches(peer, pattern) for pattern in peers)

    peak_bytes = {}
    for name in weighed:
        show(f"memory of {name}")
        with _optional("Peak memory", results):
            peak_bytes[name] = memory.peak_bytes(chosen[name], photos, wants)
    if needs_peaks:
        show("the machine's peaks")
        with _optional("The machine's peaks", results):
            results.peaks = limit.measure_peaks(results.machine["ISA"])
    for suite_name, suite in cases.discover().items():
        measured = []
        for name in (name for name in chosen if name.startswith(f"{suite_name}/")):
            show(name)
            result, absent = speed.measure(name, chosen[name], photos, wants, seconds, patient=not quick)
            result.peak_bytes = peak_bytes.get(name, {})
            result.limit = limit.limit(result.job, results.peaks) if result.job and results.peaks else None
            results.missing |= absent
            measured.append(result)
        if measured:
            results.suites.append(SuiteResult(name=suite_name, title=suite.title, note=suite.note, cases=measured))
    if with_pixels:
        show(PIXELS)
        results.accuracy, results.aliasing_png = pixels.accuracy(photos, wants), pixels.aliasing_png(wants)
        results.nearest, absent = nearest.rules()
        results.nearest_axes = len(nearest.AXES)
        results.missing |= absent
    for pattern in peers:
        if not any(cases.matches(peer, pattern) for peer in asked_for):
            results.missing[pattern] = "no contender of the selected cases has this name"
    return results


def _check_peers(patterns: Sequence[str], known: list[str]) -> None:
    for pattern in patterns:
        if not any(cases.matches(name, pattern) for name in known):
            raise BenchError(f"no peer matches {pattern!r}. The contenders: {', '.join(known)}")


@contextmanager
def _optional(part: str, results: Results) -> Iterator[None]:
    try:
        yield
    except BenchError as error:
        results.missing[part] = str(error)
