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


def remembered(question: Callable[..., _Answer]) -> Callable[..., _Answer]:
    """Cache what depends only on its arguments and on the installed peers, a refusal too."""

    @functools.lru_cache(256, typed=True)  # 1, True and Resampling.LANCZOS are all equal
    def outcome(*arguments: Any) -> Any:
        try:
            return question(*arguments)
        except Declined as reason:
            return Declined(*reason.args)

    def answer(*arguments: Any) -> _Answer:
        try:
            found = outcome(*arguments)
        except TypeError:  # not hashable, perhaps
            found = outcome
        if found is outcome:
            return question(*arguments)
        if type(found) is Declined:
            raise Declined(*found.args)
        return found

    _caches.append(outcome)
    return functools.update_wrapper(answer, question)


def forget() -> None:
    """Ask every question anew."""
    weights.holders.clear()
    for cache in _caches:
        cache.cache_clear()


def noise(*shape: int) -> NDArray[np.uint8]:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def first_that_agrees(
    peer: Any, operation: str, candidates: Iterable[_Answer], agrees: Callable[[_Answer], bool]
) -> _Answer:
    """Return the arithmetic that gives the bytes of the `peer` module, or warn that there is none. Remember it."""
    running = is_running.set(True)
    try:
        with forks_held_off():
            for candidate in candidates:
                if agrees(candidate):
                    return candidate
    finally:
        is_running.reset(running)
    name = "Pillow" if peer.__name__ == "PIL" else peer.__name__
    reason = f"resizefast cannot reproduce the bytes of {name} {peer.__version__} for {operation} on this machine"
    warnings.warn(
        f"{reason}, so {name} does that work at its own speed; upgrade resizefast, or pin a release that it knows",
        RuntimeWarning,
        stacklevel=2,
    )
    raise Declined(reason)
