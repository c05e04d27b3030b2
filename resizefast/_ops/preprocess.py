"""preprocess() and letterbox_region()."""

from collections.abc import Sequence
from typing import Any, Literal

from resizefast._adapters import BY_TYPE, adapter_for, array, strided
from resizefast._adapters.source import PIL, TENSOR, Pixels, Source, species
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._engine.convert import Convert
from resizefast._loading import load
from resizefast._ops import batch, files, framing, normalise
from resizefast._ops.framing import Frame
from resizefast._ops.method import Method, choose, method_for, unread
from resizefast._ops.resize_handover import deep_refusal
from resizefast._peers import pillow
from resizefast._plan import arguments, job
from resizefast._plan.arguments import SizeLike
from resizefast._plan.plan import Plan

_FILES = species(PIL, None, "uint8", True)


def letterbox_region(
    source_size: Sequence[int], size: SizeLike, letterbox: Literal[True, "top-left"] = True
) -> tuple[int, int, int, int]:
    """Return the (top, left, height, width) at which `preprocess(..., size, letterbox=letterbox)` puts a picture.

    `source_size` is its (height, width), after any crop. The region is that before any flip.
    """
    sizes = *framing.pair(source_size, "source_size"), *framing.pair(size, "size")
    top, left, height, width = framing.fitted(*sizes, framing.is_top_left(letterbox))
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
    letterbox: bool | Literal["top-left"] = False,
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
    upright: bool = False,
) -> Any:
    """Crop, resize, centre-crop or letterbox, flip and normalise in one pass, with the bits of a real pipeline.

    Args:
        images: One image, a batch, or a list of images of any sizes: arrays, tensors, PIL images, or files as for
            `decode`. They hold uint8, uint16 or float32.
        size: (height, width), one number for the shorter side, or None to keep the size.
        interpolation, max_size, antialias, layout: As for `resize`.
        crop: (top, left, height, width) to cut before resizing, or one such, or None, for each image.
        center_crop: (height, width) or one number, cut from the middle after resizing, as torchvision does.
        letterbox: Fit the whole picture inside `size`, centred or "top-left"; one number is then a square.
        fill: The padding, from 0 to 255 for any image: one value, or one for each channel. It is normalised too.
        hflip: Whether to mirror the result, for all images or for each.
        mean, std: The result is (v/255 - mean)/std, with v/65535 for uint16 and v itself for floats and mode I. One
            value each, or one for each channel.
        dtype: float32, float16, bfloat16 (for tensors), or the image's own uint8 or uint16, which is not scaled.
        match: As for `resize`. With Pillow and OpenCV the floats are those of torchvision's v1 ToTensor and
            Normalize, and with "torchvision" those of v2's ToDtype and Normalize.
        out_layout: "CHW" or "HWC".
        out: An array or tensor to write into, which is then returned.
        threads: The most threads to spread the images over.
        upright: Apply the EXIF orientation of files first.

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
    is_unscaled = dtype in normalise.UNSCALED
    if is_unscaled and not (mean is None and std is None):
        raise ValueError(f"dtype={dtype!r} cannot hold normalised values; drop mean and std, or use a float dtype")
    colour = b"\0" if type(fill) is int and fill == 0 else _fill_bytes(fill)
    threads = 1 if type(threads) is int and threads == 1 else arguments.thread_count(threads)
    frames = framing.Framing(size, max_size, center_crop, letterbox)

    first = items[0]
    adapter: Any = BY_TYPE.get(type(first))
    if adapter is None and files.is_file(first):
        adapter, kind = array, _FILES
        items, sources = batch.open_all(items, layout, arguments.flag(upright, "upright"), threads, listed)
    else:
        if upright is not False and arguments.flag(upright, "upright"):
            raise ValueError("upright=True is for files; pass those, or turn the images with ImageOps.exif_transpose")
        adapter = adapter or adapter_for(first, "images[0]" if listed else "images")
        sources = batch.describe_all(items, adapter, layout) if listed else [batch.describe(adapter, first, layout)]
        kind = sources[0].species if sources[0] else unread(adapter, first)
    source, choice = sources[0], (kind, interpolation, antialias, match)
    try:
        convention = choose(kind, interpolation, antialias, match, False)
    except (Declined, TypeError):
        convention = None
        method_for(*choice)  # for its errors
    if source is None or (not source.holds_bytes and _is_for_torch(source, convention, method_for(*choice))):
        if out is not None:
            raise ValueError(f"a {first.dtype} tensor on {first.device}, or a traced one, goes to torch; drop out")
        settings = frames, method_for(*choice), layout, colour, dtype, mean, std
        result = load("._ops.torch_handover").preprocess(images, listed, crop, hflip, settings)
        return (result if out_layout == "CHW" else result.movedim(-3, -1)).contiguous()

    count = len(items) if listed else source.leading[0] if source.leading else None
    entries = frames.of_each(sources if listed else sources * (count or 1), count, crop, hflip)
    colour = normalise.per_channel(colour, source.channels, "fill")
    if is_unscaled:
        normalise.check_unscaled(dtype, source)
    if source.holds_bytes:
        multiplies = convention is not None and convention.multiplies_to_scale
        convert = None if is_unscaled else normalise.convert_for(dtype, multiplies, source.channels, mean, std)
    else:
        convert, colour = normalise.for_deep(source, dtype, colour, mean, std)
    leading, window = (len(items), *source.leading) if listed else source.leading, entries[0].window
    shape = strided.shape_of(leading, window.height, window.width, source.channels, out_layout == "HWC")
    output = batch.output(adapter, items, shape, dtype, out_layout == "HWC", out)

    work = []
    for index, pixels, offset in batch.locate_all(items, sources, listed):
        source, frame = sources[index if listed else 0], entries[index]
        if convention is None:
            source, pixels = _by_pillow(source, pixels, offset, frame, method_for(*choice))
            offset, frame = 0, frame._replace(crop=None)
        work.append((job.kept(_plan, output, source, frame, convention, colour, convert), pixels, offset))
    return job.run_each(work, output, threads)


def _is_for_torch(source: Source, convention: Convention | None, method: Method) -> bool:
    """Say whether torchvision must do the work on deep samples. Raise if nobody can."""
    if (source.kind, source.sample, method.match) == (TENSOR, "float32", "torchvision"):
        return True
    if convention is None or convention.serving(source.sample) is None:
        raise deep_refusal(source, method, False)
    return False


def _plan(source: Source, frame: Frame, convention: Convention | None, fill: bytes, convert: Convert | None) -> Plan:
    plan = Plan(source)
    if frame.crop:
        plan.cut(frame.crop)
    if convention:
        plan.resize(frame.height, frame.width, convention, source.has_alpha)
    plan.fill, plan.convert = None if frame.window.lies_in(frame.height, frame.width) else fill, convert
    plan.cut(frame.window)
    if frame.hflip:
        plan.hflip()
    return plan


def _by_pillow(source: Source, pixels: Pixels, offset: int, frame: Frame, method: Method) -> tuple[Source, Pixels]:
    """Have an installed Pillow whose bytes we cannot give resize the crop."""
    plan = Plan(source)
    plan.cut(frame.crop or plan.crop)
    output = array.output((plan.height, plan.width, source.channels), array.UINT8, True)
    cropped = job.run_each([(job.Job(plan, output.view), pixels, offset)], output)
    _, resized = array.output((frame.height, frame.width, source.channels), array.UINT8, True).new(None)
    pillow.resize_values(cropped, resized, method.interpolation, source.has_alpha)
    return array.describe(resized, "HWC"), array.locate(resized)


def _fill_bytes(fill: Any) -> bytes:
    values = normalise.numbers(fill, "fill")
    if values is None or not all(0 <= value <= 255 and value == int(value) for value in values):
        raise ValueError(f"fill={fill!r} is not a pixel; pass whole numbers from 0 to 255, whatever dtype is")
    return bytes(map(int, values))
