"""torchvision.transforms.functional, faster on PIL images. Tensors go to torchvision: v1 resizes in float."""

from torchvision.transforms import functional as _peer

from resizefast.transforms import _mirror, _resize

resize = _mirror.faster(_peer.resize, _resize.v1_resize, __name__)
resized_crop = _mirror.faster(_peer.resized_crop, _resize.v1_resized_crop, __name__)

__getattr__ = _mirror.borrow_names(globals(), _peer)
