from bench.cases import Suite
from bench.jobs import Job
from bench.resize_cases import resize_case

JOBS = [
    Job((256, 256, 3), (32, 32)),
    Job((256, 256, 3), (224, 224)),
    Job((256, 256, 3), (320, 320)),
    Job((520, 520, 3), (224, 224)),
    Job((712, 712, 3), (224, 224)),
    Job((438, 906, 3), (196, 320)),
    Job((375, 500, 3), (224, 224)),
    Job((375, 500, 3), (256, 341), "bicubic"),
    Job((500, 281, 3), (224, 224), "bicubic"),
    Job((1080, 1920, 3), (360, 640)),
    Job((1080, 1920, 3), (224, 224), "bicubic"),
    Job((3024, 4032, 3), (384, 512), "lanczos"),
    Job((224, 224, 3), (896, 896), "bicubic"),
    Job((1024, 1024, 1), (224, 224)),
    Job((1080, 1920, 4), (540, 960)),
    Job((32, 32, 3), (64, 64)),
]

SUITE = Suite(
    "Core cases",
    [resize_case(job) for job in JOBS],
    "Antialiased resizes from icons to 12 megapixels. The headline chart is drawn from these.",
    order=0,
)
