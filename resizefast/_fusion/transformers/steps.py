"""The back ends' steps, where they need more than to be hosted."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.transformers import arrays, pixels
from resizefast._fusion.transformers.deferred import DECLINED, Deferred, real
from resizefast._fusion.transformers.hosting import Host, is_hosted, name_of
from resizefast._loading import load

Method = Callable[..., Any]

NAMES = ("process_image", "resize", "rescale_and_normalize", "rescale", "normalize")

_TORCH_HELPERS = ("rescale", "normalize", "_fuse_mean_std_and_rescale_factor")


def _deferred(image: Any, copies: bool) -> Any:
    """Let a step work on an array or a tensor of bytes that exists."""
    if isinstance(image, Deferred):
        if image.is_deferred():
            return image
        image = real(image)
    with contextlib.suppress(Declined):
        if type(image) is np.ndarray:
            return pixels.borrowed(arrays.DeferredArray, image, image, copies)
        if type(image) is getattr(sys.modules.get("torch"), "Tensor", None) and image.ndim > 1:
            return load("._fusion.transformers.tensors").borrowed(image, copies)
    return image


def reading_videos(hosted: Method) -> Method:
    def step(self: Any, videos: Any, *args: Any, **kwargs: Any) -> Any:
        return hosted(self, [_deferred(video, False) for video in videos], *args, **kwargs)

    return step


def _arithmetic(back_end: type, name: str, hosted: Method) -> Method:
    """Return a step that is run on all 256 bytes, and not on the image."""

    def converted(image: Any, ramp: Any, *settings: Any) -> Any:
        try:
            image = _deferred(image, True)
            if not isinstance(image, Deferred) or (image.real_type is np.ndarray) == (ramp is pixels.torch_ramp):
                raise Declined("it gets no 8-bit image of its back end")
            return pixels.converted(image, ramp, back_end, *settings)
        except DECLINED as reason:
            notes.declined(reason)
            return None

    def rescale(self: Any, image: Any, scale: Any, **kwargs: Any) -> Any:
        result = converted(image, pixels.rescale_ramp, scale, None, None)
        return hosted(self, real(image), scale, **kwargs) if result is None else result

    def normalize(self: Any, image: Any, mean: Any, std: Any, **kwargs: Any) -> Any:
        result = converted(image, pixels.normalize_ramp, None, mean, std)
        return hosted(self, real(image), mean, std, **kwargs) if result is None else result

    def rescale_and_normalize(
        self: Any, images: Any, do_rescale: Any, rescale_factor: Any, do_normalize: Any, image_mean: Any, image_std: Any
    ) -> Any:
        if not (do_rescale or do_normalize):
            return images
        factor, mean, result = rescale_factor if do_rescale else None, image_mean if do_normalize else None, None
        if (factor is not None or not do_rescale) and (mean is not None or not do_normalize):
            result = converted(images, pixels.torch_ramp, factor, mean, image_std)
        settings = do_rescale, rescale_factor, do_normalize, image_mean, image_std
        return hosted(self, real(images), *settings) if result is None else result

    steps: list[Method] = [rescale, normalize, rescale_and_normalize]
    return next(step for step in steps if step.__name__ == name)


def _noted(name: str, step: Method, is_stock: bool) -> Method:
    def noting(self: Any, *args: Any, **kwargs: Any) -> Any:
        if (reasons := notes.reasons.get()) is None:
            return step(self, *args, **kwargs)
        known = len(reasons)
        result = step(self, *args, **kwargs)
        outcome = next(iter(reasons[known:]), notes.FUSED) if is_stock else "the processor has its own code for it"
        del reasons[known:]
        is_forbidden = self._outer._strict and name == "resize" and outcome != notes.FUSED
        notes.note(f"{type(self).__name__}.{name}", outcome, is_forbidden)
        return result

    return noting


def of(
    back_end: type, kind: type, callables: Sequence[str], hosted: dict[str, Method], host: Host
) -> dict[str, Method]:
    """Return the steps of a back end, for a processor of this `kind` that has attributes that can be called."""
    own, module = vars(back_end), sys.modules[back_end.__module__]
    stock = {name: is_hosted(own[name]) for name in ("process_image", "resize")}
    if back_end.__name__ == "PilBackend":
        for name in ("rescale", "normalize"):
            helper = host.watched(module, f"np_{name}")
            stock[name] = is_hosted(own[name]) and name_of(helper) == f"transformers.image_transforms.{name}"
    else:
        called = [own["rescale_and_normalize"], *(getattr(kind, name) for name in _TORCH_HELPERS)]
        stock["rescale_and_normalize"] = (
            all(name_of(each).startswith(back_end.__module__) for each in called)
            and name_of(host.watched(module.tvF, "normalize")).startswith("torchvision.")
            and set(_TORCH_HELPERS).isdisjoint(callables)
        )
    steps = {name: hosted[name] for name in stock}
    if stock["process_image"]:
        read = hosted["process_image"]
        steps["process_image"] = lambda self, image, *args, **kwargs: read(
            self, _deferred(image, False), *args, **kwargs
        )
    steps |= {name: _arithmetic(back_end, name, hosted[name]) for name in NAMES[2:] if stock.get(name)}
    return {name: _noted(name, step, stock[name]) for name, step in steps.items()}
