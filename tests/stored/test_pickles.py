"""Pickles that the first release wrote. The file never changes: each must open, and work, in every later release."""

import json
import operator
import pickle
from pathlib import Path

import pytest
import torch
import torchvision
import transformers
from PIL import Image
from torchvision import transforms as v1

import resizefast as rf
from tests.support.images import noise

FROZEN = json.loads(Path(__file__).with_name("pickles_v1.json").read_text())
PHOTO = Image.fromarray(noise(75, 100, 3))


def opened(name):
    return pickle.loads(FROZEN[name].encode("latin-1"))


def seeded(pipeline):
    torch.manual_seed(0)
    return pipeline(PHOTO)


@pytest.mark.parametrize("name", [name for name in FROZEN if " " not in name])
def test_a_function_is_the_public_one(name):
    assert opened(name) is operator.attrgetter(name)(rf)


@pytest.mark.parametrize("module", ["transforms", "transforms.v2"])
def test_the_classes_of_a_drop_in_pipeline(runs, module):
    ours, T = opened(f"{module} pipeline"), operator.attrgetter(module)(torchvision)
    steps = [T.Resize(40), T.RandomResizedCrop(32), T.RandomRotation(9), T.RandomAffine(9), T.RandomPerspective(p=1)]
    if T is not v1:
        steps += [T.RandomResize(20, 30), T.RandomShortestSize(24), T.ScaleJitter((30, 30), (0.8, 1.2))]
    for step in (ours, *ours.transforms):
        assert type(step) is operator.attrgetter(f"{module}.{type(step).__name__}")(rf)
    assert seeded(ours) == seeded(T.Compose(steps))
    assert "across" in runs.take()


def test_an_accelerated_pipeline(runs):
    stock = v1.Compose([v1.RandomResizedCrop(24), v1.ToTensor(), v1.Normalize([0.4], [0.3])])
    assert torch.equal(seeded(opened("accelerated pipeline")), seeded(stock))
    assert "convert" in runs.take()


def test_an_accelerated_processor(runs):
    stock = transformers.ViTImageProcessor(size={"height": 20, "width": 24})
    assert torch.equal(opened("accelerated processor")(PHOTO).pixel_values[0], stock(PHOTO).pixel_values[0])
    assert "convert" in runs.take()
