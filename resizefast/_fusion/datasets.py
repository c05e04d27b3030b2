"""Accelerates a data set: its transforms, and torchvision's default loader."""

import copy
import sys
from collections.abc import Callable
from typing import Any

from resizefast._loading import load

_TRANSFORMS = ("transform", "transforms")


def is_dataset(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch.utils.data"), "Dataset", ()))


def mapped(dataset: Any, transform: Callable[[Any], Any], loader: Callable[[Any], Any]) -> Any:
    """Return a copy of a data set, and of those that it wraps, with other transforms and loaders."""
    result = copy.copy(dataset)
    for name, value in getattr(dataset, "__dict__", {}).items():
        if is_dataset(value):
            changed = mapped(value, transform, loader)
        elif type(value) in (list, tuple) and value and is_dataset(value[0]):
            changed = type(value)(mapped(each, transform, loader) if is_dataset(each) else each for each in value)
        elif name in _TRANSFORMS and type(value).__name__ == "StandardTransform":  # torchvision's pair of them
            changed = mapped(value, transform, loader)
        elif name in _TRANSFORMS and callable(value):
            changed = transform(value)
        elif name == "loader" and callable(value):
            changed = loader(value)
        else:
            continue
        vars(result)[name] = changed
    return result


def fast_loader(loader: Any) -> Any:
    folder = sys.modules.get("torchvision.datasets.folder")
    if folder and loader is folder.default_loader and sys.modules["torchvision"].get_image_backend() == "PIL":
        loader = folder.pil_loader
    return load("resizefast").open if folder and loader is folder.pil_loader else loader


def stock_loader(loader: Any) -> Any:
    return load("torchvision.datasets.folder").pil_loader if loader is load("resizefast").open else loader
