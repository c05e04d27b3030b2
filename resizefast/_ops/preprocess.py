"""preprocess() and letterbox_region()."""

from collections.abc import Sequence
from typing import Any

from resizefast._adapters import BY_TYPE, Adapter, adapter_for, array, strided
from resizefast._adapters.source import ARRAY, PIL, TENSOR, Output, Pixels, Source
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._engine.view import offsets
from resizefast._loading import load
from resizefast._ops import framing, normalise
from resizefast._ops.method import Method, choose, method_for
from resizefast._peers import pillow
from resizefast._plan import arguments, job
from resizefast._plan.arguments import SizeLike
from resizefast._plan.job import Job
from resizefast._plan.plan import Plan

_ITEM_ERRORS = (TypeError, ValueError, OSError)


def letterbox_region(source_size: Sequence[int], size: SizeLike) -> tuple[int, int, int, int]:
    """Return the (top, left, height, width) at which `preprocess(..., size, letterbox=True)` puts a picture.

    `source_size` is its (height, width), after any crop. The region is that before any flip.
    """
    top, left, height, width = framing.fitted(*framing.pair(source_size, "source_size"), *framing.pair(size, "size"))
    return top, left, height, width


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
    colour = b"\0" if type(fill) is int and fill == 0 else _fill_bytes(fill)
    threads = 1 if type(threads) is int and threads == 1 else arguments.thread_count(threads)
    frames = framing.Framing(size, max_size, center_crop, letterbox)

    first = items[0]
    adapter = BY_TYPE.get(type(first)) or adapter_for(first, "images[0]" if listed else "images")
    choice = adapter.KIND, adapter.labels_of(first), interpolation, antialias, match
    try:
        convention: Convention | Method = choose(*choice)
    except Declined:
        convention = method_for(*choice)
    sources: list[Any] = _describe_all(items, adapter, layout) if listed else [_describe(adapter, first, layout)]
    if (source := sources[0]) is None:
        if out is not None:
            raise ValueError(f"a {first.dtype} tensor on {first.device}, or a traced one, goes to torch; drop out")
        settings = frames, method_for(*choice), layout, colour, dtype, mean, std
        result = _by_torch(images, listed, crop, hflip, settings)
        return (result if out_layout == "CHW" else result.movedim(-3, -1)).contiguous()

    # Each entry has a crop and a flip of its own: an image of a list, or a slice along a batch's first axis.
    count = len(items) if listed else source.leading[0] if source.leading else None
    crops, flips = framing.crops(crop, count) or [None], framing.flips(hflip, count) or [False]
    if listed:
        entries = [(each, each.locate(image), offsets(each.batch)) for each, image in zip(sources, items, strict=True)]
    else:
        starts, within = offsets(source.batch[:1]), offsets(source.batch[1:])
        entries = [(source, source.locate(first), [start + each for each in within]) for start in starts]
    multiplies = isinstance(convention, Convention) and convention.multiplies_to_scale
    convert = None if dtype == "uint8" else normalise.convert_for(dtype, multiplies, source.channels, mean, std)
    colour = normalise.per_channel(colour, source.channels, "fill")

    work: list[tuple[Plan, Pixels, int]] = []
    result_size = None
    for index, (each, pixels, places) in enumerate(entries or [(source, source.locate(first), [])]):
        try:
            plan = Plan(each)
            if crops[index] is not None:
                plan.cut(framing.crop_region(crops[index], plan.height, plan.width))
            height, width, window = frames.frame(plan.height, plan.width)
            if (result_size := result_size or (window.height, window.width)) != (window.height, window.width):
                raise _unequal((window.height, window.width), result_size)
        except _ITEM_ERRORS as error:
            raise error if count is None else _named(error, index) from None
        if isinstance(convention, Convention):
            plan.resize(height, width, convention, each.has_alpha)
            plans = [plan]
            work += [(plan, pixels, place) for place in places]
        else:
            resized = [_by_pillow(plan, pixels, place, height, width, convention) for place in places]
            plans = [plan for plan, _, _ in resized]
            work += resized
        for plan in plans:
            plan.fill, plan.convert = None if window.lies_in(height, width) else colour, convert
            plan.cut(window)
            if flips[index]:
                plan.hflip()

    leading = (len(items), *source.leading) if listed else source.leading
    shape = strided.shape_of(leading, window.height, window.width, source.channels, out_layout == "HWC")
    output = _output(adapter, items, shape, dtype, out_layout == "HWC", out)
    return job.run_each([(Job(plan, output.view), pixels, place) for plan, pixels, place in work], output, threads)


def _output(adapter: Any, items: Sequence[Any], shape: tuple[int, ...], dtype: str, last: bool, out: Any) -> Output:
    """Return a tensor for tensors and an array for the rest, or the caller's `out`, which may be either."""
    if out is None:
        maker: Any = adapter if adapter.KIND == TENSOR else array
        return maker.output(shape, maker.dtype_named(dtype), last)
    if not hasattr(out, "shape"):
        raise TypeError(f"out is a {type(out).__name__}; pass a NumPy array or a tensor")
    maker = adapter_for(out, "out")
    read = [adapter.memory_of(image) for image in items if adapter.KIND in (ARRAY, TENSOR)]
    return maker.given(out, maker.output(shape, maker.dtype_named(dtype), last), read)


def _fill_bytes(fill: Any) -> bytes:
    values = normalise.numbers(fill, "fill")
    if values is None or not all(0 <= value <= 255 and value == int(value) for value in values):
        raise ValueError(f"fill={fill!r} is not a pixel; pass whole numbers from 0 to 255, whatever dtype is")
    return bytes(map(int, values))


def _unequal(own: Sequence[int], first: Sequence[int]) -> ValueError:
    return ValueError(
        f"it would become {'x'.join(map(str, own))}, but the first becomes {'x'.join(map(str, first))}; "
        "pass (height, width) as size, or center_crop, or letterbox=True"
    )


def _named(error: Exception, index: int) -> Exception:
    return next(kind for kind in _ITEM_ERRORS if isinstance(error, kind))(f"images[{index}]: {error}")


def _describe(adapter: Any, image: Any, layout: str | None) -> Source | None:
    """Return a source with one channel for each band, or None for a tensor that torch must work on."""
    try:
        source = adapter.describe(image, layout)
    except Declined:
        source = None
    if adapter.KIND == PIL:
        if image.mode not in adapter.PLAIN_MODES:
            holds = "palette indices" if image.mode in ("P", "PA") else "no plain 8-bit values"
            raise ValueError(f"a mode {image.mode} image holds {holds}; convert it first, as with .convert('RGB')")
        arguments.check_source(image.height, image.width)
        return adapter.as_bands(source)
    if adapter.KIND == ARRAY:
        if image.dtype != array.UINT8:
            raise TypeError(f"the image has dtype {image.dtype}, but preprocess takes uint8; convert it first")
        if source is None:
            arguments.check_array_shape(image, layout)
    return source if source and source.holds_bytes else None


def _describe_all(items: Sequence[Any], adapter: Adapter, layout: str | None) -> list[Any]:
    """Describe a list, whose images may differ in size alone."""
    sources: list[Source | None] = []
    wanted = ""
    for index, image in enumerate(items):
        try:
            own = BY_TYPE.get(type(image)) or adapter_for(image, "it")
            if own is not adapter:
                raise TypeError(f"its kind is {own.KIND}, but the first one's is {adapter.KIND}; pass one kind")
            source = _describe(adapter, image, layout)
            if source is None:
                form = f"a {image.dtype} tensor on {image.device}"
            elif source.mode:
                form = f"of mode {source.mode}"
            else:
                form = f"a {source.channels}-channel uint8 {'mask' if source.labels else 'image'}"
                form += f" with leading axes {source.leading}" if source.leading else ""
            if form != (wanted := wanted or form):
                raise ValueError(f"it is {form}, but the first is {wanted}; convert them to one form")
        except _ITEM_ERRORS as error:
            raise _named(error, index) from (error if isinstance(error, OSError) else None)
        sources.append(source)
    return sources


def _by_pillow(
    plan: Plan, pixels: Pixels, place: int, height: int, width: int, method: Method
) -> tuple[Plan, Pixels, int]:
    """Have an installed Pillow whose bytes we cannot give do the resize alone."""
    channels = plan.source.channels
    output = array.output((plan.height, plan.width, channels), array.UINT8, True)
    cropped = job.run_each([(Job(plan, output.view), pixels, place)], output)
    _, resized = array.output((height, width, channels), array.UINT8, True).new(None)
    pillow.resize_values(cropped, resized, method.interpolation, plan.source.has_alpha)
    return Plan(array.describe(resized, "HWC")), array.locate(resized), 0


def _by_torch(images: Any, listed: bool, crop: Any, hflip: Any, settings: Any) -> Any:
    handover = load("._ops.torch_handover")
    count = len(images) if listed or images.ndim > 3 else None
    crops, flips = framing.crops(crop, count), framing.flips(hflip, count)
    if not listed and all(each == crops[0] for each in crops) and len(set(flips)) < 2:
        return handover.preprocess(images, crops[0] if crops else None, any(flips), *settings)
    results: list[Any] = []
    for index, image in enumerate(images):
        try:
            results.append(handover.preprocess(image, crops[index], flips[index], *settings))
            if results[-1].shape != results[0].shape:
                raise _unequal(results[-1].shape, results[0].shape)
        except _ITEM_ERRORS as error:
            raise _named(error, index) from None
    return handover.torch.stack(results)
