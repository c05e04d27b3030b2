"""explain(): runs a pipeline both ways, and says what it saw."""

import copy
import itertools
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from resizefast._engine import native
from resizefast._fusion import notes
from resizefast._fusion.accelerated import original_of
from resizefast._fusion.equality import same
from resizefast._fusion.recipes import is_drop_in, known

_SECONDS = 0.3
_LEAST_ROUNDS = 3


def _generators() -> tuple[Any, ...]:
    torch = sys.modules.get("torch")
    return random.getstate(), np.random.get_state(), torch and torch.get_rng_state()


def _rewind(states: tuple[Any, ...]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])
    if states[2] is not None:
        sys.modules["torch"].set_rng_state(states[2])


def _stock(step: Any) -> Any:
    """Return a pipeline with torchvision's classes in place of those of ours that fuse."""
    step = original_of(step)
    kind = type(step)
    if not known(kind):
        return step
    step = copy.copy(step)
    if is_drop_in(kind):
        step.__class__ = kind.__bases__[-1]
    if type(getattr(step, "transforms", None)) in (list, tuple):
        step.transforms = [_stock(each) for each in step.transforms]
    return step


def _race(calls: list[Callable[[], Any]]) -> list[float]:
    """Return the median seconds of each call. They take turns, and in each round all get the same draws."""
    times: list[list[float]] = [[] for _ in calls]
    ends = time.perf_counter() + _SECONDS
    while len(times[0]) < _LEAST_ROUNDS or time.perf_counter() < ends:
        states = _generators()
        for call, own in zip(calls, times, strict=True):
            for _ in range(2):  # the first warms the caches that the other call has emptied
                _rewind(states)
                start = time.perf_counter()
                call()
                elapsed = time.perf_counter() - start
            own.append(elapsed)
    return [float(np.median(own)) for own in times]


def report(pipeline: Any, fused: Any, sample: Any) -> str:
    stock, heard = _stock(pipeline), list[tuple[str, str]]()
    options = {"return_tensors": "pt" if "torch" in sys.modules else "np"} if hasattr(stock, "save_pretrained") else {}
    keyword = "videos" if hasattr(stock, "sample_frames") else "images"

    def call(transform: Any, image: Any) -> Any:
        return transform(**{keyword: image}, **options) if options else transform(image)

    states, listening = _generators(), notes.heard.set([])
    try:
        theirs = call(stock, copy.deepcopy(sample)), _generators()
        _rewind(states)
        notes.heard.set(heard)
        ours = call(fused, copy.deepcopy(sample)), _generators()
        notes.heard.set(None)
        spare = copy.deepcopy(sample)
        before, after = _race([lambda: call(stock, spare), lambda: call(fused, spare)])
    finally:
        notes.heard.reset(listening)
        _rewind(states)

    width = max((len(name) for name, _ in heard), default=0)
    lines = [
        f"  {name:{width}}  {outcome if outcome == notes.FUSED else f'not fused: {outcome}'}"
        for (name, outcome), _ in itertools.groupby(heard)
    ]
    return "\n".join(
        [
            f"{type(pipeline).__name__}, on this sample and its draws:",
            *(lines or ["  no step ran that resizefast can see"]),
            f"bytes: {'equal' if same(ours[0], theirs[0]) else 'DIFFERENT (does a step have a state of its own?)'}",
            f"random generators: {'equal' if same(ours[1], theirs[1]) else 'DIFFERENT'}",
            f"speed: {before / after:.1f}x ({before * 1e3:.2f} ms to {after * 1e3:.2f} ms, "
            f"{native.isa_name(native.isa)} kernels, without decoding)",
        ]
    )
