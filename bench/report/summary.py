"""The terse summary for a terminal: a line a case."""

from bench.report.document import Cell, Section, Table, terminal, times
from bench.report.figures import over_limit, scaling_cases, standings, weakest
from bench.report.sections import accuracy_table, further_ratio, nearest_table, scaling_table
from bench.results import Results, SuiteResult

LEAST_SIDE = 64


def summary(results: Results) -> str:
    sections = [_suite(suite) for suite in results.suites]
    if len(scaling_cases(results)) > 1:
        sections.append(Section("time and peak memory against size", [scaling_table(results, ours_only=True)]))
    if results.accuracy and results.nearest and not results.suites:
        sections.append(Section("pixels", [accuracy_table(results), nearest_table(results)]))
    closing = Section(f"{results.machine.get('CPU')}, {results.machine.get('ISA')}")
    if leads := weakest(results, LEAST_SIDE):
        closing.parts.append(
            f"weakest against the fastest peer with the same filter, from {LEAST_SIDE}x{LEAST_SIDE} up:"
        )
        closing.parts.extend(f"  {times(lead)} {case.name} ({case.fastest_peer})" for lead, case in leads[:5])
    closing.parts.extend(f"missing: {name}: {reason}" for name, reason in results.missing.items())
    closing.parts.extend(f"skipped: {case.name}: {case.skipped}" for case in results.cases if case.skipped)
    closing.parts.extend(f"FAULT: {fault}" for fault in results.faults)
    return terminal([*sections, closing])


def _suite(suite: SuiteResult) -> Section:
    cases = [case for case in suite.cases if case.timings]
    ours = list(dict.fromkeys(name for case in cases for name, timing in case.timings.items() if timing.ours))
    labels = list(dict.fromkeys(label for case in cases for label in case.ratios))
    rows: list[list[Cell | str]] = []
    for case in cases:
        limit = over_limit(case)
        rows.append(
            [
                case.name.removeprefix(f"{suite.name}/"),
                *(f"{case.timings[name].us:.1f}" if name in case.timings else "" for name in ours),
                f"{times(case.lead)} {case.fastest_peer}" if case.lead else "",
                times(limit) if limit else "",
                *(further_ratio(case, label) for label in labels),
            ]
        )
    header = [
        "µs",
        *(name.removeprefix("resizefast-") for name in ours),
        "fastest peer / ours",
        "ours / limit",
        *labels,
    ]
    means = ", ".join(f"{row.peer}{'*' * bool(row.unlike)} {times(row.mean)}" for row in standings(cases))
    footer = [f"geomeans over ours (* other work): {means}"] if means else []
    return Section(suite.name, [Table(header, rows), *footer] if rows else [])
