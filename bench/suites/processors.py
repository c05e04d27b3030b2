from functools import partial
from typing import Any

from PIL import Image

from bench.cases import Call, Case, Setup, Suite

SIZES = ((375, 500), (500, 333), (480, 640), (335, 500), (500, 375), (427, 640), (354, 500), (413, 500))
OURS, STOCK = "resizefast", "stock"

_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "siglip2": ("Siglip2", {}),
    "qwen2-vl": ("Qwen2VL", {}),
    "llava-next": ("LlavaNext", {}),
    "smolvlm": ("SmolVLM", {}),
    "gemma3": ("Gemma3", {"size": {"height": 896, "width": 896}}),
    "detr": ("Detr", {}),
    "sam": ("Sam", {}),
}


def _contenders(name: str, settings: dict[str, Any], count: int, setup: Setup) -> dict[str, Call]:
    import transformers

    import resizefast

    accelerate: Any = resizefast.accelerate
    images = [Image.fromarray(setup.photo(*size, index=index)) for index, size in enumerate(SIZES[:count])]
    stock = getattr(transformers, name)(**settings)

    def call(processor: Any) -> object:
        return processor(images, return_tensors="pt")["pixel_values"]

    return {OURS: partial(call, accelerate(stock, strict=True)), STOCK: partial(call, stock)}


def _cases(suffix: str, back_end: str, count: int, remark: str) -> list[Case]:
    return [
        Case(
            key + suffix,
            f"{model}ImageProcessor{back_end}{remark}",
            partial(_contenders, f"{model}ImageProcessor{back_end}", settings, count),
            same_bytes={OURS: STOCK},
            slow=bool(suffix),
        )
        for key, (model, settings) in _MODELS.items()
    ]


SUITE = Suite(
    "Vision-language and detection processors",
    [*_cases("", "", 1, ""), *_cases("-pil", "Pil", 1, ""), *_cases("-batch", "", len(SIZES), ", a batch of 8 sizes")],
    "rf.accelerate against the processor that it was given, on decoded photos. A call is one 375x500 photo, whose size "
    "the processor has seen before, or a batch of mixed sizes, for which its Python runs each time.",
    order=2,
)
