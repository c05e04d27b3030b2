"""timm's create_transform."""

import pytest
from PIL import Image
from timm.data import create_transform, transforms
from torchvision.transforms import Compose
from torchvision.transforms.functional import pil_to_tensor

import resizefast as rf

FUSE_WHOLE = [
    {"interpolation": "bicubic"},
    {"input_size": (3, 40, 56), "interpolation": "lanczos"},
    {"crop_mode": "squash"},
    {"crop_mode": "border", "crop_pct": 1.0},
    {"crop_border_pixels": 5},
    {"use_prefetcher": True},
    {"normalize": False},
    {"is_training": True, "no_aug": True},
    {"is_training": True, "color_jitter": None, "interpolation": "random", "vflip": 0.5},
    {"is_training": True, "color_jitter": None, "train_crop_mode": "rkrc"},
    {"is_training": True, "color_jitter": None, "train_crop_mode": "rkrr"},
]


@pytest.mark.parametrize("options", FUSE_WHOLE, ids=str)
def test_pipelines_fuse_whole(compare, runs, photo, options):
    pipeline = create_transform(**{"input_size": 48, **options})
    reflects = {"CenterCropOrPad", "RandomCropOrPad"} if "train_crop_mode" in options else set()
    assert compare(pipeline, photo, seeds=range(12)) <= reflects
    assert "across" in runs.take()


@pytest.mark.parametrize("options", FUSE_WHOLE, ids=str)
def test_other_inputs_behave_as_before(compare, photo, options):
    for image in (pil_to_tensor(photo), photo.convert("L"), photo.convert("RGBA"), Image.new("RGB", (3, 90))):
        compare(create_transform(**{"input_size": 48, **options}), image, seeds=range(3), may_fail=True)


def test_rand_augment_fuses_between_the_crop_and_the_floats(compare, runs, photo):
    pipeline = create_transform(48, is_training=True, auto_augment="rand-m9-mstd0.5", re_prob=0.5)
    assert compare(pipeline, photo, seeds=range(10)) == {"RandomErasing"}
    assert runs.count_of("convert") == 10
    assert {"across", "table"} <= runs.take()


def test_padding_crops_and_arrays(compare, photo):
    steps = [transforms.RandomCropOrPad((90, 60), fill=(1, 2, 3)), transforms.CenterCropOrPad((71, 77), fill=9)]
    assert compare(Compose([*steps, transforms.ToNumpy()]), photo, seeds=range(8)) == set()


def test_separate_parts_are_each_accelerated(compare, runs, photo):
    parts = create_transform(48, is_training=True, separate=True)
    for part, fused in zip(parts, rf.accelerate(parts), strict=True):
        assert compare(part, photo, fused=fused) == set()
        runs.take()
