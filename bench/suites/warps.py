import itertools
import math
import random
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from bench.cases import Call, Case, Setup, Suite

SIDE, ANGLE, BATCH = 512, 17.3, 32
ARRAY, PIL, TENSOR = "resizefast-array", "resizefast-pil", "resizefast-transforms"
ORDERS = {"nearest": 0, "bilinear": 1, "bicubic": 3}
UNLIKE = {"scikit-image": "returns float64 from a filter"}

_COS, _SIN = math.cos(math.radians(ANGLE)), math.sin(math.radians(ANGLE))
TURN = np.array([[_COS, -_SIN, SIDE / 2 * (1 - _COS + _SIN)], [_SIN, _COS, SIDE / 2 * (1 - _COS - _SIN)]])
TILT = np.array([[1.21, 0.27, -61.3], [0.03, 1.47, -33.1], [0.00007, 0.00083, 1]])


def _warp(matrix: Any, interpolation: str, setup: Setup) -> dict[str, Call]:
    import resizefast

    rf: Any = resizefast
    array = setup.photo(SIDE, SIDE)
    image, size, affine = Image.fromarray(array), (SIDE, SIDE), len(matrix) == 2
    method = Image.Transform.AFFINE if affine else Image.Transform.PERSPECTIVE
    data, resample = matrix.ravel().tolist()[:8], Image.Resampling[interpolation.upper()]
    calls: dict[str, Call] = {
        ARRAY: lambda: rf.warp(array, matrix, None, interpolation),
        PIL: lambda: rf.warp(image, matrix, None, interpolation),
        "Pillow": lambda: image.transform(size, method, data, resample),
    }
    # These two put a pixel's centre at a whole number.
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    centred = np.linalg.inv(half) @ (np.vstack([matrix, [0, 0, 1]]) if affine else matrix) @ half
    if setup.wants("OpenCV"):
        import cv2

        flags = (
            cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST, cv2.INTER_LINEAR, None, cv2.INTER_CUBIC)[ORDERS[interpolation]]
        )
        theirs, rows = (cv2.warpAffine, centred[:2]) if affine else (cv2.warpPerspective, centred)
        calls["OpenCV"] = lambda: theirs(array, rows, size, flags=flags)
    if setup.wants("scikit-image"):
        from skimage import transform

        calls["scikit-image"] = lambda: transform.warp(array, centred, order=ORDERS[interpolation], preserve_range=True)
    return calls


def _rotate_tensor(interpolation: str, setup: Setup) -> dict[str, Call]:
    import torch
    from torchvision.transforms import InterpolationMode
    from torchvision.transforms.v2 import functional as theirs

    from resizefast.transforms.v2 import functional as ours

    planes, mode = (
        torch.from_numpy(setup.photo(SIDE, SIDE)).permute(2, 0, 1).contiguous(),
        InterpolationMode(interpolation),
    )
    return {TENSOR: lambda: ours.rotate(planes, ANGLE, mode), "torchvision": lambda: theirs.rotate(planes, ANGLE, mode)}


def _rand_augment(whole: bool, setup: Setup) -> dict[str, Call]:
    import timm.data
    import torch

    import resizefast

    rf: Any = resizefast
    pipeline = timm.data.create_transform(
        224, is_training=True, auto_augment="rand-m9-mstd0.5-inc1", interpolation="bicubic"
    )
    if not whole:
        (pipeline,) = (step for step in pipeline.transforms if type(step).__name__ == "RandAugment")
    photos = [Image.fromarray(setup.photo(*((375, 500) if whole else (224, 224)), index=index)) for index in range(4)]

    def batch(context: Any) -> object:
        random.seed(0)
        np.random.seed(0)
        torch.default_generator.manual_seed(0)
        with context():
            return [pipeline(photo) for photo in itertools.islice(itertools.cycle(photos), BATCH)]

    return {"resizefast": partial(batch, rf.patch), "timm": partial(batch, nullcontext)}


SUITE = Suite(
    "Warps",
    [
        *(
            Case(
                f"{name}-{interpolation}",
                f"{SIDE}x{SIDE}x3 {title}, {interpolation}",
                partial(_warp, matrix, interpolation),
                ours=(ARRAY, PIL),
                same_bytes={PIL: "Pillow"},
                unlike=UNLIKE if interpolation != "nearest" else {},
            )
            for name, title, matrix in (("rotate", f"turned by {ANGLE}°", TURN), ("perspective", "tilted", TILT))
            for interpolation in ORDERS
        ),
        *(
            Case(
                f"tensor-{interpolation}",
                f"3x{SIDE}x{SIDE} tensor turned by {ANGLE}°, {interpolation}",
                partial(_rotate_tensor, interpolation),
                ours=(TENSOR,),
            )
            for interpolation in ("nearest", "bilinear")
        ),
        *(
            Case(
                name,
                f"{BATCH} images through {title}",
                partial(_rand_augment, whole),
                same_bytes={"resizefast": "timm"},
            )
            for name, title, whole in (
                ("randaugment", "timm's RandAugment at 224x224, under patch()", False),
                ("randaugment-pipeline", "timm's training pipeline with RandAugment, under patch()", True),
            )
        ),
    ],
    "OpenCV and scikit-image compute other bytes than Pillow: they round, blend the edge with the fill, and have other "
    "cubics.",
    order=40,
)
