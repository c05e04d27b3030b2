"""The forms that arguments may take, and mistakes: each gets an error that names the cause and the way out."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import resizefast as rf
from tests.support.images import assert_same, noise

IMAGE = noise(30, 40, 3)


def flat(*shape):
    return np.broadcast_to(np.uint8(0), shape)


@pytest.mark.parametrize(
    "size", [9, [9], (9,), (9, 12), [9, 12], np.int16(9), np.array(9), np.array([9, 12]), (np.uint8(9), 12)]
)
def test_forms_of_size(size):
    assert rf.resize(IMAGE, size).shape == (9, 12, 3)


@pytest.mark.parametrize(("size", "max_size", "expected"), [(15, 100, (15, 20)), (15, 16, (12, 16)), (None, 8, (6, 8))])
def test_max_size(size, max_size, expected):
    assert rf.resize(IMAGE, size, max_size=max_size).shape[:2] == expected


@pytest.mark.parametrize("member", Image.Resampling)
def test_pillows_names_for_filters(member):
    assert_same(rf.resize(IMAGE, 9, member), rf.resize(IMAGE, 9, member.name.lower()))


def test_torchvisions_names_for_filters():
    for member in pytest.importorskip("torchvision.transforms").InterpolationMode:
        assert_same(rf.resize(IMAGE, 9, member), rf.resize(IMAGE, 9, member.value))


def test_antialias_none_is_false():
    assert_same(rf.resize(IMAGE, 9, antialias=None), rf.resize(IMAGE, 9, antialias=False))


def test_a_remembered_argument_does_not_admit_one_that_equals_it():
    rf.resize(IMAGE, 9, Image.Resampling.LANCZOS, antialias=True)
    for options in ({"interpolation": 1}, {"interpolation": Image.Resampling.LANCZOS, "antialias": 1}):
        with pytest.raises(TypeError):
            rf.resize(IMAGE, 9, **options)


MISTAKES = [
    ({"size": 0}, ValueError, "size holds 0"),
    ({"size": -3}, ValueError, "size holds -3"),
    ({"size": (9, 0)}, ValueError, "size holds 0"),
    ({"size": (1, 2, 3)}, ValueError, "has 3 values"),
    ({"size": ()}, ValueError, "has 0 values"),
    *(({"size": bad}, TypeError, "size holds.*pass") for bad in (10.5, np.nan, True, (9, True), (9.0, 9), "9", None)),
    *(({"size": big}, ValueError, "at most 1,048,576") for big in (2**31, (9, 2**32 + 5), (2**20 + 1, 9), 2**20)),
    ({"size": (9, 9), "max_size": 20}, ValueError, "drop max_size"),
    ({"max_size": 9}, ValueError, "must be above size=9"),
    ({"max_size": 20.0}, TypeError, "max_size holds 20.0"),
    *(({"interpolation": bad}, TypeError, "interpolation=.*bilinear.*lanczos") for bad in (1, True, None, ["box"])),
    ({"interpolation": "cubic"}, ValueError, "'cubic' is not known.*bicubic"),
    ({"interpolation": "box", "match": "torchvision"}, ValueError, "torchvision has no interpolation='box'"),
    ({"interpolation": "lanczos", "antialias": False}, ValueError, "antialias=False has no interpolation='lanczos'"),
    ({"interpolation": "mks2021", "match": "pillow-12.3"}, ValueError, "Pillow 12.3 has no interpolation='mks2021'"),
    ({"antialias": False, "match": "pillow"}, ValueError, "always antialiases"),
    ({"antialias": "no"}, TypeError, "antialias='no'; pass True or False"),
    ({"match": "skimage"}, ValueError, "has no interpolation='bilinear'; use one of nearest"),
    *(({"match": bad}, ValueError, "is not known; use") for bad in ("PIL", "pillow-9.5", "pillow-13.1", "pillow-12.7")),
    ({"match": ["pillow"]}, TypeError, "match=.*pass a name"),
    ({"layout": "NCHW"}, ValueError, "use 'HWC' or 'CHW'"),
    ({"alpha": True}, ValueError, "2 or 4 channels"),
    ({"alpha": 1}, TypeError, "alpha=1; pass True or False"),
    ({"threads": 0}, ValueError, "threads=0"),
    ({"threads": True}, TypeError, "threads holds True"),
    ({"out": []}, TypeError, "out is a list"),
    *(({"img": bad}, TypeError, "img is a.*pass a NumPy array") for bad in ([[1]], "a.png", Path("a.png"), None)),
    ({"img": IMAGE.astype("f8")}, TypeError, "img has dtype float64.*uint8, uint16, float32"),
    ({"img": IMAGE.astype(object), "interpolation": "nearest"}, TypeError, "img has dtype object"),
    ({"img": np.ma.masked_less(IMAGE, 9)}, TypeError, "mask would be lost"),
    ({"img": flat(3, 40, 50)}, ValueError, "pass layout='CHW'"),
    ({"img": flat(40)}, ValueError, r"shape \(40,\)"),
    ({"img": flat(0, 40, 3)}, ValueError, "empty: 0x40"),
    ({"img": flat(30, 0)}, ValueError, "empty: 30x0"),
    ({"img": flat(30, 40, 0)}, ValueError, "empty.*0 channels"),
    ({"img": Image.new("RGB", (0, 5))}, ValueError, "empty: 5x0"),
    ({"img": Image.new("F", (0, 5))}, ValueError, "empty: 5x0"),
    ({"img": Image.new("L", (2**20 + 1, 1))}, ValueError, "at most 1,048,576"),
    ({"img": Image.new("L", (5, 5)), "layout": "HWC"}, ValueError, "drop it for a PIL image"),
    ({"img": Image.new("L", (5, 5)), "out": IMAGE}, TypeError, "pass a PIL image"),
    *(
        ({"img": flat(*shape)}, ValueError, "at most 1,048,576")
        for shape in ((2**31, 5), (5, 2**32 + 5, 3), (5, 5, 2**31), (2**25, 2**31, 5, 3))
    ),
]


@pytest.mark.parametrize(("mistake", "error", "message"), MISTAKES)
def test_mistakes(mistake, error, message):
    with pytest.raises(error, match=message):
        rf.resize(**{"img": IMAGE, "size": 9, **mistake})


def test_a_wrong_out_is_refused_untouched(runs):
    source, read_only = IMAGE.copy(), noise(9, 12, 3)
    read_only.flags.writeable = False
    for out, message in [
        (noise(12, 9, 3), r"pass one of shape \(9, 12, 3\)"),
        (noise(9, 12, 3).view(np.int8), "and dtype uint8"),
        (read_only, "read-only"),
        (source[:9, :12], "overlaps"),
        (source[::-1, ::-1][:9, :12], "overlaps"),
        (np.lib.stride_tricks.as_strided(noise(200), (9, 12, 3), (3, 3, 1)), "share memory"),
    ]:
        with pytest.raises(ValueError, match=message):
            rf.resize(source, 9, out=out)
    assert not runs
