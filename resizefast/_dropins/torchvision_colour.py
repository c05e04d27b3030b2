"""torchvision's functionals for colours, values and blur, each under its name after "v1_" or "v2_"."""

from collections.abc import Callable
from typing import Any

from resizefast._adapters.source import ARRAY, TENSOR
from resizefast._adapters.tensor import Tensor
from resizefast._declined import Declined
from resizefast._lazy.image import LazyImage
from resizefast._lazy.torchvision_colour import EDITS
from resizefast._peers.torchvision import has_kernel

_ONE_TORCH_KERNEL = ("invert", "posterize")  # alone, these are quicker in torch


def _at_once(name: str, v2: bool) -> Callable[..., Any]:
    def functional(given: Any = None, /, *args: Any, **kwargs: Any) -> Any:
        if name == "rgb_to_grayscale" and not isinstance(given, Tensor) and 3 not in (*args, *kwargs.values()):
            raise Declined("alone, Pillow's one pass is quicker")
        image = LazyImage(given)
        if image.kind == ARRAY or (image.kind == TENSOR and name in _ONE_TORCH_KERNEL):
            raise Declined("it gets an array, or torch is quicker")
        if not v2 and image.tensor_type not in (None, Tensor):
            raise Declined("v1 gets a tv_tensor")
        if v2 and image.kind == TENSOR and not has_kernel(name, image.tensor_type):
            raise Declined("torchvision has no kernel for this type")
        EDITS[name](v2, image, *args, **kwargs)
        return image.result()

    return functional


V1, V2 = ({name: _at_once(name, v2) for name in EDITS} for v2 in (False, True))
globals().update({f"v{version}_{name}": each[name] for version, each in ((1, V1), (2, V2)) for name in EDITS})
