"""Turns a folder of photos into normalised batches with Ray Data.

python examples/ray_data.py PHOTOS --address auto
"""

import argparse
import os
from typing import Any

import numpy as np
import ray

import resizefast as rf

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def to_model_input(batch: dict[str, Any]) -> dict[str, Any]:
    # Ray gives photos of one size as one array, and mixed sizes as an array of arrays. A list takes both.
    images = list(batch["image"])
    pixels = rf.preprocess(images, 256, "bicubic", center_crop=224, mean=MEAN, std=STD, match="pillow")
    return {"pixels": pixels, "path": batch["path"]}


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn a folder of photos into normalised batches with Ray Data.")
    parser.add_argument("photos", help="a folder that every node can read")
    parser.add_argument("--address", default="auto", help="of a running Ray cluster (default: %(default)s)")
    arguments = parser.parse_args()

    ray.init(address=arguments.address)
    photos = ray.data.read_images(os.path.abspath(arguments.photos), mode="RGB", include_paths=True)
    for batch in photos.map_batches(to_model_input, batch_size=32).iter_batches(batch_size=32):
        # A model would take batch["pixels"] here.
        for path, pixels in zip(batch["path"], batch["pixels"], strict=True):
            print(f"{os.path.basename(path)}: {pixels.dtype} {pixels.shape}, mean {np.mean(pixels, dtype=float):.9f}")


if __name__ == "__main__":
    main()
