"""accelerate() and explain(): one fuser, and a recogniser for each library."""

import sys
import warnings
from typing import Any, TypeVar

from resizefast._fusion import datasets
from resizefast._fusion.accelerated import original_of
from resizefast._loading import load
from resizefast._plan import arguments

_Pipeline = TypeVar("_Pipeline")


def _accelerated(pipeline: Any, strict: bool) -> Any:
    """Return None for what no recogniser knows. A library that is not loaded cannot have made the pipeline."""
    pipeline = original_of(pipeline)
    libraries = {str(kind.__module__).partition(".")[0] for kind in type(pipeline).__mro__}
    if "transformers" in libraries:
        return load("._fusion.transformers").accelerated(pipeline, strict)
    if "albumentations" in libraries:
        return load("._fusion.albumentations").accelerated(pipeline, strict)
    if "torchvision" in sys.modules:
        return load("._fusion.pipelines").accelerated(pipeline, strict)
    return None


def _if_possible(pipeline: Any, strict: bool) -> Any:
    result = _accelerated(pipeline, strict)
    return pipeline if result is None else result


def accelerate(pipeline: _Pipeline, *, strict: bool = False) -> _Pipeline:
    """Return `pipeline` fused: the same results and the same random draws, sooner.

    The result is an instance of the same class and shares its attributes, so edits to either show in both.

    Args:
        pipeline: A torchvision or timm transform (usually a Compose), `Weights.transforms()`, an albumentations
            Compose, a Hugging Face processor, an object of your own that holds pipelines, or a tuple of these. Or a
            data set, whose copy gets its transforms accelerated, and `open` in place of torchvision's default loader.
        strict: Raise RuntimeError, when the pipeline is called, for a resize that would not run on our kernels.
    """
    strict = arguments.flag(strict, "strict")
    if type(pipeline) is tuple:  # as from timm's create_transform(separate=True)
        parts: Any = pipeline
        return type(parts)(accelerate(part, strict=strict) for part in parts)
    if datasets.is_dataset(pipeline):
        return datasets.mapped(pipeline, lambda each: _if_possible(each, strict), datasets.fast_loader)
    if isinstance(pipeline, type) or not callable(pipeline):
        raise TypeError(f"pipeline is {pipeline!r:.60}; pass a transform, such as a Compose of your steps")
    result = _accelerated(pipeline, strict)
    if result is not None:
        return result
    message = (
        f"resizefast cannot look inside this {type(pipeline).__name__}; "
        "accelerate the Compose or processor that it calls, or use rf.patch()"
    )
    if strict:
        raise TypeError(message)
    warnings.warn(f"{message}. It is returned as it is", stacklevel=2)
    return pipeline


def restore(pipeline: Any, strict: bool) -> Any:
    """Pickles name this function, so its module, name and arguments never change."""
    return accelerate(pipeline, strict=strict)


def explain(pipeline: Any, *sample: Any, **keywords: Any) -> None:
    """Print each step's time before and after over many draws, whether the bytes are equal, and what now costs most.

    Args:
        pipeline: What `accelerate` takes. A data set needs no sample.
        sample, keywords: What the pipeline is called with. A path stands for its loaded image.

    The sample and the random generators are left as they were.
    """
    print(load("._fusion.report").report(pipeline, sample, keywords))
