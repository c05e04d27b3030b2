"""How each library does a plain resize. To add one, write a function like these."""

import functools
import importlib.util
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench import ROOT
from bench.cases import Call
from bench.jobs import Job, Source, as_array

Prepare = Callable[[Job, Source], Call]


class Unable(Exception):
    """The library has no way to do this job."""


@dataclass(frozen=True)
class Library:
    prepare: Prepare
    package: str
    versus: str = "resizefast-array"
    """The one of ours that takes the same kind of input."""
    batches: bool = False
    unlike: Callable[[Job], str] = lambda job: ""
    read: Callable[[Any], Any] = as_array


LIBRARIES: dict[str, Library] = {}


def library(name: str, package: str, **traits: Any) -> Callable[[Prepare], Prepare]:
    def register(prepare: Prepare) -> Prepare:
        LIBRARIES[name] = Library(prepare, package, **traits)
        return prepare

    return register


def _pick(job: Job, **by_filter: Any) -> Any:
    if job.filter not in by_filter:
        raise Unable(f"does not do {job.filter}")
    return by_filter[job.filter]


def _always_antialiases(job: Job) -> None:
    # Without antialiasing, bicubic is another curve even when enlarging.
    if not job.antialias and (job.reduces or job.filter == "bicubic"):
        raise Unable("always antialiases")


def _ignores_alpha(job: Job) -> str:
    return "ignores alpha" if job.alpha else ""


def _skips_pixels(job: Job) -> str:
    return "does not antialias" if job.widens_filter else _ignores_alpha(job)


def _resizefast(form: str, job: Job, source: Source) -> Call:
    import resizefast

    resize: Any = resizefast.resize
    image, size, name = getattr(source, form), job.size, "nearest-exact" if job.filter == "nearest" else job.filter
    if job.antialias and job.threads == 1 and not job.alpha:
        return lambda: resize(image, size, name)
    alpha = job.alpha or None
    return lambda: resize(image, size, name, antialias=job.antialias, alpha=alpha, threads=job.threads)


for _name, _form in {"array": "array", "HWC": "hwc", "CHW": "chw", "PIL": "pil"}.items():
    library(f"resizefast-{_name}", "resizefast", batches=_form != "pil")(functools.partial(_resizefast, _form))
OURS = tuple(LIBRARIES)


@library("Pillow", "pillow", versus="resizefast-PIL")
def _pillow(job: Job, source: Source) -> Call:
    _always_antialiases(job)
    image, size, resample = source.pil, job.size_wh, Image.Resampling[job.filter.upper()]
    return lambda: image.resize(size, resample)


def pillow_simd_folder() -> Path:
    return Path(os.environ.get("PILLOW_SIMD") or ROOT / "build" / "pillow-simd")


@functools.cache
def pillow_simd() -> Any:
    """Its C module alone: the package is named PIL, so it cannot be imported beside Pillow."""
    for path in pillow_simd_folder().glob("PIL/_imaging.*"):
        spec = importlib.util.spec_from_file_location("pillow_simd._imaging", path)
        if spec and spec.loader:
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
    raise ImportError("not built: `make bench` builds it on x86-64, given the libjpeg and zlib headers")


def pillow_simd_image(image: Image.Image) -> Any:
    module = pillow_simd()
    core, decoder = module.new(image.mode, image.size), module.raw_decoder(image.mode, image.mode, 0, 1)
    decoder.setimage(core, (0, 0, *image.size))
    decoder.decode(image.tobytes())
    return core


def _read_pillow_simd(core: Any) -> Any:
    return np.array(list(core), np.uint8).reshape(core.size[1], core.size[0], -1)


@library("Pillow-SIMD", "pillow-simd", versus="resizefast-PIL", read=_read_pillow_simd)
def _pillow_simd(job: Job, source: Source) -> Call:
    _always_antialiases(job)
    core, size, resample = pillow_simd_image(source.pil), job.size_wh, Image.Resampling[job.filter.upper()]
    box = (0, 0, *core.size)
    if job.alpha:
        return lambda: core.convert("RGBa").resize(size, resample, box).convert("RGBA")
    return lambda: core.resize(size, resample, box)


def _torchvision(module: str, form: str, job: Job, source: Source) -> Call:
    functional = importlib.import_module(module)
    from torchvision.transforms import InterpolationMode

    if job.filter == "lanczos" and ".v2." not in module:
        raise Unable("does not do lanczos")
    mode = InterpolationMode("nearest-exact" if job.filter == "nearest" else job.filter)
    resize, image, size, antialias = functional.resize, getattr(source, form), list(job.size), job.antialias
    return lambda: resize(image, size, mode, antialias=antialias)


for _name, _module, _form in (
    ("HWC", "torchvision.transforms.v2.functional", "hwc"),
    ("CHW", "torchvision.transforms.v2.functional", "chw"),
    ("v1", "torchvision.transforms.functional", "chw"),
):
    library(
        f"torchvision-{_name}", "torchvision", versus=f"resizefast-{_form.upper()}", batches=True, unlike=_ignores_alpha
    )(functools.partial(_torchvision, _module, _form))


def _read_fast_image_resize(target: Any) -> Any:
    return np.frombuffer(target.get_buffer(), np.uint8).reshape(target.height, target.width, -1)


@library("fast_image_resize", "cykooz-resizer", read=_read_fast_image_resize)
def _fast_image_resize(job: Job, source: Source) -> Call:
    import cykooz_resizer as fir

    _always_antialiases(job)
    shape = _pick(job, nearest=None, bilinear="bilinear", bicubic="catmull_rom", lanczos="lanczos3")
    algorithm = fir.ResizeAlg.convolution(fir.FilterType[shape]) if shape else fir.ResizeAlg.nearest()
    pool = fir.ResizerThreadPool(job.threads) if job.threads > 1 else None
    options = fir.ResizeOptions(algorithm, use_alpha=job.alpha, thread_pool=pool)
    height, width, channels = job.shape
    kind = fir.PixelType["U8" if channels == 1 else f"U8x{channels}"]
    image, target = fir.ImageData(width, height, kind, source.array.tobytes()), fir.ImageData(*job.size_wh, kind)
    resize = fir.Resizer().resize
    return lambda: resize(image, target, options) or target


@library("pic-scale", "pic-scale", versus="resizefast-PIL")
def _pic_scale(job: Job, source: Source) -> Call:
    import pic_scale

    _always_antialiases(job)
    image = Image.fromarray(source.array) if job.shape[2] == 4 else source.pil  # it has no CMYK
    resampling = getattr(pic_scale.Resampling, job.filter.upper())
    plan = pic_scale.Plan(image.size, job.size_wh, resampling, image.mode, job.alpha, job.threads)
    return lambda: plan.resize(image)


def _opencv_with(flag: str, job: Job, source: Source) -> Call:
    import cv2

    resize, image, size, interpolation = cv2.resize, source.array, job.size_wh, getattr(cv2, f"INTER_{flag}")
    return lambda: resize(image, size, interpolation=interpolation)


@library("OpenCV", "opencv-python-headless", unlike=_skips_pixels)
def _opencv(job: Job, source: Source) -> Call:
    flag = _pick(job, nearest="NEAREST", bilinear="LINEAR", bicubic="CUBIC", lanczos="LANCZOS4")
    return _opencv_with(flag, job, source)


@library("OpenCV-exact", "opencv-python-headless")
def _opencv_exact(job: Job, source: Source) -> Call:
    return _opencv_with(_pick(job, nearest="NEAREST_EXACT"), job, source)


@library("OpenCV-area", "opencv-python-headless", unlike=lambda job: "box filter")
def _opencv_area(job: Job, source: Source) -> Call:
    if not job.widens_filter:
        raise Unable("only for antialiased reductions")
    return _opencv_with("AREA", job, source)


def _other_filter(job: Job) -> str:
    return "other filter" if job.widens_filter or job.filter == "bicubic" else _ignores_alpha(job)


def _read_scikit_image(result: Any) -> Any:
    return np.rint(as_array(result)).astype(np.uint8)


@library("scikit-image", "scikit-image", read=_read_scikit_image, unlike=_other_filter)
def _scikit_image(job: Job, source: Source) -> Call:
    from skimage.transform import resize

    order, image, size = _pick(job, nearest=0, bilinear=1, bicubic=3), source.array, job.size
    if order == 3 and image.size > 2_000_000:
        raise Unable("takes seconds for a large cubic")
    return lambda: resize(image, size, order, mode="edge", preserve_range=True, anti_aliasing=job.widens_filter)
