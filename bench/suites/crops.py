import itertools
import math
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from PIL import Image

from bench.cases import Call, Case, Setup, Suite
from bench.jobs import Source
from bench.libraries import pillow_simd_image

HEIGHT, WIDTH, SIDE = 375, 500, 224
CROPS, JITTER = 32, 12
NEW, REPEATED = "resizefast-array", "resizefast-repeated"

Cropper = Callable[[int, int, int, int, int], object]
"""Takes the top, left, bottom and right of a crop, and the side of the result."""
Batch = list[tuple[int, int, int, int, int]]


def batches(crop_jitter: int, side_jitter: int) -> list[Batch]:
    """RandomResizedCrop's draws, moved by a few pixels in each batch: new shapes, but about the same work."""
    draw = random.Random(0)
    shapes: list[tuple[int, int]] = []
    while len(shapes) < CROPS:
        area, aspect = HEIGHT * WIDTH * draw.uniform(0.08, 1), (4 / 3) ** draw.uniform(-1, 1)
        height, width = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
        if height + JITTER <= HEIGHT and width + JITTER <= WIDTH:
            shapes.append((height, width))

    def variants(height: int, width: int) -> Batch:
        moves = list(itertools.product(range(-crop_jitter, crop_jitter + 1), repeat=2))
        crops = []
        for taller, wider in draw.sample(moves, len(moves)):
            top, left = draw.randint(0, HEIGHT - height - taller), draw.randint(0, WIDTH - width - wider)
            side = SIDE + draw.randint(-side_jitter, side_jitter)
            crops.append((top, left, top + height + taller, left + width + wider, side))
        return crops

    return [list(batch) for batch in zip(*itertools.starmap(variants, shapes), strict=True)]


def _resizefast(source: Source) -> Cropper:
    import resizefast

    resize: Any = resizefast.resize
    return lambda top, left, bottom, right, side: resize(source.array[top:bottom, left:right], (side, side))


def _pillow(image: Any) -> Cropper:
    bilinear = Image.Resampling.BILINEAR
    return lambda top, left, bottom, right, side: image.resize((side, side), bilinear, (left, top, right, bottom))


def _torchvision(source: Source) -> Cropper:
    from torchvision.transforms.v2.functional import resize

    return lambda top, left, bottom, right, side: resize(source.hwc[:, top:bottom, left:right], [side, side])


def _fast_image_resize(source: Source) -> Cropper:
    import cykooz_resizer as fir

    resizer, image = fir.Resizer(), fir.ImageData(WIDTH, HEIGHT, fir.PixelType.U8x3, source.array.tobytes())
    options = fir.ResizeOptions(fir.ResizeAlg.convolution(fir.FilterType.bilinear))

    def crop(top: int, left: int, bottom: int, right: int, side: int) -> object:
        options.crop_box = fir.CropBox(left, top, right - left, bottom - top)
        target = fir.ImageData(side, side, fir.PixelType.U8x3)
        resizer.resize(image, target, options)
        return target

    return crop


def _pic_scale(source: Source) -> Cropper:
    from pic_scale import Resampling, resize

    return lambda top, left, bottom, right, side: resize(
        source.pil.crop((left, top, right, bottom)), (side, side), Resampling.BILINEAR
    )


def _opencv(source: Source) -> Cropper:
    import cv2

    return lambda top, left, bottom, right, side: cv2.resize(source.array[top:bottom, left:right], (side, side))


CROPPERS: dict[str, Callable[[Source], Cropper]] = {
    NEW: _resizefast,
    REPEATED: _resizefast,
    "Pillow": lambda source: _pillow(source.pil),
    "Pillow-SIMD": lambda source: _pillow(pillow_simd_image(source.pil)),
    "torchvision-HWC": _torchvision,
    "fast_image_resize": _fast_image_resize,
    "pic-scale": _pic_scale,
    "OpenCV": _opencv,
}


def _batch_by_batch(cropper: Cropper, drawn: list[Batch]) -> Call:
    stream = itertools.cycle(drawn)

    def call() -> object:
        for crop in next(stream):
            result = cropper(*crop)
        return result

    return call


def _build(side_jitter: int, setup: Setup) -> dict[str, Call]:
    source, new, repeated = Source(setup.photo(HEIGHT, WIDTH)), batches(JITTER, side_jitter), batches(0, 0)
    calls = {}
    for name in filter(setup.wants, CROPPERS):
        try:
            calls[name] = _batch_by_batch(CROPPERS[name](source), repeated if name == REPEATED else new)
        except ImportError as error:
            setup.absent[name] = str(error)
    return calls


SUITE = Suite(
    "Random crops",
    [
        Case(
            name,
            f"{CROPS} crops of {HEIGHT}x{WIDTH}x3 to {title}",
            partial(_build, side_jitter),
            ours=(NEW, REPEATED),
            same_bytes={NEW: "torchvision-HWC"},
            unlike={"OpenCV": "does not antialias"},
            ratios={"new / repeated": (NEW, REPEATED)},
        )
        for name, title, side_jitter in (("fixed-size", f"{SIDE}x{SIDE}", 0), ("new-size", f"{SIDE}±16 square", 16))
    ],
    "Every call has a new shape, so building plans counts. Lengths of single axes recur, as they do in training, "
    "and far less often when the result's size varies too. resizefast-repeated does the same crops every time.",
    order=5,
)
