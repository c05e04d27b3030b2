"""The public drop-ins reach the warp kernels, and patch() changes no byte."""

import random

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, v2

import resizefast as rf
import resizefast.transforms.v2

CLASSES = {
    "RandomRotation": {"degrees": 40, "expand": True},
    "RandomAffine": {"degrees": 30, "translate": (0.1, 0.2), "scale": (0.8, 1.2), "shear": 10},
    "RandomPerspective": {"p": 1.0},
}


def seeded(transform, *inputs):
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    return transform(*inputs)


def test_the_functions_of_rf_pil(runs, photo):
    image = Image.fromarray(photo[:90, :120])
    assert rf.pil.rotate(image, 12, 3, True, translate=(3, 4)) == image.rotate(12, 3, True, translate=(3, 4))
    runs.take()
    extent = ((70, 50), Image.Transform.EXTENT, (3, 4.5, 99, 80), Image.Resampling.BILINEAR)
    assert rf.pil.transform(image, *extent) == image.transform(*extent)
    runs.take()
    quad = ((70, 50), Image.Transform.QUAD, (0, 0, 3, 80, 99, 70, 110, 5))
    assert rf.pil.transform(image, *quad) == image.transform(*quad)
    with pytest.raises(ValueError, match="cannot be used"):
        rf.pil.rotate(image, 12, Image.Resampling.LANCZOS)
    assert not runs


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_classes_draw_and_warp_as_torchvisions(runs, photo, name, version):
    modules = (rf.transforms, v1) if version == "v1" else (rf.transforms.v2, v2)
    options = {**CLASSES[name], "interpolation": InterpolationMode.BILINEAR, "fill": 77}
    ours, theirs = (getattr(module, name)(**options) for module in modules)
    image, planes = Image.fromarray(photo), torch.from_numpy(photo).permute(2, 0, 1)
    assert seeded(ours, image) == seeded(theirs, image)
    runs.take()
    difference = (seeded(ours, planes).int() - seeded(theirs, planes)).abs()
    runs.take()
    assert difference.max() <= 1
    assert difference.count_nonzero() <= difference.numel() / 10_000


@pytest.mark.parametrize("name", CLASSES)
def test_masks_and_boxes_move_with_the_image(runs, photo, name):
    image, mask = Image.fromarray(photo[:90, :120]), tv_tensors.Mask(photo[:90, :120, 0].astype(np.int64))
    boxes = tv_tensors.BoundingBoxes([[10.0, 20, 50, 60]], format="XYXY", canvas_size=(90, 120))
    ours, theirs = (
        seeded(getattr(module, name)(**CLASSES[name]), image, mask, boxes) for module in (rf.transforms.v2, v2)
    )
    runs.take()
    assert ours[0] == theirs[0]
    assert torch.equal(ours[1], theirs[1])
    assert torch.equal(ours[2], theirs[2])


@pytest.mark.parametrize("name", CLASSES)
def test_patch_leaves_warps_of_tensors_alone(runs, photo, name):
    with rf.patch():
        getattr(v2, name)(**CLASSES[name])(torch.from_numpy(photo).permute(2, 0, 1))
    assert not runs


def test_randaugment_keeps_its_bytes_under_patch(runs, photo):
    augment = pytest.importorskip("timm.data").rand_augment_transform("rand-m9-mstd0.5-inc1", {})
    image = Image.fromarray(photo[:224, 150:374])

    def epoch():
        return [augment(image) for _ in range(60)]

    expected = seeded(epoch)
    with rf.patch():
        assert seeded(epoch) == expected
    runs.take()
