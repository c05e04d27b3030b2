"""torchvision.transforms.v2.functional, faster on PIL images, uint8 tensors and masks."""

from torchvision.transforms.v2 import functional as _peer

from resizefast._dropins import torchvision_colour as _colour
from resizefast._dropins import torchvision_resize as _resize
from resizefast._dropins import torchvision_warps as _warps
from resizefast.transforms import _stand_in

resize = _stand_in.faster(_peer.resize, _resize.v2_resize, __name__)
resized_crop = _stand_in.faster(_peer.resized_crop, _resize.v2_resized_crop, __name__)
rotate = _stand_in.faster(_peer.rotate, _warps.v2_rotate, __name__)
affine = _stand_in.faster(_peer.affine, _warps.v2_affine, __name__)
perspective = _stand_in.faster(_peer.perspective, _warps.v2_perspective, __name__)
globals().update({name: _stand_in.faster(getattr(_peer, name), ours, __name__) for name, ours in _colour.V2.items()})

__getattr__ = _stand_in.borrow_names(globals(), _peer)
