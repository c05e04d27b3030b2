from bench.cases import Suite
from bench.jobs import Job
from bench.resize_cases import resize_case

SIZES = [
    ((375, 500, 3), (224, 224)),
    ((720, 1280, 3), (360, 640)),
    ((1080, 1920, 3), (640, 640)),
    ((3024, 4032, 3), (224, 224)),
    ((480, 640, 3), (960, 1280)),
    ((1024, 1024, 1), (224, 224)),
]

SUITE = Suite(
    "Without antialiasing",
    [
        resize_case(
            Job(shape, size, antialias=False),
            only=("resizefast-array", "torchvision-HWC", "OpenCV"),
            ratios={"OpenCV / array": ("OpenCV", "resizefast-array")},
        )
        for shape, size in SIZES
    ],
    "Bilinear with antialias=False, the work that OpenCV's INTER_LINEAR does.",
    order=3,
)
