import os
from functools import partial
from typing import Any

import numpy as np

from bench.cases import Call, Case, Setup, Suite

Size = tuple[int, int]

# No factor is exactly 3, at which OpenCV's filters only pick pixels.
FRACTIONAL = [((375, 500), (224, 224)), ((1080, 1920), (288, 512)), ((1080, 1920), (720, 1280))]
FRACTIONAL += [((3024, 4032), (480, 640))]
WHOLE = [((480, 640), (240, 320)), ((720, 1280), (360, 640)), ((1080, 1920), (270, 480))]
GROWING = [((375, 500), (480, 640))]
FILTERS = {
    "linear": ("INTER_LINEAR", FRACTIONAL + WHOLE + GROWING),
    "exact": ("INTER_LINEAR_EXACT", FRACTIONAL + WHOLE + GROWING),
    "area": ("INTER_AREA", FRACTIONAL),
    "cells": ("INTER_AREA", WHOLE),
    "lanczos4": ("INTER_LANCZOS4", FRACTIONAL + WHOLE + GROWING),
}
FRAMES = [(375, 500), (720, 1280), (1080, 1440), (1440, 2560), (3024, 4032)]
SIDE, GREY = 640, 114


def _resize(constant: str, source: Size, size: Size, channels: int, setup: Setup) -> dict[str, Call]:
    import cv2

    from resizefast.cv2 import resize

    pixels, dsize, kind = setup.photo(*source, channels).squeeze(), size[::-1], getattr(cv2, constant)
    return {
        "resizefast": lambda: resize(pixels, dsize, interpolation=kind),
        "OpenCV": lambda: cv2.resize(pixels, dsize, interpolation=kind),
    }


def _letterbox(source: Size, setup: Setup) -> dict[str, Call]:
    import cv2

    import resizefast as rf

    frame = setup.photo(*source)
    top, left, height, width = rf.letterbox_region(source, SIDE)
    borders = top, SIDE - top - height, left, SIDE - left - width

    def recipe() -> object:
        canvas = cv2.copyMakeBorder(cv2.resize(frame, (width, height)), *borders, cv2.BORDER_CONSTANT, value=[GREY] * 3)
        planes = np.ascontiguousarray(canvas[..., ::-1].transpose(2, 0, 1)).astype(np.float32)
        planes /= 255
        return planes

    options: Any = {"antialias": False, "match": "opencv", "letterbox": True, "fill": GREY}
    return {"resizefast": lambda: rf.preprocess(frame[..., ::-1], SIDE, **options), "OpenCV": recipe}


def _albumentations(detects: bool, setup: Setup) -> dict[str, Call]:
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it asks the network for its newest release
    import albumentations as A

    import resizefast as rf

    photo = setup.photo(375, 500)
    sizing = [A.LongestMaxSize(SIDE), A.PadIfNeeded(SIDE, SIDE)] if detects else [A.RandomResizedCrop((224, 224))]
    pipeline = A.Compose([*sizing, A.HorizontalFlip(), A.Normalize(), A.ToTensorV2()], seed=0)
    draws = pipeline.py_random.getstate()

    def batch(transform: Any) -> object:
        pipeline.set_random_state(pipeline.random_generator, pipeline.py_random)
        pipeline.py_random.setstate(draws)
        return [transform(image=photo)["image"] for _ in range(1 if detects else 16)]

    return {"resizefast": partial(batch, rf.accelerate(pipeline)), "albumentations": partial(batch, pipeline)}


SUITE = Suite(
    "OpenCV's bytes",
    [
        *(
            Case(
                "{}-{}x{}x{}-{}x{}".format(name, *source, channels, *size),
                "{}x{}x{} to {}x{}, {}".format(*source, channels, *size, constant),
                partial(_resize, constant, source, size, channels),
                slow=(source, size) != sizes[0] or channels == 1,
                same_bytes={"resizefast": "OpenCV"},
            )
            for name, (constant, sizes) in FILTERS.items()
            for source, size in sizes
            for channels in (3, 1)
        ),
        *(
            Case(
                "letterbox-{}x{}".format(*source),
                "YOLO's letterbox of a {}x{} frame to floats".format(*source),
                partial(_letterbox, source),
                slow=source != FRAMES[0],
                same_bytes={"resizefast": "OpenCV"},
            )
            for source in FRAMES
        ),
        *(
            Case(
                f"albumentations-{name}",
                f"albumentations' {title}, flip, Normalize and ToTensorV2",
                partial(_albumentations, name == "detection"),
                slow=True,
                same_bytes={"resizefast": "albumentations"},
            )
            for name, title in (("training", "random resized crop"), ("detection", "letterbox"))
        ),
    ],
    "rf.cv2.resize, preprocess with match='opencv', and accelerate.",
    order=45,
)
