"""Recognises Hugging Face's image processors, in both back ends.

A processor that only runs its back end's own steps is fused whole. One with steps of its own, such as DETR's or
Qwen2-VL's, keeps them, and each of the back end's steps that it calls is done by the engine.
"""

import functools
import sys
import warnings
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from PIL import Image
from transformers import ProcessorMixin, image_transforms, image_utils
from transformers.image_processing_base import BatchFeature

from resizefast._adapters import array
from resizefast._adapters.source import ARRAY, PIXELS, PLANES, TENSOR
from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.accelerated import original_of, sharing
from resizefast._fusion.equality import same
from resizefast._fusion.notes import FUSED
from resizefast._lazy import values as tables
from resizefast._lazy.image import LazyImage, check_unwatched, whole
from resizefast._lazy.values import Formula, Statistics
from resizefast._loading import load
from resizefast._peers import pillow, probe
from resizefast._plan import job

_KNOWN_RELEASES = (("5", "27"),)
_USUAL_ARGUMENTS: tuple[dict[str, str], ...] = ({}, {"return_tensors": "pt"}, {"return_tensors": "np"})
_BACK_END_STEPS = (
    *("_prepare_image_like_inputs", "_preprocess", "process_image", "convert_to_rgb", "resize", "center_crop"),
    *("rescale", "normalize", "rescale_and_normalize", "_fuse_mean_std_and_rescale_factor"),
)
# These normalise straight after they rescale, and use neither setting for anything else.
_RESCALE_THEN_NORMALISE = ("DetrImageProcessorPil", "Qwen2VLImageProcessorPil", "Siglip2ImageProcessorPil")

_trials: dict[type, bool] = {}  # under another release


def _read(image: Any, form: str, do_convert_rgb: Any, input_data_format: Any, device: Any = None) -> LazyImage:
    """Do `process_image`."""
    if device is not None and str(device) != "cpu":
        raise Declined(f"the images go to {device}")
    layout = ""
    if not isinstance(image, Image.Image):
        if getattr(image, "ndim", 0) != 3:
            raise Declined("the image has no axis of channels")
        found = input_data_format or image_utils.infer_channel_dimension_format(image, num_channels=(1, 3, 4))
        layout = "HWC" if found == image_utils.ChannelDimension.LAST else "CHW"
    lazy = LazyImage(image, layout or None)
    if lazy.kind == TENSOR and lazy.tensor_type is not sys.modules["torch"].Tensor:
        raise Declined("the image is a tv_tensor")
    if do_convert_rgb:
        is_rgb = lazy.mode == "RGB" and "transparency" not in image.info if layout == "" else lazy.channels == 3
        if not is_rgb:
            raise Declined("the image is not RGB yet")
    if form == TENSOR:
        lazy.become(TENSOR, PLANES, sys.modules["torch"].Tensor)
    else:
        lazy.become(ARRAY, PLANES if lazy.plan.order is PLANES else PIXELS)
    return lazy


def _new_size(lazy: LazyImage, size: Any) -> list[int]:
    old = lazy.height, lazy.width
    if size.shortest_edge and size.longest_edge:
        new = image_transforms.get_size_with_aspect_ratio(old, size.shortest_edge, size.longest_edge)
    elif size.shortest_edge:
        outline, first = np.empty((0, *old)), image_utils.ChannelDimension.FIRST
        new = image_transforms.get_resize_output_image_size(outline, size.shortest_edge, False, None, first)
    elif size.max_height and size.max_width:
        new = image_utils.get_image_size_for_max_height_width(old, size.max_height, size.max_width)
    else:
        new = size.height, size.width
    return whole(*new)


@probe.remembered
def _convention(kind: str, resample: Any, antialias: Any) -> Any:
    resample = Image.Resampling.BILINEAR if resample is None else resample
    is_pillows = isinstance(resample, int)
    if (is_pillows and resample not in tuple(Image.Resampling)) or (kind == ARRAY and not is_pillows):
        raise Declined(f"resample={resample!r} is not known")
    if kind == ARRAY:
        return pillow.resize_convention(Image.Resampling(resample).name.lower())
    mode = image_utils.pil_torch_interpolation_mapping.get(resample) if is_pillows else resample
    return load("._peers.torchvision").choose(TENSOR, None, mode, bool(antialias), True, False)


def _resize(lazy: LazyImage, size: Any, resample: Any, antialias: Any = True) -> None:
    if not isinstance(resample, Hashable):
        raise Declined(f"resample={resample!r} is not known")
    convention = _convention(lazy.kind, resample, bool(antialias))
    if lazy.is_mask or (lazy.kind == ARRAY and lazy.channels > 4):
        raise Declined(f"we cannot give this back end's bytes for resample={resample!r} on this image")
    height, width = _new_size(lazy, size)
    lazy.resize(height, width, convention, lazy.kind == ARRAY and lazy.channels in (2, 4))
    if lazy.kind == ARRAY:
        lazy.become(ARRAY, PIXELS)  # it has been through a PIL image


def _center_crop(lazy: LazyImage, size: Any) -> None:
    """The back ends round the padding's odd pixel to opposite sides."""
    height, width = whole(size.height, size.width)
    spare = lazy.height - height, lazy.width - width
    top, left = (each // 2 if lazy.kind == ARRAY else int(each / 2) for each in spare)
    lazy.cut(top, left, height, width, (0,))


def _to_floats(lazy: LazyImage, back_end: type, factor: Any, mean: Any, std: Any) -> None:
    """Rescale unless `factor` is None, and normalise unless `mean` is."""
    if factor is None and mean is None:
        return
    if lazy.is_mask or type(factor) not in (float, int, type(None)):
        raise Declined("it gets a mask, or its factor is no plain number")
    statistics = (None, None) if mean is None else (Statistics(mean), Statistics(std))
    default_dtype = sys.modules["torch"].get_default_dtype() if lazy.kind == TENSOR else None
    lazy.map_values(tables.extended(None, lazy.channels, _on_ramp, back_end, default_dtype, factor, *statistics))


def _on_ramp(
    values: Any, formula: Formula, back_end: Any, default_dtype: Any, factor: Any, mean: Any, std: Any
) -> tuple[Any, Formula]:
    processor = object.__new__(back_end)  # these methods read no attribute
    gain = 1.0 if factor is None else factor
    if default_dtype is None:
        values = values if factor is None else processor.rescale(values, factor)
        if mean is None:
            return values, Formula(gain)
        return processor.normalize(values, mean.given, std.given), Formula(gain, mean.numbers, std.numbers)
    values = sys.modules["torch"].from_numpy(values)
    if mean is None:
        return processor.rescale_and_normalize(values, True, factor, False, None, None), Formula(
            float(np.float32(gain))
        )
    values = processor.rescale_and_normalize(values, factor is not None, factor, True, mean.given, std.given)
    inverse = np.float32(1 / gain)
    return values, Formula(1.0, np.float32(mean.numbers) * inverse, np.float32(std.numbers) * inverse)


def _stacked(lazy_images: list[LazyImage], tensors: bool) -> Any:
    """Render lazy_images of one shape straight into their batch."""
    first = lazy_images[0]
    shape = (len(lazy_images), first.channels, first.height, first.width)
    if any((each.channels, each.height, each.width) != shape[1:] for each in lazy_images):
        return [each.result() for each in lazy_images]
    maker = load("._adapters.tensor") if tensors else array
    output = maker.output(shape, maker.dtype_named(first.table.dtype if first.table else "uint8"), False)
    return job.run_each([(job.Job(each.plan, output.view), each.pixels, 0) for each in lazy_images], output)


class _Steps:
    """What both back ends share. Each method gives the back end's own values, in its order in memory."""

    __slots__ = ()

    _form: str
    _back_end: Any
    _original: Any
    _strict: bool

    def _attempt(self, step: str, fused: Callable[[], Any], *args: Any, **kwargs: Any) -> Any:
        """Return `fused()`, or else what the back end's method of that name returns."""
        try:
            if self._form == TENSOR:
                check_unwatched()
            result = fused()
        except Declined as reason:
            notes.note(f"{type(self).__name__}.{step}", reason, self._strict and step == "resize")
            return getattr(self._back_end, step)(self, *args, **kwargs)
        notes.note(f"{type(self).__name__}.{step}", FUSED)
        return result

    def _edited(self, image: Any, edit: Callable[..., None], *args: Any) -> Any:
        if isinstance(image, Image.Image) or isinstance(image, np.ndarray) != (self._form == ARRAY) or image.ndim < 3:
            raise Declined("it gets no CHW image of its back end")
        lazy = LazyImage(image, "CHW")
        if lazy.kind == TENSOR and lazy.tensor_type is not sys.modules["torch"].Tensor:
            raise Declined("it gets a tv_tensor")
        edit(lazy, *args)
        return lazy.result()

    def _owns(self, *steps: str) -> bool:
        """Say whether the processor leaves these steps to its back end."""
        kind: type = type(self._original)
        return vars(self).keys().isdisjoint(steps) and _inherits(kind, self._back_end, steps)

    def preprocess(self: Any, images: Any, *args: Any, **kwargs: Any) -> Any:
        """Checking the types of arguments is a good part of a fused call, so the usual call goes without."""
        if args or kwargs not in _USUAL_ARGUMENTS or not _is_known():
            return self._back_end.preprocess(self, images, *args, **kwargs)
        kwargs = self._merge_and_standardize_kwargs(**kwargs)
        self._validate_preprocess_kwargs(**kwargs)
        return self._preprocess_image_like_inputs(images, **kwargs)

    def process_image(self, image: Any, *args: Any, **kwargs: Any) -> Any:
        def fused() -> Any:
            if args or not isinstance(image, Image.Image) or not self._owns("convert_to_rgb"):
                raise Declined("there is no PIL image to copy")
            settings = map(kwargs.get, ("do_convert_rgb", "input_data_format", "device"))
            return _read(image, self._form, *settings).result()

        return self._attempt("process_image", fused, image, *args, **kwargs)

    def _preprocess_image_like_inputs(self, images: Any, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs.get("do_pad") or not self._owns(*_BACK_END_STEPS):
            return self._back_end._preprocess_image_like_inputs(self, images, *args, **kwargs)
        images = self._prepare_images_structure(images, expected_ndims=kwargs.get("expected_ndims", 3))  # type: ignore[attr-defined]
        try:
            lazy_images = [self._lazy_image(image, kwargs) for image in images]
        except Declined:
            lazy_images = []
        if not lazy_images:  # step by step, each of which says what it lacks
            return self._back_end._preprocess_image_like_inputs(self, images, **kwargs)
        notes.note(type(self).__name__, FUSED)
        kind = kwargs.get("return_tensors")
        if kind in ("pt", "np"):
            return BatchFeature({"pixel_values": _stacked(lazy_images, kind == "pt")}, kind)
        return BatchFeature({"pixel_values": [lazy.result() for lazy in lazy_images]}, kind)

    def _lazy_image(self, image: Any, settings: dict[str, Any]) -> LazyImage:
        get = settings.get
        if self._form == TENSOR or get("return_tensors") == "pt":
            check_unwatched()
        lazy = _read(image, self._form, get("do_convert_rgb"), get("input_data_format"), get("device"))
        if get("do_resize"):
            _resize(lazy, settings["size"], get("resample"))
        if get("do_center_crop"):
            _center_crop(lazy, settings["crop_size"])
        factor = settings["rescale_factor"] if get("do_rescale") else None
        mean = settings["image_mean"] if get("do_normalize") else None
        _to_floats(lazy, self._back_end, factor, mean, get("image_std"))
        return lazy


@functools.cache
def _inherits(kind: type, back_end: type, steps: tuple[str, ...]) -> bool:
    return all(getattr(kind, step, None) is getattr(back_end, step, None) for step in steps)


class _TorchvisionSteps(_Steps):
    __slots__ = ()

    _form = TENSOR

    def resize(self, image: Any, size: Any, resample: Any = None, antialias: Any = True, **kwargs: Any) -> Any:
        fused = functools.partial(self._edited, image, _resize, size, resample, antialias)
        return self._attempt("resize", fused, image, size, resample, antialias, **kwargs)

    def rescale_and_normalize(
        self, images: Any, do_rescale: Any, rescale_factor: Any, do_normalize: Any, image_mean: Any, image_std: Any
    ) -> Any:
        def fused() -> Any:
            if not self._owns("rescale", "normalize", "_fuse_mean_std_and_rescale_factor"):
                raise Declined("the processor has its own arithmetic")
            if (do_rescale and rescale_factor is None) or (do_normalize and image_mean is None):
                raise Declined("a setting is missing")
            factor, mean = rescale_factor if do_rescale else None, image_mean if do_normalize else None
            return self._edited(images, _to_floats, self._back_end, factor, mean, image_std)

        settings = do_rescale, rescale_factor, do_normalize, image_mean, image_std
        return self._attempt("rescale_and_normalize", fused, images, *settings)


class _RescaledMean:
    """Carries the rescaling past `rescale` to `normalize`, where one table does both."""

    def __init__(self, factor: Any, mean: Any) -> None:
        self.factor, self.mean = factor, mean


class _PilSteps(_Steps):
    __slots__ = ()

    _form = ARRAY

    def _preprocess_image_like_inputs(self, images: Any, *args: Any, **kwargs: Any) -> Any:
        kind = type(self._original)
        listed = kind.__name__ in _RESCALE_THEN_NORMALISE and kind.__module__.startswith("transformers.models.")
        if listed and kwargs.get("do_rescale") and kwargs.get("do_normalize") and self._owns("rescale", "normalize"):
            kwargs.update(do_rescale=False, image_mean=_RescaledMean(kwargs["rescale_factor"], kwargs["image_mean"]))
        return super()._preprocess_image_like_inputs(images, *args, **kwargs)

    def resize(self, image: Any, size: Any, resample: Any = None, reducing_gap: Any = None, **kwargs: Any) -> Any:
        def fused() -> Any:
            if reducing_gap is not None:
                raise Declined("it has a reducing_gap")
            return self._edited(image, _resize, size, resample)

        return self._attempt("resize", fused, image, size, resample, reducing_gap, **kwargs)

    def normalize(self, image: Any, mean: Any, std: Any, **kwargs: Any) -> Any:
        if isinstance(mean, _RescaledMean):
            try:
                result = self._edited(image, _to_floats, self._back_end, mean.factor, mean.mean, std)
                notes.note(f"{type(self).__name__}.rescale and normalize", FUSED)
                return result
            except Declined:
                image, mean = self._back_end.rescale(self, image, mean.factor), mean.mean
        notes.note(f"{type(self).__name__}.normalize", "it gets floats, from steps that we cannot see into")
        return self._back_end.normalize(self, image, mean, std, **kwargs)


@functools.cache
def _steps_over(back_end: type) -> type:
    """Return a class that sits between a processor and its back end."""
    steps = _TorchvisionSteps if back_end.__name__ == "TorchvisionBackend" else _PilSteps
    return type(back_end)(steps.__name__, (steps, back_end), {"_back_end": back_end})  # type: ignore[misc]


def _is_known() -> bool:
    return tuple(sys.modules["transformers"].__version__.split(".")[:2]) in _KNOWN_RELEASES


def _agree(fused: Any, processor: Any) -> bool:
    """Try a release whose back ends have not been checked on a few small images."""
    noise = np.random.default_rng(0)
    images = [Image.fromarray(noise.integers(0, 256, (*size, 3), np.uint8)) for size in ((37, 61), (83, 41), (47, 47))]
    try:
        if all(same(fused([image]), processor([image])) for image in images):
            return True
        reason = "its bytes differ"
    except Exception as error:  # what it calls has changed, or it takes more than images
        reason = repr(error)
    warnings.warn(
        f"resizefast has not been checked against this release of transformers, and its trial of "
        f"{type(processor).__name__} failed ({reason}); upgrade resizefast",
        RuntimeWarning,
        stacklevel=5,
    )
    return False


class _Part:
    """An attribute that is read accelerated, and kept as it was given."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, processor: Any, owner: Any = None) -> Any:
        if processor is None or self._name not in vars(processor):
            raise AttributeError(self._name)
        part = original_of(vars(processor)[self._name])
        return accelerated(part, processor._strict) or part

    def __set__(self, processor: Any, part: Any) -> None:
        vars(processor)[self._name] = part


class _Parts:
    """For a tokenizer with an image or a video processor."""

    __slots__ = ()

    image_processor, video_processor = _Part(), _Part()


def accelerated(processor: Any, strict: bool) -> Any:
    if isinstance(processor, ProcessorMixin):
        parts = (original_of(vars(processor).get(name)) for name in ("image_processor", "video_processor"))
        return (
            sharing(processor, strict, before=(_Parts,)) if any(accelerated(part, strict) for part in parts) else None
        )
    for kind in type(processor).__mro__[1:]:
        if kind.__name__ in ("TorchvisionBackend", "PilBackend") and kind.__module__.startswith("transformers."):
            steps = (_steps_over(kind),)
            if not (_is_known() or type(processor) in _trials):
                _trials[type(processor)] = _agree(sharing(processor, False, after=steps), processor)
            return sharing(processor, strict, after=steps) if _is_known() or _trials[type(processor)] else None
    return None
