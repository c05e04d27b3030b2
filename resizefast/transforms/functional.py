"""torchvision.transforms.functional, faster. It resizes tensors in float, so those go to torchvision."""

from torchvision.transforms import functional as _peer

from resizefast.transforms import _mirror, _resize, _warps

resize = _mirror.faster(_peer.resize, _resize.v1_resize, __name__)
resized_crop = _mirror.faster(_peer.resized_crop, _resize.v1_resized_crop, __name__)
rotate = _mirror.faster(_peer.rotate, _warps.v1_rotate, __name__)
affine = _mirror.faster(_peer.affine, _warps.v1_affine, __name__)
perspective = _mirror.faster(_peer.perspective, _warps.v1_perspective, __name__)

__getattr__ = _mirror.borrow_names(globals(), _peer)
