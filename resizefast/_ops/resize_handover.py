"""Hands a resize that the kernels do not serve to the image's own library, or says why nobody can do it."""

from typing import Any

import numpy as np

from resizefast import _conventions
from resizefast._adapters import Adapter
from resizefast._adapters.source import ARRAY, PIL
from resizefast._declined import Declined
from resizefast._loading import load
from resizefast._ops.method import Method, method_for
from resizefast._peers import pillow
from resizefast._plan import arguments


def resize(
    adapter: Adapter,
    image: Any,
    size: Any,
    interpolation: Any,
    max_size: Any,
    antialias: Any,
    match: Any,
    layout: Any,
    alpha: Any,
    out: Any,
) -> Any:
    kind = adapter.KIND
    method = method_for(kind, adapter.labels_of(image), interpolation, antialias, match)
    arguments.output_size(1, 1, size, max_size)  # for its errors
    if alpha is not None:
        arguments.flag(alpha, "alpha")
    if kind == PIL:
        return _to_pillow(image, size, max_size, method, alpha, out)
    if kind == ARRAY:
        check_array(image, layout, method.picks)
    try:
        source = adapter.describe(image, layout)
    except Declined:
        source = None
    if source is None or not (source.holds_bytes or method.picks):
        if adapter.labels_of(image) and image.ndim > 2 and image.shape[-3] == 0:  # no objects: nothing to pick
            method, layout = method_for(kind, None, "nearest", True, None), layout or "CHW"
        return to_torchvision(image, size, max_size, method, layout, alpha, out)

    # The values are fine, but not the installed Pillow's arithmetic.
    height, width = arguments.output_size(source.height, source.width, size, max_size)
    output = adapter.output_like(source, height, width, source.order)
    output = output if out is None else adapter.given_like(out, output, image)
    _, result = output.new(image)
    values_to_pillow(image, result, source.channels_last, method, arguments.has_alpha(alpha, source.channels, False))
    return output.finish(result, image)


def check_array(image: Any, layout: Any, picks: bool) -> None:
    if image.dtype != np.uint8 and not (picks and image.dtype.kind in "biufc"):
        raise TypeError(
            f"img has dtype {image.dtype}, but filters take uint8 and nearest takes numbers and bools; "
            "convert it to uint8, or pass interpolation='nearest' for a mask"
        )
    arguments.check_array_shape(image, layout)


def _refuse(what: str, library: str, **unhonoured: Any) -> None:
    for argument, value in unhonoured.items():
        if value:
            raise ValueError(
                f"{what} is resized by {library}, which cannot honour this {argument}; "
                f"drop {argument}, or pass 8-bit pixels in memory"
            )


def to_torchvision(
    image: Any, size: Any, max_size: Any, method: Method, layout: str | None, alpha: Any, out: Any
) -> Any:
    _refuse(
        f"a {image.dtype} tensor on {image.device}, like one that is traced or needs a gradient,",
        "torchvision",
        interpolation=method.interpolation not in _conventions.torchvision.RULES,
        match=method.match != "torchvision",
        alpha=alpha,
        out=out is not None,
    )
    return load("._ops.torch_handover").resize(image, size, max_size, method, layout)


def _to_pillow(image: Any, size: Any, max_size: Any, method: Method, alpha: Any, out: Any) -> Any:
    release = _conventions.pillow.release_named(method.match)
    _refuse(
        f"this mode {image.mode} image",
        "Pillow",
        antialias=not (method.antialias or method.picks),
        match=method.match != "pillow" and release != pillow.installed_release(),
        alpha=alpha is not None and alpha != (image.mode in ("RGBA", "LA")),
        out=out is not None,
    )
    arguments.check_source(image.height, image.width)
    height, width = arguments.output_size(image.height, image.width, size, max_size)

    def resized(image: Any) -> Any:
        return pillow.original("resize")(image, (width, height), pillow.resampling(method.interpolation))

    if method.picks:
        return resized(image)
    clamps = (pillow.installed_release() or (0, 0)) >= (12, 3)  # earlier ones refuse I;16, or let it wrap around
    return pillow.through_mode("I;16" if clamps else "I", image, resized)


def values_to_pillow(source: Any, target: Any, last: bool, method: Method, alpha: bool) -> None:
    """Fill an array or tensor with the bytes of an installed Pillow that we cannot reproduce."""
    source, target = np.asarray(source), np.asarray(target)
    if source.ndim == 2:
        source, target = source[..., None], target[..., None]
    elif not last:
        source, target = np.moveaxis(source, -3, -1), np.moveaxis(target, -3, -1)
    for index in np.ndindex(source.shape[:-3]):
        pillow.resize_values(source[index], target[index], method.interpolation, alpha)
