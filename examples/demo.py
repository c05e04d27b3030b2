"""Takes real JPEG files to a model's input in three ways, and compares their time and their values.

Usage: python examples/demo.py [FOLDER]. The pictures that the model would see go to FOLDER, by default demo-output.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import simplejpeg
from PIL import Image

import resizefast as rf

ROUNDS, SHORTER_SIDE, CROP = 25, 256, 224
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PHOTOS = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "hubble_deep_field.jpg", "retina.jpg")


def ours(path: Path) -> Any:
    return rf.preprocess(path, SHORTER_SIDE, center_crop=CROP, mean=MEAN, std=STD)


def scaled(width: int, height: int) -> tuple[int, int]:
    return width * SHORTER_SIDE // min(width, height), height * SHORTER_SIDE // min(width, height)


def cropped_and_normalised(pixels: Any) -> Any:
    top, left = (round((side - CROP) / 2) for side in pixels.shape[:2])
    planes = pixels[top : top + CROP, left : left + CROP].transpose(2, 0, 1).astype(np.float32, order="C")
    planes /= 255
    planes -= np.array(MEAN, np.float32)[:, None, None]
    planes /= np.array(STD, np.float32)[:, None, None]
    return planes


def by_pillow(path: Path) -> Any:
    """What torchvision's Resize, CenterCrop, ToTensor and Normalize compute."""
    with Image.open(path) as opened:
        photo = opened.convert("RGB")
    return cropped_and_normalised(np.asarray(photo.resize(scaled(*photo.size), Image.Resampling.BILINEAR)))


def by_opencv(path: Path) -> Any:
    pixels = simplejpeg.decode_jpeg(path.read_bytes())
    return cropped_and_normalised(cv2.resize(pixels, scaled(pixels.shape[1], pixels.shape[0])))


def jpeg_files(folder: Path) -> list[Path]:
    """The photos inside scikit-image's wheel. Those that it has as PNG are saved as JPEG."""
    package = find_spec("skimage")
    if package is None or package.origin is None:
        sys.exit("the demo's photos come with scikit-image: pip install scikit-image")
    paths = [Path(package.origin).parent / "data" / name for name in PHOTOS]
    for index, path in enumerate(paths):
        if path.suffix == ".png":
            paths[index] = folder / f"{path.stem}.jpg"
            with Image.open(path) as photo:
                photo.save(paths[index], quality=90)
    return paths


def median_milliseconds(*calls: Callable[[], object]) -> list[float]:
    """Time the calls in turn, so that a busy moment slows them all."""
    seconds = np.empty((ROUNDS, len(calls)))
    for turn, column in np.ndindex(seconds.shape):
        start = time.perf_counter()
        calls[column]()
        seconds[turn, column] = time.perf_counter() - start
    return (1000 * np.median(seconds, axis=0)).tolist()


def main(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    print(f"From a JPEG file to a normalised {CROP}x{CROP} crop, on one thread and the {rf.info()['isa']} kernels.")
    print("A percentage is the share of values that differ from Pillow's.\n")
    print(f"{'photo':<22}{'Pillow':>9}{'simplejpeg + OpenCV':>28}{'resizefast':>28}")
    is_exact = True
    for path in jpeg_files(folder):
        pillows_time, *times = median_milliseconds(*(partial(way, path) for way in (by_pillow, by_opencv, ours)))
        shares = [np.mean(way(path) != by_pillow(path)) for way in (by_opencv, ours)]
        cells = (f"{ms:.2f} ms {pillows_time / ms:4.1f}x {share:4.0%}" for ms, share in zip(times, shares, strict=True))
        print(f"{path.name:<22}{pillows_time:6.2f} ms" + "".join(cell.rjust(28) for cell in cells))
        is_exact &= not shares[-1]
        seen = rf.preprocess(path, SHORTER_SIDE, center_crop=CROP, dtype="uint8", out_layout="HWC")
        Image.fromarray(seen).save(folder / f"{path.stem}-{CROP}.png")
    print(f"\nresizefast's values are {'all' if is_exact else 'NOT'} Pillow's. The crops are in {folder}/")
    print("To compare with torchvision's decode_jpeg and DALI too: make bench ARGS='--cases files'")
    return 0 if is_exact else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output")))
