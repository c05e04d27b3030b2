"""preprocess() and letterbox_region()."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from resizefast._adapters import BY_TYPE, adapter_for, array
from resizefast._adapters.base import Adapter
from resizefast._engine import pool, resample
from resizefast._engine.resample import ALPHA, MIRROR, NO_RESIZE, Plan
from resizefast._engine.view import CHANNELS, HEIGHT, WIDTH, View, cropped, moved
from resizefast._ops import arguments, batch, canvas, framing, normalise, preprocess_handover
from resizefast._ops.arguments import SizeLike
from resizefast._ops.canvas import Part
from resizefast._ops.method import Method, has_wide_pixels, method_for
from resizefast._peers import pillow

# One image's source, plan, flags and part, and what keeps its memory alive.
_Job = tuple[View, Plan, int, Part, Any]

_ITEM_ERRORS = (TypeError, ValueError, OSError)


def letterbox_region(source_size: Sequence[int], size: SizeLike) -> tuple[int, int, int, int]:
    """Return the (top, left, height, width) at which `preprocess(..., size, letterbox=True)` puts a picture.

    `source_size` is its (height, width), after any crop. The region is that before any flip.
    """
    return framing.fitted(*framing.pair(source_size, "source_size"), *framing.pair(size, "size"))


def preprocess(
    images: Any,
    size: SizeLike,
    interpolation: Any = "bilinear",
    max_size: int | None = None,
    antialias: bool | None = True,
    *,
    crop: Any = None,
    center_crop: SizeLike = None,
    letterbox: bool = False,
    fill: int | Sequence[int] = 0,
    hflip: Any = False,
    mean: Any = None,
    std: Any = None,
    dtype: Any = "float32",
    match: str | None = None,
    layout: str | None = None,
    out_layout: str = "CHW",
    out: Any = None,
    threads: int = 1,
) -> Any:
    """Crop, resize, centre-crop or letterbox, flip and normalise in one pass, with the bits of a real pipeline.

    Args:
        images: One uint8 image, a batch, or a list of images of any sizes: arrays, tensors or PIL images.
        size: (height, width), one number for the shorter side, or None to keep the size.
        interpolation, max_size, antialias, layout: As for `resize`.
        crop: (top, left, height, width) to cut before resizing, or one such, or None, for each image.
        center_crop: (height, width) or one number, cut from the middle after resizing, as torchvision does.
        letterbox: Fit the whole picture inside `size`, centred; one number is then a square.
        fill: The padding, from 0 to 255: one value, or one for each channel. It is normalised like any pixel.
        hflip: Whether to mirror the result, for all images or for each.
        mean, std: The result is (v/255 - mean)/std. One value each, or one for each channel.
        dtype: float32, float16, bfloat16 (for tensors) or uint8, which is not scaled.
        match: As for `resize`. With Pillow the floats are those of torchvision's v1 ToTensor and Normalize, and
            with "torchvision" those of v2's ToDtype and Normalize.
        out_layout: "CHW" or "HWC".
        out: An array or tensor to write into, which is then returned.
        threads: The most threads to spread the images over.

    Returns:
        A tensor for tensors, otherwise an array. One image gets no batch axis.
    """
    listed = isinstance(images, list | tuple)
    items = images if listed else (images,)
    if not items:
        raise ValueError("images is empty, so the result has no shape; pass at least one image")
    if out_layout != "CHW" and out_layout != "HWC":
        raise ValueError(f"out_layout={out_layout!r} is not known; use 'CHW' or 'HWC'")
    dtype = dtype if type(dtype) is str and dtype in normalise.DTYPES else normalise.dtype_name(dtype)
    mean, std = normalise.numbers(mean, "mean"), normalise.numbers(std, "std")
    if dtype == "uint8" and not (mean is None and std is None):
        raise ValueError("dtype='uint8' cannot hold normalised values; drop mean and std, or use a float dtype")
    colour = (0,) if type(fill) is int and fill == 0 else _fill_bytes(fill)
    threads = 1 if type(threads) is int and threads == 1 else arguments.thread_count(threads)
    frames = framing.Framing(size, max_size, center_crop, letterbox)

    first = items[0]
    adapter = BY_TYPE.get(type(first)) or adapter_for(first, "images[0]" if listed else "images")
    kind = adapter.KIND
    method = method_for(kind, interpolation, antialias, match)
    if kind == "tensor" and type(first).__name__ == "Mask" and not method.picks:
        method = method_for(kind, "nearest", True, match)

    sources: list[Any] = _read_all(items, adapter, layout) if listed else [batch.read(adapter, first, layout)]
    if sources[0] is None:
        if out is not None:
            raise ValueError(f"a {first.dtype} tensor on {first.device}, or a traced one, goes to torch; drop out")
        result = _by_torch(images, listed, crop, hflip, (frames, method, layout, colour, dtype, mean, std))
        return (result if out_layout == "CHW" else result.movedim(-3, -1)).contiguous()
    view, offsets, owner, leading = sources[0]
    channels, owners = view[CHANNELS], [source[2] for source in sources]
    count = len(items) if listed else leading[0] if leading else None
    if listed:
        leading = (len(items), *leading)
    elif count:  # crop and hflip go along the first axis
        each = len(offsets) // count
        sources = [(view, offsets[index * each : (index + 1) * each], owner, ()) for index in range(count)]
    crops = framing.crops(crop, count) or [None] if crop is not None else [None] * len(sources)
    flips = framing.flips(hflip, count) or [False] if hflip is not False else [False] * len(sources)

    alpha = kind == "PIL image" and first.mode in batch.ALPHA_MODES
    jobs: list[_Job] = []
    index = rows = columns = 0
    try:
        for index, (view, offsets, owner, _) in enumerate(sources):
            if crops[index] is not None:
                view = cropped(view, *framing.crop_region(crops[index], view[HEIGHT], view[WIDTH]))
            height, width = view[HEIGHT], view[WIDTH]
            new_height, new_width, own_rows, own_columns, part = frames.frame(height, width, flips[index])
            if not index:
                rows, columns = own_rows, own_columns
            elif own_rows != rows or own_columns != columns:
                raise _unequal((own_rows, own_columns), (rows, columns))
            weighs = alpha and (new_height != height or new_width != width)
            mirror = MIRROR if flips[index] else 0
            if convention := method.convention:
                wide_pixels = channels > 3 and has_wide_pixels(kind, first, layout, (view, offsets, owner))
                plan = convention.plan(height, width, new_height, new_width, wide_pixels)
                for offset in offsets:
                    jobs.append((moved(view, offset), plan, mirror | ALPHA if weighs else mirror, part, owner))
            else:
                for offset in offsets:
                    resized, kept = _by_pillow(moved(view, offset), new_height, new_width, method, weighs)
                    jobs.append((resized, NO_RESIZE, mirror, part, kept))
    except _ITEM_ERRORS as error:
        if count is None:
            raise
        raise _named(error, index) from None

    convert = None if dtype == "uint8" else normalise.convert_for(dtype, method.match, channels, mean, std)
    colour = normalise.per_channel(colour, channels, "fill")
    shape = (*leading, channels, rows, columns) if out_layout == "CHW" else (*leading, rows, columns, channels)
    if out is None:
        target, places, out = batch.create(adapter, shape, dtype, out_layout == "HWC")
    else:
        target, places, _ = batch.wrap(out, shape, dtype, out_layout == "HWC", adapter, owners)

    def draw(index: int) -> None:
        source, plan, flags, part, _ = jobs[index]
        canvas.draw(source, moved(target, places[index]), plan, flags, part, colour, convert)

    if len(jobs) == 1:
        draw(0)
    else:
        pool.spread(draw, range(len(jobs)), threads)
    return out


def _fill_bytes(fill: Any) -> tuple[int, ...]:
    values = normalise.numbers(fill, "fill")
    if values is None or not all(0 <= value <= 255 and value == int(value) for value in values):
        raise ValueError(f"fill={fill!r} is not a pixel; pass whole numbers from 0 to 255, whatever dtype is")
    return tuple(map(int, values))


def _unequal(own: Sequence[int], first: Sequence[int]) -> ValueError:
    return ValueError(
        f"it would become {'x'.join(map(str, own))}, but the first becomes {'x'.join(map(str, first))}; "
        "pass (height, width) as size, or center_crop, or letterbox=True"
    )


def _named(error: Exception, index: int) -> Exception:
    return next(kind for kind in _ITEM_ERRORS if isinstance(error, kind))(f"images[{index}]: {error}")


def _read_all(items: Sequence[Any], adapter: Adapter, layout: str | None) -> list[Any]:
    """Read a list, whose images may differ in size alone."""
    sources: list[Any] = []
    wanted = ""
    for index, image in enumerate(items):
        try:
            own = BY_TYPE.get(type(image)) or adapter_for(image, "it")
            if own is not adapter:
                raise TypeError(f"its kind is {own.KIND}, but the first one's is {adapter.KIND}; pass one kind")
            source = batch.read(adapter, image, layout)
            if source is None:
                form = f"a {image.dtype} tensor on {image.device}"
            elif adapter.KIND == "PIL image":
                form = f"of mode {image.mode}"
            else:
                what = "mask" if type(image).__name__ == "Mask" else "image"
                form = f"a {source[0][CHANNELS]}-channel uint8 {what}" + f" with leading axes {source[3]}" * (
                    source[3] != ()
                )
            wanted = wanted or form
            if form != wanted:
                raise ValueError(f"it is {form}, but the first is {wanted}; convert them to one form")
        except _ITEM_ERRORS as error:
            raise _named(error, index) from (error if isinstance(error, OSError) else None)
        sources.append(source)
    return sources


def _by_pillow(source: View, height: int, width: int, method: Method, alpha: bool) -> tuple[View, Any]:
    """Have an installed Pillow whose bytes we cannot give do the resize alone."""
    pixels = array.allocate(source[HEIGHT : CHANNELS + 1], np.dtype(np.uint8))
    resample.run(source, array.read(pixels, "HWC", False)[0], NO_RESIZE)
    view, _, resized = array.create(pixels, "HWC", height, width)
    pillow.resize_values(pixels, resized, method.interpolation, alpha)
    return view, resized


def _by_torch(images: Any, listed: bool, crop: Any, hflip: Any, settings: Any) -> Any:
    count = len(images) if listed or images.ndim > 3 else None
    crops, flips = framing.crops(crop, count), framing.flips(hflip, count)
    if not listed and all(each == crops[0] for each in crops) and len(set(flips)) < 2:
        return preprocess_handover.to_torchvision(images, crops[0] if crops else None, any(flips), *settings)
    results: list[Any] = []
    for index, image in enumerate(images):
        try:
            results.append(preprocess_handover.to_torchvision(image, crops[index], flips[index], *settings))
            if results[-1].shape != results[0].shape:
                raise _unequal(results[-1].shape, results[0].shape)
        except _ITEM_ERRORS as error:
            raise _named(error, index) from None
    return sys.modules["torch"].stack(results)
