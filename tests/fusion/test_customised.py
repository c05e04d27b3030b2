"""An accelerated pipeline equals its original, whatever the user has done to it."""

import functools
import json
import pickle

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from tokenizers import Tokenizer, models
from torch.nn.modules import module
from torchvision import models as torchvision_models
from torchvision import transforms as v1
from torchvision.transforms import v2

import resizefast as rf
from tests.support.images import noise


def pipeline_of(T):
    floats = [v1.ToTensor()] if T is v1 else [v2.ToImage(), v2.ToDtype(torch.float32, True)]
    return T.Compose([T.RandomResizedCrop(20), T.RandomHorizontalFlip(1), *floats, T.Normalize([0.4], [0.3])])


def mirrored(result):
    return result.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if isinstance(result, Image.Image) else result


def changed(function):
    return functools.wraps(function)(lambda *args, **kwargs: mirrored(function(*args, **kwargs)))


@pytest.mark.parametrize("T", [v1, v2])
@pytest.mark.parametrize(
    ("register", "hook"),
    [
        (module.register_module_forward_hook, lambda step, inputs, output: mirrored(output)),
        (module.register_module_forward_pre_hook, lambda step, inputs: mirrored(inputs[0])),
    ],
)
def test_global_hooks(compare, runs, photo, T, register, hook):
    pipeline = T.Compose(pipeline_of(T).transforms[:1])
    fused = rf.accelerate(pipeline)
    with register(hook):
        compare(pipeline, photo, fused=fused)
    assert not runs
    assert compare(pipeline, photo, fused=fused) == set()


@pytest.mark.parametrize("before_accelerating", [False, True])
@pytest.mark.parametrize(
    ("T", "holder", "name"),
    [
        (v1, v1.RandomResizedCrop, "forward"),
        (v1, v1.RandomResizedCrop, "__call__"),
        (v1, v1.functional, "resize"),
        (v1, v1.functional, "hflip"),
        (v1, Image.Image, "crop"),
        (v2, v2.RandomResizedCrop, "transform"),
        (v2, v2.Transform, "_call_kernel"),
        (v2, v2.Transform, "forward"),
        (v2, Image.Image, "transpose"),
    ],
)
def test_patched_classes_and_functions(compare, monkeypatch, photo, T, holder, name, before_accelerating):
    pipeline = pipeline_of(T)
    pipeline.transforms[2:] = []
    fused = rf.accelerate(pipeline)
    assert compare(pipeline, photo, fused=fused) == set()
    with monkeypatch.context() as patching:
        theirs = getattr(holder, name)
        blurred = functools.wraps(theirs)(lambda *args, **kwargs: theirs(*args, **kwargs).rotate(5))
        patching.setattr(holder, name, blurred)
        assert compare(pipeline, photo, fused=None if before_accelerating else fused) != set()
    assert compare(pipeline, photo, fused=fused) == set()


def test_a_preset_does_not_use_a_patched_class(compare, monkeypatch, photo):
    monkeypatch.setattr(v1.CenterCrop, "forward", changed(v1.CenterCrop.forward))
    compare(torchvision_models.ResNet18_Weights.DEFAULT.transforms(), photo)


@pytest.mark.parametrize(
    ("T", "name", "value"),
    [
        (v1, "get_params", lambda image, scale, ratio: (1, 2, 30, 40)),
        (v2, "make_params", lambda inputs: {"top": 1, "left": 2, "height": 30, "width": 40}),
        (v2, "_transformed_types", (torch.Tensor,)),
        (v2, "_call_kernel", lambda kernel, image, **options: image),
        (v2, "check_inputs", lambda inputs: 1 / 0),
    ],
)
def test_a_steps_own_attributes(compare, photo, T, name, value):
    pipeline = pipeline_of(T)
    setattr(pipeline.transforms[0], name, value)
    compare(pipeline, photo, may_fail=name in ("check_inputs", "_transformed_types"))


@pytest.mark.parametrize("T", [v1, v2])
def test_the_default_device(photo, T):
    pipeline = T.Compose([T.Resize(9), T.PILToTensor()])
    fused = rf.accelerate(pipeline)
    with torch.device("meta"):
        assert fused(photo).device == pipeline(photo).device


@pytest.mark.parametrize("name", ["ViTImageProcessor", "ViTImageProcessorPil"])
def test_equal_statistics_of_other_types(compare, photo, name):
    processor = getattr(transformers, name)(size={"height": 9, "width": 9})
    for kind in (float, np.float64, np.float32):
        numbers = [kind(np.float32(value)) for value in (0.485, 0.456, 0.406)]
        for container in (list, tuple, np.array):
            processor.image_mean = processor.image_std = container(numbers)
            compare(processor, photo, may_fail=container is np.array)


@pytest.mark.parametrize("T", [v1, v2])
def test_padding_keeps_what_pillow_keeps_of_info(compare, T):
    image = Image.fromarray(noise(20, 20))
    image.info.update(transparency=3, comment="note")
    assert compare(T.Compose([T.Pad(2), T.Resize(9), T.Pad(1, 7)]), image) == set()


def test_a_processor_with_a_tokenizer_shares_its_attributes(compare, runs, photo):
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.WordLevel({"a": 0}, "a")))
    stock = transformers.CLIPProcessor(image_processor=transformers.CLIPImageProcessor(), tokenizer=tokenizer)
    fused = rf.accelerate(stock)
    stock.chat_template, stock.image_processor = "edited", transformers.ViTImageProcessor()
    assert fused.chat_template == "edited"
    for again in (fused, pickle.loads(pickle.dumps(fused))):
        compare(stock, images=photo, text="a", return_tensors="pt", fused=again)
        assert "convert" in runs.take()
    assert fused.to_dict() == stock.to_dict()


def test_a_processor_with_its_own_code_saves_that_code(tmp_path, monkeypatch):
    code = "from transformers.image_processing_backends import PilBackend\nclass Mine(PilBackend): do_resize = False\n"
    (tmp_path / "processing_mine.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    kind = __import__("processing_mine").Mine
    kind.register_for_auto_class()
    rf.accelerate(kind()).save_pretrained(tmp_path / "saved")
    config = json.loads((tmp_path / "saved/preprocessor_config.json").read_text())
    assert config["auto_map"] == {"AutoImageProcessor": "processing_mine.Mine"}
    assert (tmp_path / "saved/processing_mine.py").read_text() == code
