"""Checks and times one case."""

import traceback
from collections.abc import Callable
from functools import partial

from bench.cases import Call, Case, built
from bench.jobs import differing_values
from bench.photos import Photo
from bench.results import CaseResult, Timing
from bench.timing import race, turn


def measure(
    name: str, case: Case, photos: list[Photo], wants_peer: Callable[[str], bool], seconds: float, patient: bool
) -> tuple[CaseResult, dict[str, str]]:
    """The result, and the contenders that are missing. A case that raises does not cost the run its others."""
    result = CaseResult(name=name, title=case.title, ratios=dict(case.ratios), job=case.job)
    absent: dict[str, str] = {}
    try:
        with built(case, photos, wants_peer) as (calls, absent):
            wrong = _wrong_values(case, calls)
            turns = race({key: partial(turn, call) for key, call in calls.items()}, seconds, patient)
    except ImportError as error:
        result.skipped = str(error)
    except Exception as error:
        traceback.print_exc()
        result.failed = f"{type(error).__name__}: {error}"
    else:
        ours = [key for key in case.ours if key in calls]
        result.first_of_ours = next(iter(ours), "")
        versus = {peer: mine for mine, peer in case.same_bytes.items()} | dict(case.versus)
        for key in ours:
            result.timings[key] = Timing(turns_us=turns[key], ours=True, wrong_values=wrong.get(key))
        for key in (key for key in calls if key not in ours):
            mine = versus[key] if versus.get(key) in ours else result.first_of_ours
            result.timings[key] = Timing(turns_us=turns[key], versus=mine, unlike=case.unlike.get(key, ""))
    return result, absent


def _wrong_values(case: Case, calls: dict[str, Call]) -> dict[str, int]:
    return {
        ours: differing_values(calls[ours](), calls[peer]())
        for ours, peer in case.same_bytes.items()
        if ours in calls and peer in calls
    }
