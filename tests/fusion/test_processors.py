"""Processors with steps of their own: patches, tiles and padded batches, written once."""

import functools
import io
import mmap
import random
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from tokenizers import Tokenizer, models
from torchvision.transforms.v2 import functional
from transformers import image_processing_backends as back_ends

import resizefast as rf
from resizefast._adapters import jpeg
from resizefast._engine import native
from resizefast._fusion.transformers import rehearsal
from tests.fusion.sweep_processors import leaves, why_not_fused
from tests.support.images import noise

SQUARE = {"height": 70, "width": 70}
TILES = {"size": SQUARE, "image_grid_pinpoints": [[70, 140], [140, 70], [140, 140]]}
SPLIT = {"size": {"longest_edge": 200}, "max_image_size": {"longest_edge": 70}}
PAN_AND_SCAN = {"min_crop_size": 20, "max_num_crops": 4, "min_ratio_to_activate": 1.2}
MODELS = {
    "Qwen2VL": {},
    "Siglip2": {"max_num_patches": 30},
    "LlavaNext": {**TILES, "crop_size": SQUARE},
    "LlavaOnevision": TILES,
    "Idefics3": SPLIT,
    "SmolVLM": SPLIT,
    "GotOcr2": {"size": SQUARE, "crop_to_patches": True},
    "Mllama": {"size": {"height": 40, "width": 40}},
    "Gemma3": {"size": SQUARE, "do_pan_and_scan": True, **{f"pan_and_scan_{k}": v for k, v in PAN_AND_SCAN.items()}},
    "Detr": {"size": {"shortest_edge": 90, "longest_edge": 110}},
    "RTDetr": {"size": {"max_height": 90, "max_width": 90}, "do_pad": True},
    "Sam": {"size": {"longest_edge": 96}, "pad_size": {"height": 96, "width": 96}},
    "Pixtral": {"size": {"longest_edge": 96}},
}
BACK_ENDS = pytest.mark.parametrize("back_end", ["", "Pil"])


def make(model, back_end=""):
    return getattr(transformers, f"{model}ImageProcessor{back_end}")(**MODELS.get(model, {}))


def photos(*sizes):
    return [Image.fromarray(np.roll(noise(*size, 3), number, 1)) for number, size in enumerate(sizes)]


@BACK_ENDS
@pytest.mark.parametrize("model", MODELS)
def test_the_kernels_write_the_result(compare, runs, model, back_end):
    stock, mixed = make(model, back_end), photos((75, 100), (131, 60), (75, 100))
    fused = rf.accelerate(stock, strict=True)
    for images in (mixed[0], mixed[2], mixed, [np.asarray(mixed[1]).copy(), torch.from_numpy(noise(3, 90, 61))]):
        assert compare(stock, images, fused=fused, return_tensors="pt") == set()
        assert {"across", "convert"} <= runs.take()
        assert why_not_fused(fused, [images], {"return_tensors": "pt"}) is None
    for options in ({"return_tensors": "np"}, {}, {"do_normalize": False}, {"do_rescale": False, "do_resize": False}):
        compare(stock, mixed, may_fail=True, **options)


def test_patches_on_each_kernel_set(compare, isa, runs):
    for model in ("Qwen2VL", "Siglip2"):
        assert compare(make(model), photos((75, 100)), return_tensors="pt") == set()
        assert (len(runs), runs.count_of("convert")) == (2, 1)
        runs.take()


@pytest.mark.parametrize("model", ["Qwen2VL", "Qwen3VL", "LlavaOnevision", "SmolVLM"])
def test_videos(compare, runs, model):
    stock, frames = getattr(transformers, f"{model}VideoProcessor")(), noise(3, 60, 90, 3)
    options = {"return_tensors": "pt", "do_sample_frames": False}
    if model == "SmolVLM":
        options |= {"size": {"longest_edge": 80}, "max_image_size": {"longest_edge": 70}}
    elif model != "LlavaOnevision":
        options["size"] = {"shortest_edge": 3000, "longest_edge": 40_000}
    for videos in ([frames], [list(map(Image.fromarray, frames))], [torch.from_numpy(noise(4, 3, 70, 50))] * 2):
        assert compare(stock, videos, **options) == set()
        assert why_not_fused(rf.accelerate(stock), [videos], options) is None
    runs.clear()
    channels_last = torch.from_numpy(frames).permute(0, 3, 1, 2)
    compare(stock, [channels_last], fused=rf.accelerate(stock, strict=True), **options)
    assert {"across", "convert"} <= runs.take()


@BACK_ENDS
def test_masks_and_annotations(compare, back_end):
    images = photos((75, 100), (131, 60))
    boxes = {"image_id": 1, "annotations": [{"bbox": [3, 4, 50, 40], "category_id": 2, "area": 2000, "iscrowd": 0}]}
    for model in ("Detr", "RTDetr"):
        assert compare(make(model, back_end), images, annotations=[boxes] * 2, return_tensors="pt") == set()
    maps = [image.convert("L") for image in images]
    compare(make("Sam", back_end), images, segmentation_maps=maps, return_tensors="pt")


@BACK_ENDS
@pytest.mark.parametrize("model", ["Siglip2", "Detr", "LlavaNext"])
def test_results_are_their_callers_own(compare, model, back_end):
    stock, (image,) = make(model, back_end), photos((75, 100))
    fused, pixels = rf.accelerate(stock), np.array(image)
    for images in (image, pixels):
        first, second = (fused(images, return_tensors="pt") for _ in range(2))
        for value in leaves(first):
            value.fill_(7)
        if not back_end:
            first["pixel_values"].resize_(10**6)
        third = fused(images, return_tensors="pt")
        pixels[...] = 0 if images is pixels else pixels
        for result in (second, third):
            compare.assert_same(result, stock(image, return_tensors="pt"))


def test_a_callers_tensor_stays_resizable_and_shared_where_it_was():
    image, fused = torch.from_numpy(noise(3, 20, 30)).clone(), rf.accelerate(make("ViT"))
    untouched = fused(image, do_resize=False, do_rescale=False, do_normalize=False)
    assert untouched["pixel_values"][0].data_ptr() == image.data_ptr()
    fused(image)
    image.resize_(10**6)


def overwriting(function):
    """Return a patch that takes only real values, and spoils its argument once it has a result."""

    @functools.wraps(function)
    def patched(*args, **kwargs):
        values = [each for each in (*args, *kwargs.values()) if getattr(each, "ndim", 0) > 1]
        result = function(*args, **kwargs)
        assert values
        assert all(type(each) in (np.ndarray, torch.Tensor) for each in values)
        if hasattr(result, "ndim"):
            assert type(result) in (np.ndarray, torch.Tensor)
            result = result // 2
            values[0][...] = 0
        return result

    return patched


def patches_of(back_end):
    kind = getattr(transformers, f"LlavaNextImageProcessor{back_end}")
    module, base = __import__(kind.__module__, fromlist=["*"]), kind.__base__
    both = [(kind, "_pad_for_patching"), (kind, "resize"), (base, "resize"), (base, "center_crop"), (base, "normalize")]
    both += [(module, "divide_to_patches"), (None, "resize"), (None, "normalize"), (None, "_resize_for_patching")]
    if back_end:
        return [*both, (back_ends, "np_resize"), (back_ends, "np_normalize"), (base, "rescale"), (np, "pad")]
    return [*both, (functional, "resize"), (functional, "normalize"), (functional, "pad")]


@pytest.mark.parametrize(
    ("back_end", "holder", "name"), [(each, *patch) for each in ("", "Pil") for patch in patches_of(each)]
)
def test_a_patch_gets_real_values_from_the_next_call_on(compare, monkeypatch, back_end, holder, name):
    stock, (image,) = make("LlavaNext", back_end), photos((75, 100))
    fused, holder = rf.accelerate(stock), holder or stock
    assert compare(stock, image, fused=fused, return_tensors="pt") == set()
    with monkeypatch.context() as patching:
        if holder is stock:
            patching.setitem(vars(stock), name, overwriting(getattr(stock, name)))
        else:
            patching.setattr(holder, name, overwriting(getattr(holder, name)))
        assert compare(stock, image, fused=fused, return_tensors="pt") != set()
        compare.assert_same(*(each(torch.from_numpy(noise(3, 75, 100))) for each in (fused, stock)))
    assert compare(stock, image, fused=fused, return_tensors="pt") == set()


@BACK_ENDS
def test_patches_of_pillow(compare, monkeypatch, back_end):
    stock, (image,) = make("Qwen2VL", back_end), photos((75, 100))
    fused = rf.accelerate(stock)
    compare(stock, image, fused=fused)
    for name in ("resize", "convert"):
        theirs = getattr(Image.Image, name)
        monkeypatch.setattr(Image.Image, name, lambda *args, f=theirs, **kwargs: f(*args, **kwargs).rotate(5))
        compare(stock, image, fused=fused)


@BACK_ENDS
def test_a_subclass_with_its_own_pipeline_is_fused_step_by_step(compare, runs, back_end):
    class Own(getattr(transformers, f"ViTImageProcessor{back_end}")):
        def _preprocess(self, images, size, **kwargs):
            resized = [self.resize(image, size) for image in images]
            assert {type(each) for each in images + resized} == {np.ndarray if back_end else torch.Tensor}
            return {"sums": [each.sum() + random.random() for each in resized]}

    stock = Own()
    results = [compare.seeded(1, each, photos((75, 100)))[0] for each in (rf.accelerate(stock, strict=True), stock)]
    assert results[0] == results[1]
    assert "across" in runs.take()


def test_modes_of_torch(compare):
    stock, (image,) = make("Detr"), photos((75, 100))
    fused = rf.accelerate(stock)
    with torch.inference_mode():
        assert all(value.is_inference() for value in fused(image, return_tensors="pt").values())
    assert not any(value.is_inference() for value in fused(image, return_tensors="pt").values())
    with torch.device("meta"):
        ours, theirs = (each(image, return_tensors="pt") for each in (fused, stock))
    assert [value.device for value in ours.values()] == [value.device for value in theirs.values()]
    stock = make("SmolVLM")
    compare(stock, image, do_normalize=False, return_tensors="pt")
    torch.set_default_dtype(torch.float64)
    try:
        compare(stock, image, do_normalize=False, return_tensors="pt")
    finally:
        torch.set_default_dtype(torch.float32)


@BACK_ENDS
def test_a_rehearsal_serves_one_size_and_one_set_of_settings(compare, fresh_probes, back_end):
    stock = make("LlavaNext", back_end)
    fused, (first, second, other) = rf.accelerate(stock), photos((75, 100), (75, 100), (100, 75))

    def rehearsals(images, **options):
        before = rehearsal._rehearsed.cache_info().misses
        compare(stock, images, fused=fused, return_tensors="pt", **options)
        return rehearsal._rehearsed.cache_info().misses - before

    assert [rehearsals(each) for each in (first, second, other, [first, second], [second, first])] == [1, 0, 1, 1, 0]
    assert rehearsals([first, other]) == 0
    assert rehearsals(first.convert("L")) == rehearsals(first, resample=2) == 1
    stock.image_grid_pinpoints = [[70, 140]]
    assert rehearsals(first) == 1
    stock.image_grid_pinpoints[0][0] = 140
    assert rehearsals(first) == 1
    second.info["transparency"] = second.getpixel((0, 0))
    assert rehearsals(second) == 0


def test_a_rehearsed_call_runs_none_of_the_processors_code(monkeypatch):
    fused, (first, second) = rf.accelerate(make("Siglip2")), photos((75, 100), (75, 100))
    fused(first, return_tensors="pt")
    monkeypatch.setattr(rehearsal.twin, "method", None)
    assert fused(second, return_tensors="pt")["pixel_values"].shape == (1, 30, 768)


def test_what_depends_on_pixels_or_draws_is_not_rehearsed(compare, monkeypatch):
    dark, bright = (Image.fromarray(noise(75, 100, 3) // divisor) for divisor in (9, 1))
    stock = transformers.Pix2StructImageProcessor(max_patches=16)  # it normalises by the image's own mean
    for image in (dark, bright):
        compare(stock, image, return_tensors="pt")
    module = __import__(transformers.Qwen2VLImageProcessor.__module__, fromlist=["*"])
    monkeypatch.setattr(module, "smart_resize", lambda *args, **kwargs: (28 * random.randint(1, 9), 28))
    assert compare(make("Qwen2VL"), dark, seeds=range(4), return_tensors="pt") == set()


def test_threads_share_a_processor(compare):
    stock, images, results = make("SmolVLM"), photos(*[(75, 100 + number % 2) for number in range(8)]), {}
    fused = rf.accelerate(stock)
    threads = [threading.Thread(target=lambda n=n: results.update({n: fused(images[n])})) for n in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for number, image in enumerate(images):
        compare.assert_same(results[number], stock(image))


def llava_with_a_tokenizer(back_end):
    words = Tokenizer(models.WordLevel({"a": 0, "<image>": 1}, "a"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, extra_special_tokens=["<image>"])
    return transformers.LlavaNextProcessor(make("LlavaNext", back_end), tokenizer, patch_size=14)


@BACK_ENDS
@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize(("model", "whole_decodes"), [("CLIP", 0), ("Qwen2VL", 0), ("LlavaNext", 1), ("tokenizer", 1)])
def test_files_are_decoded_once_and_stay_pending(compare, monkeypatch, tmp_path, back_end, mode, model, whole_decodes):
    path, kernels = tmp_path / "photo.jpg", []
    photos((75, 100))[0].convert(mode).save(path)
    stock = llava_with_a_tokenizer(back_end) if model == "tokenizer" else make(model, back_end)
    options = {"return_tensors": "pt", **({"text": "a<image>"} if model == "tokenizer" else {})}
    call, fused = native.call, rf.accelerate(stock)
    monkeypatch.setattr(native, "call", lambda kernel, *args: (kernels.append(kernel), call(kernel, *args))[1])
    for count in (1, 1, 2):  # a rehearsal, its repeat, and a batch that has none
        images = [rf.open(path), *photos((60, 60))][:count]
        kernels.clear()
        texts = {"text": ["a<image>" * count]} if model == "tokenizer" else {}
        ours = fused(images=images, **options | texts)
        assert kernels.count(native.lib.rf_resize_jpeg) == 1
        assert vars(images[0]).keys().isdisjoint(("info", "im", "_im"))
        assert (jpeg.locate(images[0])[1]._planes is not None) == whole_decodes
        loaded = Image.open(io.BytesIO(path.read_bytes())).convert("RGB")
        compare.assert_same(ours, stock(images=[loaded, *images[1:]], **options | texts))


@pytest.mark.parametrize("model", ["Qwen2VL", "SmolVLM", "Detr"])
def test_memory_is_the_result_and_one_images_bytes(model):
    fused = rf.accelerate(getattr(transformers, f"{model}ImageProcessorPil")())
    images = photos(*[(700, 900 + number) for number in range(4)])
    tracemalloc.start()
    try:
        result = fused(images, return_tensors="np")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0 < peak - sum(value.nbytes for value in result.values()) < (13e6 if model == "SmolVLM" else 3e6)


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="the system has no huge pages")
def test_a_large_tensor_asks_for_huge_pages():
    result = rf.accelerate(transformers.SamImageProcessor())(photos((75, 100)) * 3, return_tensors="pt")
    address, is_inside = result["pixel_values"].data_ptr() + 8 * mmap.PAGESIZE, False
    for line in Path("/proc/self/smaps").read_text().splitlines():
        first, *rest = line.split()
        if not first.endswith(":"):
            is_inside = address in range(*(int(each, 16) for each in first.split("-")))
        elif is_inside and first == "VmFlags:":
            flags = rest
    assert "hg" in flags
