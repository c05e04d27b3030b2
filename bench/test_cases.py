"""The harness's cases under pytest-benchmark: `pytest bench -k core`."""

from typing import Any

import pytest

from bench import cases, photos

PHOTOS = photos.load(None)
CASES = cases.select(PHOTOS, quick=True)


@pytest.mark.parametrize(("name", "contender"), [(name, ours) for name, case in CASES.items() for ours in case.ours])
def test_speed(benchmark: Any, name: str, contender: str) -> None:
    benchmark.group = name
    with cases.built(CASES[name], PHOTOS, lambda peer: False) as (calls, absent):
        if contender not in calls:
            pytest.skip(absent.get(contender, "takes no part in this case"))
        benchmark(calls[contender])
