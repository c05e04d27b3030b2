"""torchvision.transforms.autoaugment, as it is."""

from torchvision.transforms import autoaugment as _peer

from resizefast.transforms import _mirror

__getattr__ = _mirror.borrow_names(globals(), _peer)
