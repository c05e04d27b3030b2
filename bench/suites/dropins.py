from collections.abc import Callable
from functools import partial
from typing import Any

from bench.cases import Call, Case, Setup, Suite
from bench.jobs import Source

OURS, PLAIN = "resizefast", "resizefast-plain"
Size = tuple[int, int]


def _pil_resize(shape: Size, size: Size, filter_name: str, patched: bool, setup: Setup) -> dict[str, Call]:
    from PIL import Image

    import resizefast

    rf: Any = resizefast
    image, resample, pillow = Source(setup.photo(*shape)).pil, Image.Resampling[filter_name.upper()], Image.Image.resize
    if patched:
        setup.cleanup.enter_context(rf.patch())
    resize, plain, width_height = Image.Image.resize if patched else rf.pil.resize, rf.resize, size[::-1]
    return {
        OURS: lambda: resize(image, width_height, resample),
        PLAIN: lambda: plain(image, size, filter_name),
        "Pillow": lambda: pillow(image, width_height, resample),
    }


def _transform(shape: Size, size: Size, version: str, kind: str, as_class: bool, setup: Setup) -> dict[str, Call]:
    from torchvision import transforms as their_v1
    from torchvision import tv_tensors
    from torchvision.transforms import v2 as their_v2

    import resizefast
    from resizefast import transforms

    source = Source(setup.photo(*shape))
    makers: dict[str, Callable[[], Any]] = {
        "pil": lambda: source.pil,
        "tensor": lambda: source.hwc,
        "image": lambda: tv_tensors.Image(source.chw),
        "mask": lambda: tv_tensors.Mask(source.chw[0]),
    }
    image, plain = makers[kind](), resizefast.resize
    ours, theirs = (transforms.v2, their_v2) if version == "v2" else (transforms, their_v1)

    def call(package: Any) -> Call:
        if as_class:
            return partial(package.Resize(size), image)
        return partial(package.functional.resize, image, list(size))

    return {OURS: call(ours), PLAIN: lambda: plain(image, size), "torchvision": call(theirs)}


def _resized_crop(kind: str, setup: Setup) -> dict[str, Call]:
    from torchvision.transforms.v2 import functional as theirs

    import resizefast
    from resizefast.transforms.v2 import functional as ours

    source, window, size = Source(setup.photo(375, 500)), (20, 30, 300, 400), (224, 224)
    image = source.pil if kind == "pil" else source.hwc
    part, plain = theirs.crop(image, *window), resizefast.resize
    return {
        OURS: partial(ours.resized_crop, image, *window, size),
        PLAIN: lambda: plain(part, size),
        "torchvision": partial(theirs.resized_crop, image, *window, size),
    }


def _method(name: str, shape: tuple[int, int, int], arguments: tuple[Any, ...], setup: Setup) -> dict[str, Call]:
    from resizefast import pil

    image = Source(setup.photo(*shape), alpha=True).pil
    return {OURS: partial(getattr(pil, name), image, *arguments), "Pillow": partial(getattr(image, name), *arguments)}


def _wrapper(name: str, title: str, build: Callable[[Setup], dict[str, Call]], peer: str, slow: bool = False) -> Case:
    ratios = {"rf.resize / drop-in": (PLAIN, OURS)}
    return Case(name, title, build, (OURS, PLAIN), slow, {OURS: peer}, ratios=ratios)


def _wrappers(shape: Size, size: Size, slow: bool) -> list[Case]:
    tag, sizes = shape[1], "{}x{} to {}x{}".format(*shape, *size)
    cases = [
        _wrapper(
            f"{tag}-{name}",
            f"{title}, {sizes}",
            partial(_pil_resize, shape, size, filter_name, patched),
            "Pillow",
            slow,
        )
        for name, title, filter_name, patched in (
            ("pil", "rf.pil.resize", "bilinear", False),
            ("pil-nearest", "rf.pil.resize, nearest", "nearest", False),
            ("patched", "Image.resize under patch()", "bilinear", True),
        )
    ]
    for version, kind, as_class in (
        *[("v1", "pil", as_class) for as_class in (False, True)],
        *[("v2", kind, False) for kind in ("pil", "tensor", "image", "mask")],
        ("v2", "tensor", True),
    ):
        called = "Resize" if as_class else "resize"
        name = f"{tag}-{version}-{kind}" + "-class" * as_class
        build = partial(_transform, shape, size, version, kind, as_class)
        cases.append(_wrapper(name, f"{version} {called} of {kind}, {sizes}", build, "torchvision", slow))
    return cases


def _reduce(shape: tuple[int, int, int], factor: int, slow: bool) -> Case:
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[shape[2]]
    name, title = f"reduce-{shape[1]}-{mode}-{factor}", f"reduce({factor}) of {shape[0]}x{shape[1]} {mode}"
    return Case(name, title, partial(_method, "reduce", shape, (factor,)), slow=slow, same_bytes={OURS: "Pillow"})


SUITE = Suite(
    "Drop-ins",
    [
        *_wrappers((375, 500), (224, 224), False),
        *[
            _wrapper(f"500-crop-{kind}", f"v2 resized_crop of {kind}", partial(_resized_crop, kind), "torchvision")
            for kind in ("pil", "tensor")
        ],
        *_wrappers((128, 128), (64, 64), True),
        *_wrappers((8, 8), (4, 4), True),
        *[_reduce((512, 512, channels), factor, factor > 3) for channels in (1, 3, 4) for factor in (2, 3, 4, 7, 20)],
        *[_reduce((3024, 4032, channels), factor, True) for channels in (1, 3) for factor in (2, 5)],
        Case(
            "reducing-gap",
            "1080x1920 to 144x256, reducing_gap=2",
            partial(_method, "resize", (1080, 1920, 3), ((256, 144), None, None, 2.0)),
            same_bytes={OURS: "Pillow"},
        ),
    ],
    "Each drop-in against the call that it replaces. resizefast-plain is rf.resize on the same pixels; the classes "
    "also pay for torchvision's own dispatch.",
    order=20,
)
