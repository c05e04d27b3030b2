"""patch() and unpatch()."""

import threading
import warnings
from collections.abc import Callable

from resizefast._patch import imports, opencv, places
from resizefast._patch.places import Replacement

_lock = threading.RLock()
_replacements: dict[str, list[Replacement]] | None = None  # by the peer's module; None while nothing is patched

_PEERS: dict[str, Callable[[], list[Replacement] | None]] = {**places.BY_MODULE, "cv2": opencv.in_opencv}


class Patched:
    """What patch() returns. As a context manager, it ends by putting back what that call changed."""

    def __init__(self, changed: bool) -> None:
        self._changed = changed

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        if self._changed:
            unpatch()


def _patch_peer(module: str) -> None:
    replacements = _PEERS[module]()  # outside the lock, as it imports
    with _lock:
        if replacements is None or _replacements is None or module in _replacements:
            return
        installed = _replacements[module] = [each for each in replacements if each.install()]
    if moved := list(dict.fromkeys(each.title for each in replacements if each not in installed)):
        warnings.warn(
            f"resizefast cannot patch {', '.join(moved)}: this release has moved or changed that code, so it runs at "
            "its own speed; upgrade resizefast, or use rf.pil or rf.transforms",
            RuntimeWarning,
            stacklevel=3,
        )


def patch(worker_id: int | None = None, /) -> Patched:
    """Speed up Pillow, torchvision and cv2.resize for all code in this process. Results do not change.

    A peer that is not loaded yet is patched when it is imported. Forked workers inherit the patch, but spawned ones
    (the default on macOS and Windows, and forkserver's from Python 3.14) do not: pass `worker_init_fn=rf.patch` to a
    DataLoader, whose `worker_id` is ignored, or `initializer=rf.patch` to a pool.
    """
    global _replacements
    with _lock:
        if _replacements is not None:
            return Patched(False)
        _replacements = {}
    imports.watch(_PEERS, _patch_peer)
    return Patched(True)


def unpatch() -> None:
    """Put back the code that patch() replaced, if it has."""
    global _replacements
    with _lock:
        imports.stop_watching()
        for replacements in (_replacements or {}).values():
            for each in replacements:
                each.remove()
        _replacements = None
