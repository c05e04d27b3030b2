"""How each library's pixels differ: from Pillow's, from torchvision's, from exact arithmetic, and to the eye."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from bench import reference
from bench.cases import built
from bench.jobs import Job
from bench.libraries import LIBRARIES
from bench.photos import Photo, Pixels
from bench.resize_cases import resize_case
from bench.results import Accuracy, Difference

STANDARDS = ("Pillow", "torchvision-HWC")
PATTERN_SIDE, PICTURE_SIDE = 1000, 128


def outputs(job: Job, pixels: Pixels, wants_peer: Callable[[str], bool]) -> dict[str, Any]:
    with built(resize_case(job, pixels=pixels), [], wants_peer) as (calls, _):
        return {name: LIBRARIES[name].read(call()) for name, call in calls.items()}


def accuracy(photos: list[Photo], wants_peer: Callable[[str], bool]) -> list[Accuracy]:
    """Over all the photos, each resized to 224x224."""
    rows = []
    for name in ("bilinear", "bicubic"):
        values: dict[str, list[Any]] = defaultdict(list)
        exact = []
        for photo in photos:
            # A large photo gives its top left: the error does not depend on size, and the float routes' time does.
            pixels = np.ascontiguousarray(photo.pixels[:700, :900])
            job = Job((pixels.shape[0], pixels.shape[1], 3), (224, 224), name)
            exact.append(reference.resize(pixels, job))
            for library, result in outputs(job, pixels, lambda peer: peer in STANDARDS or wants_peer(peer)).items():
                values[library].append(result)
        stacks = {library: np.array(each, np.float64) for library, each in values.items() if len(each) == len(photos)}
        for library, stack in stacks.items():
            error = np.abs(stack - np.array(exact))
            pillow, torchvision = (_difference(stack, stacks.get(standard)) for standard in STANDARDS)
            rows.append(
                Accuracy(
                    library=library,
                    filter=name,
                    from_pillow=pillow,
                    from_torchvision=torchvision,
                    rms_error=float(np.sqrt(np.mean(error**2))),
                    largest_error=float(error.max()),
                )
            )
    return rows


def _difference(values: Any, standard: Any) -> Difference | None:
    if standard is None:
        return None
    return Difference(share=float(np.mean(values != standard)), largest=float(np.abs(values - standard).max()))


def patterns() -> list[Pixels]:
    """A zone plate that reaches the highest frequency at its edge, and a circle two pixels thick."""
    axis = np.arange(PATTERN_SIDE) - (PATTERN_SIDE - 1) / 2
    radius = np.hypot(axis[:, None], axis)
    zone_plate = 127.5 + 127.5 * np.cos(np.pi * radius**2 / PATTERN_SIDE) * (radius < PATTERN_SIDE / 2)
    circle = 255 * (np.abs(radius - 0.4 * PATTERN_SIDE) > 1)
    return [np.rint(pattern).astype(np.uint8)[..., None] for pattern in (zone_plate, circle)]


def aliasing_png(wants_peer: Callable[[str], bool]) -> str:
    """Both patterns as each library reduces them, side by side, in base64."""
    job = Job((PATTERN_SIDE, PATTERN_SIDE, 1), (PICTURE_SIDE, PICTURE_SIDE))
    results = [outputs(job, pattern, wants_peer) for pattern in patterns()]
    names = [name for name in results[0] if name not in ("resizefast-HWC", "resizefast-CHW", "torchvision-CHW")]
    columns, width, height = 6, PICTURE_SIDE + 16, 2 * PICTURE_SIDE + 36
    sheet = Image.new("L", (min(columns, len(names)) * width, -(-len(names) // columns) * height), 255)
    for index, name in enumerate(names):
        left, top = index % columns * width + 8, index // columns * height
        ImageDraw.Draw(sheet).text((left, top + 8), name, fill=0, font_size=14)
        for row, pictures in enumerate(results):
            sheet.paste(Image.fromarray(pictures[name][..., 0]), (left, top + 30 + row * PICTURE_SIDE))
    file = io.BytesIO()
    sheet.save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()
