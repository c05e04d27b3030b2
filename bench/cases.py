"""What a module in bench/suites declares, and how its cases are found and chosen."""

import importlib
import pkgutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from bench import BenchError, suites
from bench.jobs import Job
from bench.photos import Photo, Pixels, tiled

Call = Callable[[], object]


@dataclass
class Setup:
    """What a case is built with. It lasts until the case has been timed."""

    photos: list[Photo]
    wants: Callable[[str], bool]
    """Whether a contender was selected; asking saves building one that would be dropped."""
    cleanup: ExitStack
    absent: dict[str, str] = field(default_factory=dict)
    """Contenders that cannot take part, each with its reason."""

    def photo(self, height: int, width: int, channels: int = 3, index: int = 0) -> Pixels:
        """A new HxWxC array of photographic content; another `index` gives another photo."""
        return tiled(self.photos, height, width, channels, index)

    def folder(self) -> Path:
        """An empty folder, removed after the case."""
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="resizefast-bench-")))


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    build: Callable[[Setup], Mapping[str, Call]]
    """Gives each contender's call. It runs only if the case is selected, so import peers inside it."""
    ours: Sequence[str] = ("resizefast",)
    """Our contenders. The first one is held against the fastest peer."""
    slow: bool = False
    """Whole commands, epochs and the like, which --quick leaves out."""
    same_bytes: Mapping[str, str] = field(default_factory=dict)
    """Ours -> the peer whose values it must return. A difference fails the run."""
    versus: Mapping[str, str] = field(default_factory=dict)
    """Peer -> the one of ours that it is compared with, if not the first nor the one named by `same_bytes`."""
    unlike: Mapping[str, str] = field(default_factory=dict)
    """Peer -> how its work differs. It is shown and marked, but does not count as the fastest peer."""
    ratios: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Label -> two contenders, for a further ratio of the first one's time over the second's."""
    threads: int = 1
    """What torch and OpenCV are set to meanwhile."""
    job: Job | None = None
    """Set for a plain resize, whose distance from the machine's limit can be computed."""


@dataclass(frozen=True)
class Suite:
    """One table of the report. A module of bench/suites names it SUITE."""

    title: str
    cases: Sequence[Case] | Callable[[list[Photo]], Sequence[Case]]
    note: str = ""
    order: int = 100


def discover() -> dict[str, Suite]:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__) if not module.name.startswith("_")]
    found = [(name, importlib.import_module(f"{suites.__name__}.{name}").SUITE) for name in names]
    return dict(sorted(found, key=lambda item: item[1].order))


def matches(name: str, pattern: str) -> bool:
    """A pattern is any part of a name, in either case, with * and ? as wildcards."""
    return fnmatchcase(name.lower(), f"*{pattern.lower().replace('[', '[[]')}*")


def select(photos: list[Photo], patterns: Sequence[str] = (), quick: bool = False) -> dict[str, Case]:
    """Cases by their full name, "suite/case". A pattern that is a suite's name means just that suite."""
    found = discover()
    cases: dict[str, Case] = {}
    for suite_name, suite in found.items():
        for case in suite.cases(photos) if callable(suite.cases) else suite.cases:
            if cases.setdefault(f"{suite_name}/{case.name}", case) is not case:
                raise BenchError(f"two cases are named {suite_name}/{case.name}")
    chosen: set[str] = set() if patterns else set(cases)
    for pattern in patterns:
        hits = {
            name for name in cases if (name.startswith(f"{pattern}/") if pattern in found else matches(name, pattern))
        }
        if not hits:
            raise BenchError(f"no case matches {pattern!r}; --list shows them all. The suites: {', '.join(found)}")
        if quick and all(cases[name].slow for name in hits):
            raise BenchError(f"{pattern!r} matches only slow cases: run it without --quick")
        chosen |= hits
    return {name: case for name, case in cases.items() if name in chosen and not (quick and case.slow)}


def set_peer_threads(count: int) -> None:
    for module, setter in (("torch", "set_num_threads"), ("cv2", "setNumThreads")):
        with suppress(ImportError):
            getattr(importlib.import_module(module), setter)(count)


@contextmanager
def built(
    case: Case, photos: list[Photo], wants_peer: Callable[[str], bool]
) -> Iterator[tuple[dict[str, Call], dict[str, str]]]:
    """The selected contenders of a case, ready to call, and the reasons of the absent ones."""
    with ExitStack() as cleanup:
        set_peer_threads(case.threads)
        cleanup.callback(set_peer_threads, 1)
        setup = Setup(photos, lambda name: name in case.ours or wants_peer(name), cleanup)
        calls = {name: call for name, call in case.build(setup).items() if setup.wants(name)}
        if not any(name in calls for name in case.ours) and not setup.absent:
            raise BenchError(f"case {case.name} builds none of {tuple(case.ours)}: name our contenders in `ours`")
        yield calls, setup.absent
