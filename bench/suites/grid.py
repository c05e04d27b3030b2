from bench.cases import Suite
from bench.jobs import Job
from bench.resize_cases import resize_case

SIZES = [((n, n), (m, m)) for n in (256, 520, 712) for m in (32, 224, 320)] + [((438, 906), (196, 320))]

SUITE = Suite(
    "PyTorch's grid",
    [
        resize_case(Job((*source, channels), size, antialias=antialias))
        for antialias in (True, False)
        for channels in (3, 4)
        for source, size in SIZES
    ],
    "The sizes on which PyTorch tuned its own uint8 resize. HWC is channels last and CHW channels first.",
    order=2,
)
