"""Hypothesis strategies for shapes."""

from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
sides = st.one_of(st.integers(1, 20), st.integers(1, 70), st.integers(60, 200))


@st.composite
def resizes(draw):
    """Draw a source's and a result's (height, width). Some keep an axis, and some are long and thin."""
    lengths = [draw(sides) for _ in range(4)]
    twist, axis = draw(st.integers(0, 7)), draw(st.integers(0, 1))
    if twist == 7:
        lengths[axis + 2] = lengths[axis]
    elif twist >= 5:
        lengths[axis + 2 * (twist - 5)] = draw(st.integers(500, 3000))
        lengths[1 - axis] = lengths[1 - axis] % 24 + 1
    return tuple(lengths[:2]), tuple(lengths[2:])
