"""The charts, as SVG. They have a white ground so that they read on dark pages too."""

import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from bench.recipes import STOCK
from bench.report.document import Figure, times
from bench.report.figures import FASTEST, file_cases, headline_cases, scaling_cases, standings
from bench.results import Results

OURS, WIN, LOSS, UNLIKE, INK = "#0b5cad", "#5b9bd5", "#d1483f", "#c2c8d0", "#1c2430"
PEER_COLOURS = ("#e08a1e", "#8c564b", "#2ca02c", "#9467bd", "#d1483f", "#17becf", "#7f7f7f", "#bcbd22")
STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "resizefast",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _svg(canvas: Any, file_name: str, description: str) -> Figure:
    file = io.BytesIO()
    canvas.savefig(file, format="svg", facecolor="white", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")))
    return Figure(file_name, file.getvalue(), description)


def _plain_log_ticks(axis: Any) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 3)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


@matplotlib.rc_context(STYLE)
def speed(results: Results) -> Figure:
    title, cases = headline_cases(results)
    rows = standings(cases)
    canvas = Canvas(figsize=(9.5, 1.3 + 0.27 * len(rows)), layout="constrained")
    axes = canvas.subplots()
    labels = []
    for y, row in enumerate(rows):
        colour = UNLIKE if row.unlike else LOSS if row.mean < 1 else OURS if row.peer == FASTEST else WIN
        axes.barh(y, row.mean - 1, left=1, height=0.7, color=colour)
        axes.plot([min(row.ratios), max(row.ratios)], [y, y], color=INK, linewidth=0.8, marker="|", markersize=5)
        beside = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points", "va": "center"}
        axes.annotate(times(row.mean), (1, y), (8, 0), color=LOSS if row.mean < 1 else INK, weight="bold", **beside)
        axes.annotate(
            f"our {row.ours.removeprefix('resizefast-')} call", (1, y), (48, 0), size=8, color="#566170", **beside
        )
        count = f" ({len(row.ratios)} of {len(cases)})" if len(row.ratios) < len(cases) else ""
        labels.append(f"{row.peer}, {row.unlike}{count}" if row.unlike else f"{row.peer}{count}")
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_xscale("log")
    _plain_log_ticks(axes.xaxis)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel("Their time over ours. Bar: geometric mean. Line: worst to best case. Grey: other work.", size=8.5)
    axes.grid(axis="x", color="#e4e8ed")
    axes.set_axisbelow(True)
    machine = f"{results.machine.get('CPU', '')}, {results.machine.get('ISA', '')}"
    axes.set_title(f"{title} ({len(cases)}), {machine}", size=8.5, loc="right")
    canvas.suptitle("How many times faster resizefast is than", weight="bold", size=12, x=0.01, ha="left")
    return _svg(canvas, "speed.svg", "Each library's time over resizefast's")


@matplotlib.rc_context(STYLE)
def files(results: Results) -> Figure:
    cases = [case for case in file_cases(results) if STOCK in case.timings]
    canvas = Canvas(figsize=(9.5, 1.4 + 0.24 * len(cases)), layout="constrained")
    axes = canvas.subplots()
    gains = [case.ratio(STOCK, case.first_of_ours) or 0 for case in cases]
    axes.barh([case.title for case in cases], gains, 0.7, color=WIN, label="resizefast: the same bytes")
    for y, (case, gain) in enumerate(zip(cases, gains, strict=True)):
        beyond_marks = max(case.ratio(STOCK, name) or 0 for name in case.timings), y
        axes.annotate(times(gain), beyond_marks, (6, 0), textcoords="offset points", va="center", weight="bold")
    peers = dict.fromkeys(name for case in cases for name, timing in case.timings.items() if not timing.ours)
    for peer, marker in zip((peer for peer in peers if peer != STOCK), "oDs^v", strict=False):
        points = [(case.ratio(STOCK, peer), y) for y, case in enumerate(cases) if peer in case.timings]
        axes.plot(*zip(*points, strict=True), marker, color=INK, markerfacecolor="white", markersize=5, label=peer)
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_ylim(len(cases) - 0.4, -0.6)
    axes.margins(x=0.08)
    machine = f"{results.machine.get('CPU', '')}, {results.machine.get('ISA', '')}"
    axes.set_title(f"One thread of {machine}. The marked libraries' pipelines give other pixels", size=8.5, loc="right")
    canvas.legend(loc="outside lower right", ncols=4, frameon=False)
    title = "From the JPEG file to the tensor: times as fast as the stock code"
    canvas.suptitle(title, weight="bold", size=12, x=0.01, ha="left")
    return _svg(canvas, "files.svg", title)


@matplotlib.rc_context(STYLE)
def scaling(results: Results) -> Figure:
    cases = scaling_cases(results)
    canvas = Canvas(figsize=(9.5, 3.6), layout="constrained")
    time_axes, memory_axes = canvas.subplots(1, 2)
    timings = {name: timing for _, case in cases for name, timing in case.timings.items()}
    for index, (name, timing) in enumerate(timings.items()):
        style = {
            "color": (OURS, INK)[index % 2] if timing.ours else PEER_COLOURS[(index - 2) % len(PEER_COLOURS)],
            "linewidth": 2.4 if timing.ours else 1.2,
            "linestyle": ":" if timing.unlike else "-",
            "marker": ".",
        }
        timed = {count / 1e6: 1e3 * case.timings[name].us / count for count, case in cases if name in case.timings}
        time_axes.plot(list(timed), list(timed.values()), label=name + "*" * bool(timing.unlike), **style)
        weighed = {count / 1e6: case.peak_bytes[name] / 1e6 for count, case in cases if case.peak_bytes.get(name)}
        memory_axes.plot(list(weighed), list(weighed.values()), **style)
    for axes, title in ((time_axes, "Nanoseconds per source pixel"), (memory_axes, "Peak MB, result included")):
        axes.set(title=title, xlabel="Source megapixels")
        if any(len(line.get_xdata()) for line in axes.lines):
            axes.set(xscale="log", yscale="log")
            _plain_log_ticks(axes.xaxis)
            _plain_log_ticks(axes.yaxis)
        axes.grid(color="#e4e8ed")
    canvas.legend(loc="outside right center", frameon=False)
    return _svg(canvas, "scaling.svg", "Time per pixel and peak memory against size")
