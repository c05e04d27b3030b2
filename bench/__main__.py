"""Compares resizefast with other libraries. With no command, `run` is meant."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from bench import ROOT, BenchError, cases, photos, results, revisions, run
from bench.report import document, files
from bench.report.comparison import comparison
from bench.report.summary import summary

QUICK_SECONDS, FULL_SECONDS = 0.4, 2.0


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 3600:
        raise argparse.ArgumentTypeError("must be above 0 and at most 3600")
    return float(text)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    commands = parser.add_subparsers(required=True)

    timing = argparse.ArgumentParser(add_help=False)
    timing.add_argument("--quick", action="store_true", help="short turns, and no slow cases")
    timing.add_argument("--cases", nargs="+", default=[], metavar="PATTERN", help="suites, parts of names, or 'pixels'")
    timing.add_argument("--images", type=Path, metavar="DIR", help=f"use up to {photos.MOST_PHOTOS} photos from here")
    timing.add_argument("--seconds", type=_seconds, help=f"per case (default {FULL_SECONDS}; quick, {QUICK_SECONDS})")
    table = argparse.ArgumentParser(add_help=False)
    table.add_argument("--markdown", action="store_true", help="print the table as Markdown")

    command = commands.add_parser("run", parents=[timing], help="measure, and print a summary")
    command.add_argument("--peers", nargs="+", default=[], metavar="PATTERN", help="parts of the peers' names")
    command.add_argument("--out", type=Path, metavar="DIR", help="write index.html, summary.md and results.json")
    command.add_argument("--list", action="store_true", help="print the names of the selected cases and stop")
    command.set_defaults(action=_run)

    command = commands.add_parser("report", help="write the report of a results file")
    command.add_argument("results", type=Path)
    command.add_argument("--out", type=Path, metavar="DIR", help="without it, only the summary is printed")
    command.set_defaults(action=_report)

    command = commands.add_parser("docs", help="refresh the figures and charts in docs/ from a results file")
    command.add_argument("results", type=Path, nargs="+", help="later files add or replace whole suites")
    command.set_defaults(action=_docs)

    command = commands.add_parser("compare", parents=[table], help="before/after table of two results files")
    command.add_argument("before", type=Path)
    command.add_argument("after", type=Path)
    command.set_defaults(action=_compare)

    command = commands.add_parser("revisions", parents=[timing, table], help="the same for two git revisions")
    command.add_argument("before")
    command.add_argument("after", help=f"{revisions.WORKING_TREE!r} is the working tree, as last built")
    command.set_defaults(action=_revisions)
    return parser, list(commands.choices)


def _seconds_per_case(args: argparse.Namespace) -> float:
    return args.seconds or (QUICK_SECONDS if args.quick else FULL_SECONDS)


def _run(args: argparse.Namespace) -> int:
    pictures = photos.load(args.images)
    if args.list:
        for name, case in cases.select(pictures, args.cases, args.quick).items():
            print(f"{name}  (slow)" if case.slow else name)
        return 0
    if args.out:
        files.make_folder(args.out)
    # Paths are left out of the record, which gets published.
    words = ["--quick"] * args.quick + ["--images", "DIR"] * bool(args.images)
    for option, values in (("--cases", args.cases), ("--peers", args.peers), ("--seconds", [args.seconds])):
        words += [option, *map(str, values)] if any(values) else []
    command = shlex.join(["python", "-m", "bench", *words])
    measured = run.run(command, pictures, args.cases, args.peers, _seconds_per_case(args), args.quick)
    if args.out:
        results.write_whole(args.out / "results.json", measured.model_dump_json(exclude_defaults=True))
    return _present(measured, args.out)


def _report(args: argparse.Namespace) -> int:
    return _present(results.load(args.results), args.out)


def _present(measured: results.Results, folder: Path | None) -> int:
    print(summary(measured))
    if folder:
        files.write_report(measured, folder)
        print(f"\nreport: {folder / 'index.html'}")
    return 1 if measured.faults else 0


def _docs(args: argparse.Namespace) -> int:
    files.write_docs(reduce(results.merged, map(results.load, args.results)), ROOT / "docs" / "benchmarks.md")
    return 0


def _compare(args: argparse.Namespace) -> int:
    before, after = results.load(args.before), results.load(args.after)
    section = comparison(f"{args.before} to {args.after}", before.cases, after.cases)
    for fact in ("CPU", "ISA"):
        if before.machine.get(fact) != after.machine.get(fact):
            section.parts.append(f"The {fact} differs: {before.machine.get(fact)}, then {after.machine.get(fact)}.")
    section.parts.extend(f"FAULT after: {fault}" for fault in after.faults)
    return _print_section(section, args.markdown)


def _revisions(args: argparse.Namespace) -> int:
    pictures = photos.load(args.images)
    chosen = cases.select(pictures, args.cases, args.quick)
    trees = [revisions.checkout(ROOT, revision) for revision in (args.before, args.after)]
    before, after = revisions.interleave(trees, pictures, chosen, _seconds_per_case(args))
    return _print_section(comparison(f"{args.before} to {args.after}", before, after), args.markdown)


def _print_section(section: document.Section, as_markdown: bool) -> int:
    print(document.markdown([section]) if as_markdown else document.terminal([section]))
    return 0


def main(arguments: Sequence[str]) -> int:
    parser, commands = _parser()
    has_command = bool(arguments) and arguments[0] in (*commands, "-h", "--help")
    args = parser.parse_args(arguments if has_command else ["run", *arguments])
    try:
        return int(args.action(args))
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # not every locale has µ
    sys.exit(main(sys.argv[1:]))
