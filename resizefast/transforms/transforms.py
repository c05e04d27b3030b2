"""The classes of torchvision.transforms."""

from typing import Any as _Any

from torchvision.transforms import transforms as _peer

from resizefast._fusion import fuser as _fuser
from resizefast.transforms import _stand_in
from resizefast.transforms import functional as F  # noqa: F401


class Resize(_peer.Resize):
    """torchvision's Resize, faster on PIL images."""

    forward = _stand_in.rewritten(_peer.Resize.forward, globals())


class RandomResizedCrop(_peer.RandomResizedCrop):
    """torchvision's RandomResizedCrop, faster on PIL images."""

    forward = _stand_in.rewritten(_peer.RandomResizedCrop.forward, globals())


class RandomRotation(_peer.RandomRotation):
    """torchvision's RandomRotation, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _stand_in.rewritten(_peer.RandomRotation.forward, globals())


class RandomAffine(_peer.RandomAffine):
    """torchvision's RandomAffine, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _stand_in.rewritten(_peer.RandomAffine.forward, globals())


class RandomPerspective(_peer.RandomPerspective):
    """torchvision's RandomPerspective, faster. PIL images keep every byte; a few values of a tensor may differ."""

    forward = _stand_in.rewritten(_peer.RandomPerspective.forward, globals())


class Compose(_peer.Compose):
    """torchvision's Compose, which runs neighbouring steps as one pass where that gives the same bytes and draws."""

    def __call__(self, img: _Any) -> _Any:
        return super().__call__(img) if _stand_in.is_compiling() else _fuser.run(self.transforms, (img,))


_stand_in.add_classes(globals(), _peer, _stand_in.COLOUR_STEPS, method="forward")
__getattr__ = _stand_in.borrow_names(globals(), _peer)
