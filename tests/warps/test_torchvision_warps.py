"""The warping functionals against the installed torchvision."""

import random

import pytest
import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode
from torchvision.transforms import functional as v1
from torchvision.transforms.v2 import functional as v2

from resizefast._conventions import warps as warp
from resizefast._declined import Declined
from resizefast._dropins import torchvision_warps as _warps
from resizefast._peers import torchvision_warps
from tests.support import images

NEAREST, BILINEAR, BICUBIC = InterpolationMode.NEAREST, InterpolationMode.BILINEAR, InterpolationMode.BICUBIC
FUNCTIONALS = [(version, name) for version in ("v1", "v2") for name in ("rotate", "affine", "perspective")]


def noise(*shape):
    return torch.from_numpy(images.noise(*shape))


def draw_geometry(draw, name, height, width):
    center = draw.choice([None, [draw.uniform(0, width), draw.randrange(height)]])
    if name == "rotate":
        return {"angle": draw.uniform(-400, 400), "expand": draw.random() < 0.5, "center": center}
    if name == "affine":
        return {
            "angle": draw.choice([0, 90, draw.uniform(-180, 180), draw.uniform(-30, 30)]),
            "translate": [draw.randint(-9, 9), draw.choice([0.5, draw.uniform(-9, 9)])],
            "scale": draw.choice([1, 2.0, draw.uniform(0.6, 1.6)]),
            "shear": draw.choice([0, [5.0], [draw.uniform(-20, 20), draw.uniform(-20, 20)]]),
            "center": center,
        }
    corners = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
    moved = [[x + draw.randint(0, width // 4), y + draw.randint(0, height // 4)] for x, y in corners]
    return {"startpoints": corners, "endpoints": moved}


def both(version, name, image, **options):
    ours = getattr(_warps, f"{version}_{name}")(image, **options)
    assert ours is not None, "left to torchvision"
    return ours, getattr(v1 if version == "v1" else v2, name)(image, **options)


@pytest.mark.parametrize(("version", "name"), FUNCTIONALS)
@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA"])
def test_pil_images_are_exact(runs, version, name, mode):
    image, draw = Image.fromarray(noise(45, 70, 4).numpy()).convert(mode), random.Random(0)
    for interpolation in (NEAREST, BILINEAR, BICUBIC, 2) * 3:
        fill, geometry = (
            draw.choice([None, 7, [200.0], list(range(90, 90 + len(mode)))]),
            draw_geometry(draw, name, 45, 70),
        )
        ours, theirs = both(version, name, image, interpolation=interpolation, fill=fill, **geometry)
        runs.take()
        assert (ours.mode, ours.size, ours.tobytes()) == (theirs.mode, theirs.size, theirs.tobytes())


@pytest.mark.parametrize(("version", "name"), FUNCTIONALS)
@pytest.mark.parametrize("interpolation", [NEAREST, BILINEAR])
def test_tensors_are_within_the_promise(isa, runs, photo, version, name, interpolation):
    draw = random.Random(0)
    interleaved = torch.from_numpy(photo).permute(2, 0, 1)
    large = [interleaved, interleaved[:, 100:324, 200:424], noise(3, 375, 500), noise(2, 5, 33, 47), noise(1, 40, 900)]
    for image in large + [noise(3, draw.randint(9, 40), draw.randint(9, 90)) for _ in range(12)]:
        fill = draw.choice([None, [0], [127.5], [255.0 - 40 * c for c in range(image.shape[-3])]])
        geometry = draw_geometry(draw, name, *image.shape[-2:])
        ours, theirs = both(version, name, image, interpolation=interpolation, fill=fill, **geometry)
        runs.take()
        assert (ours.shape, ours.dtype, ours.stride()) == (theirs.shape, theirs.dtype, theirs.stride())
        difference = (ours.int() - theirs.int()).abs()
        if interpolation is BILINEAR:
            assert difference.max() <= 1
            assert difference.count_nonzero() <= difference.numel() / 10_000
        else:
            assert difference.any(-3).float().mean() <= 1 / 100_000


@pytest.mark.parametrize("name", ["rotate", "affine", "perspective"])
@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int16, torch.int64, torch.float32])
def test_masks_keep_their_type_and_labels(runs, name, dtype):
    geometry = draw_geometry(random.Random(1), name, 30, 40)
    for shape in ((30, 40), (2, 30, 40)):
        mask = tv_tensors.Mask((noise(*shape) % 3).to(dtype))
        ours, theirs = both("v2", name, mask, interpolation=BILINEAR, fill=1, **geometry)
        runs.take()
        assert (type(ours), ours.dtype) == (tv_tensors.Mask, dtype)
        assert torch.equal(ours, theirs)


def test_labels_past_float32_survive():
    turned = _warps.v2_rotate(tv_tensors.Mask(torch.full((20, 20), 2**24 + 1)), 30)
    assert turned.unique().tolist() == [0, 2**24 + 1]


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (noise(3, 20, 20).float(), {"interpolation": BILINEAR}),
        (noise(3, 20, 20).double(), {}),
        (noise(3, 20, 20).float().requires_grad_(), {}),
        (noise(3, 20, 20), {"interpolation": BICUBIC}),
        (noise(3, 20, 20), {"fill": [1, 2]}),
        (noise(3, 20, 20), {"fill": 300}),
        (noise(3, 20, 20), {"angle": 90}),
        (noise(3, 20, 20), {"angle": float("nan")}),
        (noise(20, 20), {}),
        (noise(0, 3, 20, 20), {}),
        (noise(3, 20, 20).numpy(), {}),
        (tv_tensors.BoundingBoxes([[0, 0, 1, 1]], format="XYXY", canvas_size=(8, 8)), {}),
    ],
)
def test_the_rest_is_left_to_torchvision(image, options):
    with pytest.raises(Declined):
        _warps.v2_rotate(image, **{"angle": 30, **options})


def test_the_probe_accepts_exactly_one_grid():
    assert [torchvision_warps._agrees(flags) for flags in (0, warp.FUSED)].count(True) == 1
