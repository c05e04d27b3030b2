"""Runs a pipeline as it is and accelerated, from the same seeds, and compares all that a user could notice."""

import random
from collections.abc import Mapping

import numpy as np
import pytest
import torch
from PIL import Image

import resizefast as rf
from resizefast._fusion import notes
from tests.support.images import noise


def memory_order(strides, shape):
    return sorted((axis for axis, length in enumerate(shape) if length > 1), key=lambda axis: -abs(strides[axis]))


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, Mapping):
        assert_same(list(ours.items()), list(theirs.items()))
    elif isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(ours, torch.Tensor):
        assert (ours.shape, ours.dtype, vars(ours)) == (theirs.shape, theirs.dtype, vars(theirs))
        bits = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}[ours.element_size()]
        assert torch.equal(ours.view(bits), theirs.view(bits))
        if min(ours.shape[-2:], default=0) > 1:
            assert memory_order(ours.stride(), ours.shape) == memory_order(theirs.stride(), theirs.shape)
    elif isinstance(ours, np.ndarray):
        assert (ours.shape, ours.dtype, ours.tobytes()) == (theirs.shape, theirs.dtype, theirs.tobytes())
        assert memory_order(ours.strides, ours.shape) == memory_order(theirs.strides, theirs.shape)
    elif isinstance(ours, Image.Image):
        assert (ours.mode, ours.size, ours.info) == (theirs.mode, theirs.size, theirs.info)
        assert (ours.tobytes(), ours.getpalette()) == (theirs.tobytes(), theirs.getpalette())
    else:
        assert ours == theirs


def seeded(seed, call, *args, **kwargs):
    """Return the result, or the kind of error, and then the state of every generator."""
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    try:
        result = call(*args, **kwargs)
    except (TypeError, ValueError, RuntimeError, LookupError, ArithmeticError, OSError) as error:
        result = f"{type(error).__name__}: {error}"
    return result, random.getstate(), np.random.get_state(), torch.get_rng_state()


class Comparison:
    assert_same = staticmethod(assert_same)
    seeded = staticmethod(seeded)

    def __call__(self, pipeline, *args, seeds=(0,), may_fail=False, fused=None, **kwargs):
        """Return the steps that did not fuse."""
        fused, heard = fused or rf.accelerate(pipeline), []
        for seed in seeds:
            theirs = seeded(seed, pipeline, *args, **kwargs)
            assert may_fail or not isinstance(theirs[0], str), theirs[0]
            listening = notes.heard.set(heard)
            try:
                ours = seeded(seed, fused, *args, **kwargs)
            finally:
                notes.heard.reset(listening)
            assert_same(ours[0], theirs[0])
            if not isinstance(theirs[0], str):
                assert ours[1] == theirs[1]
                assert_same(ours[2:], theirs[2:])
        return {step for step, outcome in heard if outcome != notes.FUSED}


@pytest.fixture(scope="session")
def compare():
    return Comparison()


@pytest.fixture
def photo():
    return Image.fromarray(noise(75, 100, 3))
