from bench.cases import Case, Suite
from bench.jobs import Job
from bench.photos import Photo
from bench.resize_cases import resize_case


def _cases(photos: list[Photo]) -> list[Case]:
    cases = []
    for number, photo in enumerate(photos, 1):
        height, width, _ = photo.pixels.shape
        job = Job((height, width, 3), (224, 224), "bicubic")
        cases.append(resize_case(job, f"{number}. {photo.name}", pixels=photo.pixels))
    return cases


SUITE = Suite("The photos at their own size", _cases, order=9)
