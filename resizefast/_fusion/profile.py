"""Runs a pipeline or a data set both ways over many draws, and keeps what it saw."""

import copy
import functools
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from resizefast._fusion import datasets, notes
from resizefast._fusion.accelerated import original_of
from resizefast._fusion.equality import same
from resizefast._lazy import stopwatch
from resizefast._lazy.stopwatch import Stopwatch
from resizefast._loading import load

_WARPS = ("RandomRotation", "RandomAffine", "RandomPerspective")  # ours promise other bytes for tensors
_SECONDS, _LEAST_DRAWS, _MOST_DRAWS = 2, 8, 200

# Takes the number of a draw, and returns the call to time. What must not be timed is done by then.
Trial = Callable[[int], Callable[[], Any]]


@dataclass
class Profile:
    draws: int = 0
    # In nanoseconds over all draws.
    before: int = 0
    after: int = 0
    steps_before: Stopwatch = field(default_factory=lambda: Stopwatch(fuses=False))
    steps_after: Stopwatch = field(default_factory=lambda: Stopwatch(fuses=True))
    outcomes: list[tuple[str, str]] = field(default_factory=list)
    has_equal_bytes: bool = True
    has_equal_draws: bool = True
    loads: bool = False
    decoded: list[bool] = field(default_factory=list)  # for each file that rf.open read: by our decoder?


def _generators() -> tuple[Any, ...]:
    torch = sys.modules.get("torch")
    return random.getstate(), np.random.get_state(), torch and torch.get_rng_state()


def _rewind(states: tuple[Any, ...]) -> None:
    pythons, numpys, torchs = states
    random.setstate(pythons)
    np.random.set_state(numpys)
    if torchs is not None:
        sys.modules["torch"].set_rng_state(torchs)


def _stock(step: Any) -> Any:
    """Return a pipeline with torchvision's classes in place of those of ours that fuse."""
    step = original_of(step)
    if "torchvision" not in sys.modules or not (recipes := load("._fusion.recipes")).known(type(step)):
        return step
    step = copy.copy(step)
    if recipes.is_drop_in(type(step)) and type(step).__name__ not in _WARPS:
        step.__class__ = type(step).__bases__[-1]
    if type(getattr(step, "transforms", None)) in (list, tuple):
        step.transforms = [_stock(each) for each in step.transforms]
    return step


@contextmanager
def _listening(watch: Stopwatch, outcomes: list[tuple[str, str]]) -> Iterator[None]:
    timing, hearing = stopwatch.running.set(watch), notes.heard.set(outcomes)
    try:
        yield
    finally:
        stopwatch.running.reset(timing)
        notes.heard.reset(hearing)


def _measure(profile: Profile, stock: Trial, fast: Trial, from_decoded: Trial) -> None:
    """All calls of a draw start from the same state of the generators."""

    def timed(trial: Trial) -> tuple[Any, Any, int]:
        call = trial(profile.draws)
        _rewind(states)
        start = time.perf_counter_ns()
        result = call()
        elapsed = time.perf_counter_ns() - start
        return result, _generators(), elapsed

    states = _generators()
    timed(stock), timed(fast)  # first calls import and probe
    ends = time.perf_counter() + _SECONDS
    while profile.draws < _LEAST_DRAWS or (profile.draws < _MOST_DRAWS and time.perf_counter() < ends):
        (theirs, their_states, before), (ours, our_states, after) = timed(stock), timed(fast)
        profile.before, profile.after = profile.before + before, profile.after + after
        profile.has_equal_bytes &= same(ours, theirs)
        profile.has_equal_draws &= same(our_states, their_states)
        for watch, outcomes in ((profile.steps_before, []), (profile.steps_after, profile.outcomes)):
            with _listening(watch, outcomes):
                timed(from_decoded)
        states = their_states
        profile.draws += 1


def _is_path(value: Any) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))


def _pillows_loader(path: Any) -> Any:
    with load("PIL.Image").open(path) as image:
        return image.convert("RGB")


def _trials_of_dataset(dataset: Any, our_loader: Callable[[Any], Any]) -> list[Trial]:
    if not (hasattr(dataset, "__len__") and len(dataset)):
        raise TypeError("explain needs a data set that has a length and items; or pass its transform and a sample")
    rf, stride = load("resizefast"), max(len(dataset) // _MOST_DRAWS, 1)
    stock = datasets.mapped(dataset, _stock, datasets.stock_loader)
    fast = datasets.mapped(
        rf.accelerate(stock), lambda each: each, lambda each: our_loader if each is rf.open else each
    )
    from_decoded = datasets.mapped(rf.accelerate(stock), lambda each: each, datasets.stock_loader)

    def of_items(items: Any) -> Trial:
        return lambda draw: lambda: items[draw * stride % len(items)]

    return [of_items(each) for each in (stock, fast, from_decoded)]


def _trials_of_pipeline(pipeline: Any, arguments: dict[Any, Any], our_loader: Callable[[Any], Any]) -> list[Trial]:
    """Positional `arguments` have numbers for keys."""
    paths = [key for key, value in arguments.items() if _is_path(value)]

    def of_calls(transform: Any, loader: Callable[[Any], Any]) -> Trial:
        def call(given: dict[Any, Any]) -> Any:
            given |= {key: loader(given[key]) for key in paths}
            return transform(*[given.pop(key) for key in arguments if type(key) is int], **given)

        return lambda draw: functools.partial(call, copy.deepcopy(arguments))

    fast = load("resizefast").accelerate(original_of(pipeline))
    return [of_calls(_stock(pipeline), _pillows_loader), of_calls(fast, our_loader), of_calls(fast, _pillows_loader)]


def profile_of(subject: Any, sample: tuple[Any, ...], keywords: dict[str, Any]) -> Profile:
    profile, arguments = Profile(), dict[Any, Any]([*enumerate(sample), *keywords.items()])

    def our_loader(path: Any) -> Any:
        image = load("resizefast").open(path)
        profile.decoded.append(hasattr(image, "_unloaded_source"))
        return image

    if datasets.is_dataset(subject) == bool(arguments):
        raise TypeError("explain takes a pipeline with a sample (an image, or the path of one), or a data set alone")
    if hasattr(subject, "save_pretrained") and len(sample) == 1:
        arguments["videos" if hasattr(subject, "sample_frames") else "images"] = arguments.pop(0)
        arguments.setdefault("return_tensors", "pt" if "torch" in sys.modules else "np")
    profile.loads = not arguments or any(map(_is_path, arguments.values()))
    trials = (
        _trials_of_pipeline(subject, arguments, our_loader) if arguments else _trials_of_dataset(subject, our_loader)
    )
    states = _generators()
    try:
        _measure(profile, *trials)
    finally:
        _rewind(states)
    return profile
