"""A user's own steps, classes and data sets."""

import copy
import pickle
import random
import threading
import time

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from torch.utils.data import ConcatDataset, DataLoader, Subset
from torchvision import datasets
from torchvision import transforms as T

import resizefast as rf
from resizefast._fusion import recipes
from tests.dropins.support import outcome
from tests.support.images import noise


@pytest.fixture
def photo():
    image = Image.fromarray(noise(45, 60, 3) // 2 + 40)
    image.info["note"] = [1]
    return image


def between(step):
    return T.Compose([T.RandomResizedCrop(24), step, T.ToTensor()])


ON_KERNELS = {
    "Gaussian blur": lambda image: image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2))),
    "box blur": lambda image: image.filter(ImageFilter.BoxBlur((1, 2.5))),
    "solarize": lambda image: ImageOps.solarize(image),
    "autocontrast": lambda image: ImageOps.autocontrast(image, 2),
    "equalize": lambda image: ImageOps.equalize(ImageOps.posterize(ImageOps.invert(image), 5)),
    "grey": lambda image: ImageOps.grayscale(image).convert("RGB"),
    "mirror": lambda image: ImageOps.flip(ImageOps.mirror(image)),
    "open_clip's convert": lambda image: image.convert("RGB"),
    "a table": lambda image: image.point(list(range(255, -1, -1)) * 3),
    **{
        kind.__name__: lambda image, kind=kind: kind(image).enhance(1.3)
        for kind in (ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast, ImageEnhance.Sharpness)
    },
}


@pytest.mark.parametrize("name", ON_KERNELS)
def test_pillows_operations_in_a_users_step_fuse(compare, runs, photo, name):
    assert compare(between(ON_KERNELS[name]), photo, seeds=range(4)) == set()
    assert (runs.count_of("across"), runs.count_of("convert")) == (4, 4)
    assert len(runs) <= 3 * 4


def changed_after(image):
    blurred = image.filter(ImageFilter.GaussianBlur(1))
    ImageDraw.Draw(image).rectangle((0, 0, 9, 9), "red")
    return blurred


def changed_between(image):
    enhancer = ImageEnhance.Contrast(image)
    image.paste(0, (0, 0, 20, 20))
    return enhancer.enhance(0.5)


def with_another_base(image):
    enhancer = ImageEnhance.Brightness(image)
    enhancer.degenerate = Image.new(image.mode, image.size, "white")
    return enhancer.enhance(0.5)


OTHERS = {
    "changed after a use": changed_after,
    "changed between": changed_between,
    "another base": with_another_base,
    "its base": lambda image: ImageEnhance.Color(image).degenerate,
    "a pickled enhancer": lambda image: pickle.loads(pickle.dumps(ImageEnhance.Sharpness(image))).enhance(2),
    "in place": lambda image: image.thumbnail((9, 9)) or image,
    "alpha in place": lambda image: image.putalpha(7) or image.copy(),
    "info": lambda image: image.info.update(seen=True) or image,
    "an attribute": lambda image: setattr(image, "tag", 1) or image,
    "several": lambda image: [image.crop((0, 0, 9, 9)), image.rotate(9), image.resize((5, 6), box=(1, 1, 8, 8)), image],
    "blend": lambda image: Image.blend(image, ImageOps.invert(image), 0.3),
    "an array": lambda image: np.array(image.filter(ImageFilter.EDGE_ENHANCE)),
    "its type": lambda image: type(image),
    "equality": lambda image: image == image.copy() == copy.deepcopy(image),
    "a mistake": lambda image: image.crop((9, 9, 1, 1)),
    "itself": lambda image: image,
}


@pytest.mark.parametrize("first", [[], [T.CenterCrop(30)], [T.Resize(30)]], ids=["alone", "cropped", "resized"])
@pytest.mark.parametrize("name", [*ON_KERNELS, *OTHERS])
def test_a_step_cannot_tell_a_lent_image_from_a_real_one(photo, first, name):
    pipeline, seen = T.Compose([*first, (ON_KERNELS | OTHERS)[name]]), []
    for each in (pipeline, rf.accelerate(pipeline)):
        random.seed(0)
        given = photo.copy()
        seen.append((outcome(each, given), outcome(lambda image=given: image)))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("name", [*ON_KERNELS, *OTHERS])
def test_the_same_under_the_patch(runs, photo, name):
    step, seen = (ON_KERNELS | OTHERS)[name], []
    random.seed(0)
    seen.append(outcome(step, photo.copy()))
    random.seed(0)
    with rf.patch():
        assert outcome(step, photo.copy()) == seen[0]
    assert runs or name in OTHERS or name in ("grey", "mirror", "open_clip's convert", "a table")


def test_a_step_that_returns_its_input_returns_the_callers_image(photo):
    assert rf.accelerate(T.Compose([lambda image: image]))(photo) is photo
    assert rf.accelerate(T.Compose([lambda image: image.load() and image]))(photo) is photo


def test_an_image_that_a_step_keeps_does_not_follow_its_source(photo):
    kept, expected = [], T.Resize(20)(photo)
    rf.accelerate(T.Compose([T.Resize(20), lambda image: kept.append(image) or image, T.ToTensor()]))(photo)
    photo.paste(0, (0, 0, 60, 45))
    assert type(kept[0]) is Image.Image
    assert kept[0] == expected


def test_other_threads_and_later_code_are_unaffected(runs, photo):
    def look():
        ImageOps.solarize(photo), ImageEnhance.Color(photo).enhance(2), photo.filter(ImageFilter.BoxBlur(1))
        seen.append(len(runs))

    def step(image):
        (thread := threading.Thread(target=look)).start()
        thread.join()
        raise LookupError

    seen, before = [], (ImageOps.solarize, ImageEnhance.Color.__init__)
    with pytest.raises(LookupError):
        rf.accelerate(T.Compose([step]))(photo)
    assert seen == [0]
    assert (ImageOps.solarize, ImageEnhance.Color.__init__) == before


class Blur:
    def __call__(self, image):
        return image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2)))


class MultiCrop:
    def __init__(self):
        self.large, self.small, self.calls = between(Blur()), [between(T.ColorJitter(0.4)), between(T.Grayscale(3))], 0

    def __call__(self, image, repeats=1):
        self.calls += 1
        self.small.reverse()
        return [self.large(image), *(view(image) for view in self.small * repeats)]


class TwoViews(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.crop, self.rest = T.RandomResizedCrop(24), torch.nn.ModuleList([T.Grayscale(), T.ColorJitter(0.5)])
        self.inner = {"all": MultiCrop()}

    def forward(self, image):
        return [step(self.crop(image)) for step in self.rest], self.inner["all"](image)


@pytest.mark.parametrize("kind", [Blur, MultiCrop, TwoViews])
def test_a_users_class(compare, runs, photo, kind):
    theirs, fused = kind(), rf.accelerate(kind())
    assert isinstance(fused, kind)
    for ours in (fused, pickle.loads(pickle.dumps(fused)), rf.accelerate(T.Compose([kind()]))):
        assert compare(copy.deepcopy(theirs), photo, fused=ours, seeds=range(3)) == set()
        assert "blur" in runs.take()


def test_a_users_class_keeps_its_own_state(compare, photo):
    original = MultiCrop()
    views, fused = list(original.small), rf.accelerate(original)
    compare(MultiCrop(), photo, repeats=2, fused=fused)
    assert (original.calls, original.small, fused.small) == (1, views[::-1], views[::-1])
    assert type(fused.large) is T.Compose


@pytest.fixture
def folder(tmp_path):
    for index in range(6):
        (tmp_path / str(index % 2)).mkdir(exist_ok=True)
        image = Image.fromarray(noise(40 + index, 50, 3, seed=index)).convert("L" if index == 2 else "RGB")
        image.save(tmp_path / str(index % 2) / f"{index}.{'png' if index == 3 else 'jpg'}")
    return tmp_path


@pytest.mark.parametrize("make", [MultiCrop, lambda: between(lambda image: image.convert("RGB"))])
def test_a_file_is_decoded_once(compare, runs, folder, make):
    path, fused = folder / "0" / "0.jpg", rf.accelerate(make())
    rf.open(path)  # for the probe
    for _ in range(2):
        runs.clear()
        compare(make(), Image.open(path).convert("RGB"), fused=lambda _, fused=fused: fused(rf.open(path)))
        assert runs.count_of("huffman") == 1
        assert (runs.count_of("huffman") + runs.count_of("across") == 2) == (make is not MultiCrop)
        fused = rf.accelerate(make())


def test_a_data_set(compare, runs, folder):
    images = datasets.ImageFolder(folder, between(Blur()), target_transform=str)
    stock, attributes = ConcatDataset([Subset(images, [4, 1]), images]), dict(vars(images))
    fused = rf.accelerate(stock)
    assert (type(fused), type(fused.datasets[0]), vars(images)) == (ConcatDataset, Subset, attributes)
    compare(lambda: list(stock), fused=lambda: list(fused))
    assert {"huffman", "blur", "convert"} <= runs.take()


def test_a_data_set_keeps_a_loader_of_its_own(runs, folder):
    def loader(path):
        return Image.open(path).convert("L")

    fused = rf.accelerate(datasets.ImageFolder(folder, T.Resize(9), loader=loader))
    assert fused[0][0].mode == "L"
    assert "huffman" not in runs.take()


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_loader_workers_give_the_same_batches(compare, folder, context):
    def batches(images, context):
        return list(DataLoader(images, 2, shuffle=True, num_workers=2, multiprocessing_context=context))

    images = datasets.ImageFolder(folder, between(T.RandAugment()))
    compare(lambda: batches(images, "fork"), fused=lambda: batches(rf.accelerate(images, strict=True), context))


OFFSET = 0


def test_a_librarys_function_keeps_all_it_needs_when_rebound():
    def parsed(*, text="2020"):
        # strptime imports from C, which reads the caller's __builtins__, as torch's comparisons do at their first use.
        return [time.strptime(each, "%Y").tm_year + OFFSET for each in [text]], __name__

    assert recipes.rebound(parsed, OFFSET=1)() == ([2021], __name__)
