"""Plans, one for each axis, in a cache that is bounded in bytes."""

import os
import threading
from collections import deque
from typing import Any

from resizefast._engine.native import ffi, lib, owned

# rf_rule, options, source length, result length, and the start and extent of the part to resize.
AxisKey = tuple[int, int, int, int, float, float]
# Its address, its owner and its cost in bytes. Whoever holds it keeps the plan alive.
Axis = tuple[Any, Any, int]

UNCHANGED: Axis = (ffi.NULL, None, 0)
CACHE_BYTES = 32_000_000
_ENTRY_BYTES = 640  # the key, the tuple and the cffi objects

_cache: dict[AxisKey, Axis] = {}
_oldest_first: deque[AxisKey] = deque()  # finding a dict's first key gets slower with each one removed
_cached_bytes = 0
_lock = threading.RLock()  # a signal handler or a finaliser may resize too

cached = _cache.get

# For other caches whose entries hold axes. It is emptied when an axis leaves, so that the bound covers them.
holders: dict[Any, Any] = {}


def build(key: AxisKey) -> Axis:
    """Build and cache a plan. The oldest ones leave first, so that a hit has nothing to record."""
    global _cached_bytes
    plan = lib.rf_axis_new(*key)
    address = owner = owned(plan, lib.rf_axis_free)
    cost = lib.rf_axis_bytes(plan) + _ENTRY_BYTES
    axis = (address, owner, cost)
    with _lock:
        if cost <= CACHE_BYTES // 2 and key not in _cache:
            while _oldest_first and _cached_bytes + cost > CACHE_BYTES:
                _cached_bytes -= _cache.pop(_oldest_first.popleft())[2]
                holders.clear()
            _cache[key] = axis
            _oldest_first.append(key)
            _cached_bytes += cost
    return axis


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
