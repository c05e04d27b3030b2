"""Interleaved timing: contenders take short turns, so a busy moment hits them all."""

import random
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from bench.cases import Call

TURN_SECONDS = 0.003
LEAST_ROUNDS = 5
LEAST_TURNS = 3

Name = TypeVar("Name")


def turn(call: Call) -> float:
    """The least microseconds of a few calls in a row, which run with warm caches."""
    clock, least = time.perf_counter, float("inf")
    ends = clock() + TURN_SECONDS
    while True:
        start = clock()
        call()
        stop = clock()
        least = min(least, stop - start)
        if stop >= ends:
            return max(round(least * 1e6, 2), 0.01)


def race(
    turns: Mapping[Name, Callable[[], float]],
    seconds: float,
    patient: bool = True,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[Name, list[float]]:
    """Each contender's turns, taken in a new order every round.

    One that has used twice its share of the time sits out after LEAST_TURNS. Unless `patient`, one whose
    single turn outlasts `seconds` sits out at once.
    """
    samples: dict[Name, list[float]] = {name: [] for name in turns}
    spent = dict.fromkeys(turns, 0.0)
    running, order, rounds = list(turns), random.Random(0), 0
    share = 2 * seconds / max(len(turns), 1)

    def is_done(name: Name) -> bool:
        if not patient and min(samples[name]) > seconds * 1e6:
            return True
        return rounds >= LEAST_TURNS and spent[name] > share

    # A slow contender's time is capped at its share, or it would use up the rounds of the fast ones.
    while running and (rounds < LEAST_ROUNDS or sum(min(used, share) for used in spent.values()) < seconds):
        rounds += 1
        order.shuffle(running)
        for name in running:
            start = clock()
            samples[name].append(turns[name]())
            spent[name] += clock() - start
        running = [name for name in running if not is_done(name)]
    return samples
