"""The classes of torchvision.transforms. TorchScript compiles each `forward`, with torchvision's functional in it."""

from torch import Tensor
from torchvision.transforms import transforms as _peer

from resizefast.transforms import _mirror
from resizefast.transforms import functional as F


class Resize(_peer.Resize):
    """torchvision's Resize, faster on PIL images."""

    def forward(self, img: Tensor) -> Tensor:
        return F.resize(img, self.size, self.interpolation, self.max_size, self.antialias)


class RandomResizedCrop(_peer.RandomResizedCrop):
    """torchvision's RandomResizedCrop, faster on PIL images."""

    def forward(self, img: Tensor) -> Tensor:
        top, left, height, width = self.get_params(img, self.scale, self.ratio)
        return F.resized_crop(img, top, left, height, width, self.size, self.interpolation, self.antialias)


__getattr__ = _mirror.borrow_names(globals(), _peer)
