"""Resizes real photos with resizefast and with Pillow, and compares their time and their bytes.

Usage: python examples/demo.py [FOLDER]. The results go to FOLDER, by default demo-output.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import PIL
from PIL import Image

import resizefast as rf

ROUNDS = 25

# A photo inside scikit-image's wheel, the (height, width) to resize it to, and the filter.
JOBS = (
    ("astronaut.png", (224, 224), "bilinear"),
    ("chelsea.png", (224, 337), "bicubic"),
    ("coffee.png", (800, 1200), "bicubic"),
    ("rocket.jpg", (171, 256), "lanczos"),
    ("retina.jpg", (256, 256), "lanczos"),
    ("hubble_deep_field.jpg", (218, 250), "box"),
    ("camera.png", (200, 200), "bicubic"),
)


def photo_folder() -> Path:
    package = find_spec("skimage")
    if package is None or package.origin is None:
        sys.exit("the demo's photos come with scikit-image: pip install scikit-image")
    return Path(package.origin).parent / "data"


def median_milliseconds(*calls: Callable[[], object]) -> list[float]:
    """Time the calls in turn, so that a busy moment slows them all."""
    seconds = np.empty((ROUNDS, len(calls)))
    for turn, column in np.ndindex(seconds.shape):
        start = time.perf_counter()
        calls[column]()
        seconds[turn, column] = time.perf_counter() - start
    return (1000 * np.median(seconds, axis=0)).tolist()


def main(folder: Path) -> int:
    photos, info = photo_folder(), rf.info()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"resizefast {info['version']} on the {info['isa']} kernels, beside Pillow {PIL.__version__}; one thread\n")
    print(
        f"{'photo':<23}{'height x width':<23}{'filter':<9}{'Pillow':>10}{'resizefast':>12}{'gain':>7}  differing bytes"
    )
    all_differing = 0
    for name, (height, width), interpolation in JOBS:
        with Image.open(photos / name) as opened:
            photo = opened.copy()
        ours = partial(rf.resize, photo, (height, width), interpolation)
        pillows = partial(photo.resize, (width, height), Image.Resampling[interpolation.upper()])
        result = ours()
        result.save(folder / f"{Path(name).stem}-{height}x{width}-{interpolation}.png")
        differs = np.asarray(result) != np.asarray(pillows())
        all_differing += int(differs.sum())
        their_time, our_time = median_milliseconds(pillows, ours)
        sizes = f"{photo.height}x{photo.width} to {height}x{width}"
        print(
            f"{name:<23}{sizes:<23}{interpolation:<9}{their_time:>7.2f} ms{our_time:>9.2f} ms"
            f"{their_time / our_time:>6.1f}x  {differs.sum()} of {differs.size:,}"
        )
    print(f"\nThe results are in {folder}/")
    return 1 if all_differing else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output")))
