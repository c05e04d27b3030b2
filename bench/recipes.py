"""Pipelines as their users write them. Each is built on demand, as its library takes seconds to import."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from bench.cases import Call

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
OURS, STOCK = "resizefast", "stock"


class Recipe(NamedTuple):
    title: str
    make: Callable[[], Any]


def _v1(training: bool) -> Any:
    from torchvision import transforms as T

    steps = [T.RandomResizedCrop(224), T.RandomHorizontalFlip()] if training else [T.Resize(256), T.CenterCrop(224)]
    return T.Compose([*steps, T.ToTensor(), T.Normalize(MEAN, STD)])


def _v2(augments: bool) -> Any:
    import torch
    from torchvision.transforms import v2 as T

    crop = [T.RandomResizedCrop(224), T.RandomHorizontalFlip()]
    floats = [T.ToDtype(torch.float32, scale=True), T.Normalize(MEAN, STD)]
    if not augments:
        return T.Compose([T.PILToTensor(), *crop, *floats])
    policy = T.TrivialAugmentWide(interpolation=T.InterpolationMode.BILINEAR)
    return T.Compose([*crop, policy, T.PILToTensor(), *floats, T.RandomErasing(0.1)])


def _timm(**settings: Any) -> Any:
    from timm.data import create_transform

    return create_transform(224, is_training=True, **settings)


def _blur(image: Any) -> Any:
    return image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2.0)))


class _MultiCrop:
    """DINO's views: two large and eight small, with steps of the user's own."""

    def __init__(self) -> None:
        from torchvision import transforms as T

        self.views = []
        for side, blurs, solarizes in [(224, 1.0, 0.0), (224, 0.1, 0.2), *[(96, 0.5, 0.0)] * 8]:
            areas = (0.4, 1.0) if side == 224 else (0.05, 0.4)
            steps = [
                T.RandomResizedCrop(side, areas, interpolation=T.InterpolationMode.BICUBIC),
                T.RandomHorizontalFlip(),
                T.RandomApply([T.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8),
                T.RandomGrayscale(0.2),
                T.RandomApply([_blur], blurs),
                T.RandomApply([lambda image: ImageOps.solarize(image)], solarizes),
            ]
            self.views.append(T.Compose([*steps, T.ToTensor(), T.Normalize(MEAN, STD)]))

    def __call__(self, image: Any) -> list[Any]:
        return [view(image) for view in self.views]


def _processor(name: str) -> Any:
    import transformers

    return getattr(transformers, name)()


RECIPES = {
    "eval": Recipe("Evaluation: resize, centre crop", partial(_v1, False)),
    "train": Recipe("Training: random crop, flip", partial(_v1, True)),
    "train-v2": Recipe("The same in v2, on tensors", partial(_v2, False)),
    "trivial-augment": Recipe("torchvision's TrivialAugment recipe", partial(_v2, True)),
    "timm-jitter": Recipe("timm's colour jitter", _timm),
    "timm-randaugment": Recipe(
        "timm's RandAugment",
        partial(_timm, auto_augment="rand-m9-mstd0.5-inc1", interpolation="bicubic", re_prob=0.25, re_mode="pixel"),
    ),
    "multi-crop": Recipe("DINO's multi-crop", _MultiCrop),
    "clip": Recipe("CLIP's processor", partial(_processor, "CLIPImageProcessor")),
    "siglip2": Recipe("SigLIP 2's processor", partial(_processor, "Siglip2ImageProcessor")),
    "qwen2-vl": Recipe("Qwen2-VL's processor", partial(_processor, "Qwen2VLImageProcessor")),
    "llava-next": Recipe("LLaVA-NeXT's processor", partial(_processor, "LlavaNextImageProcessor")),
    "sam": Recipe("SAM's processor", partial(_processor, "SamImageProcessor")),
}


def load_by_pillow(path: Any) -> Any:
    with Image.open(path) as image:
        return image.convert("RGB")


def over(items: list[Any], load: Callable[[Any], Any], pipeline: Any) -> Call:
    """A call that takes each item through a pipeline, from one seed, and returns the last one's first tensor."""
    import torch

    settings = {"return_tensors": "pt"} if hasattr(pipeline, "save_pretrained") else {}

    def call() -> object:
        for seed in (torch.default_generator.manual_seed, random.seed, np.random.seed):
            seed(0)
        for item in items:
            result = pipeline(load(item), **settings)
        return result["pixel_values"] if settings else result[0] if type(result) is list else result

    return call
