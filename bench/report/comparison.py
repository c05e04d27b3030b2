"""The before/after table of two runs."""

from statistics import geometric_mean, median

from bench import BenchError
from bench.report.document import Cell, Section, Table, duration, times
from bench.results import CaseResult, Timing

LEAST_CHANGE = 1.03


def comparison(title: str, before: list[CaseResult], after: list[CaseResult]) -> Section:
    old, new = _ours(before), _ours(after)
    shared = [key for key in old if key in new]
    if not shared:
        raise BenchError(f"{title}: no case was timed on both sides")
    rows: list[list[Cell | str]] = [
        [*key, duration(old[key].us), duration(new[key].us), _change(old[key], new[key])] for key in shared
    ]
    section = Section(title, [Table(["Case", "Contender", "Before", "After", "Speed-up"], rows)])
    section.parts.append(f"Geomean speed-up: {times(geometric_mean(old[key].us / new[key].us for key in shared))}")
    for side, alone in (("before", old.keys() - new.keys()), ("after", new.keys() - old.keys())):
        if alone:
            section.parts.append(f"Timed only {side}: {', '.join(sorted({case for case, _ in alone}))}")
    return section


def _ours(cases: list[CaseResult]) -> dict[tuple[str, str], Timing]:
    return {(case.name, name): timing for case in cases for name, timing in case.timings.items() if timing.ours}


def _change(old: Timing, new: Timing) -> Cell:
    """A side is called faster only if its median turn clearly beats the other's best."""
    if median(new.turns_us) * LEAST_CHANGE < old.us:
        return Cell(times(old.us / new.us), "faster", "win")
    if median(old.turns_us) * LEAST_CHANGE < new.us:
        return Cell(times(old.us / new.us), "SLOWER", "loss")
    return Cell(times(old.us / new.us))
