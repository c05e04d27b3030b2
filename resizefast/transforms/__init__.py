"""torchvision.transforms with the same results, sooner. What we do not speed up is torchvision's own."""

from torchvision import transforms as _peer

from resizefast.transforms import _stand_in, autoaugment, functional, transforms, v2  # noqa: F401
from resizefast.transforms.autoaugment import *  # noqa: F403
from resizefast.transforms.transforms import *  # noqa: F403

__getattr__ = _stand_in.borrow_names(globals(), _peer)
