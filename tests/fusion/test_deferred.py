"""Random programs on deferred arrays and tensors, against NumPy and torch."""

import itertools
import math
import os
import pydoc
import random

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.transforms.v2 import functional
from transformers import image_transforms
from transformers.image_processing_backends import PilBackend, TorchvisionBackend

from resizefast._fusion.transformers import arrays, layouts, pixels, tensors
from resizefast._fusion.transformers.deferred import DECLINED, Deferred, real
from resizefast._fusion.transformers.hosting import Host, name_of
from resizefast._plan import mosaic
from tests.support.images import noise

PROGRAMS = int(os.environ.get("DEFERRED_PROGRAMS", "300"))


def factors(draw, number):
    first = draw.choice([each for each in range(1, number + 1) if number % each == 0])
    return first, number // first


def key_for(draw, shape):
    def one(length):
        start = draw.randrange(length)
        return draw.choice([slice(None), slice(None), start, -1, slice(start, draw.randint(start + 1, length + 1))])

    keys = [one(length) for length in shape]
    at = draw.randrange(len(keys))
    return draw.choice([tuple(keys), tuple(keys[: at + 1]), (..., *keys[at:]), (None, *keys[:at]), keys[0]])


def new_shape(draw, shape):
    shape, axis = list(shape), draw.randrange(len(shape))
    merged = math.prod(shape[axis : axis + 2])
    splits = [(*factors(draw, shape[axis]), *shape[axis + 1 : axis + 2]), (-1,), factors(draw, merged)]
    return (*shape[:axis], *draw.choice(splits), *shape[axis + 2 :])


def to_floats(x, back_end):
    statistics = tuple(0.1 * (1 + channel) for channel in range(x.shape[-3]))
    if back_end is PilBackend:
        steps = [(pixels.rescale_ramp, 1 / 255, None, None), (pixels.normalize_ramp, None, statistics, statistics)]
    else:
        steps = [(pixels.torch_ramp, 1 / 255, statistics, statistics)]
    try:
        result = x
        for ramp, *settings in steps:
            result = pixels.converted(result, ramp, back_end, *settings)
        return result
    except DECLINED:
        if back_end is PilBackend:
            return back_end.normalize(None, back_end.rescale(None, real(x), 1 / 255), statistics, statistics)
        return object.__new__(back_end).rescale_and_normalize(real(x), True, 1 / 255, True, statistics, statistics)


def step(draw, values, lib, resize):
    """Add a value made from the others, or write to one."""
    x, is_torch = values[-1] if draw.random() < 0.8 else draw.choice(values), lib.__name__ == "torch"
    shape, axis = tuple(x.shape), draw.randrange(x.ndim)
    like = [each for each in values if (tuple(each.shape), each.dtype) == (shape, x.dtype)]
    parts = [draw.choice(like) for _ in range(draw.randint(1, 3))]
    order, size = draw.sample(range(x.ndim), x.ndim), [draw.choice([6, 8, 12, 20]) for _ in range(2)]
    widths = [[draw.choice([0, 0, 2, 4]) for _ in range(2)] for _ in shape]
    key, reshaped, fill = key_for(draw, shape), new_shape(draw, shape), draw.choice([0, 7])
    is_image = x.ndim >= 3 and shape[-3] in (1, 3) and (is_torch or x.ndim == 3) and str(x.dtype).endswith("uint8")
    is_image = is_image and shape[-1] > 1  # torch misreads some views that are one pixel wide

    def write():
        x[key] = fill if draw.random() < 0.5 else lib.stack([parts[0]])[0][key]
        return x

    def paste():
        canvas = lib.zeros((2, *(length + 2 for length in shape)), dtype=x.dtype)
        canvas[(1, *(slice(1, -1) for _ in shape))] = x
        return canvas

    choices = [lambda: x[key], lambda: x[key], lambda: x.reshape(reshaped), lambda: x.reshape(reshaped), write, paste]
    choices += [lambda: lib.stack(parts, axis), lambda: lib.zeros_like(x), lambda: x[np.array([0, -1, 0])]]
    if is_torch:
        choices += [
            *(lambda: x.permute(order), lambda: lib.cat(parts, axis), lambda: x.view(*reshaped)),
            *(x.contiguous, x.clone, lambda: x.flatten(axis), lambda: x.squeeze(axis), lambda: x.transpose(0, axis)),
            lambda: x.unsqueeze(axis).expand(*[-1] * axis, 2, *shape[axis:]).contiguous(),
            lambda: x.repeat(*(1 + (at == axis) for at in range(x.ndim))),
            lambda: x.unfold(axis, *[factors(draw, shape[axis])[0]] * 2),
            lambda: lib.nn.functional.pad(x, [*itertools.chain(*widths[axis:])], value=fill),
        ]
        if is_image:
            choices += [lambda: resize(x, size), lambda: to_floats(x, TorchvisionBackend)] * 6
    else:
        choices += [
            *(lambda: x.transpose(order), lambda: lib.concatenate(parts, axis), lambda: lib.moveaxis(x, axis, 0)),
            *(lambda: lib.ascontiguousarray(x), x.copy, lambda: lib.array(x), lambda: lib.array(parts)),
            lambda: lib.broadcast_to(lib.expand_dims(x, axis), (*shape[:axis], 2, *shape[axis:])).copy(),
            lambda: lib.pad(x, widths, constant_values=fill),
        ]
        if is_image:
            choices += [
                lambda: resize(x, size, input_data_format="channels_first"),
                lambda: to_floats(x, PilBackend),
            ] * 6
    try:
        result = draw.choice(choices)()
    except (ValueError, RuntimeError, IndexError):  # such as a view that cannot be
        return
    if result.ndim in range(1, 7) and 0 < math.prod(result.shape) < 50_000:
        values.append(result)


def run(seed, is_torch, wrap):
    draw, image = random.Random(seed), Image.fromarray(noise(12, 16, 3))
    lib = wrap(torch if is_torch else np)
    x = wrap(np).array(image)
    values = [lib.from_numpy(x).permute(2, 0, 1).contiguous() if is_torch else lib.moveaxis(x, -1, 0)]
    for _ in range(draw.randint(1, 9)):
        step(draw, values, lib, wrap(functional.resize if is_torch else image_transforms.resize))
    return values


@pytest.mark.parametrize("is_torch", [False, True])
def test_random_programs(compare, monkeypatch, is_torch):
    monkeypatch.setattr(layouts, "_FEWEST_VALUES", 1)
    host, deferred = Host(arrays.FUNCTIONS | tensors.FUNCTIONS, lambda kind: kind), 0
    for seed in range(PROGRAMS):
        monkeypatch.setattr(mosaic, "_SMALLEST_TILE", 4096 if seed % 2 else 8)
        monkeypatch.setattr(mosaic, "_BAND", 4096 if seed % 3 else 100)
        theirs, ours = run(seed, is_torch, lambda value: value), run(seed, is_torch, host.stand_in)
        deferred += isinstance(ours[-1], Deferred) and ours[-1].is_deferred()
        ours = real(ours[::-1])[::-1]
        try:
            compare.assert_same(ours, theirs)
            assert sharing(ours) == sharing(theirs)
        except (AssertionError, ValueError) as error:
            raise AssertionError(f"program {seed}") from error
    assert deferred > PROGRAMS * 2 / 3  # writing to a view, for one, makes the values


@pytest.mark.parametrize("name", arrays.FUNCTIONS | tensors.FUNCTIONS)
def test_each_deferring_function_is_recognised(name):
    assert name_of(pydoc.locate(name)) == name


def sharing(values):
    return [np.shares_memory(*map(np.asarray, pair)) for pair in itertools.combinations(values, 2)]
