"""What explain() prints."""

import random
import re

import numpy as np
import pytest
import torch
import transformers
from PIL import ImageFilter
from torchvision import datasets, tv_tensors
from torchvision import transforms as v1
from torchvision.transforms import v2

import resizefast as rf
from resizefast._fusion import profile
from tests.support.images import noise


@pytest.fixture
def explain(capsys, monkeypatch):
    monkeypatch.setattr(profile, "_SECONDS", 0)

    def explain(*args, says, **kwargs):
        rf.explain(*args, **kwargs)
        said = capsys.readouterr().out
        for line in says:
            assert re.search(line, said), said
        assert "patch()" not in said

    return explain


EQUAL = ("bytes: equal", "random generators: equal", r"speed: \d+\.\dx")


def test_each_step_has_a_row(compare, explain):
    steps = [v2.Resize(24), v2.RandomRotation(9), v2.Pad(2, padding_mode="edge"), v2.ToDtype(torch.float32, True)]
    generators = compare.seeded(0, lambda: None)
    rows = [r"\d+ +\d+  Resize +fused", "RandomRotation +not fused: .*rf.transforms.v2", "Pad +not fused: .*edge"]
    explain(v2.Compose(steps), torch.from_numpy(noise(3, 40, 50)), says=[*rows, *EQUAL, "8 draws", "costs most now"])
    compare.assert_same((None, random.getstate(), np.random.get_state(), torch.get_rng_state()), generators)


def test_a_difference_shows(explain, photo):
    counter = iter(range(10**9))
    explain(v1.Compose([v1.ToTensor(), lambda image: image + next(counter)]), photo, says=["bytes: DIFFERENT"])


def test_a_slow_step_of_ones_own_is_named(explain, photo):
    def median(image):
        return image.filter(ImageFilter.MedianFilter(15))

    explain(v1.Compose([v1.Resize(60), median]), photo, says=["median +not fused: ", "costs most now: median"])


def test_an_image_with_its_mask(explain, photo):
    mask = tv_tensors.Mask(torch.from_numpy(noise(75, 100)))
    explain(v2.Compose([v2.RandomResizedCrop(20)]), photo, mask, says=["RandomResizedCrop +fused", *EQUAL])


@pytest.mark.parametrize(("suffix", "words"), [("jpg", "by our decoder"), ("png", "100% of the files by Pillow")])
def test_a_path_and_a_data_set(explain, tmp_path, photo, suffix, words):
    (tmp_path / "cats").mkdir()
    photo.save(path := tmp_path / "cats" / f"0.{suffix}")
    pipeline, says = v1.Compose([v1.RandomResizedCrop(20), v1.ToTensor()]), [f"decoding +{words}", "ToTensor +fused"]
    for sample in (path, str(path)):
        explain(pipeline, sample, says=[*says, *EQUAL, "with decoding"])
    for images in (stock := datasets.ImageFolder(tmp_path, pipeline), rf.accelerate(stock)):
        explain(images, says=[*says, *EQUAL])


def test_processors(explain, photo):
    explain(transformers.ViTImageProcessor(), photo, says=["ViTImageProcessor +fused\nbytes: equal"])
    explain(transformers.ViTImageProcessor(), images=[photo], do_normalize=False, says=EQUAL)
    explain(transformers.Qwen2VLVideoProcessor(), torch.from_numpy(noise(4, 3, 50, 60)), says=EQUAL)


def test_a_missing_or_a_needless_sample(photo):
    for arguments in ([v1.Resize(9)], [datasets.FakeData(2), photo]):
        with pytest.raises(TypeError, match="a data set alone"):
            rf.explain(*arguments)
