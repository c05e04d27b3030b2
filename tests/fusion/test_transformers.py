"""Hugging Face's image processors."""

import copy
import pickle

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import resizefast as rf
from resizefast._fusion import transformers as recogniser
from resizefast._fusion.accelerated import Accelerated
from resizefast._fusion.transformers import arrays, twin
from tests.support.images import noise


def both(*models):
    return [f"{model}ImageProcessor{back_end}" for model in models for back_end in ("", "Pil")]


WHOLE = both("ViT", "Bit", "CLIP", "Siglip")
SMALL = {"Detr": {"size": {"shortest_edge": 60, "longest_edge": 70}}, "CLIP": {"size": 40, "crop_size": 36}}


def make(name):
    return getattr(transformers, name)(**SMALL.get(name.partition("Image")[0], {}))


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("kind", ["pt", "np", None])
def test_each_image_is_one_run(compare, isa, runs, name, kind):
    images = [Image.fromarray(noise(75, 100, 3)), noise(301, 90, 3), torch.from_numpy(noise(3, 50, 61))]
    assert compare(make(name), images, return_tensors=kind) == set()
    assert len(runs) == 3
    assert {"across", "convert"} <= runs.take()


@pytest.mark.parametrize("name", both("Detr"))
def test_annotations_follow_their_image(compare, photo, name):
    boxes = {"image_id": 1, "annotations": [{"bbox": [3, 4, 50, 40], "category_id": 2, "area": 2000, "iscrowd": 0}]}
    assert compare(make(name), photo, annotations=boxes, return_tensors="pt") == set()


OVERRIDES = [
    {"size": {"height": 31, "width": 47}, "resample": 0},
    {"size": {"shortest_edge": 30, "longest_edge": 35}, "resample": 1},
    {"size": {"max_height": 30, "max_width": 35}, "resample": 4},
    {"size": {"shortest_edge": 33}, "crop_size": {"height": 40, "width": 21}, "do_center_crop": True},
    {"size": {"shortest_edge": 33}, "crop_size": {"height": 20, "width": 51}, "do_center_crop": True},
    {"do_resize": False, "do_center_crop": False},
    {"do_rescale": False},
    {"do_normalize": False},
    {"do_rescale": False, "do_normalize": False},
    {"image_mean": 0.3, "image_std": 0.7, "rescale_factor": 1 / 127.5},
    {"do_convert_rgb": False, "image_mean": 0.3, "image_std": 0.7},
    {"do_convert_rgb": True},
    {"do_pad": True, "do_center_crop": False},
    {"input_data_format": "channels_last"},
    {"size": {"longest_edge": 9}},
]


@pytest.mark.parametrize("name", both("CLIP", "Detr"))
@pytest.mark.parametrize("options", OVERRIDES, ids=str)
def test_overrides_on_every_kind_of_image(compare, photo, name, options):
    see_through = photo.copy()
    see_through.info["transparency"] = photo.getpixel((0, 0))
    pil_images = [photo, see_through, Image.fromarray(noise(40, 50, 4)), *map(photo.convert, ("L", "LA", "P", "F"))]
    arrays = [noise(40, 50, 3), noise(3, 40, 50), noise(40, 50, 4), noise(2, 40, 50, 3), noise(40, 50, 3) / 255]
    processor = make(name)
    for images in (*pil_images, *arrays, torch.from_numpy(arrays[0]), [photo, photo.rotate(90, expand=True)]):
        for kind in ("pt", None):
            compare(processor, images, may_fail=True, return_tensors=kind, **options)


@pytest.mark.parametrize("name", both("ViT", "Detr"))
def test_it_stays_the_processor_that_it_was(compare, runs, photo, tmp_path, name):
    processor = make(name)
    before = processor.to_json_string()
    fused = rf.accelerate(processor)
    assert isinstance(fused, type(processor))
    fused.save_pretrained(tmp_path)
    assert (tmp_path / "preprocessor_config.json").read_text() == before == processor.to_json_string()
    assert type(fused.from_pretrained(tmp_path)) is type(processor)
    for again in (pickle.loads(pickle.dumps(fused)), copy.deepcopy(fused)):
        compare(processor, photo, fused=again, return_tensors="pt")
        assert "across" in runs.take()


def test_a_processor_with_a_tokenizer(compare, runs, photo):
    processor = transformers.CLIPProcessor(transformers.CLIPImageProcessor(), transformers.CLIPTokenizer())
    assert compare(processor, text=["a"], images=photo, return_tensors="pt") == set()
    assert len(runs) == 1
    assert type(processor.image_processor) is transformers.CLIPImageProcessor


def test_a_subclass_keeps_its_own_steps(compare, photo):
    class Brighter(transformers.ViTImageProcessor):
        def normalize(self, image, *args, **kwargs):
            return super().normalize(image + 1, *args, **kwargs)

    assert compare(Brighter(), photo) == {"Brighter.rescale_and_normalize"}


@pytest.mark.parametrize("name", both("ViT"))
def test_strict_names_the_resize(photo, name):
    fused = rf.accelerate(make(name), strict=True)
    fused([photo, photo.convert("L")], do_convert_rgb=True)
    with pytest.raises(RuntimeError, match=rf"{name}\.resize.*float32"):
        fused(np.zeros((9, 9, 3), np.float32))


def test_an_unknown_release_is_tried_first(compare, monkeypatch, photo):
    monkeypatch.setattr(recogniser, "_KNOWN_RELEASES", ())
    monkeypatch.setattr(recogniser, "_trials", {})
    processor = transformers.CLIPImageProcessor()
    fused = rf.accelerate(processor)
    assert isinstance(fused, Accelerated)
    compare(processor, photo, fused=fused)
    monkeypatch.setitem(
        arrays.FUNCTIONS, "transformers.image_transforms.convert_to_rgb", lambda *_, **__: noise(9, 9, 3)
    )
    monkeypatch.setattr(twin, "_classes", {})
    recogniser._trials.clear()
    with pytest.warns(UserWarning, match="returned as it is"), pytest.warns(RuntimeWarning, match="bytes differ"):
        assert rf.accelerate(processor) is processor
