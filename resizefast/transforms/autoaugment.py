"""torchvision.transforms.autoaugment, with the same results, sooner."""

from torchvision.transforms import autoaugment as _peer

from resizefast.transforms import _exact_v1 as F  # noqa: F401
from resizefast.transforms import _stand_in

_apply_op = _stand_in.rewritten(_peer._apply_op, globals())
_stand_in.add_classes(globals(), _peer, _stand_in.POLICIES, method="forward")

__getattr__ = _stand_in.borrow_names(globals(), _peer)
