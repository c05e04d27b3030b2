"""Seeded random cases, for comparisons that a make target repeats by the thousand."""

import os

import numpy as np

from tests.support.images import ARRANGEMENTS

COUNT = int(os.environ.get("RANDOM_CASES", "40"))


def cases(seed):
    """From a text, yield generators, each with a source's and a result's size and a way to lay out an array."""
    for number in range(COUNT):
        random = np.random.default_rng((*seed.encode(), number))
        lengths = [int(random.integers(1, random.choice((8, 50, 150)))) for _ in range(4)]
        twist, axis = number % 8, int(random.integers(2))
        if twist == 0:  # whole factors
            lengths[2:] = [length % 40 + 1 for length in lengths[2:]]
            lengths[:2] = [length * int(random.integers(1, 6)) for length in lengths[2:]]
        elif twist == 1:
            lengths[:2] = [2 * length for length in lengths[2:]]
        elif twist == 2:
            lengths[axis + 2] = lengths[axis]
        elif twist == 3:  # long and thin
            lengths[axis + 2 * int(random.integers(2))] = int(random.integers(500, 3000))
            lengths[1 - axis], lengths[3 - axis] = lengths[1 - axis] % 12 + 1, lengths[3 - axis] % 12 + 1
        arrange = list(ARRANGEMENTS.values())[random.integers(len(ARRANGEMENTS))] if random.integers(2) else np.copy
        yield random, tuple(lengths[:2]), tuple(lengths[2:]), arrange
