"""The images that go into preprocess(), and the one array that comes out."""

from collections.abc import Sequence
from typing import Any

from resizefast._adapters import BY_TYPE, Adapter, adapter_for, array
from resizefast._adapters.source import ARRAY, PIL, TENSOR, Output, Pixels, Source
from resizefast._declined import Declined
from resizefast._engine import pool
from resizefast._engine.view import offsets
from resizefast._ops import files
from resizefast._ops.framing import ITEM_ERRORS, named
from resizefast._ops.resize_handover import FILTERED
from resizefast._plan import arguments


def describe(adapter: Any, image: Any, layout: str | None) -> Any:
    """Return a source with one channel for each band, or None for a tensor that torch must work on."""
    try:
        source = adapter.describe(image, layout)
    except Declined:
        source = None
    if adapter.KIND == PIL:
        if image.mode not in adapter.PLAIN_MODES and image.mode not in adapter.DEEP_MODES:
            holds = "palette indices" if image.mode in ("P", "PA") else "no plain values"
            raise ValueError(f"a mode {image.mode} image holds {holds}; convert it first, as with .convert('RGB')")
        arguments.check_source(image.height, image.width)
        return adapter.as_bands(source)
    if adapter.KIND == ARRAY:
        if image.dtype != array.UINT8 and image.dtype.name not in FILTERED:
            raise TypeError(
                f"the image has dtype {image.dtype}, but preprocess takes {', '.join(FILTERED)}; convert it first"
            )
        if source is None:
            arguments.check_array_shape(image, layout)
    return source if source and (source.holds_bytes or source.species.is_deep) else None


def describe_all(items: Sequence[Any], adapter: Adapter, layout: str | None) -> list[Any]:
    """Describe a list, whose images may differ in size alone."""
    sources: list[Source | None] = []
    wanted = ""
    for index, image in enumerate(items):
        try:
            own = BY_TYPE.get(type(image)) or adapter_for(image, "it")
            if own is not adapter:
                raise TypeError(f"its kind is {own.KIND}, but the first one's is {adapter.KIND}; pass one kind")
            source = describe(adapter, image, layout)
            if source is None:
                form = f"a {image.dtype} tensor on {image.device}"
            elif source.mode:
                form = f"of mode {source.mode}"
            else:
                form = f"a {source.channels}-channel {source.dtype} {'mask' if source.labels else 'image'}"
                form += f" with leading axes {source.leading}" if source.leading else ""
            if form != (wanted := wanted or form):
                raise ValueError(f"it is {form}, but the first is {wanted}; convert them to one form")
        except ITEM_ERRORS as error:
            raise named(error, index) from (error if isinstance(error, OSError) else None)
        sources.append(source)
    return sources


def open_all(
    items: Sequence[Any], layout: str | None, upright: bool, threads: int, listed: bool
) -> tuple[list[Any], list[Any]]:
    """Return what holds each file's pixels, and the form of that. Threads take files."""
    if layout is not None:
        raise ValueError(f"layout={layout!r} is for arrays and tensors; drop it for files")
    holders, sources = [None] * len(items), list[Source | None]([None] * len(items))

    def open_one(index: int, item: Any) -> None:
        try:
            if not files.is_file(item):
                raise TypeError(f"it is a {type(item).__name__}, but the first is a file; pass one kind")
            holders[index], sources[index] = files.in_rgb(item, upright)
        except ITEM_ERRORS as error:
            if not listed or getattr(error, "filename", None):
                raise
            raise named(error, index) from (error if isinstance(error, OSError) else None)

    pool.run_parallel(open_one, list(enumerate(items)), threads)
    return holders, sources


def locate_all(items: Sequence[Any], sources: Sequence[Source], listed: bool) -> list[tuple[int, Pixels, int]]:
    """Return for every image its place along the first axis, the pixels that hold it and its offset from those."""
    found = []
    for index, source in enumerate(sources):
        pixels = source.locate(items[index])
        if not source.batch:
            found.append((index, pixels, 0))
            continue
        every = offsets(source.batch)
        each = len(every) // max(source.leading[0], 1)
        found += [(index if listed else number // each, pixels, offset) for number, offset in enumerate(every)]
    return found


def output(adapter: Any, items: Sequence[Any], shape: tuple[int, ...], dtype: str, last: bool, out: Any) -> Output:
    """Return a tensor for tensors and an array for the rest, or the caller's `out`, which may be either."""
    if out is None:
        maker: Any = adapter if adapter.KIND == TENSOR else array
        return maker.output(shape, maker.dtype_named(dtype), last)
    if not hasattr(out, "shape"):
        raise TypeError(f"out is a {type(out).__name__}; pass a NumPy array or a tensor")
    maker = adapter_for(out, "out")
    read = [adapter.memory_of(image) for image in items if adapter.KIND != PIL and hasattr(image, "shape")]
    return maker.given(out, maker.output(shape, maker.dtype_named(dtype), last), read)
