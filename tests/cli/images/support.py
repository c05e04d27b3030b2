"""One file through a worker, in this process."""

import io
from pathlib import Path

from PIL import Image

from resizefast._cli.arguments import parse
from resizefast._cli.formats import FORMATS, renamed
from resizefast._cli.images.convert import missing_codec
from resizefast._cli.job import Job, Status, Task
from resizefast._cli.worker import resize_batch

LANCZOS, NEAREST = Image.Resampling.LANCZOS, Image.Resampling.NEAREST
SIZE = (32, 24)  # Pillow's order; what --size 24 makes of `noise`
EXACT = ("--interpolation", "nearest")
WRITABLE = [name for name, known in FORMATS.items() if not missing_codec(known)]


def attempt(path, *flags):
    options = parse(["source", "target", "--size", "24", *flags])
    task = Task(str(path), path.name, renamed(path.name, options.settings.format))
    (outcome,) = resize_batch(Job(options.settings, options.max_pixels, str(path.parent)), [task])
    assert bool(outcome.work) == (outcome.status is Status.RESIZED)
    return outcome, outcome.work and Path(outcome.work.staged)


def result_of(path, *flags, warning=None):
    outcome, result = attempt(path, *flags)
    assert outcome.status is Status.RESIZED, outcome
    if warning is None:
        assert outcome.messages == ()
    else:
        assert warning in " ".join(outcome.messages)
    return result


def resized(path, *flags, warning=None):
    return read(result_of(path, *flags, warning=warning))


def failure(path, *flags):
    outcome, _ = attempt(path, *flags)
    assert outcome.status is Status.FAILED
    return outcome.messages[0]


def read(path):
    return Image.open(io.BytesIO(path.read_bytes()))


def encoded(image, format_name, **options):
    file = io.BytesIO()
    image.save(file, format_name, **options)
    return file.getvalue()


def through(image, format_name, **options):
    return Image.open(io.BytesIO(encoded(image, format_name, **options)))


def assert_same(image, expected):
    assert (image.mode, image.size) == (expected.mode, expected.size)
    assert image.tobytes() == expected.tobytes()
