"""The classes of torchvision.transforms."""

from types import FunctionType as _FunctionType
from typing import Any as _Any

from torchvision.transforms import transforms as _peer

from resizefast._fusion import fuser as _fuser
from resizefast.transforms import _stand_in
from resizefast.transforms import functional as F  # noqa: F401


def _with_our_functionals(method: _Any) -> _Any:
    """Return torchvision's own method, as if written in this module, where `F` is ours.

    So every release keeps its draws and its checks, and TorchScript finds the source that it expects.
    """
    scope = globals()  # not a dict of its own: torch.compile guards a global through the module that the scope names
    for name in method.__globals__.keys() & method.__code__.co_names:
        scope.setdefault(name, method.__globals__[name])
    return _FunctionType(method.__code__, scope, method.__name__, method.__defaults__, method.__closure__)


class Resize(_peer.Resize):
    """torchvision's Resize, faster on PIL images."""

    forward = _with_our_functionals(_peer.Resize.forward)


class RandomResizedCrop(_peer.RandomResizedCrop):
    """torchvision's RandomResizedCrop, faster on PIL images."""

    forward = _with_our_functionals(_peer.RandomResizedCrop.forward)


class RandomRotation(_peer.RandomRotation):
    """torchvision's RandomRotation, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _with_our_functionals(_peer.RandomRotation.forward)


class RandomAffine(_peer.RandomAffine):
    """torchvision's RandomAffine, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _with_our_functionals(_peer.RandomAffine.forward)


class RandomPerspective(_peer.RandomPerspective):
    """torchvision's RandomPerspective, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _with_our_functionals(_peer.RandomPerspective.forward)


class Compose(_peer.Compose):
    """torchvision's Compose, which runs neighbouring steps as one pass where that gives the same bytes and draws."""

    def __call__(self, img: _Any) -> _Any:
        return super().__call__(img) if _stand_in.is_compiling() else _fuser.run(self.transforms, (img,))


__getattr__ = _stand_in.borrow_names(globals(), _peer)
