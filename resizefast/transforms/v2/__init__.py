"""torchvision.transforms.v2 with the same results, sooner. What we do not speed up is torchvision's own."""

from typing import Any as _Any

from torchvision.transforms import v2 as _peer

from resizefast._fusion import fuser as _fuser
from resizefast.transforms import _stand_in
from resizefast.transforms.v2 import _kernels, functional  # noqa: F401


class Resize(_kernels.Resizing, _peer.Resize):
    """torchvision's Resize, faster on PIL images, uint8 tensors and masks."""


class RandomResizedCrop(_kernels.Resizing, _peer.RandomResizedCrop):
    """torchvision's RandomResizedCrop, faster on PIL images, uint8 tensors and masks."""


class RandomResize(_kernels.Resizing, _peer.RandomResize):
    """torchvision's RandomResize, faster on PIL images, uint8 tensors and masks."""


class RandomShortestSize(_kernels.Resizing, _peer.RandomShortestSize):
    """torchvision's RandomShortestSize, faster on PIL images, uint8 tensors and masks."""


class ScaleJitter(_kernels.Resizing, _peer.ScaleJitter):
    """torchvision's ScaleJitter, faster on PIL images, uint8 tensors and masks."""


class RandomRotation(_kernels.OnOurKernels, _peer.RandomRotation):
    """torchvision's RandomRotation, faster. PIL images keep every byte; a few values of a tensor may differ."""


class RandomAffine(_kernels.OnOurKernels, _peer.RandomAffine):
    """torchvision's RandomAffine, faster. PIL images keep every byte; a few values of a tensor may differ."""


class RandomPerspective(_kernels.OnOurKernels, _peer.RandomPerspective):
    """torchvision's RandomPerspective, faster. PIL images keep every byte; a few values of a tensor may differ."""


class Compose(_peer.Compose):
    """torchvision's Compose, which runs neighbouring steps as one pass where that gives the same bytes and draws."""

    def forward(self, *inputs: _Any) -> _Any:
        return (
            super().forward(*inputs) if _stand_in.is_compiling() or not inputs else _fuser.run(self.transforms, inputs)
        )


_stand_in.add_classes(globals(), _peer, (*_stand_in.COLOUR_STEPS, "RandomPhotometricDistort"), _kernels.OnOurKernels)
_stand_in.add_classes(globals(), _peer, _stand_in.POLICIES, _kernels.Policy)
__getattr__ = _stand_in.borrow_names(globals(), _peer)
