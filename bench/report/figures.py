"""Figures derived from many cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from bench.results import CaseResult, Results

FASTEST = "Fastest peer of each case"


@dataclass(frozen=True)
class Standing:
    """A peer's time over ours, case by case."""

    peer: str
    ours: str
    unlike: str
    ratios: list[float]

    @property
    def mean(self) -> float:
        return geometric_mean(self.ratios)


def standings(cases: Sequence[CaseResult]) -> list[Standing]:
    """The fastest peer first, then each peer. Cases in which a peer's work differs are kept apart."""
    ratios: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for case in cases:
        if case.lead:
            ratios[FASTEST, case.first_of_ours, ""].append(case.lead)
        for name, timing in case.timings.items():
            if ratio := case.ratio(name, timing.versus):
                ratios[name, timing.versus, timing.unlike].append(ratio)
    found = [Standing(*key, values) for key, values in ratios.items()]
    return sorted(found, key=lambda standing: (bool(standing.unlike), standing.peer != FASTEST, standing.mean))


def headline_cases(results: Results) -> tuple[str, list[CaseResult]]:
    """The title and cases of the first suite of plain resizes that has a peer."""
    resizes = (suite for suite in results.suites if any(case.job for case in suite.cases))
    return next(((suite.title, suite.cases) for suite in resizes if standings(suite.cases)), ("", []))


def file_cases(results: Results) -> list[CaseResult]:
    return [case for suite in results.suites if suite.name == "files" for case in suite.cases if case.lead]


def weakest(results: Results, least_side: int = 0) -> list[tuple[float, CaseResult]]:
    """Cases by their lead over the fastest peer, worst first. With `least_side`, plain resizes only."""
    cases = [c for c in results.cases if not least_side or (c.job and min(c.job.shape[:2]) >= least_side)]
    return sorted(((case.lead, case) for case in cases if case.lead), key=lambda pair: pair[0])


def closest_calls(results: Results) -> list[tuple[float, CaseResult, str, str]]:
    """Each case's least ratio, with its peer and ours: the lead, or a peer against us on the same kind of input."""
    found = []
    for lead, case in weakest(results):
        pairs = [(case.ratio(name, t.versus), name, t.versus) for name, t in case.timings.items() if not t.unlike]
        pairs.append((lead, case.fastest_peer or "", case.first_of_ours))
        ratio, peer, ours = min((ratio, peer, ours) for ratio, peer, ours in pairs if ratio)
        found.append((ratio, case, peer, ours))
    return sorted(found, key=lambda call: call[0])


def scaling_cases(results: Results) -> list[tuple[int, CaseResult]]:
    """The cases that differ only in size, each with its number of source pixels."""
    cases = [case for suite in results.suites if suite.name == "scaling" for case in suite.cases if case.timings]
    return [(case.job.shape[0] * case.job.shape[1], case) for case in cases if case.job]


def over_limit(case: CaseResult) -> float | None:
    ours = case.timings.get(case.first_of_ours)
    return ours.us / case.limit.us if ours and case.limit else None
