"""Holds the decoder to its promises about Pillow, on damaged files.

python -m tests.fuzz.differential SECONDS SEED [FOLDER]     the folder's files come first
"""

import io
import random
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from tests.fuzz import files, ours


def random_crop(rng, height, width):
    top, left = rng.randrange(height), rng.randrange(width)
    return top, left, rng.randint(1, height - top), rng.randint(1, width - left)


def compare(rng, file):
    """Return what became of the file."""
    jpeg = ours.opened(file)
    if not jpeg:
        return "refused"
    with warnings.catch_warnings():
        warnings.simplefilter("error" if jpeg.plain_header else "ignore")
        try:
            image = Image.open(io.BytesIO(file))
        except Exception:
            assert not jpeg.plain_header
            return "bad metadata"
    assert image.format == "JPEG" or not jpeg.plain_header
    assert (image.size, image.mode) == ((jpeg.width, jpeg.height), "L" if jpeg.channels == 1 else "RGB")
    expected = np.asarray(image.convert("RGB"))
    whole = ours.decode(file)
    assert whole is None or np.array_equal(whole, expected)
    for _ in range(2):
        top, left, height, width = crop = random_crop(rng, jpeg.height, jpeg.width)
        part = ours.decode(file, crop)
        assert (
            whole is None if part is None else np.array_equal(part, expected[top : top + height, left : left + width])
        )
    return "doubted" if whole is None else "decoded" if jpeg.plain_header else "decoded, with a header for Pillow"


def damaged_files(rng):
    while True:
        file = files.sound(rng, rng.choice((20, 20, 70, 160)))
        yield from (files.damaged(rng, file) for _ in range(40))


def main(seconds, seed, folder=None):
    rng, outcomes, deadline = random.Random(seed), Counter(), time.monotonic() + float(seconds)
    given, made = sorted(Path(folder).iterdir()) if folder else [], damaged_files(rng)
    while given or time.monotonic() < deadline:
        file = given.pop().read_bytes() if given else next(made)
        try:
            outcomes[compare(rng, file)] += 1
        except Exception:
            Path("build/differential-failure.jpg").write_bytes(file)
            print("the file is build/differential-failure.jpg")
            raise
    print(f"Pillow {Image.__version__}:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
