"""torchvision.transforms.v2.functional, faster on PIL images, uint8 tensors and masks."""

from torchvision.transforms.v2 import functional as _peer

from resizefast.transforms import _mirror, _resize, _warps

resize = _mirror.faster(_peer.resize, _resize.v2_resize, __name__)
resized_crop = _mirror.faster(_peer.resized_crop, _resize.v2_resized_crop, __name__)
rotate = _mirror.faster(_peer.rotate, _warps.v2_rotate, __name__)
affine = _mirror.faster(_peer.affine, _warps.v2_affine, __name__)
perspective = _mirror.faster(_peer.perspective, _warps.v2_perspective, __name__)

__getattr__ = _mirror.borrow_names(globals(), _peer)
