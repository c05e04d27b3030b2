"""Writes the report's folder, and the figures of the documentation."""

from pathlib import Path

from bench import BenchError
from bench.report.document import Figure, Section, html, markdown
from bench.report.sections import digest, report
from bench.results import Results, write_whole

TITLE = "resizefast against other libraries"
BEGIN, END = "<!-- figures: begin -->", "<!-- figures: end -->"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BenchError(f"cannot make the folder {folder}: {error.strerror}") from error


def write_report(results: Results, folder: Path) -> None:
    make_folder(folder)
    write_whole(folder / "index.html", html(TITLE, report(results, every_contender=True)))
    sections = report(results, every_contender=False)
    _write_figures(sections, folder)
    write_whole(folder / "summary.md", f"# {TITLE}\n\n{markdown(sections)}")


def write_docs(results: Results, page: Path) -> None:
    """Rewrites the marked block of `page`, and the charts beside it."""
    if results.faults:
        raise BenchError(f"the figures of a faulty run are not published: {results.faults[0]}")
    if not results.accuracy or "core" not in [suite.name for suite in results.suites]:
        raise BenchError("these results are of a few cases only; the documentation needs a run without --cases")
    before, begin, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise BenchError(f"{page} has no block from {BEGIN} to {END}")
    sections = digest(results)
    _write_figures(sections, page.parent)
    write_whole(page, f"{before}{begin}\n\n{markdown(sections, level=3)}\n{end}{after}")


def _write_figures(sections: list[Section], folder: Path) -> None:
    for figure in (part for section in sections for part in section.parts if isinstance(part, Figure)):
        write_whole(folder / figure.file_name, figure.content)
