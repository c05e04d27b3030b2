"""BatchFeature, which stacks a processor's lists. That is the last step that can wait."""

import contextlib
import sys
from typing import Any

from transformers import feature_extraction_utils, image_processing_base

from resizefast._fusion.transformers import arrays
from resizefast._fusion.transformers.deferred import DECLINED, Deferred, StandIn, attempt, real
from resizefast._fusion.transformers.hosting import Foreign
from resizefast._loading import load

_PLAIN = feature_extraction_utils.BatchFeature, image_processing_base.BatchFeature

_WHY = "BatchFeature cannot defer its conversion"


class Pending(StandIn, feature_extraction_utils.BatchFeature):
    """A batch that holds deferred values."""

    def __init__(self, batch: Any) -> None:
        self.batch, self.data = batch, batch.data

    def _made_real(self, why: object) -> Any:
        return real(self.batch, why)

    def convert_to_tensors(self, *args: Any, **kwargs: Any) -> Any:
        return real(self, _WHY).convert_to_tensors(*args, **kwargs)

    def to(self, *args: Any, **kwargs: Any) -> Any:
        return real(self, _WHY).to(*args, **kwargs)


class BatchClass(Foreign):
    """Stands in for BatchFeature or a subclass."""

    def __call__(self, /, data: Any = None, tensor_type: Any = None, *args: Any, **kwargs: Any) -> Any:
        waiting = {}
        if type(data) is dict and self._target in _PLAIN and not args and not kwargs:
            for key, value in data.items():
                with contextlib.suppress(*DECLINED):
                    if tensor_type is None or isinstance(value := _converted(value, tensor_type), Deferred):
                        waiting[key] = value
            data = data | dict.fromkeys(waiting)
        batch = self._target(real(data, _WHY), tensor_type, *args, **kwargs)
        batch.update(waiting)
        return Pending(batch) if waiting else batch


def _converted(value: Any, tensor_type: Any) -> Any:
    first, depth = value, 0
    while type(first) in (list, tuple):
        first, depth = first[0], depth + 1
    is_array = type(first) is arrays.DeferredArray
    if not isinstance(first, Deferred):
        return None
    if tensor_type == "np":
        return arrays.array(value, copy=False)
    if tensor_type != "pt" or depth > 1 + is_array or "torch" not in sys.modules:
        return None
    tensors = load("._fusion.transformers.tensors")
    if not is_array:
        return tensors.joined(value) if depth else value
    return attempt(tensors.from_numpy, tensors.torch.from_numpy, "from_numpy", [arrays.array(value, copy=False)], {})
