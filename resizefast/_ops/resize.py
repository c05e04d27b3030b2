"""resize()."""

from typing import Any, TypeVar

from resizefast._adapters import BY_TYPE, adapter_for
from resizefast._declined import Declined
from resizefast._ops import resize_handover
from resizefast._ops.method import choose
from resizefast._plan import arguments, job
from resizefast._plan.arguments import SizeLike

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
    linear_light: bool = False,
) -> _Image:
    """Return `img` resized, with exactly the bytes of the library that `match` names.

    Args:
        img: An ndarray (HW or ...HWC), a tensor (HW or ...CHW) or a PIL image. The result is of the same kind.
        size: (height, width), or one number for the shorter side.
        interpolation: nearest, nearest-exact, box, bilinear, hamming, bicubic, lanczos, mks2013, mks2021 or OpenCV's
            area, or a member of InterpolationMode or Image.Resampling. Filters take uint8, uint16 and float32, and
            PIL's modes I;16, I and F; nearest takes any numbers.
        max_size: A limit on the longer side, where `size` is one number or None.
        antialias: False interpolates from 2 or 4 neighbours at any scale, as torchvision does.
        match: "torchvision", "pillow" (the installed one), a release such as "pillow-12.3", "opencv" or, for nearest,
            "skimage". By default Pillow for PIL images and torchvision for the rest, but "pillow-13" for
            deep samples, except in float tensors.
        layout: "HWC" or "CHW", where it is not the usual one for the type.
        alpha: Whether the last of 2 or 4 channels weighs the others. By default only for RGBA and LA images.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
        linear_light: Filter uint8 sRGB in linear light, which no library matches. The last of 2 or 4 channels is
            alpha, and stays linear.
    """
    adapter = BY_TYPE.get(type(img)) or adapter_for(img)
    if type(threads) is not int or threads < 1:
        threads = arguments.thread_count(threads)
    try:
        source = adapter.describe(img, layout)
        convention = choose(source.species, interpolation, antialias, match, linear_light)
        height, width = arguments.output_size(source.height, source.width, size, max_size)
        weighs = source.has_alpha if alpha is None else arguments.has_alpha(alpha, source.channels, source.has_alpha)
        resizing, output = job.resizing(adapter, source, height, width, convention, weighs)
    except (Declined, TypeError):  # the hand-over checks the arguments again, and words the error
        pass
    else:
        if out is not None:
            output = adapter.given_like(out, output, img)
            resizing = job.Job(resizing.plan, output.view)
        return job.run(resizing, source.locate(img), output, img, threads)
    choice = interpolation, antialias, match, linear_light
    return resize_handover.resize(adapter, img, size, max_size, choice, layout, alpha, out)
