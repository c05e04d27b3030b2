"""torchvision.transforms.v2 with the same results, sooner. What we do not speed up is torchvision's own."""

from torchvision.transforms import v2 as _peer

from resizefast.transforms import _mirror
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


__getattr__ = _mirror.borrow_names(globals(), _peer)
