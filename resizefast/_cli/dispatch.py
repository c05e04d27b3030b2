"""Handing tasks out to workers, local or on Ray."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from resizefast._cli.arguments import Options
from resizefast._cli.job import Batch, Finished, Job, Outcome, Status, Task
from resizefast._cli.pool import Pool

_LARGEST_BATCH = 32


class Workers(Protocol):
    capacity: int  # how many batches to have under way

    def submit(self, batch: Batch) -> None: ...
    def collect(self) -> Finished: ...
    def close(self) -> None: ...


def workers_for(job: Job, options: Options) -> contextlib.AbstractContextManager[Workers]:
    if options.ray is None:
        return contextlib.closing(Pool(job, options.jobs))
    from resizefast._cli.cluster import Cluster

    return contextlib.closing(Cluster(job, options.jobs, options.ray))


def dispatch(
    items: Iterable[Task | Outcome],
    total: int,
    workers: Workers,
    take_in: Callable[[Batch, list[Outcome]], list[Outcome]],
) -> Iterator[Outcome]:
    """Hands the tasks out in batches, never more than the workers can take."""
    waiting: deque[Batch] = deque()
    under_way = 0
    retried: set[Task] = set()

    def submit() -> None:
        nonlocal under_way
        while waiting and under_way < workers.capacity:
            workers.submit(waiting.popleft())
            under_way += 1

    def hand_out(until_done: bool) -> Iterator[Outcome]:
        nonlocal under_way
        submit()
        while waiting or (until_done and under_way):
            batch, outcomes = workers.collect()
            under_way -= 1
            if outcomes is None and batch[0] in retried:
                message = "its workers keep dying: the file crashes the decoder, or memory ran out (try fewer --jobs)"
                outcomes = [Outcome(batch[0].source, Status.FAILED, (message,))]
            elif outcomes is None:
                # One by one, so that a file that kills its worker takes no other with it.
                retried.update(batch)
                waiting.extend([task] for task in batch)
            submit()  # first, so that the worker does not wait for the disk
            if outcomes is not None:
                yield from take_in(batch, outcomes)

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
