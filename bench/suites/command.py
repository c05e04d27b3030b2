"""The command, a plain Pillow script and vipsthumbnail, each from its start to its exit."""

import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench import BenchError
from bench.cases import Call, Case, Setup, Suite

SIZE, QUALITY, DIFFERENT_PHOTOS = 256, 95, 4
OURS, DRAFT, SCRIPT, VIPS = "resizefast", "resizefast-draft", "Pillow-script", "vipsthumbnail"
PILLOW_SCRIPT = f"""
import os, sys
from PIL import Image

target, *paths = sys.argv[1:]
for path in paths:
    with Image.open(path) as image:
        small = image.resize(({SIZE} * image.width // image.height, {SIZE}), Image.Resampling.LANCZOS)
    small.save(os.path.join(target, os.path.basename(path)), quality={QUALITY})
"""


def _contenders(height: int, width: int, files: int, setup: Setup) -> dict[str, Call]:
    import resizefast
    from resizefast._cli.pool import usable_cores

    source, results, jobs = setup.folder(), setup.folder(), usable_cores()
    names = [f"{index}.jpg" for index in range(files)]
    for index, name in enumerate(names):
        if index < DIFFERENT_PHOTOS:
            Image.fromarray(setup.photo(height, width, index=index)).save(source / name, quality=90)
        else:
            shutil.copy(source / names[index % DIFFERENT_PHOTOS], source / name)
    # The peers get their share of the files in advance, which spares them a pool.
    shares = [names[job::jobs] for job in range(min(jobs, files))]
    search_path = [str(Path(resizefast.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "VIPS_CONCURRENCY": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode, as Pillow does
    runs = itertools.count()

    def run(commands: Callable[[str], list[list[str]]]) -> object:
        target = results / str(next(runs))
        target.mkdir()
        processes = [
            subprocess.Popen(command, cwd=source, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            for command in commands(str(target))
        ]
        errors = b"".join(process.communicate()[1] for process in processes)
        if any(process.returncode for process in processes) or not set(names) <= set(os.listdir(target)):
            raise BenchError(f"a command did not resize every file: {errors.decode(errors='replace')}")
        return np.concatenate([np.fromfile(target / name, np.uint8) for name in names[:DIFFERENT_PHOTOS]])

    ours = [sys.executable, "-m", "resizefast", "--size", str(SIZE), "--jobs", str(jobs), "."]
    vips = [VIPS, "--size", f"x{SIZE}", "-o"]
    contenders: dict[str, Callable[[str], list[list[str]]]] = {
        OURS: lambda target: [[*ours, target]],
        DRAFT: lambda target: [[*ours, target, "--draft"]],
        SCRIPT: lambda target: [[sys.executable, "-c", PILLOW_SCRIPT, target, *share] for share in shares],
        VIPS: lambda target: [[*vips, f"{target}/%s.jpg[Q={QUALITY},subsample-mode=on]", *share] for share in shares],
    }
    if shutil.which(VIPS) is None:
        setup.absent[VIPS] = "not on the PATH; it comes with libvips (Debian: libvips-tools)"
        del contenders[VIPS]
    return {name: partial(run, commands) for name, commands in contenders.items()}


SUITE = Suite(
    "The command",
    [
        Case(
            name,
            f"{files} JPEGs of {height}x{width}",
            partial(_contenders, height, width, files),
            ours=(OURS, DRAFT),
            slow=True,
            same_bytes={OURS: SCRIPT},
            versus={VIPS: DRAFT},
            unlike={VIPS: "decodes large JPEGs at a reduced scale, so its pixels are not Pillow's"},
            ratios={"vipsthumbnail / resizefast": (VIPS, OURS)},
        )
        for name, height, width, files in (("small", 375, 500, 1000), ("12-megapixels", 3024, 4032, 24))
    ],
    f"Lanczos to a shorter side of {SIZE}, JPEG quality {QUALITY}, one process for each usable core, start-up "
    "included. The script opens, resizes and saves; the command's files equal its files byte for byte.",
)
