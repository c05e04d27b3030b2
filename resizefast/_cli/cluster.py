"""Workers on a Ray cluster. Ray places the tasks and retries those whose worker or node is lost."""

import logging
import os
import signal
from typing import Any

import PIL
import ray

from resizefast._cli.job import Batch, Finished, Halt, Job, Outcome
from resizefast._cli.worker import keep_freed_memory, resize_batch
from resizefast._version import VERSION

_LOST = (
    ray.exceptions.WorkerCrashedError,
    ray.exceptions.NodeDiedError,
    ray.exceptions.OutOfMemoryError,
    ray.exceptions.ObjectLostError,
)


class Cluster:
    def __init__(self, job: Job, jobs: int | None, address: str) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        # "local" is the one address with which Ray starts a cluster.
        own_cluster = {"include_dashboard": False} if address == "local" else {}
        on_terminate = signal.getsignal(signal.SIGTERM)
        try:
            ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False, **own_cluster)
        except Exception as error:  # its type depends on the kind of address
            raise Halt(f"cannot reach a Ray cluster at {address}: {_last_line(error)}") from None
        except SystemExit:  # from the handler of SIGTERM that Ray sets while it starts
            raise KeyboardInterrupt from None
        finally:
            signal.signal(signal.SIGTERM, on_terminate)
        self._umask = os.umask(0o077)
        os.umask(self._umask)
        self._job = job
        self._jobs = jobs
        self._task = ray.remote(num_cpus=1, max_retries=2)(_resize_on_node)
        self._busy: dict[Any, Batch] = {}
        self._collected = 0
        self.capacity = self._measure_capacity()

    def submit(self, batch: Batch) -> None:
        self._busy[self._task.remote(self._job, batch, _releases(), self._umask)] = batch

    def collect(self) -> Finished:
        try:
            ready, _ = ray.wait(list(self._busy))
            batch = self._busy.pop(ready[0])
            try:
                answer = ray.get(ready[0])
            except _LOST:
                return batch, None
        except (ray.exceptions.RayError, ConnectionError) as error:
            raise Halt(f"Ray cannot run the job; is resizefast on every node? {_last_line(error)}") from None
        if isinstance(answer, Halt):
            raise answer
        self._collected += 1
        if self._collected % self.capacity == 0:  # nodes come and go
            self.capacity = self._measure_capacity()
        return batch, answer

    def close(self) -> None:
        ray.shutdown()  # Ray ends the tasks of a driver that has left

    def _measure_capacity(self) -> int:
        """Twice the cores: no core waits for the driver, and an autoscaler sees demand."""
        return self._jobs or 2 * max(int(ray.cluster_resources().get("CPU", 0)), 1)


def _releases() -> str:
    return f"resizefast {VERSION} and Pillow {PIL.__version__}"


def _resize_on_node(job: Job, batch: Batch, driver_releases: str, umask: int) -> list[Outcome] | Halt:
    if _releases() != driver_releases:
        return Halt(f"a node has {_releases()}, not {driver_releases}, so its pixels may differ; install the same")
    os.umask(umask)  # the user's, not that of whoever started the node
    keep_freed_memory()
    try:
        return resize_batch(job, batch)
    except Halt as halt:
        return halt


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
