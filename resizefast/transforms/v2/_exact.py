"""The functionals for RandAugment and its kin, which change no byte: they leave warps of tensors to torchvision."""

from torchvision.transforms.v2 import functional as _peer

from resizefast._dropins import torchvision_warps as _warps
from resizefast.transforms import _stand_in
from resizefast.transforms.v2 import functional as _ours

rotate = _stand_in.faster(_peer.rotate, _warps.only_pil(_warps.v2_rotate), __name__)
affine = _stand_in.faster(_peer.affine, _warps.only_pil(_warps.v2_affine), __name__)

__getattr__ = _stand_in.borrow_names(globals(), _ours)
