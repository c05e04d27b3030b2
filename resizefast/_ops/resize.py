"""resize()."""

from typing import Any, TypeVar

from resizefast._adapters import adapter_for
from resizefast._adapters.base import ONE_IMAGE, Adapter
from resizefast._engine import resample
from resizefast._engine.view import MAX_SIDE
from resizefast._ops import arguments, handover
from resizefast._ops.arguments import SizeLike
from resizefast._ops.method import Method, has_wide_pixels, method_for

_Image = TypeVar("_Image")


def resize(
    img: _Image,
    size: SizeLike,
    interpolation: Any = "bilinear",
    max_size: int | None = None,
    antialias: bool | None = True,
    *,
    match: str | None = None,
    layout: str | None = None,
    alpha: bool | None = None,
    out: _Image | None = None,
    threads: int = 1,
) -> _Image:
    """Return `img` resized, with exactly the bytes of the library that `match` names.

    Args:
        img: An ndarray (HW or ...HWC), a tensor (HW or ...CHW) or a PIL image. The result is of the same kind.
        size: (height, width), or one number for the shorter side.
        interpolation: nearest, nearest-exact, box, bilinear, hamming, bicubic, lanczos, mks2013 or mks2021, or a
            member of InterpolationMode or Image.Resampling. Filters take uint8; nearest takes any numbers.
        max_size: A limit on the longer side, where `size` is one number or None.
        antialias: False interpolates from 2 or 4 neighbours at any scale, as torchvision does.
        match: "torchvision", "pillow" (the installed one), a release such as "pillow-12.3" or, for nearest,
            "opencv" or "skimage". By default Pillow for PIL images, and torchvision for the rest.
        layout: "HWC" or "CHW", where it is not the usual one for the type.
        alpha: Whether the last of 2 or 4 channels weighs the others. By default only for RGBA and LA images.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    adapter = adapter_for(img)
    method = method_for(adapter.KIND, interpolation, antialias, match)
    return _resize_any(adapter, method, img, size, max_size, match, layout, alpha, out, arguments.thread_count(threads))


def _resize_any(
    adapter: Adapter,
    method: Method,
    image: Any,
    size: SizeLike,
    max_size: int | None,
    match: str | None,
    layout: str | None,
    alpha: bool | None,
    out: Any,
    threads: int,
) -> Any:
    kind = adapter.KIND
    weighs_by_alpha = False
    if kind == "PIL image":
        image.load()  # some formats know their mode only then
        mode = image.mode
        weighs_by_alpha = mode == "RGBA" or mode == "LA"
        if (mode == "P" or mode == "1") and not method.picks:
            method = method_for(kind, "nearest-exact", True, match)
    elif kind == "tensor" and type(image).__name__ == "Mask":
        if not method.picks:
            method = method_for(kind, "nearest", True, match)
        if image.ndim > 2 and image.shape[-3] == 0:  # a picture with no objects: nothing to pick, for any match
            method = method_for(kind, "nearest", True, None)
            return handover.to_torchvision(image, size, max_size, method, layout or "CHW", alpha, out)

    pixels = adapter.read(image, layout, method.picks)
    convention = method.convention
    if kind == "PIL image" and not (pixels and convention):
        return handover.to_pillow(image, size, max_size, method, alpha, out)
    if pixels is None:
        return handover.to_torchvision(image, size, max_size, method, layout, alpha, out)

    source, offsets, source_owner = pixels
    height, width, channels = source[2:5]
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE and 0 < channels <= MAX_SIDE):
        arguments.check_source(source)
    new_height, new_width = arguments.output_size(height, width, size, max_size)
    if alpha is not None:
        weighs_by_alpha = arguments.has_alpha(alpha, channels, weighs_by_alpha)
    flags = resample.ALPHA if weighs_by_alpha and (new_height != height or new_width != width) else 0

    if out is None:
        target, target_offsets, owner = adapter.create(image, layout, new_height, new_width)
    else:
        target, target_offsets, owner = adapter.wrap(out, image, layout, new_height, new_width)
    if convention is None:
        last = layout == "HWC" if layout else kind != "tensor"
        handover.values_to_pillow(source_owner, owner, last, method, weighs_by_alpha)
    else:
        wide_pixels = channels > 3 and method.picks and has_wide_pixels(kind, image, layout, pixels)
        plan = convention.plan(height, width, new_height, new_width, wide_pixels)
        if offsets is ONE_IMAGE and threads == 1:
            resample.run(source, target, plan, flags)
        else:
            resample.run_batch(source, offsets, target, target_offsets, plan, flags, threads)
    return adapter.finish(owner, image) if out is None else out
