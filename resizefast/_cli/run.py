"""One run of the command, from the survey of the source to the summary."""

import contextlib
import filecmp
import os
import signal
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from resizefast._cli.arguments import Options
from resizefast._cli.formats import named_by, renamed
from resizefast._cli.job import Batch, Finished, Halt, Job, Outcome, Status, Task, UsageError
from resizefast._cli.pool import Pool
from resizefast._cli.report import Report
from resizefast._cli.target import WORKSPACE, claim
from resizefast._cli.tree import Tree, is_same

_LARGEST_BATCH = 32
_INTERRUPTED = 130


class Workers(Protocol):
    capacity: int  # how many batches to have under way

    def submit(self, batch: Batch) -> None: ...
    def collect(self) -> Finished: ...
    def close(self) -> None: ...


def run(options: Options) -> int:
    """Returns the exit status."""
    source = _located(options.source, options)
    if not (os.path.isdir(source) or os.path.isfile(source)):
        raise UsageError(f"the source {source} is no file or folder")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job scheduler's way to say Ctrl-C
    started = time.monotonic()
    report = Report()
    resume = f"to resume, run the command again{' without --overwrite' if options.overwrite else ''}"
    try:
        with contextlib.closing(report):
            resize = _resize_tree if os.path.isdir(source) else _resize_one_file
            resize(source, _located(options.target, options), options, report)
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
    tree = Tree(source, target, options.settings.format)
    total = tree.survey()
    with claim(target, options.settings, options.overwrite, report.say) as claimed:
        items = (
            Outcome(item.source, Status.UP_TO_DATE) if isinstance(item, Task) and claimed.is_done(item) else item
            for item in tree.tasks(claimed.ignores_case)
        )
        with _workers(Job(options.settings, options.max_pixels, claimed.staging), options) as workers:
            report.start(total)
            for outcome in _outcomes(items, total, workers):
                report.add(outcome)


def _resize_one_file(source: str, target: str, options: Options, report: Report) -> None:
    """A lone file gets no record beside it. Its result is made again, and compared with what is there."""
    settings = options.settings
    if os.path.isdir(target) or not os.path.basename(target):
        target = os.path.join(target, renamed(os.path.basename(source), settings.format))
    elif named := named_by(target):
        if settings.format not in (None, named.name):
            raise UsageError(f"--format {settings.format} contradicts the name {target}; change one of them")
        settings = replace(settings, format=named.name)
    if is_same(source, target):
        raise UsageError("the target is the source, and sources are never written to; choose another name")
    if os.path.exists(target) and not os.path.isfile(target):
        raise UsageError(f"the target {target} is not a plain file; choose another name")
    folder = os.path.dirname(target) or os.curdir
    try:
        os.makedirs(folder, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=WORKSPACE, dir=folder, ignore_cleanup_errors=True) as staging:
            result = os.path.join(staging, "result")
            with _workers(Job(settings, options.max_pixels, staging), options) as workers:
                (outcome,) = _outcomes([Task(source, result)], 1, workers)
            if outcome.status is Status.SKIPPED:
                outcome = Outcome(source, Status.FAILED, ("not an image in a format that this command reads",))
            elif outcome.status is Status.RESIZED:
                if options.overwrite or not os.path.exists(target):
                    os.replace(result, target)
                elif filecmp.cmp(result, target, shallow=False):
                    outcome = Outcome(source, Status.UP_TO_DATE)
                else:
                    raise UsageError(f"{target} exists and is not this result; pass --overwrite to replace it")
    except OSError as error:
        raise UsageError(f"cannot write {target}: {error.strerror}") from None
    report.add(outcome)


def _workers(job: Job, options: Options) -> contextlib.AbstractContextManager[Workers]:
    if options.ray is None:
        return contextlib.closing(Pool(job, options.jobs))
    from resizefast._cli.cluster import Cluster

    return contextlib.closing(Cluster(job, options.jobs, options.ray))


def _outcomes(items: Iterable[Task | Outcome], total: int, workers: Workers) -> Iterator[Outcome]:
    """Hands the tasks out in batches, never more than the workers can take."""
    waiting: deque[Batch] = deque()
    under_way = 0
    retried: set[Task] = set()

    def hand_out(until_done: bool) -> Iterator[Outcome]:
        nonlocal under_way
        while waiting or (until_done and under_way):
            if waiting and under_way < workers.capacity:
                workers.submit(waiting.popleft())
                under_way += 1
                continue
            batch, outcomes = workers.collect()
            under_way -= 1
            if outcomes is not None:
                yield from outcomes
            elif batch[0] in retried:
                message = "its workers keep dying: the file crashes the decoder, or memory ran out (try fewer --jobs)"
                yield Outcome(batch[0].source, Status.FAILED, (message,))
            else:
                # One by one, so that a file that kills its worker takes no other with it.
                retried.update(batch)
                waiting.extend([task] for task in batch)

    batch: Batch = []
    for seen, item in enumerate(items):
        if isinstance(item, Outcome):
            yield item
            continue
        batch.append(item)
        # Batches shrink towards the end, so that all workers finish together.
        if len(batch) >= min(_LARGEST_BATCH, (total - seen) // (4 * workers.capacity)):
            waiting.append(batch)
            batch = []
            yield from hand_out(until_done=False)
    waiting.extend([task] for task in batch)
    yield from hand_out(until_done=True)
