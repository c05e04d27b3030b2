"""torchvision.transforms.autoaugment, as it is."""

from torchvision.transforms import autoaugment as _peer

from resizefast.transforms import _stand_in

__getattr__ = _stand_in.borrow_names(globals(), _peer)
