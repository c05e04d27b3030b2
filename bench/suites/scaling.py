from bench.cases import Suite
from bench.jobs import Job
from bench.libraries import LIBRARIES
from bench.resize_cases import resize_case

SHAPES = {1: (864, 1152), 3: (1500, 2000), 10: (2736, 3648), 30: (4740, 6320), 100: (8664, 11552)}
JOBS = {name: Job((height, width, 3), (height // 4, width // 4)) for name, (height, width) in SHAPES.items()}
ONLY = LIBRARIES.keys() - {"scikit-image", "torchvision-v1", "resizefast-HWC", "resizefast-CHW", "torchvision-CHW"}

SUITE = Suite(
    "From 1 to 100 megapixels",
    [resize_case(job, f"{megapixels} MP", only=ONLY) for megapixels, job in JOBS.items()],
    "Each side is reduced to a quarter. Planar tensors and the float routes, which need gigabytes here, sit out.",
    order=7,
)
