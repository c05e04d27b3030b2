from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from bench import decoders
from bench.cases import Call, Case, Setup, Suite
from bench.recipes import OURS, RECIPES, STOCK, load_by_pillow, over


class Corpus(NamedTuple):
    title: str
    files: int
    size: tuple[int, int]
    quality: int
    progressive: bool = False


WEB = Corpus("", 16, (375, 500), 90)
OTHERS = {
    "camera": Corpus(", 12 megapixels", 2, (3024, 4032), 92),
    "progressive": Corpus(", progressive JPEG", 16, (375, 500), 90, True),
}


def save(setup: Setup, corpus: Corpus, folder: Path) -> list[Path]:
    paths = [folder / f"{index}.jpg" for index in range(corpus.files)]
    for index, path in enumerate(paths):
        photo = Image.fromarray(setup.photo(*corpus.size, index=index))
        photo.save(path, quality=corpus.quality, progressive=corpus.progressive)
    return paths


def _same(image: Any) -> Any:
    return image


def _contenders(job: str, corpus: Corpus, setup: Setup) -> dict[str, Call]:
    import resizefast

    rf: Any = resizefast
    paths = save(setup, corpus, setup.folder())
    stock = RECIPES[job].make() if job in RECIPES else _same
    calls = {
        OURS: over(paths, rf.open, rf.accelerate(stock)) if job in RECIPES else over(paths, rf.decode, _same),
        STOCK: over(paths, load_by_pillow, stock),
    }
    for name, peer in decoders.PEERS.items():
        if job in decoders.JOBS and setup.wants(name):
            try:
                calls[name] = peer(job, paths)
            except ImportError as error:
                setup.absent[name] = str(error)
    return calls


def _case(job: str, corpus: Corpus, name: str) -> Case:
    return Case(
        name,
        (RECIPES[job].title if job in RECIPES else "Decoding alone") + corpus.title,
        partial(_contenders, job, corpus),
        slow=corpus is not WEB or job not in decoders.JOBS,
        same_bytes={OURS: STOCK},
        unlike=dict.fromkeys(decoders.PEERS, "other pixels") if job in RECIPES else {},
    )


SUITE = Suite(
    "From the file to the tensor",
    [
        *(_case(job, WEB, job) for job in ("decode", *RECIPES)),
        *(_case(job, corpus, f"{name}-{job}") for name, corpus in OTHERS.items() for job in ("eval", "train")),
    ],
    "rf.open and rf.accelerate against the stock code: Pillow's loader and the pipeline as it was, from one seed. A "
    f"call is {WEB.files} JPEG files of 375x500 (quality {WEB.quality}, 4:2:0, in the page cache), or two of 12 "
    "megapixels. simplejpeg is libjpeg-turbo, and OpenCV does not antialias. DALI runs its CPU operators.",
    order=-1,
)
