from functools import partial

from PIL import Image

from bench.cases import Call, Case, Setup, Suite

Size = tuple[int, int]

SIZES = [((375, 500), (224, 224)), ((375, 500), (480, 640)), ((1080, 1920), (288, 512)), ((1080, 1920), (720, 1280))]
SIZES += [((3024, 4032), (480, 640))]
MODES = {"uint16": "I;16", "float32": "F"}


def _resize(dtype: str, source: Size, size: Size, interpolation: str, setup: Setup) -> dict[str, Call]:
    import resizefast as rf

    image = Image.fromarray(setup.photo(*source, 1)[..., 0].astype(dtype) * 257)
    resample = Image.Resampling[interpolation.upper()]
    return {
        "resizefast": lambda: rf.resize(image, size, interpolation),
        "Pillow": lambda: image.resize(size[::-1], resample),
    }


SUITE = Suite(
    "16-bit and float images",
    [
        Case(
            "{}-{}x{}-{}x{}-{}".format(dtype, *source, *size, interpolation),
            "{}x{} of mode {} to {}x{}, {}".format(*source, mode, *size, interpolation),
            partial(_resize, dtype, source, size, interpolation),
            slow=(source, size) != SIZES[0] or interpolation != "bicubic",
            same_bytes={"resizefast": "Pillow"},
        )
        for dtype, mode in MODES.items()
        for source, size in SIZES
        for interpolation in ("bilinear", "bicubic", "lanczos")
    ],
    "PIL images of one channel. Pillow sums them in doubles, so the kernels do too.",
    order=46,
)
