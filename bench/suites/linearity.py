from functools import partial

from bench.cases import Call, Case, Setup, Suite
from bench.resize_cases import contenders
from bench.suites.scaling import JOBS

NAMES = {megapixels: f"resizefast-{megapixels}-MP" for megapixels in (1, 10, 100)}


def _repeat(call: Call, count: int) -> None:
    for _ in range(count):
        call()


def _build(setup: Setup) -> dict[str, Call]:
    calls: dict[str, Call] = {}
    for megapixels, name in NAMES.items():
        (call,) = contenders(JOBS[megapixels], setup, only=["resizefast-array"]).values()
        calls[name] = partial(_repeat, call, 100 // megapixels)
    return calls


RATIOS = {f"{megapixels} MP / 1 MP": (NAMES[megapixels], NAMES[1]) for megapixels in (10, 100)}

SUITE = Suite(
    "The same pixels in images of three sizes",
    [Case("100-MP", "100 megapixels in 100, 10 or 1 calls", _build, ours=list(NAMES.values()), ratios=RATIOS)],
    "Here the sizes take turns with each other, so a machine whose speed drifts cannot pass for a cost of size.",
    order=8,
)
