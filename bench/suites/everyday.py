from bench.cases import Suite
from bench.jobs import Job
from bench.resize_cases import resize_case

SUITE = Suite(
    "Everyday work",
    [
        resize_case(Job((375, 500, 3), (256, 341)), "ImageNet landscape"),
        resize_case(Job((500, 375, 3), (341, 256)), "ImageNet portrait"),
        resize_case(Job((1080, 1920, 3), (720, 1280), "bicubic"), "1080p to 720p"),
        resize_case(Job((3024, 4032, 3), (768, 1024)), "12 megapixels"),
        resize_case(Job((480, 640, 3), (960, 1280)), "Enlargement"),
        resize_case(Job((480, 640, 1), (224, 224), "bicubic"), "Grey"),
        resize_case(Job((512, 512, 4), (200, 200), "lanczos", alpha=True), "RGBA"),
        resize_case(Job((360, 640, 3), (224, 224), frames=16), "Video"),
        resize_case(Job((32, 32, 3), (224, 224), "bicubic"), "CIFAR"),
        resize_case(Job((64, 64, 3), (32, 32)), "Icon"),
        resize_case(Job((8, 8, 3), (4, 4)), "Call overhead", ratios={"array / Pillow": ("resizefast-array", "Pillow")}),
    ],
    order=1,
)
