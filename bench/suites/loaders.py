from functools import partial

from bench.cases import Call, Case, Setup, Suite
from bench.recipes import OURS, RECIPES, STOCK
from bench.suites.files import WEB, save

FILES, BATCH, WORKERS = 1024, 32, 2


def _contenders(job: str, start_method: str, setup: Setup) -> dict[str, Call]:
    import torch
    from torch.utils.data import DataLoader
    from torchvision.datasets import ImageFolder

    import resizefast

    folder = setup.folder() / "class"
    folder.mkdir()
    save(setup, WEB._replace(files=FILES), folder)
    stock = ImageFolder(folder.parent, RECIPES[job].make())

    def epochs(dataset: object) -> Call:
        workers = {"num_workers": WORKERS, "multiprocessing_context": start_method, "persistent_workers": True}
        loader = DataLoader(dataset, BATCH, generator=torch.Generator().manual_seed(0), **workers)

        def epoch() -> object:
            for images, _ in loader:
                last = images
            return last

        return epoch

    return {OURS: epochs(resizefast.accelerate(stock)), STOCK: epochs(stock)}


SUITE = Suite(
    "A DataLoader's epoch",
    [
        Case(
            f"{job}-{method}",
            f"{RECIPES[job].title}; {method}",
            partial(_contenders, job, method),
            slow=True,
            same_bytes={OURS: STOCK},
        )
        for job in ("eval", "train", "trivial-augment")
        for method in ("fork", "spawn")
    ],
    f"rf.accelerate(ImageFolder) against ImageFolder, on {FILES} such files in batches of {BATCH}, with {WORKERS} "
    "persistent workers. Collating and the copy into shared memory are included, and are the same for both.",
    order=-1,
)
