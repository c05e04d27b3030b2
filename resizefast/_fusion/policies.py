"""torchvision's RandAugment and its kin. Their own code makes the draws, and its operations are our edits."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

import torch
from torchvision.transforms import autoaugment, v2

from resizefast._declined import Declined
from resizefast._fusion import draws, notes
from resizefast._fusion.fuser import Sample
from resizefast._fusion.recipes import Step, fill_for, lazy, rebound, stand_in
from resizefast._lazy.image import LazyImage, real
from resizefast._peers import torchvision

NAMES = ("RandAugment", "TrivialAugmentWide", "AutoAugment", "AugMix")


def _is_mixing(step: Any) -> bool:
    """AugMix blends whole tensors in float, so each of its operations needs a real result."""
    return isinstance(step, autoaugment.AugMix | v2.AugMix)


def v1_step(functionals: Any) -> Step:
    apply_op = rebound(autoaugment._apply_op, F=functionals)

    def apply(step: Any, value: Any) -> Any:
        def operate(given: Any, *args: Any, **kwargs: Any) -> Any:
            nonlocal value
            if _is_mixing(step):
                return real(apply_op(given, *args, **kwargs))
            value = apply_op(value, *args, **kwargs)
            return given

        forward: FunctionType = getattr(autoaugment, type(step).__name__).forward
        if _is_mixing(step):
            return rebound(forward, _apply_op=operate)(step, real(value))
        rebound(forward, _apply_op=operate)(step, stand_in(value))
        return value

    return Step(apply)


@functools.lru_cache(16)
def _with_single_draws(forward: Any) -> Any:
    return rebound(forward, torch=draws.single)


def _draw_item(operations: dict[str, Any]) -> tuple[str, Any]:
    return list(operations.items())[draws.below(len(operations))]


@functools.lru_cache(16)
def _listed(*operations: tuple[str, tuple[Any, bool]]) -> dict[str, Any]:
    """v2 builds a tensor of magnitudes for each draw. These functions give the same numbers in lists, once."""

    def listed(magnitudes: Callable[..., Any]) -> Callable[..., Any]:
        @functools.lru_cache(64)
        def cached(dtype: Any, *arguments: int) -> Any:
            return None if (found := magnitudes(*arguments)) is None else found.tolist()

        return lambda *arguments: cached(torch.get_default_dtype(), *arguments)

    return {name: (listed(magnitudes), signed) for name, (magnitudes, signed) in operations}


def v2_step(functionals: Any) -> Step:
    apply_op = rebound(v2.AugMix._apply_image_or_video_transform, F=functionals)

    def forward(step: Any, operate: Callable[..., Any], inputs: Any) -> Any:
        twin = object.__new__(type(step))
        vars(twin).update(vars(step), _apply_image_or_video_transform=operate)
        if _is_mixing(step) or not torchvision.is_known_release():
            return twin.forward(inputs)
        twin.__dict__.update(
            _AUGMENTATION_SPACE=_listed(*step._AUGMENTATION_SPACE.items()), _get_random_item=_draw_item
        )
        return _with_single_draws(type(step).forward)(twin, inputs)

    def operated(step: Any, value: Any, *args: Any, fill: Any, **kwargs: Any) -> Any:
        try:
            value = lazy(value, True)
        except Declined as reason:
            notes.declined(reason)
        return apply_op(step, value, *args, fill=fill_for(fill, value) if type(value) is LazyImage else fill, **kwargs)

    def apply(step: Any, value: Any) -> Any:
        sample = value if type(value) is Sample else None if type(value) is LazyImage else Sample(value)
        leaves = sample.leaves if sample else [value]
        if _is_mixing(step):
            leaves[:] = forward(step, lambda *a, **k: real(operated(step, *a, **k)), list(map(real, leaves)))
        else:
            stand_ins = list(map(stand_in, leaves))

            def operate(given: Any, *args: Any, **kwargs: Any) -> Any:
                index = next(index for index, each in enumerate(stand_ins) if each is given)
                leaves[index] = operated(step, leaves[index], *args, **kwargs)
                return given

            forward(step, operate, stand_ins)
        return leaves[0] if not sample or sample.spec.is_leaf() else sample

    return Step(apply, takes_samples=True)
