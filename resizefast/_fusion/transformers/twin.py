"""A processor's twin: its attributes, under a class whose methods are its own, hosted."""

import sys
from collections.abc import Sequence
from typing import Any

from transformers.feature_extraction_utils import BatchFeature

from resizefast._declined import Declined
from resizefast._fusion.transformers import arrays, steps
from resizefast._fusion.transformers.batch import BatchClass
from resizefast._fusion.transformers.hosting import Host, Twin, is_hosted
from resizefast._loading import load

_USUAL_ARGUMENTS: tuple[dict[str, str], ...] = ({}, {"return_tensors": "pt"}, {"return_tensors": "np"})

_classes: dict[tuple[type, tuple[str, ...]], Any] = {}


def _validate(schema: Any, data: Any) -> None:
    """Checking the types of arguments is a good part of a fused call, so the usual call goes without."""
    if data not in _USUAL_ARGUMENTS:
        raise Declined("it has arguments")


def _new_class(kind: type, callables: Sequence[str]) -> Any:
    """Put the hosted methods of each class before it, so that `super()` finds those of the next one."""
    deferring = {"huggingface_hub.dataclasses.validate_typed_dict": _validate, **arrays.FUNCTIONS}
    deferring |= load("._fusion.transformers.tensors").FUNCTIONS if "torch" in sys.modules else {}
    host: Host = Host(deferring, lambda each: BatchClass(each, host) if issubclass(each, BatchFeature) else each)
    bases: list[type] = []
    for base in kind.__mro__[:-1]:
        methods = host.methods_of(base)
        if base.__module__ == "transformers.image_processing_backends":
            methods |= steps.of(base, kind, callables, methods, host)
        elif base.__name__ == "BaseVideoProcessor" and is_hosted(vars(base).get(name := "_prepare_input_videos")):
            methods[name] = steps.reading_videos(methods[name])
        bases += type(f"Hosted{base.__name__}", (), {"__slots__": (), **methods}), base
    names = {"__slots__": ("_outer",), "__module__": kind.__module__, "_host": host}
    return type(kind)(kind.__name__, (Twin, *bases), names | {name: host.own_attribute(name) for name in callables})


def class_for(processor: Any) -> Any:
    key = type(processor._original), tuple([name for name, value in vars(processor).items() if callable(value)])
    if (kind := _classes.get(key)) is None or not kind._host.is_current():
        kind = _classes[key] = _new_class(*key)
    return kind


def method(kind: Any, attributes: dict[str, Any], outer: Any, back_end: type, name: str) -> Any:
    """Return a back end's method, bound to a new twin."""
    twin = object.__new__(kind)
    object.__setattr__(twin, "__dict__", attributes)
    object.__setattr__(twin, "_outer", outer)
    return getattr(super(kind.__mro__[kind.__mro__.index(back_end) - 2], twin), name)  # from its hosted methods on
