"""The windows and weights of one axis of a resize, in a cache that is bounded in bytes."""

import os
import threading
from collections import deque
from typing import Any, NamedTuple

from resizefast._engine.native import ffi, lib, owned

CACHE_BYTES = 32_000_000
_ENTRY_BYTES = 640  # the key, the tuple and the cffi object
_MOST_HOLDERS = 256


class Weights(NamedTuple):
    axis: Any  # an rf_axis, which lives as long as this does
    cost: int  # in bytes


UNCHANGED = Weights(ffi.NULL, 0)

_cache: dict[tuple[Any, ...], Weights] = {}
_oldest_first: deque[tuple[Any, ...]] = deque()  # finding a dict's first key gets slower with each one removed
_cached_bytes = 0
_lock = threading.RLock()  # a signal handler or a finaliser may resize too

# A cache for what holds weights. It is emptied when any leave, so that the bound covers it.
holders: dict[Any, Any] = {}


def weights(rule: int, options: int, length: int, new_length: int, start: float, extent: float) -> Weights:
    """Return the weights that take [start, start + extent) of `length` pixels to `new_length`."""
    key = (rule, options, length, new_length, start, extent)
    return _cache.get(key) or _build(key)


def _build(key: tuple[Any, ...]) -> Weights:
    """The oldest ones leave first, so that a hit has nothing to record."""
    global _cached_bytes
    axis = owned(lib.rf_axis_new(*key), lib.rf_axis_free)
    built = Weights(axis, lib.rf_axis_bytes(axis) + _ENTRY_BYTES)
    with _lock:
        if built.cost <= CACHE_BYTES // 2 and key not in _cache:
            while _oldest_first and _cached_bytes + built.cost > CACHE_BYTES:
                _cached_bytes -= _cache.pop(_oldest_first.popleft()).cost
                holders.clear()
            _cache[key] = built
            _oldest_first.append(key)
            _cached_bytes += built.cost
    return built


def hold(key: Any, holder: Any, cost: int) -> None:
    """Put something among the `holders`, unless its weights cost too much to be cached themselves."""
    if len(holders) >= _MOST_HOLDERS:
        holders.clear()
    if cost <= CACHE_BYTES // 2:
        holders[key] = holder


def _recover_after_fork() -> None:
    global _lock, _cached_bytes
    if _lock.acquire(blocking=False):
        _lock.release()
    else:  # a thread that no longer exists was in mid-update
        _lock = threading.RLock()
        _cached_bytes = 0
        holders.clear()
        _cache.clear()
        _oldest_first.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_recover_after_fork)
