from bench.cases import Suite
from bench.jobs import Job
from bench.resize_cases import resize_case

SIZES = [
    ((375, 500, 1), (224, 224)),
    ((1024, 2048, 1), (512, 1024)),
    ((128, 128, 1), (512, 512)),
    ((1080, 1920, 3), (360, 640)),
    ((224, 224, 3), (500, 500)),
]
RATIOS = {
    "Pillow / PIL": ("Pillow", "resizefast-PIL"),
    "OpenCV / array": ("OpenCV", "resizefast-array"),
}

SUITE = Suite(
    "Nearest neighbour",
    [resize_case(Job(shape, size, "nearest"), ratios=RATIOS) for shape, size in SIZES],
    "Masks and label images. Every library's rule counts as the same work, though they pick different pixels.",
    order=4,
)
