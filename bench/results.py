"""The results file. Later versions may add optional fields, and must keep reading these."""

import json
import os
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bench import BenchError
from bench.jobs import Job

VERSION = 1
Positive = Annotated[float, Field(gt=1e-6, lt=1e18)]
Count = Annotated[int, Field(ge=0)]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Timing(Record):
    turns_us: Annotated[list[Positive], Field(min_length=1)]
    ours: bool = False
    versus: str = ""
    unlike: str = ""
    wrong_values: Count | None = None
    """None where no peer's values were compared."""

    @property
    def us(self) -> float:
        return min(self.turns_us)

    @property
    def spread(self) -> float:
        """How far the median turn lies above the best, as a fraction."""
        return median(self.turns_us) / self.us - 1


class Limit(Record):
    multiply_us: Positive
    read_us: Positive

    @property
    def us(self) -> float:
        return max(self.multiply_us, self.read_us)


class CaseResult(Record):
    name: str
    title: str
    timings: dict[str, Timing] = {}
    first_of_ours: str = ""
    ratios: dict[str, tuple[str, str]] = {}
    job: Job | None = None
    limit: Limit | None = None
    peak_bytes: dict[str, Count] = {}
    skipped: str = ""
    failed: str = ""

    @property
    def fastest_peer(self) -> str | None:
        rivals = [name for name, timing in self.timings.items() if not timing.ours and not timing.unlike]
        return min(rivals, key=lambda name: self.timings[name].us, default=None)

    @property
    def lead(self) -> float | None:
        """The time of the fastest peer that does the same work, over ours."""
        return self.ratio(self.fastest_peer, self.first_of_ours)

    def ratio(self, over: str | None, under: str | None) -> float | None:
        if over in self.timings and under in self.timings:
            return self.timings[over].us / self.timings[under].us
        return None


class SuiteResult(Record):
    name: str
    title: str
    note: str = ""
    cases: list[CaseResult]


class Peaks(Record):
    products_per_second: dict[str, Positive]
    """By instruction, in products of a pixel and a 16-bit weight."""
    instruction: str
    """The best one that the kernel set in use could issue."""
    bytes_per_second: dict[int, Positive]
    """By the size of the buffer that is read."""


class Difference(Record):
    share: float
    largest: float


class Accuracy(Record):
    library: str
    filter: str
    from_pillow: Difference | None = None
    from_torchvision: Difference | None = None
    rms_error: float
    largest_error: float


class NearestRule(Record):
    name: str
    picks: dict[str, list[int]]
    """By example, the source index of each output pixel."""
    matches: list[str]
    """The arguments of resize() that pick the same pixels on every axis tried."""


class Results(Record):
    format: Literal["resizefast-bench"]
    version: Literal[1]
    command: str
    machine: dict[str, str]
    versions: dict[str, str] = {}
    missing: dict[str, str] = {}
    photos: list[str] = []
    suites: list[SuiteResult]
    peaks: Peaks | None = None
    accuracy: list[Accuracy] = []
    aliasing_png: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$")] = ""
    nearest: list[NearestRule] = []
    nearest_axes: Count = 0

    @property
    def cases(self) -> list[CaseResult]:
        return [case for suite in self.suites for case in suite.cases]

    @property
    def faults(self) -> list[str]:
        """Cases that raised an error, and results of ours that differ from the peer's."""
        return [f"{case.name} failed: {case.failed}" for case in self.cases if case.failed] + [
            f"{case.name}: {name} returned {timing.wrong_values} wrong values"
            for case in self.cases
            for name, timing in case.timings.items()
            if timing.wrong_values
        ]


def load(path: Path) -> Results:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise BenchError(f"cannot read the results file {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise BenchError(f"{path} is not valid JSON ({error}); run the benchmark again to replace it") from error
    if not isinstance(data, dict) or data.get("format") != "resizefast-bench":
        raise BenchError(f"{path} is not a results file; pass the results.json that `--out DIR` writes")
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise BenchError(f"{path} has format version {data['version']} and this harness reads {VERSION}: update it")
    try:
        return Results.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise BenchError(f"{path} is damaged at {place}: {fault['msg']}; run the benchmark again") from error


def merged(first: Results, later: Results) -> Results:
    """`first` with the suites of `later` added, or put in place of those with the same name."""
    for fact in ("CPU", "ISA"):
        if first.machine.get(fact) != later.machine.get(fact):
            raise BenchError(f"runs whose {fact} differs cannot share one page: measure both in the same way")
    suites = {suite.name: suite for suite in first.suites + later.suites}
    command, missing = f"{first.command}; then {later.command}", first.missing | later.missing
    return first.model_copy(update={"suites": list(suites.values()), "command": command, "missing": missing})


def write_whole(path: Path, content: str | bytes) -> None:
    """Replaces the file in one step, so that an interrupted run leaves the old one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise BenchError(f"cannot write {path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)
