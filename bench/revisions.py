"""Two git revisions, built side by side and timed in turns, each in a process of its own."""

import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench import BenchError, cases
from bench.machine import output_of
from bench.photos import Photo
from bench.results import CaseResult, Timing
from bench.run import progress_printer
from bench.timing import race, turn

WORKING_TREE = "."


def checkout(repository: Path, revision: str) -> Path:
    """A built tree of the revision, kept under build/ for the next time."""
    if revision == WORKING_TREE:
        return repository
    commit = output_of("git", "-C", repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit:
        raise BenchError(f"{revision!r} is no revision of {repository}; {WORKING_TREE!r} means the working tree")
    tree = repository / "build" / "revisions" / f"{commit}-{sys.implementation.cache_tag}"
    if not tree.is_dir():
        print(f"building {revision}", file=sys.stderr)
        tree.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
            unfinished = Path(scratch) / "tree"
            unfinished.mkdir()
            run = partial(subprocess.run, capture_output=True, check=True)
            try:
                run(["tar", "-x"], cwd=unfinished, input=run(["git", "archive", commit], cwd=repository).stdout)
                run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=unfinished)
            except subprocess.CalledProcessError as error:
                raise BenchError(f"{revision} does not build:\n{error.stderr.decode(errors='replace')}") from error
            unfinished.rename(tree)
    return tree


class _Worker:
    """The state of a worker process. The harness is today's; only resizefast comes from the tree."""

    photos: list[Photo]
    calls: dict[str, cases.Call]
    cleanup = ExitStack()

    @classmethod
    def start(cls, tree: Path, photos: list[Photo]) -> None:
        sys.path.insert(0, str(tree))
        cls.photos = photos

    @classmethod
    def load(cls, name: str) -> list[str]:
        """Our contenders in the case, or none if this revision cannot run it."""
        cls.unload()
        case = cases.select(cls.photos)[name]
        try:
            cls.calls, _ = cls.cleanup.enter_context(cases.built(case, cls.photos, lambda peer: False))
            for call in cls.calls.values():
                call()
        except Exception as error:
            print(f"{Path(sys.path[0]).name} cannot run {name}: {type(error).__name__}: {error}", file=sys.stderr)
            return []
        return list(cls.calls)

    @classmethod
    def unload(cls) -> None:
        cls.calls = {}
        cls.cleanup.close()

    @classmethod
    def turn(cls, contender: str) -> float:
        return turn(cls.calls[contender])


def _turn_in(worker: ProcessPoolExecutor, contender: str) -> float:
    return worker.submit(_Worker.turn, contender).result()


def interleave(
    trees: Sequence[Path], photos: list[Photo], chosen: dict[str, cases.Case], seconds: float
) -> list[list[CaseResult]]:
    """For each tree, the timings of our contenders."""
    results: list[list[CaseResult]] = [[] for _ in trees]
    show, context = progress_printer(len(chosen)), multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        workers = [stack.enter_context(ProcessPoolExecutor(1, context, _Worker.start, (t, photos))) for t in trees]
        for name, case in chosen.items():
            show(name)
            try:
                loading = [worker.submit(_Worker.load, name) for worker in workers]
                keys = [(side, contender) for side, future in enumerate(loading) for contender in future.result()]
                turns = race({key: partial(_turn_in, workers[key[0]], key[1]) for key in keys}, seconds)
            except BrokenProcessPool as error:
                raise BenchError(f"one of the revisions crashed in {name}") from error
            for side, timed in enumerate(results):
                timings = {key[1]: Timing(turns_us=turns[key], ours=True) for key in keys if key[0] == side}
                timed.append(CaseResult(name=name, title=case.title, timings=timings))
        for worker in workers:
            worker.submit(_Worker.unload).result()
    return results
