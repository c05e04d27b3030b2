"""Hands a resize that the kernels do not serve to the image's own library, or says why nobody can do it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from resizefast import _conventions
from resizefast._adapters import Adapter
from resizefast._adapters.source import ARRAY, PIL, TENSOR, Source
from resizefast._declined import Declined
from resizefast._loading import load
from resizefast._ops.method import Method, check_linear_light, method_for, unread
from resizefast._peers import pillow
from resizefast._plan import arguments

FILTERED = ("uint8", "uint16", "float32")


def resize(
    adapter: Adapter, image: Any, size: Any, max_size: Any, choice: Sequence[Any], layout: Any, alpha: Any, out: Any
) -> Any:
    """`choice` holds interpolation, antialias, match and linear_light."""
    interpolation, antialias, match, linear_light = choice
    kind, species = adapter.KIND, unread(adapter, image)
    method = method_for(species, interpolation, antialias, match)
    arguments.output_size(1, 1, size, max_size)  # for its errors
    if alpha is not None:
        arguments.flag(alpha, "alpha")
    if arguments.flag(linear_light, "linear_light") and not method.picks:
        if kind == ARRAY:
            arguments.check_array_shape(image, layout)
        check_linear_light(species, method, match)
    if kind == ARRAY:
        check_array(image, layout, method.picks, FILTERED)
    try:
        source = adapter.describe(image, layout)
    except Declined:
        source = None
    if source and source.species.is_deep and not method.picks and (kind != TENSOR or alpha):
        raise deep_refusal(source, method, alpha)
    if kind == PIL:
        return _to_pillow(image, size, max_size, method, alpha, out)
    if source is None or not (source.holds_bytes or method.picks):
        if species.labels and image.ndim > 2 and image.shape[-3] == 0:  # no objects: nothing to pick
            method, layout = method_for(species, "nearest", True, None), layout or "CHW"
        return to_torchvision(image, size, max_size, method, layout, alpha, out)

    # The values are fine, but not the installed Pillow's arithmetic.
    height, width = arguments.output_size(source.height, source.width, size, max_size)
    output = adapter.output_like(source, height, width, source.order)
    output = output if out is None else adapter.given_like(out, output, image)
    _, result = output.new(image)
    values_to_pillow(image, result, source.channels_last, method, arguments.has_alpha(alpha, source.channels, False))
    return output.finish(result, image)


def check_array(image: Any, layout: Any, picks: bool, filtered: Sequence[str]) -> None:
    if image.dtype.name not in filtered and not (picks and image.dtype.kind in "biufc"):
        raise TypeError(
            f"img has dtype {image.dtype}, but filters take {', '.join(filtered)} and nearest takes numbers and bools; "
            f"convert it to {filtered[-1]}, or pass interpolation='nearest' for a mask"
        )
    arguments.check_array_shape(image, layout)


def deep_refusal(source: Source, method: Method, alpha: Any) -> ValueError:
    values = f"mode {source.mode}" if source.mode else source.sample
    if alpha:
        return ValueError(f"alpha=True takes 8-bit pixels, not {values}; drop alpha, and premultiply the image first")
    culprit = "interpolation='area'; use 'box'" if method.interpolation == _conventions.AREA else "match; drop it"
    return ValueError(
        f"{values} is filtered as Pillow does it, which cannot honour this "
        + (culprit if method.antialias else "antialias; drop it, and any match")
    )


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
    return pillow.original("resize")(image, (width, height), pillow.resampling(method.interpolation))


def values_to_pillow(source: Any, target: Any, last: bool, method: Method, alpha: bool) -> None:
    """Fill an array or tensor with the bytes of an installed Pillow that we cannot reproduce."""
    source, target = np.asarray(source), np.asarray(target)
    if source.ndim == 2:
        source, target = source[..., None], target[..., None]
    elif not last:
        source, target = np.moveaxis(source, -3, -1), np.moveaxis(target, -3, -1)
    for index in np.ndindex(source.shape[:-3]):
        pillow.resize_values(source[index], target[index], method.interpolation, alpha)
