"""The photographs that every case runs on."""

import importlib.util
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from bench import BenchError

Pixels = NDArray[np.uint8]

MOST_PHOTOS = 8
SUFFIXES = {".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".ppm", ".pgm", ".tif", ".tiff", ".webp"}
SAMPLES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg")


@dataclass(frozen=True)
class Photo:
    name: str
    pixels: Pixels


def load(folder: Path | None) -> list[Photo]:
    """At most MOST_PHOTOS images spread evenly over `folder`, or scikit-image's samples without one."""
    if folder is None:
        spec = importlib.util.find_spec("skimage")
        if spec is None or spec.origin is None:
            raise BenchError("the sample photos come with scikit-image: install it, or pass --images DIR")
        return [_read(Path(spec.origin).parent / "data" / name, name) for name in SAMPLES]
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder: --images takes a folder of photos")
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.name[0] != "." and not p.is_dir())
    if not paths:
        raise BenchError(f"{folder} holds no image (looked for {', '.join(sorted(SUFFIXES))})")
    count = min(len(paths), MOST_PHOTOS)
    chosen = [paths[index * len(paths) // count] for index in range(count)]
    return [_read(path, path.relative_to(folder).as_posix()) for path in chosen]


def _read(path: Path, name: str) -> Photo:
    try:
        with Image.open(path) as opened:
            image = ImageOps.exif_transpose(opened)
            if image.mode in ("I", "F"):
                raise ValueError(f"mode {image.mode} has no 8-bit range")
            if image.mode.startswith("I;16"):  # convert() would saturate it to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            pixels = np.array(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BenchError(f"cannot read the image {path}: {error}. Repair it or move it out of the folder") from error
    return Photo("".join(letter if letter.isprintable() else "?" for letter in name), pixels)


def tiled(photos: list[Photo], height: int, width: int, channels: int, index: int = 0) -> Pixels:
    """A photo repeated or cut to HxWxC. It is never resampled, which would smooth it."""
    pixels = photos[(zlib.crc32(f"{height}x{width}".encode()) + index) % len(photos)].pixels[:height, :width]
    planes = [pixels[:, :, channel] if channel < 3 else pixels[::-1, ::-1, channel % 3] for channel in range(channels)]
    tile = np.stack(planes, axis=-1)
    rows = np.tile(tile, (1, -(-width // tile.shape[1]), 1))[:, :width]
    return np.ascontiguousarray(rows[np.arange(height) % len(rows)])
