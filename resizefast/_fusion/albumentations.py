"""Accelerates albumentations' Compose. Its own code makes every draw, and moves boxes and keypoints; only the work on
images and masks is noted in place of being done."""

import copy
import functools
import time
import weakref
from typing import Any

import albumentations
import numpy as np
from albumentations import BaseCompose, BasicTransform
from albumentations.core.serialization import SERIALIZABLE_REGISTRY

from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._fusion.accelerated import Accelerated
from resizefast._fusion.albumentations_edits import EDITS, RESIZES, Draft, Pending
from resizefast._fusion.equality import same
from resizefast._lazy import stopwatch
from resizefast._loading import load
from resizefast._peers import probe

_KNOWN_RELEASE = "2.0.8"
_CONTAINERS = ("Compose", "OneOf", "OneOrOther", "RandomOrder", "Sequential", "SomeOf")
_FREE_STEPS = ("ToTensorV2",)  # it only wraps the array
_METHODS = frozenset(name for name, value in vars(BasicTransform).items() if callable(value))
_PROBED_SHAPES = ((97, 131), (1103, 907))

# Under any other release, whether each step has passed its probe.
_probed: "weakref.WeakKeyDictionary[Any, str]" = weakref.WeakKeyDictionary()


@functools.lru_cache(256)
def _is_stock(function: Any) -> bool:
    return getattr(function, "__globals__", {}).get("__name__", "").startswith("albumentations.")


@functools.lru_cache(256)
def _stock_name(kind: type, call: Any) -> str:
    """Return the name of one of the library's own containers or plainly called steps, or nothing."""
    is_known = kind.__name__ in _CONTAINERS if issubclass(kind, BaseCompose) else call is BasicTransform.__call__
    return kind.__name__ if is_known and kind.__module__.startswith("albumentations.") and _is_stock(call) else ""


def _real(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value.draft.result() if type(value) is Pending else value for key, value in data.items()}


class _Standing:
    """Stands for a step or a container, as `self` in its `__call__`, and shares its attributes."""

    __slots__ = ("__dict__", "_insists", "_step")

    def __init__(self, step: Any, insists: bool) -> None:
        self.__dict__, self._step, self._insists = getattr(step, "__dict__", {}), step, insists

    def __getattr__(self, name: str) -> Any:
        return getattr(self._step, name)

    @property
    def transforms(self) -> list["_Standing"]:
        return [_Standing(step, self._insists) for step in self._step.transforms]

    def _track_transform_params(self, step: Any, data: Any) -> None:
        self._step._track_transform_params(step._step, data)

    def __call__(self, **data: Any) -> Any:
        step = self._step
        kind: type = type(step)
        name = _stock_name(kind, kind.__call__)
        if name in _CONTAINERS:
            return kind.__call__(self, **data)
        if (watch := stopwatch.running.get()) is None:
            return self._run(name, data)
        start = time.perf_counter_ns() - watch.passes
        data = self._run(name, data) if watch.fuses else step(**data)
        watch.steps[kind.__name__] += time.perf_counter_ns() - watch.passes - start
        return data

    def _run(self, name: str, data: dict[str, Any]) -> Any:
        step, kind = self._step, type(self._step)
        if name and (step.replay_mode or step.deterministic or not _METHODS.isdisjoint(step.__dict__)):
            name = ""
        reason = "it is not a step that fuses" if name not in EDITS else _objection(step)
        if not reason:
            return kind.__call__(self, **data)
        if name:  # a step that does not apply leaves the others fused
            if not step.should_apply(data.get("force_apply", False)):
                step.params = {}
                return {key: value for key, value in data.items() if key != "force_apply"}
            data = {**data, "force_apply": True}
        is_forbidden = self._insists and any(base.__name__ in RESIZES for base in kind.__mro__)
        notes.note(kind.__name__, notes.FUSED if name in _FREE_STEPS else reason, is_forbidden)
        return step(**_real(data))

    def apply_with_params(self, drawn: dict[str, Any], /, **data: Any) -> dict[str, Any]:
        step, name = self._step, type(self._step).__name__
        edited, outcome = {}, notes.FUSED
        for key, value in data.items():
            function = step._key2func.get(key)
            if function is None:
                edited[key] = value
            elif getattr(function, "__name__", "") in ("apply", "apply_to_mask") and value is not None:
                try:
                    if not _is_stock(getattr(function, "__func__", None)):
                        raise Declined("it has a method of its own")
                    draft = Draft(value)
                    EDITS[name](draft, function.__self__, function.__name__ != "apply", drawn)
                    edited[key] = draft.pending()
                except Declined as reason:
                    outcome = str(reason)
        notes.note(name, outcome, self._insists and name in RESIZES and outcome != notes.FUSED)
        if rest := {key: value for key, value in data.items() if key not in edited}:
            edited |= step.apply_with_params(drawn, **_real(rest))
        return {key: edited[key] for key in data}


def _agrees(step: Any) -> bool:
    """A step may refuse one of the sizes, as a crop does a small image."""
    agreements = []
    for shape in _PROBED_SHAPES:
        sample = {"image": probe.noise(*shape, 3), "mask": probe.noise(*shape), "force_apply": True}
        try:
            theirs = copy.deepcopy(step)(**sample, bboxes=np.zeros((0, 4)))
        except Exception:
            continue
        try:
            ours = type(step).__call__(_Standing(copy.deepcopy(step), False), **sample, bboxes=np.zeros((0, 4)))
            agreements.append(same(_real(ours), theirs))
        except Exception:  # this release keeps its settings otherwise
            return False
    return bool(agreements) and all(agreements)


def _objection(step: Any) -> str:
    if albumentations.__version__ == _KNOWN_RELEASE:
        return ""
    if step not in _probed:
        try:
            probe.first_that_agrees(albumentations, type(step).__name__, [step], _agrees)
            _probed[step] = ""
        except Declined as reason:
            _probed[step] = str(reason)
    return _probed[step]


class Compose(Accelerated, albumentations.Compose):
    """The library has a `_strict` of its own, so ours is `_insists`."""

    __module__, __doc__ = albumentations.Compose.__module__, albumentations.Compose.__doc__
    __slots__ = ("_insists", "_original")
    _original_class = albumentations.Compose
    _insists: bool

    def __call__(self, *args: Any, **data: Any) -> Any:
        return self._original(*args, **data) if args else _real(_Standing(self._original, self._insists)(**data))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return load("._fusion").restore, (self._original, self._insists)

    def __copy__(self) -> Any:
        return accelerated(copy.copy(self._original), self._insists)


SERIALIZABLE_REGISTRY[Compose.get_class_fullname()] = albumentations.Compose  # the subclass has taken its place


def accelerated(pipeline: Any, strict: bool) -> Any:
    if type(pipeline) is not albumentations.Compose:
        return None
    result: Any = object.__new__(Compose)
    result.__dict__, result._original, result._insists = pipeline.__dict__, pipeline, strict
    return result
