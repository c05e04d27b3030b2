import io
from collections.abc import Callable
from functools import partial
from typing import Any

from PIL import Image

from bench.cases import Call, Case, Setup, Suite

HEIGHT, WIDTH = 375, 500
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
PHOTOS, FILES, BATCH = 16, 256, 32
OURS, STOCK = "resizefast", "stock"


def _v1(training: bool) -> Any:
    from torchvision import transforms as T

    steps = [T.RandomResizedCrop(224), T.RandomHorizontalFlip()] if training else [T.Resize(256), T.CenterCrop(224)]
    return T.Compose([*steps, T.ToTensor(), T.Normalize(MEAN, STD)])


def _v2(training: bool) -> Any:
    import torch
    from torchvision.transforms import v2 as T

    steps = [T.RandomResizedCrop(224), T.RandomHorizontalFlip()] if training else [T.Resize(256), T.CenterCrop(224)]
    return T.Compose([*steps, T.ToDtype(torch.float32, scale=True), T.Normalize(MEAN, STD)])


def _timm() -> Any:
    from timm.data import create_transform

    return create_transform(224, interpolation="bicubic")


def _processor(name: str) -> Any:
    import transformers

    return getattr(transformers, name)()


def _open_pil(file: Any) -> Any:
    with Image.open(file) as image:
        return image.convert("RGB")


def _open_tensor(file: Any) -> Any:
    import torch
    from torchvision.io import decode_image

    is_path = isinstance(file, str)
    return decode_image(file if is_path else torch.frombuffer(bytearray(file.getvalue()), dtype=torch.uint8))


def _save(setup: Setup, index: int, file: Any) -> Any:
    Image.fromarray(setup.photo(HEIGHT, WIDTH, index=index)).save(file, "JPEG", quality=90)
    return file


def _contenders(make: Callable[[], Any]) -> dict[str, Any]:
    import resizefast

    accelerate: Any = resizefast.accelerate
    stock = make()
    pipelines = {OURS: accelerate(stock, strict=True), STOCK: stock}
    if not hasattr(stock, "save_pretrained"):
        return pipelines
    return {
        name: lambda image, processor=processor: processor(image, return_tensors="pt")["pixel_values"]
        for name, processor in pipelines.items()
    }


def _decoded(make: Callable[[], Any], decode: Callable[[Any], Any], setup: Setup) -> dict[str, Call]:
    import torch

    images = [decode(_save(setup, index, io.BytesIO())) for index in range(PHOTOS)]

    def call(pipeline: Any) -> object:
        torch.default_generator.manual_seed(0)
        for image in images:
            result = pipeline(image)
        return result

    return {name: partial(call, pipeline) for name, pipeline in _contenders(make).items()}


def _loaded(make: Callable[[], Any], decode: Callable[[Any], Any], setup: Setup) -> dict[str, Call]:
    import torch
    from torch.utils.data import DataLoader
    from torchvision.datasets import ImageFolder

    folder = setup.folder()
    (folder / "class").mkdir()
    for index in range(FILES):
        _save(setup, index, folder / "class" / f"{index}.jpg")

    def epoch(pipeline: Any) -> object:
        torch.default_generator.manual_seed(0)
        for images, _ in DataLoader(ImageFolder(folder, pipeline, loader=decode), BATCH):
            last = images
        return last

    return {name: partial(epoch, pipeline) for name, pipeline in _contenders(make).items()}


_PIPELINES: list[tuple[str, str, Callable[[], Any], Callable[[Any], Any]]] = [
    ("v1-eval", "v1 on PIL: Resize 256, CenterCrop 224, ToTensor, Normalize", partial(_v1, False), _open_pil),
    ("v1-train", "v1 on PIL: RandomResizedCrop 224, flip, ToTensor, Normalize", partial(_v1, True), _open_pil),
    ("v2-eval", "v2 on tensors: Resize 256, CenterCrop 224, ToDtype, Normalize", partial(_v2, False), _open_tensor),
    ("v2-train", "v2 on tensors: RandomResizedCrop 224, flip, ToDtype, Normalize", partial(_v2, True), _open_tensor),
    ("timm-eval", "timm's evaluation transform, bicubic", _timm, _open_pil),
    ("vit", "ViTImageProcessor", partial(_processor, "ViTImageProcessor"), _open_pil),
]
_FURTHER_PROCESSORS = ("ViTImageProcessorPil", "CLIPImageProcessor", "DetrImageProcessor", "Qwen2VLImageProcessor")

_case = partial(Case, same_bytes={OURS: STOCK})

SUITE = Suite(
    "Whole pipelines",
    [
        *(_case(f"decoded-{name}", title, partial(_decoded, make, decode)) for name, title, make, decode in _PIPELINES),
        *(
            _case(f"decoded-{name}", name, partial(_decoded, partial(_processor, name), _open_pil), slow=True)
            for name in _FURTHER_PROCESSORS
        ),
        *(
            _case(f"loader-{name}", f"DataLoader, {title}", partial(_loaded, make, decode), slow=True)
            for name, title, make, decode in _PIPELINES
        ),
    ],
    f"rf.accelerate against the pipeline that it was given, from one seed, on {HEIGHT}x{WIDTH} photos. A call is "
    f"{PHOTOS} decoded photos, one at a time. For a DataLoader it is an epoch over {FILES} JPEG files (quality 90, in "
    f"the page cache) in batches of {BATCH}, in the calling process: reading, decoding and collating are included.",
    order=2,
)
