"""What the report says."""

import base64
from collections.abc import Sequence
from statistics import geometric_mean

from bench.report import charts
from bench.report.document import Cell, Figure, Section, Table, duration, speed_up, times
from bench.report.figures import (
    closest_calls,
    file_cases,
    headline_cases,
    over_limit,
    scaling_cases,
    standings,
    weakest,
)
from bench.results import CaseResult, Difference, Results, SuiteResult


def report(results: Results, every_contender: bool) -> list[Section]:
    """With `every_contender`, each suite has a column for all; otherwise for ours and the fastest peer."""
    suites = [_suite(suite, every_contender) for suite in results.suites]
    rest = [_scaling(results), _limit(results), _accuracy(results), _aliasing(results), _nearest(results)]
    sections = [_overview(results, every_contender), *suites, *rest, _setup(results)]
    return [section for section in sections if section.parts]


def digest(results: Results) -> list[Section]:
    """What the documentation keeps: the overview, the gains from files, and the losses."""
    overview = _overview(results, every_contender=False)
    for suite in results.suites:
        if suite.name == "core" and (limits := list(filter(None, map(over_limit, suite.cases)))):
            overview.parts.append(f"The core cases take {times(geometric_mean(limits))} the machine's limit.")
    kept = [_ratios(suite) for suite in results.suites if suite.name in ("files", "loaders")]
    return [overview, *kept, _setup(results)]


def _ratios(suite: SuiteResult) -> Section:
    cases = [case for case in suite.cases if case.timings]
    peers = list(dict.fromkeys(name for case in cases for name, timing in case.timings.items() if not timing.ours))
    rows: list[list[Cell | str]] = [
        [
            case.title,
            duration(case.timings[case.first_of_ours].us),
            *(speed_up(case.ratio(peer, case.first_of_ours)) for peer in peers),
        ]
        for case in cases
    ]
    return Section(suite.title, [suite.note, Table(["Case", "Ours", *peers], rows)])


def _overview(results: Results, every_contender: bool) -> Section:
    section = Section("Overview", [f"FAULT: {fault}" for fault in results.faults])
    leads = weakest(results)
    checked = [t.wrong_values for c in results.cases for t in c.timings.values() if t.wrong_values is not None]
    if leads:
        section.parts.append(
            f"resizefast is ahead of the fastest peer that does the same work in {sum(lead > 1 for lead, _ in leads)} "
            f"of {len(leads)} cases. {checked.count(0)} of {len(checked)} results compared were equal, byte for byte, "
            "to those of the library that they replace. A ratio is the peer's time over ours: under 1 is a loss."
        )
    if file_cases(results):
        section.parts.append(charts.files(results))
    if headline_cases(results)[1]:
        section.parts.append(charts.speed(results))
    rows: list[list[Cell | str]] = []
    for suite in results.suites:
        if ratios := [case.lead for case in suite.cases if case.lead]:
            spans = map(speed_up, (geometric_mean(ratios), min(ratios), max(ratios)))
            rows.append([suite.title, str(len(ratios)), *spans, str(sum(ratio < 1 for ratio in ratios))])
    if rows:
        section.parts.append(Table(["Against the fastest peer", "Cases", "Geomean", "Worst", "Best", "Losses"], rows))
        weak: list[list[Cell | str]] = [
            [case.title, peer, ours, speed_up(ratio)]
            for rank, (ratio, case, peer, ours) in enumerate(closest_calls(results))
            if rank < 3 or ratio < 1
        ]
        section.parts.append(Table(["Weakest cases, every loss included", "Peer", "Against", "Ratio"], weak))
    if every_contender and leads:
        section.parts.append(
            "Below, a peer's cell has its ratio against resizefast on the same kind of input, its best time, and its "
            "spread: how far its median turn lay above the best. Red is a loss and yellow a lead under 1.15. An empty "
            "cell is a job that the library does not do. OpenCV runs the case's filter: INTER_LINEAR, CUBIC, LANCZOS4 "
            "or NEAREST."
        )
    return section


def _standings_table(cases: Sequence[CaseResult]) -> Table:
    rows: list[list[Cell | str]] = [
        [
            Cell(row.peer, row.unlike, "unlike" * bool(row.unlike)),
            row.ours,
            str(len(row.ratios)),
            *map(speed_up, (row.mean, min(row.ratios), max(row.ratios))),
        ]
        for row in standings(cases)
    ]
    return Table(["Peer", "Against", "Cases", "Geomean", "Worst", "Best"], rows)


def _suite(suite: SuiteResult, every_contender: bool) -> Section:
    section = Section(suite.title, [suite.note] if suite.note else [])
    cases = [case for case in suite.cases if case.timings]
    labels = list(dict.fromkeys(label for case in cases for label in case.ratios))
    everyone = {name: timing.ours for case in cases for name, timing in case.timings.items()}
    names = [name for name in sorted(everyone, key=lambda name: not everyone[name]) if every_contender]
    rows: list[list[Cell | str]] = []
    for case in cases:
        row: list[Cell | str] = [case.title, speed_up(case.lead, case.fastest_peer or "")]
        if not every_contender:
            row.append(_timing(case, case.first_of_ours))
        row += [further_ratio(case, label) for label in labels]
        rows.append(row + [_timing(case, name) for name in names])
    if rows:
        header = ["Case", "Fastest peer / ours", *["Ours"] * (not every_contender), *labels, *names]
        section.parts.append(Table(header, rows))
    unlike = dict.fromkeys(f"{n}: {t.unlike}" for case in cases for n, t in case.timings.items() if t.unlike)
    if unlike and every_contender:
        section.parts.append(f"* Other work, so never counted as the fastest peer. {'. '.join(unlike)}.")
    if len(cases) > 1 and standings(cases) and suite.name == "core":
        section.parts.append(_standings_table(cases))
    section.parts.extend(f"Not run: {c.title}: {c.skipped or c.failed}" for c in suite.cases if c.skipped or c.failed)
    return section


def further_ratio(case: CaseResult, label: str) -> str:
    ratio = case.ratio(*case.ratios[label]) if label in case.ratios else None
    return times(ratio) if ratio else ""


def _timing(case: CaseResult, name: str) -> Cell:
    if name not in case.timings:
        return Cell("")
    timing = case.timings[name]
    spread = f"+{timing.spread:.0%}" if len(timing.turns_us) > 1 else "one turn"
    if timing.wrong_values:
        return Cell(duration(timing.us), f"{timing.wrong_values} wrong values", "loss")
    if timing.ours:
        return Cell(duration(timing.us), spread, "ours")
    ratio = speed_up(case.ratio(name, timing.versus))
    if timing.unlike:
        return Cell(f"{ratio.text}*", f"{duration(timing.us)} {spread}", "unlike")
    return Cell(ratio.text, f"{duration(timing.us)} {spread}", ratio.tone)


def scaling_table(results: Results, ours_only: bool = False) -> Table:
    cases = scaling_cases(results)
    rows: list[list[Cell | str]] = []
    for name, timing in {name: timing for _, case in cases for name, timing in case.timings.items()}.items():
        if (timing.ours or not ours_only) and all(name in case.timings for _, case in cases):
            per_pixel = [1e3 * case.timings[name].us / count for count, case in cases]
            peaks = [f"{c.peak_bytes[name] / 1e6:.1f} MB" if name in c.peak_bytes else "" for _, c in cases]
            cells = [
                Cell(f"{ns:.2f} ns", peak, "ours" * timing.ours) for ns, peak in zip(per_pixel, peaks, strict=True)
            ]
            rows.append([Cell(name, timing.unlike), *cells, times(max(per_pixel) / min(per_pixel))])
    return Table(["Per source pixel", *(f"{count / 1e6:.0f} MP" for count, _ in cases), "Most / least"], rows)


def _scaling(results: Results) -> Section:
    section = Section("Time and memory against size")
    if len(scaling_cases(results)) > 1:
        note = "Memory is the growth of the process during one call. A star marks a peer that does other work."
        section.parts.extend([note, charts.scaling(results), scaling_table(results)])
    return section


def _limit(results: Results) -> Section:
    section, peaks = Section("Distance from the machine's limit"), results.peaks
    suites = [[case for case in suite.cases if over_limit(case)] for suite in results.suites]
    cases = next(filter(None, suites), [])
    if not peaks or not cases:
        return section
    rates = ", ".join(f"{rate / 1e9:.0f} for {name}" for name, rate in peaks.products_per_second.items())
    sizes = sorted(peaks.bytes_per_second.items())[::2]
    reads = ", ".join(f"{rate / 1e9:.0f} at {_bytes(size)}" for size, rate in sizes)
    rows: list[list[Cell | str]] = [
        [case.title, duration(case.limit.multiply_us), duration(case.limit.read_us), times(over_limit(case) or 0)]
        for case in cases
        if case.limit
    ]
    rows.append(["Geomean", "", "", times(geometric_mean(filter(None, map(over_limit, cases))))])
    section.parts.extend(
        [
            f"The limit is the longer of two times: the products of both passes at the peak of {peaks.instruction}, "
            "and one read of the source rows that are needed.",
            f"Measured peaks, in 10^9 products of a pixel and a 16-bit weight per second: {rates}. "
            f"Reading, in GB/s: {reads}.",
            Table(["Case", "Multiplying", "Reading", "Ours / limit"], rows),
        ]
    )
    return section


def _bytes(size: int) -> str:
    return f"{size >> 20} MiB" if size >> 20 else f"{size >> 10} KiB"


def _difference(difference: Difference | None) -> Cell:
    if difference is None:
        return Cell("")
    if not difference.share:
        return Cell("none", tone="win")
    return Cell(f"{100 * difference.share:.3g}%", f"by up to {difference.largest:.0f}")


def accuracy_table(results: Results) -> Table:
    header = ["Library", "Filter", "Values unlike Pillow's", "Unlike torchvision v2's", "RMS error", "Largest error"]
    rows: list[list[Cell | str]] = [
        [
            Cell(row.library, tone="ours" * row.library.startswith("resizefast")),
            row.filter,
            _difference(row.from_pillow),
            _difference(row.from_torchvision),
            f"{row.rms_error:.3f}",
            f"{row.largest_error:.1f}",
        ]
        for row in results.accuracy
    ]
    return Table(header, rows)


def _accuracy(results: Results) -> Section:
    note = (
        "The photos (at most their top left 700x900), resized to 224x224. Errors are in levels of 255, against the "
        "same antialiased filter in float64; rounding to a byte alone gives an RMS of 0.29. OpenCV and scikit-image "
        "use other filters, so their error is mostly a difference of definition."
    )
    return Section("Pixels", [note, accuracy_table(results)] if results.accuracy else [])


def _aliasing(results: Results) -> Section:
    note = (
        "A zone plate and a thin circle, reduced about 8 times with bilinear. A good filter leaves rings only in the "
        "middle, and an unbroken circle."
    )
    figure = Figure("aliasing.png", base64.b64decode(results.aliasing_png), "Two patterns as each library reduces them")
    return Section("Aliasing", [note, figure] if figure.content else [])


def nearest_table(results: Results) -> Table:
    examples = list(results.nearest[0].picks)
    rows = [
        [
            rule.name,
            *(" ".join(map(str, rule.picks.get(example, []))) for example in examples),
            ", ".join(rule.matches) or "none",
        ]
        for rule in results.nearest
    ]
    return Table(["Rule", *examples, "Reproduced by (match, interpolation)"], rows, numeric=False)


def _nearest(results: Results) -> Section:
    note = (
        "The source index that each output pixel takes, for a length times a factor. The last column lists the "
        f"arguments of resize() that gave the same picks on all {results.nearest_axes} axes tried. resize() takes "
        "sizes, so it cannot follow a rule that steps by a factor which gives no whole length."
    )
    return Section("Nearest-neighbour rules", [note, nearest_table(results)] if results.nearest else [])


def _setup(results: Results) -> Section:
    facts = {
        "Command": results.command,
        **results.machine,
        "Versions": ", ".join(f"{name} {version}" for name, version in results.versions.items()),
        "Photos": ", ".join(results.photos),
        **{f"Missing: {name}": reason for name, reason in results.missing.items()},
    }
    return Section("Set-up", [Table(["Item", "Value"], list(facts.items()), numeric=False)])
