"""The accelerated object, wherever the original could go; strict; explain."""

import copy
import pickle

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torchvision import models
from torchvision import transforms as v1
from torchvision.transforms import v2

import resizefast as rf
from tests.support.images import noise


def v1_pipeline():
    return v1.Compose([v1.RandomResizedCrop(24), v1.RandomHorizontalFlip(), v1.ToTensor(), v1.Normalize([0.4], [0.3])])


def v2_pipeline():
    return v2.Compose([v2.Resize(24), v2.ToImage(), v2.ToDtype(torch.float32, True), v2.Normalize([0.4], [0.3])])


@pytest.fixture
def pixels():
    return torch.from_numpy(noise(3, 40, 50))


@pytest.mark.parametrize("make", [v1_pipeline, v2_pipeline, models.ResNet18_Weights.DEFAULT.transforms])
def test_it_is_the_original_in_all_but_speed(compare, runs, photo, make):
    pipeline = make()
    attributes = dict(vars(pipeline))
    fused = rf.accelerate(pipeline)
    assert isinstance(fused, type(pipeline))
    assert (repr(fused), vars(pipeline)) == (repr(pipeline), attributes)
    pipeline(photo)
    assert not runs
    for again in (pickle.loads(pickle.dumps(fused)), copy.deepcopy(fused), copy.copy(fused), rf.accelerate(fused)):
        compare(pipeline, photo, fused=again)
        assert "across" in runs.take()
    assert vars(copy.copy(fused)) is not vars(pipeline)


def test_the_pickle_format_never_changes(compare, runs, photo):
    crop = v1.CenterCrop(8)
    theirs = pickle.dumps(crop, 0)[:-1]
    compare(crop, photo, fused=pickle.loads(b"cresizefast._fusion\nrestore\n(" + theirs + b"I01\ntR."))
    assert runs.take()
    assert pickle.dumps(rf.accelerate(crop), 0).count(b"resizefast") == 1


def test_edits_take_effect_through_either(compare, photo):
    pipeline = v1_pipeline()
    fused = rf.accelerate(pipeline)
    fused(photo)
    pipeline.transforms[0].size = (30, 31)
    assert fused(photo).shape == (3, 30, 31)
    fused.transforms[0].size = (12, 13)
    assert pipeline(photo).shape == (3, 12, 13)
    pipeline.transforms[3].mean[0] = 0.1
    compare(pipeline, photo, fused=fused)
    pipeline.transforms[3].std = torch.tensor([0.1, 0.2, 0.3])
    compare(pipeline, photo, fused=fused)
    pipeline.transforms[3].std.mul_(2)
    compare(pipeline, photo, fused=fused)
    pipeline.transforms = pipeline.transforms[:2]
    assert fused(photo).size == (13, 12)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_the_default_dtype_is_followed(compare, photo, dtype):
    compare(v1_pipeline(), photo)
    torch.set_default_dtype(dtype)
    try:
        compare(v1_pipeline(), photo)
    finally:
        torch.set_default_dtype(torch.float32)


def test_results_are_new_memory_and_crops_stay_views(photo, pixels):
    fused = rf.accelerate(v2_pipeline())
    first, second = fused(photo), fused(photo)
    assert first.data_ptr() != second.data_ptr()
    assert first.untyped_storage().resizable()
    assert rf.accelerate(v2.CenterCrop(10))(pixels).data_ptr() == v2.CenterCrop(10)(pixels).data_ptr()
    assert rf.accelerate(v2.RGB())(photo) is not photo


def test_subclasses_and_hooks_run_as_they_are(compare, photo):
    class Halving(v2.Resize):
        def transform(self, inpt, params):
            return inpt.reduce(2)

    pipeline, calls = v2_pipeline(), []
    pipeline.transforms[0] = Halving(9)
    pipeline.transforms[3].register_forward_hook(lambda step, inputs, output: calls.append(1) or output * 2)
    assert compare(pipeline, photo) == {"Halving", "Normalize"}
    assert len(calls) == 2


def test_an_accelerated_step_fuses_with_its_neighbours(compare, runs, photo):
    pipeline = v1_pipeline()
    nested = v1.Compose([rf.accelerate(v1.Compose(pipeline.transforms[:2])), *pipeline.transforms[2:]])
    compare(pipeline, photo, fused=rf.accelerate(nested))
    assert len(runs) == 1


@pytest.mark.filterwarnings("ignore")
def test_torch_records_the_original(runs, pixels):
    pipeline = torch.nn.Sequential(v2.Resize((9, 11)), v2.ConvertImageDtype(), v2.Normalize([0.4], [0.3]))
    fused, other = rf.accelerate(pipeline), 255 - pixels
    assert torch.equal(torch.jit.trace(lambda image: fused(image), pixels, check_trace=False)(other), pipeline(other))
    assert torch.equal(
        torch.compile(lambda image: fused(image), backend="eager", fullgraph=True)(other), pipeline(other)
    )
    assert torch.equal(torch.compile(fused, backend="eager", fullgraph=True)(other), pipeline(other))
    tail = rf.accelerate(v2.Compose([v2.CenterCrop(8), v2.ConvertImageDtype()]))
    assert torch.equal(torch.vmap(tail)(other[None])[0], other[:, 16:24, 21:29] * (1 / 255))
    scriptable = torch.nn.Sequential(v1.Resize([9, 11]), v1.ConvertImageDtype(torch.float32))
    assert torch.equal(torch.jit.script(rf.accelerate(scriptable))(other), scriptable(other))
    assert not runs


def test_no_kernel_writes_to_a_fake_tensor(runs, photo):
    fused = rf.accelerate(v1.Compose([v1.CenterCrop(8), v1.ToTensor()]))
    with FakeTensorMode(allow_non_fake_inputs=True):
        assert fused(photo).shape == (3, 8, 8)
    assert not runs


class Mine(v1.Resize):
    pass


class MyCompose(v1.Compose):
    pass


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([v1.ToTensor(), v2.Resize(9)], "Resize.*after the conversion to float"),
        ([v1.PILToTensor(), v1.RandomResizedCrop(9)], "RandomResizedCrop.*v1 resizes tensors in float32"),
        ([lambda image: image.convert("I").convert("I;16B"), v1.Resize(9)], "Resize.*mode I;16B"),
        ([lambda image: torch.zeros(3, 9, 9, dtype=torch.uint8, device="meta"), v2.Resize(5)], "Resize.*meta"),
        ([Mine(9)], "Mine.*subclass of Resize"),
        ([MyCompose([v1.Resize(9)])], "MyCompose.*subclass of Compose"),
    ],
)
def test_strict_names_a_resize_that_misses_the_kernels(photo, steps, words):
    rf.accelerate(v1.Compose(steps))(photo)
    fused = pickle.loads(pickle.dumps(rf.accelerate(v1.Compose([]), strict=True)))
    fused.transforms = steps
    for pipeline in (fused, rf.accelerate(v1.Compose([fused]))):
        with pytest.raises(RuntimeError, match=words):
            pipeline(photo)


def test_strict_allows_other_steps(photo):
    steps = [v1.Resize(30), v1.ColorJitter(0.3), v1.Pad(2, padding_mode="edge"), v1.Resize(20), v1.RandomRotation(9)]
    assert rf.accelerate(v1.Compose(steps), strict=True)(photo).height == 20


def test_what_cannot_be_accelerated_says_so():
    with pytest.warns(UserWarning, match="cannot look inside"):
        assert rf.accelerate(abs) is abs
    with pytest.raises(TypeError, match="cannot look inside"):
        rf.accelerate(abs, strict=True)
    for wrong in ([v1.Resize(9)], None, v1.Compose):
        with pytest.raises(TypeError, match="Compose of your steps"):
            rf.accelerate(wrong)
