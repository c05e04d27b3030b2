import importlib
from functools import partial
from typing import Any

from PIL import ImageFilter

from bench.cases import Call, Case, Setup, Suite
from bench.jobs import Source

OURS, PEER = "resizefast", "peer"
FUNCTIONALS: dict[str, tuple[str, tuple[Any, ...]]] = {
    **{name: (f"adjust_{name}", (1.23,)) for name in ("brightness", "contrast", "saturation", "sharpness")},
    "hue": ("adjust_hue", (0.07,)),
    "grey": ("rgb_to_grayscale", ()),
    "grey-thrice": ("rgb_to_grayscale", (3,)),
    "solarize": ("solarize", (100,)),
    **{name: (name, ()) for name in ("autocontrast", "equalize")},
    **{f"blur-{size}": ("gaussian_blur", ([size, size], [1.5, 1.5])) for size in (9, 23)},
}


def _functional(name: str, arguments: tuple[Any, ...], form: str, setup: Setup) -> dict[str, Call]:
    image = getattr(Source(setup.photo(224, 224)), form)
    modules = {OURS: "resizefast", PEER: "torchvision"}
    return {
        contender: partial(getattr(importlib.import_module(f"{top}.transforms.v2.functional"), name), image, *arguments)
        for contender, top in modules.items()
    }


def _pillows_blur(setup: Setup) -> dict[str, Call]:
    import resizefast

    image, blur = Source(setup.photo(224, 224)).pil, ImageFilter.GaussianBlur(1.5)
    theirs = image.filter
    setup.cleanup.enter_context(resizefast.patch())
    return {OURS: partial(image.filter, blur), PEER: partial(theirs, blur)}


SUITE = Suite(
    "Colour and blur",
    [
        *(
            Case(f"{name}-{form}", f"{name}, {kind}", partial(_functional, *call, form), same_bytes={OURS: PEER})
            for name, call in FUNCTIONALS.items()
            for form, kind in (("pil", "PIL image"), ("chw", "tensor"))
        ),
        Case("pillow-blur", "Pillow's GaussianBlur under patch()", _pillows_blur, same_bytes={OURS: PEER}),
    ],
    "One operation of v2's functionals on 224x224 RGB. On a PIL image torchvision calls Pillow, except for its blur.",
    order=30,
)
