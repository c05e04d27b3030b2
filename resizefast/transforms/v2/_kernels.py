"""Puts our kernels in front of those that v2's classes look up."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from torchvision.transforms.v2 import AugMix, Transform, functional

from resizefast._declined import Declined
from resizefast._dropins import torchvision_colour, torchvision_resize, torchvision_warps
from resizefast.transforms._stand_in import is_compiling, rewritten
from resizefast.transforms.v2 import _exact as F  # noqa: F401

_OURS: dict[Callable[..., Any], Callable[..., Any]] = {
    functional.resize: torchvision_resize.v2_resize,
    functional.resized_crop: torchvision_resize.v2_resized_crop,
    functional.rotate: torchvision_warps.v2_rotate,
    functional.affine: torchvision_warps.v2_affine,
    functional.perspective: torchvision_warps.v2_perspective,
    **{getattr(functional, name): ours for name, ours in torchvision_colour.V2.items()},
}


class OnOurKernels(Transform):
    """Comes before a class of torchvision's, which keeps its parameters, its draws and its walk through a sample."""

    def _call_kernel(self, functional: Callable[..., Any], inpt: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_compiling() and functional in _OURS:
            try:
                return _OURS[functional](inpt, *args, **kwargs)
            except Declined:
                pass
        return super()._call_kernel(functional, inpt, *args, **kwargs)


class Policy(Transform):
    """RandAugment and its kin call the functionals themselves."""

    _apply_image_or_video_transform = rewritten(AugMix._apply_image_or_video_transform, globals())


class Resizing(OnOurKernels):
    """Also says, once, that it leaves an ndarray as it is."""

    _has_warned = False

    def check_inputs(self, flat_inputs: list[Any]) -> None:
        for inpt in flat_inputs:
            if isinstance(inpt, np.ndarray) and inpt.ndim > 1 and not self._has_warned:
                self._has_warned = True
                warnings.warn(
                    f"{type(self).__name__} passes an ndarray through unresized, as torchvision does, since it may be "
                    "a label; if it is an image, use rf.resize, or put ToImage() first",
                    stacklevel=2,
                )
        super().check_inputs(flat_inputs)
