"""One run of the command, from the survey of the source to the summary."""

import contextlib
import os
import signal
import time

from resizefast._cli.arguments import Options
from resizefast._cli.dispatch import dispatch, workers_for
from resizefast._cli.formats import FORMATS
from resizefast._cli.images.convert import missing_codec
from resizefast._cli.job import Halt, Job, Status, Task, UsageError
from resizefast._cli.report import Report
from resizefast._cli.single import resize_one_file
from resizefast._cli.target.results import claim
from resizefast._cli.tree import Tree

_INTERRUPTED = 130


def run(options: Options) -> int:
    """Returns the exit status."""
    source, target = _located(options.source, options), _located(options.target, options)
    if not (os.path.isdir(source) or os.path.isfile(source)):
        raise UsageError(f"the source {source} is no file or folder")
    if options.settings.format and (missing := missing_codec(FORMATS[options.settings.format])):
        raise UsageError(missing)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job scheduler's way to say Ctrl-C
    started = time.monotonic()
    report = Report()
    resume = f"to resume, run the command again{' without --overwrite' if options.overwrite else ''}"
    try:
        with contextlib.closing(report):
            if os.path.isdir(source):
                _resize_tree(source, target, options, report)
            else:
                report.add(resize_one_file(source, target, options))
    except KeyboardInterrupt:
        report.say(f"interrupted; {resume}")
        return _INTERRUPTED
    except Halt as halt:
        report.say(f"stopped: {halt}")
        report.say(resume)
        return 1
    print(report.summary(time.monotonic() - started))
    return 1 if report.counts[Status.FAILED] else 0


def _located(path: str, options: Options) -> str:
    """Other nodes have other working directories."""
    return path if options.ray is None else os.path.join(os.getcwd(), path)


def _resize_tree(source: str, target: str, options: Options, report: Report) -> None:
    tree = Tree(source, target, options.settings.format, options.copy_others)
    total = tree.survey(report.leave_out)
    if options.prune and not total:
        raise UsageError(f"{source} holds no files, so --prune would remove every result; is its disk mounted?")
    with claim(source, target, options, tree.holds_target) as results:
        earlier = results.record.inherited
        if earlier and earlier["settings"].get("format") != options.settings.format:
            report.say(f"warning: results in the earlier format have other names, and stay in {target}")
        # First, because where the target ignores case, a result that is left over may be a new one's file as well.
        for path, removed in results.prune() if options.prune else ():
            report.add_pruned(path, removed)
        items = (results.plan(item) if isinstance(item, Task) else item for item in tree.tasks(results.ignores_case))
        with workers_for(Job(options.settings, options.max_pixels, results.staging), options) as workers:
            report.start(total)
            for outcome in dispatch(items, total, workers, results.place):
                report.add(outcome)
        for path in results.left_over():
            report.add_left_over(path)
        results.finish()
