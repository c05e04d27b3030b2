"""Real checkpoints give the same logits and boxes through the stock and the accelerated pipeline."""

import huggingface_hub
import pytest
import skimage.data
import timm
import torch
import transformers
from PIL import Image

import resizefast as rf

pytestmark = pytest.mark.filterwarnings("ignore")


def need(model, *files):
    try:
        for file in files:
            huggingface_hub.hf_hub_download(model, file)
    except Exception as error:  # the client has many kinds, from several libraries
        pytest.skip(f"{model} cannot be downloaded from the Hugging Face hub: {error!r:.200}")
    return model


@pytest.fixture(scope="module")
def photos():
    return [Image.fromarray(skimage.data.chelsea()), Image.fromarray(skimage.data.coffee())]


def assert_same_logits(ours, theirs):
    assert torch.equal(ours, theirs)
    cat, cup = ours.argmax(1).tolist()
    assert 281 <= cat <= 285  # ImageNet's house cats
    assert cup in (967, 968)  # espresso, cup


@torch.inference_mode()
def test_resnet18(runs, photos):
    name = need("timm/resnet18.a1_in1k", "config.json", "model.safetensors")
    model = timm.create_model(f"hf_hub:{name}", pretrained=True).eval()
    stock = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    fused = rf.accelerate(stock, strict=True)
    assert_same_logits(*(model(torch.stack([each(photo) for photo in photos])) for each in (fused, stock)))
    assert len(runs) == 2


@pytest.mark.parametrize("back_end", ["ViTImageProcessor", "ViTImageProcessorPil"])
@torch.inference_mode()
def test_vit(runs, photos, back_end):
    name = need("google/vit-base-patch16-224", "config.json", "preprocessor_config.json", "model.safetensors")
    model = transformers.ViTForImageClassification.from_pretrained(name).eval()
    stock = getattr(transformers, back_end).from_pretrained(name)
    fused = rf.accelerate(stock, strict=True)
    assert_same_logits(*(model(**each(photos, return_tensors="pt")).logits for each in (fused, stock)))
    assert len(runs) == 2


@pytest.mark.parametrize("back_end", ["DetrImageProcessor", "DetrImageProcessorPil"])
@torch.inference_mode()
def test_detr(runs, photos, back_end):
    name = need("facebook/detr-resnet-50", "config.json", "preprocessor_config.json", "model.safetensors")
    model = transformers.DetrForObjectDetection.from_pretrained(name).eval()
    stock = getattr(transformers, back_end).from_pretrained(name, size={"shortest_edge": 320, "longest_edge": 512})
    photos = [photos[0].crop((0, 0, 400, 300)), photos[1]]  # of two shapes, so that one is padded
    ours, theirs = (
        each.post_process_object_detection(
            model(**each(photos, return_tensors="pt")), 0.9, [photo.size[::-1] for photo in photos]
        )
        for each in (rf.accelerate(stock, strict=True), stock)
    )
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    cat, cup = ({model.config.id2label[label] for label in found["labels"].tolist()} for found in ours)
    assert "cat" in cat
    assert "cup" in cup
    assert runs
