"""accelerate() on albumentations' Compose, against the same pipeline unaccelerated."""

import copy
import pickle
import warnings

import albumentations as A
import cv2
import numpy as np
import pytest

import resizefast as rf
from resizefast._fusion import albumentations_edits, notes
from tests.dropins.support import outcome
from tests.support.cases import cases
from tests.support.images import noise

EXACT = {"interpolation": cv2.INTER_LINEAR_EXACT}  # served on every CPU
BOXES = {
    "bbox_params": A.BboxParams("albumentations", ["labels"], min_visibility=0.2),
    "keypoint_params": A.KeypointParams("xy"),
}


def sample(height=90, width=120, channels=(3,), mask="u1"):
    return {
        "image": noise(height, width, *channels),
        "mask": noise(height, width, seed=2).astype(mask),
        "bboxes": np.array([[0.1, 0.2, 0.6, 0.9], [0.5, 0.1, 0.95, 0.4]], "f4"),
        "labels": [3, 7],
        "keypoints": np.array([[width / 3, height / 2]], "f4"),
    }


def state(pipeline):
    steps = [(step.py_random.getstate(), step.random_generator.bit_generator.state) for step in (pipeline, *pipeline)]
    return steps, [repr(getattr(step, "params", None)) for step in pipeline]


def compare(pipeline, data, calls=4):
    """Return the reasons of the steps that did not fuse, and the last outcome."""
    fused, heard = rf.accelerate(copy.deepcopy(pipeline)), []
    listening = notes.heard.set(heard)
    try:
        for _ in range(calls):
            expected = outcome(pipeline, **copy.deepcopy(data))
            assert outcome(fused, **copy.deepcopy(data)) == expected
            assert state(fused) == state(pipeline)
    finally:
        notes.heard.reset(listening)
    return {name: reason for name, reason in heard if reason != notes.FUSED}, expected[0]


def training(**options):
    steps = [A.RandomResizedCrop((48, 40), **EXACT), A.HorizontalFlip(), A.Normalize(), A.ToTensorV2()]
    return A.Compose(steps, seed=1, **options)


def letterbox(**options):
    pad = A.PadIfNeeded(64, 64, fill=114, fill_mask=255)
    return A.Compose([A.LongestMaxSize(64, **EXACT), pad, A.VerticalFlip(), A.Normalize(), A.ToTensorV2()], **options)


def evaluation(**options):
    steps = [A.SmallestMaxSize(50, **EXACT), A.CenterCrop(44, 44), A.Normalize(0.5, 0.25), A.ToTensorV2()]
    return A.Compose(steps, **options)


@pytest.mark.parametrize("make", [training, letterbox, evaluation])
def test_the_usual_pipelines_take_one_pass_for_the_image_and_one_for_the_mask(isa, runs, make):
    compare(make(**BOXES), sample(), 1)  # for the probes
    runs.clear()
    unfused, result = compare(make(**BOXES), sample(), 5)
    assert (unfused, type(result)) == ({}, dict)
    assert (len(runs), runs.count_of("pairs"), runs.count_of("convert")) == (10, 5, 5)


def test_normalize_needs_no_look_up(isa):
    rf.accelerate(training())(image=noise(90, 120, 3))
    assert {table.uses_formula for table in albumentations_edits._tables.values() if table.channels == 3} == {
        isa != "scalar"
    }


def random_step(random, depth=0):
    def side():
        return int(random.integers(8, 90))

    def pick(*choices):
        return choices[random.integers(len(choices))]

    how = {"interpolation": pick(0, 1, 1, 2, 3, 4, 5, 6), "mask_interpolation": pick(0, 0, 1, 6)}
    area = {**how, "area_for_downscale": pick(None, "image", "image_mask")}
    fill = {"fill": pick(0, 114, (1, 2, 3), 0.5, 300), "fill_mask": pick(0, 255), "border_mode": pick(0, 0, 0, 4)}
    p = pick(0.5, 1, 1)
    makers = [
        lambda: A.Resize(side(), side(), **area, p=p),
        lambda: pick(A.LongestMaxSize, A.SmallestMaxSize)([side(), side()], **area, p=p),
        lambda: A.RandomScale(0.6, **area, p=p),
        lambda: A.RandomResizedCrop((side(), side()), **area, p=p),
        lambda: A.RandomSizedCrop((5, 8), (side(), side()), **area, p=p),
        lambda: A.RandomSizedBBoxSafeCrop(side(), side(), **how, p=p),
        lambda: pick(A.RandomCrop, A.CenterCrop)(side(), side(), pick(True, True, False), **fill, p=p),
        lambda: A.Crop(2, 3, side(), side(), True, **fill, p=p),
        lambda: pick(A.RandomCropFromBorders, A.BBoxSafeRandomCrop, A.NoOp)(p=p),
        lambda: A.Pad(pick(3, (1, 2), (0, 1, 2, 3)), **fill, p=p),
        lambda: A.PadIfNeeded(side(), side(), position=pick("center", "random"), **fill, p=p),
        lambda: pick(A.HorizontalFlip, A.VerticalFlip)(p=p),
        lambda: A.Normalize(*pick((), (0.5, 0.2)), normalization=pick("standard", "standard", "min_max"), p=p),
        lambda: pick(A.RandomBrightnessContrast, A.Transpose, A.CoarseDropout)(p=0.5),
    ]
    if depth < 2 and random.integers(8) == 0:
        steps = [random_step(random, depth + 1) for _ in range(2)]
        return pick(A.OneOf, A.Sequential, A.SomeOf, A.RandomOrder, A.Compose)(steps, p=p)
    return pick(*makers)()


def test_random_pipelines(runs):
    results = []
    for random, (height, width), _, arrange in cases("albumentations"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            steps = [random_step(random) for _ in range(random.integers(1, 6))] + [A.ToTensorV2()] * random.integers(2)
            pipeline = A.Compose(steps, **BOXES, additional_targets={"other": "image"}, seed=int(random.integers(99)))
        channels = [(3,), (3,), (3,), (), (1,), (4,), (6,)][random.integers(7)]
        data = sample(height % 99 + 12, width % 99 + 12, channels, random.choice(("u1", "u1", "i4", "i8", "f4")))
        data["other"] = arrange(np.atleast_3d(data["image"])[::-1])
        results.append(compare(pipeline, data, 2)[1])
    assert sum(type(result) is dict for result in results) > len(results) / 2
    assert {"pairs", "convert", "shuffle"} <= runs.take()


def test_a_step_that_does_not_apply_leaves_the_rest_fused(runs):
    pipeline = A.Compose([A.Resize(20, 20, cv2.INTER_NEAREST), A.Blur(p=1e-9), A.Normalize()], save_applied_params=True)
    compare(pipeline, {"image": noise(30, 40, 3)}, 1)
    runs.clear()
    assert compare(pipeline, {"image": noise(30, 40, 3)}, 1)[0] == {}
    assert len(runs) == 1


class Mine(A.Resize):
    def get_params_dependent_on_data(self, params, data):
        return {"sum": int(data["image"].sum())}


@pytest.mark.filterwarnings("ignore:Using lambda")
def test_own_code_gets_real_pixels_and_other_inputs_behave_as_before():
    steps = [A.HorizontalFlip(p=1), Mine(9, 9), A.VerticalFlip(), A.Lambda(image=lambda image, **_: image + 1)]
    assert set(compare(A.Compose(steps), {"image": noise(30, 40, 3)})[0]) == {"Mine", "Lambda"}
    for data in (
        {"images": noise(2, 30, 40, 3), "masks": [noise(30, 40)] * 2},
        {"image": noise(30, 40, 3).astype("f4"), "mask": None, "name": "kept"},
        {"image": noise(30, 40, 3), "mask": noise(9, 9)},
        {"image": noise(30, 40, 3), "force_apply": True},
        {"image": "photo.jpg"},
        {},
    ):
        compare(training(p=0.7), data)
    assert outcome(rf.accelerate(training()), noise(9, 9)) == outcome(training(), noise(9, 9))


def test_it_is_a_compose_that_shares_pickles_and_serialises():
    pipeline = training(strict=True)
    fused = rf.accelerate(pipeline)
    assert isinstance(fused, A.Compose)
    assert (fused.transforms, repr(fused), A.to_dict(fused)) == (
        pipeline.transforms,
        repr(pipeline),
        A.to_dict(pipeline),
    )
    assert A.core.serialization.SERIALIZABLE_REGISTRY["Compose"] is A.Compose
    fused.transforms = [A.Resize(5, 5, cv2.INTER_CUBIC)]
    assert pipeline(image=noise(9, 9)).keys() == {"image"}
    for twin in (pickle.loads(pickle.dumps(fused)), copy.copy(fused), copy.deepcopy(fused)):
        assert type(twin) is type(fused)
        assert twin(image=noise(9, 9))["image"].shape == (5, 5)


@pytest.mark.parametrize(("step", "words"), [(A.Resize(5, 5, cv2.INTER_CUBIC), "Resize.*IPP"), (Mine(5, 5), "Mine")])
def test_strict_names_a_resize_that_misses_the_kernels(step, words):
    fused = pickle.loads(pickle.dumps(rf.accelerate(A.Compose([]), strict=True)))
    fused.transforms = [step]
    with pytest.raises(RuntimeError, match=words):
        fused(image=noise(9, 9))


def test_the_steps_of_another_release_are_probed(monkeypatch, fresh_probes):
    monkeypatch.setattr(A, "__version__", "9.0")
    assert compare(letterbox(**BOXES), sample())[0] == {}
    monkeypatch.setattr(A.augmentations.geometric.flip, "hflip", np.flipud)
    pipeline = A.Compose([A.HorizontalFlip(p=1)])
    with pytest.warns(RuntimeWarning, match="cannot reproduce.*9.0 for HorizontalFlip"):
        rf.accelerate(pipeline)(image=noise(9, 9))
    assert set(compare(pipeline, {"image": noise(9, 9)})[0]) == {"HorizontalFlip"}
