"""Finds out what an unknown release or platform of a peer computes, once for each operation."""

import functools
import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from resizefast._declined import Declined
from resizefast._engine import weights
from resizefast._loading import forks_held_off

_Answer = TypeVar("_Answer")

# While it is set, patch() steps aside: a peer's methods call each other.
is_running = ContextVar("is_running", default=False)

_caches: list[Any] = []
_refusals: dict[tuple[str, str], str] = {}


def remembered(question: Callable[..., _Answer]) -> Callable[..., _Answer]:
    """Cache what depends only on its arguments and on the installed peers. One that is not hashable is a TypeError."""
    cached = functools.lru_cache(256, typed=True)(question)  # 1, True and Resampling.LANCZOS are all equal
    _caches.append(cached)
    return cached


def forget() -> None:
    """Ask every question anew."""
    weights.holders.clear()
    _refusals.clear()
    for cache in _caches:
        cache.cache_clear()


def noise(*shape: int) -> NDArray[np.uint8]:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def first_that_agrees(
    peer: Any, operation: str, candidates: Iterable[_Answer], agrees: Callable[[_Answer], bool]
) -> _Answer:
    """Return the arithmetic that gives the bytes of the `peer` module, or warn that there is none, once."""
    name = "Pillow" if peer.__name__ == "PIL" else peer.__name__
    if (name, operation) in _refusals:
        raise Declined(_refusals[name, operation])
    running = is_running.set(True)
    try:
        with forks_held_off():
            for candidate in candidates:
                if agrees(candidate):
                    return candidate
    finally:
        is_running.reset(running)
    reason = f"resizefast cannot reproduce the bytes of {name} {peer.__version__} for {operation} on this machine"
    _refusals[name, operation] = reason
    warnings.warn(
        f"{reason}, so {name} does that work at its own speed; upgrade resizefast, or pin a release that it knows",
        RuntimeWarning,
        stacklevel=2,
    )
    raise Declined(reason)
