import inspect
import random
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.transforms import v2

import resizefast as rf
from tests.dropins.support import facts, outcome, picture
from tests.support.images import noise
from tests.support.processes import run_python

PHOTO = picture("RGB", 120, 90)
TENSOR = torch.from_numpy(noise(3, 90, 120))


@pytest.fixture(autouse=True)
def unpatched():
    yield
    rf.unpatch()


def thumbnail():
    image = PHOTO.copy()
    image.thumbnail((20, 20))
    return image


def by_timm(**options):
    timm = pytest.importorskip("timm")
    return timm.data.create_transform(32, **options)(PHOTO)


def by_transformers(name):
    transformers = pytest.importorskip("transformers")
    return getattr(transformers, name)()(PHOTO, return_tensors="pt")["pixel_values"]


USES = {
    "resize": lambda: PHOTO.resize((30, 20), box=(1.5, 2, 100, 80)),
    "keywords": lambda: Image.Image.resize(PHOTO, size=(30, 20), resample=Image.Resampling.BOX, reducing_gap=1.5),
    "reduce": lambda: PHOTO.reduce(3),
    "thumbnail": thumbnail,
    "rotate": lambda: PHOTO.rotate(17, Image.Resampling.BICUBIC, expand=True, fillcolor="red"),
    "transform": lambda: PHOTO.transform((50, 40), Image.Transform.AFFINE, (1, 0.2, 3, 0.1, 1, 0), resample=2),
    "v2 warp of PIL": lambda: v2.RandomAffine(30, shear=9)(PHOTO),
    "fit": lambda: ImageOps.fit(PHOTO, (30, 30)),
    "contain": lambda: ImageOps.contain(PHOTO, (30, 30)),
    "cover": lambda: ImageOps.cover(PHOTO, (30, 30)),
    "pad": lambda: ImageOps.pad(PHOTO, (30, 30)),
    "scale": lambda: ImageOps.scale(PHOTO, 0.3),
    "v1": lambda: v1.RandomResizedCrop(20)(PHOTO),
    "v2 on PIL": lambda: v2.RandomResizedCrop(20)(PHOTO),
    "v2 on a tensor": lambda: v2.RandomResizedCrop(20)(TENSOR),
    "v2 functional": lambda: v2.functional.resize(tv_tensors.Image(TENSOR), [20]),
    "v2 on a video": lambda: v2.Resize(20)(tv_tensors.Video(torch.stack([TENSOR, ~TENSOR]))),
    "v2 on a mask": lambda: v2.Resize(20)(tv_tensors.Mask(TENSOR.long())),
    "timm": by_timm,
    "timm training": lambda: by_timm(is_training=True, auto_augment="rand-m9-n4"),
    "transformers": lambda: by_transformers("CLIPImageProcessor"),
    "transformers on PIL": lambda: by_transformers("CLIPImageProcessorPil"),
}


def seeded(use):
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    return facts(use())


@pytest.mark.parametrize("use", USES)
def test_other_peoples_code_gets_our_kernels_and_keeps_its_results(runs, use):
    expected = seeded(USES[use])
    assert not runs
    with rf.patch():
        assert seeded(USES[use]) == expected
    runs.take()
    assert seeded(USES[use]) == expected
    assert not runs


def test_what_we_do_not_serve_is_unchanged(runs):
    calls = [
        lambda: picture("F", 9, 9).resize((4, 4), reducing_gap=1),
        lambda: PHOTO.resize((0, 4)),
        lambda: PHOTO.resize(),
        lambda: picture("P", 9, 9).reduce(2),
        lambda: v2.Resize(9)(TENSOR.float()),
        lambda: v1.Resize(9)(TENSOR),
        lambda: v2.functional.rotate(TENSOR, 17),
    ]
    expected = [outcome(call) for call in calls]
    with rf.patch():
        assert [outcome(call) for call in calls] == expected
    assert not runs


def test_patching_is_idempotent_and_reversible():
    original, finders = Image.Image.resize, list(sys.meta_path)
    rf.unpatch()
    rf.patch()
    patched = Image.Image.resize
    assert patched._resizefast_original is original
    assert inspect.signature(patched) == inspect.signature(original)
    with rf.patch():
        assert Image.Image.resize is patched
    assert Image.Image.resize is patched  # the block did not patch, so it does not unpatch
    rf.unpatch()
    assert Image.Image.resize is original
    with pytest.raises(KeyError), rf.patch():
        raise KeyError
    assert (Image.Image.resize, sys.meta_path) == (original, finders)


def test_another_librarys_later_patch_survives_ours(runs, monkeypatch):
    monkeypatch.setattr(Image.Image, "resize", Image.Image.resize)
    expected = facts(PHOTO.resize((9, 9)))
    rf.patch()
    ours = Image.Image.resize
    theirs = Image.Image.resize = lambda *arguments: ours(*arguments)
    assert PHOTO.resize(PHOTO.size).size == PHOTO.size
    rf.unpatch()
    assert Image.Image.resize is theirs
    assert facts(PHOTO.resize((9, 9))) == expected
    assert not runs


def test_a_moved_registry_means_one_warning_and_the_original_code(runs, monkeypatch):
    with monkeypatch.context() as moved:
        moved.delattr(v2.functional._utils, "_KERNEL_REGISTRY")
        with pytest.warns(RuntimeWarning, match="cannot patch torchvision") as caught:
            rf.patch()
    assert len(caught) == 1
    v2.Resize(9)(TENSOR)
    assert not runs
    PHOTO.resize((9, 9))
    runs.take()


def test_a_method_with_a_new_parameter_is_left_alone(monkeypatch):
    def resize(self, size, resample=None, box=None, reducing_gap=None, gamma=None):
        return gamma

    monkeypatch.setattr(Image.Image, "resize", resize)
    with pytest.warns(RuntimeWarning, match=r"cannot patch PIL's Image\.resize:"):
        rf.patch()
    assert Image.Image.resize is resize


def test_nothing_is_patched_on_import_and_nothing_is_imported_to_patch():
    script = """
import sys
import resizefast as rf
rf.patch()
assert not {"PIL", "torch"} & sys.modules.keys()
import resizefast.pil
from PIL import Image
assert Image.Image.resize._resizefast_original and Image.new("L", (9, 9)).reduce(3).size == (3, 3)
assert type(Image.__loader__).__module__ == type(Image.__spec__.loader).__module__ != "resizefast._patch.imports"
assert "torch" not in sys.modules
rf.unpatch()
assert not hasattr(Image.Image.resize, "_resizefast_original")

rf.patch()
import resizefast.transforms, torch
from torchvision.transforms import v2
from resizefast._engine import native
native.call = lambda *arguments: print("ran")
v2.Resize(4)(torch.zeros(3, 9, 9, dtype=torch.uint8))
"""
    assert run_python(script, PYTHONWARNINGS="error::RuntimeWarning") == "ran\n"
