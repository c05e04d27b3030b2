"""The fastest other ways from a JPEG file to a model's input. None of them gives the stock pipeline's pixels."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.cases import Call
from bench.recipes import MEAN, RECIPES, STD, over


def _random_window(draws: random.Random, height: int, width: int) -> tuple[int, int, int, int]:
    for _ in range(10):
        side, stretch = (height * width * draws.uniform(0.08, 1)) ** 0.5, (4 / 3) ** draws.uniform(-0.5, 0.5)
        rows, columns = round(side / stretch), round(side * stretch)
        if rows <= height and columns <= width:
            return draws.randint(0, height - rows), draws.randint(0, width - columns), rows, columns
    return 0, 0, height, width


def _by_hand(job: str, paths: list[Path]) -> Call:
    import cv2
    import simplejpeg

    gain = (1 / 255 / np.array(STD, np.float32))[:, None, None]
    offset = np.divide(MEAN, STD, dtype=np.float32)[:, None, None]

    def call() -> object:
        draws = random.Random(0)
        for path in paths:
            result: Any = simplejpeg.decode_jpeg(path.read_bytes())
            if job != "decode":
                height, width, _ = result.shape
                side = min(height, width) * 7 // 8
                middle = (height - side) // 2, (width - side) // 2, side, side
                top, left, rows, columns = _random_window(draws, height, width) if job == "train" else middle
                small = cv2.resize(result[top : top + rows, left : left + columns], (224, 224))
                result = np.array(cv2.split(small), np.float32)
                result *= gain
                result -= offset
        return result

    return call


def _torchvision(job: str, paths: list[Path]) -> Call:
    import torch
    from torchvision.io import ImageReadMode, decode_jpeg, read_file
    from torchvision.transforms import v2

    geometry = {"eval": [v2.Resize(256), v2.CenterCrop(224)], "train": RECIPES["train-v2"].make().transforms[1:3]}
    floats = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
    pipeline = v2.Compose([*geometry[job], *floats]) if job in geometry else lambda image: image
    return over(paths, lambda path: decode_jpeg(read_file(str(path)), ImageReadMode.RGB), pipeline)


def _dali(job: str, paths: list[Path]) -> Call:
    from nvidia.dali import Pipeline, fn

    in_this_thread = {"exec_async": False, "exec_pipelined": False, "prefetch_queue_depth": 1}
    pipeline = Pipeline(batch_size=len(paths), num_threads=1, device_id=None, seed=1, **in_this_thread)
    with pipeline:
        data, _ = fn.readers.file(files=[str(path) for path in paths])
        images = (fn.decoders.image_random_crop if job == "train" else fn.decoders.image)(data, device="cpu")
        if job != "decode":
            images = fn.crop_mirror_normalize(
                fn.resize(images, size=(224, 224)) if job == "train" else fn.resize(images, resize_shorter=256),
                crop=(224, 224),
                mirror=fn.random.coin_flip() if job == "train" else 0,
                mean=np.multiply(MEAN, 255).tolist(),
                std=np.multiply(STD, 255).tolist(),
            )
        pipeline.set_outputs(images)
    return pipeline.run


JOBS = ("decode", "eval", "train")
PEERS: dict[str, Callable[[str, list[Path]], Call]] = {
    "simplejpeg + OpenCV": _by_hand,
    "decode_jpeg + v2": _torchvision,
    "DALI": _dali,
}
