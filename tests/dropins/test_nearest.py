"""match="opencv" and match="skimage" against those libraries."""

import cv2
import numpy as np
import pytest
import skimage.transform
from hypothesis import given
from hypothesis import strategies as st

import resizefast as rf
from tests.support.images import noise


def by_opencv(flag):
    return lambda image, size: cv2.resize(image, size[::-1], interpolation=flag)


def by_skimage(image, size):
    return skimage.transform.resize(image, size, order=0, anti_aliasing=False, preserve_range=True)


each_peer = pytest.mark.parametrize(
    ("match", "interpolation", "peer"),
    [
        ("opencv", "nearest", by_opencv(cv2.INTER_NEAREST)),
        pytest.param(
            "opencv",
            "nearest-exact",
            by_opencv(cv2.INTER_NEAREST_EXACT),
            marks=pytest.mark.skipif(cv2.__version__.startswith("4."), reason="OpenCV 4 has another rule"),
        ),
        ("skimage", "nearest", by_skimage),
        ("skimage", "nearest-exact", by_skimage),
    ],
)
shapes = st.tuples(st.integers(1, 200), st.integers(1, 200))


@each_peer
@given(shapes, shapes, st.sampled_from([(), (3,), (4,)]), st.sampled_from(["uint8", "uint16", "int32", "float32"]))
def test_images_equal_the_peers(runs, match, interpolation, peer, shape, size, channels, dtype):
    image = noise(*shape, *channels).astype(dtype)
    ours, theirs = rf.resize(image, size, interpolation, match=match), peer(image, size)
    np.testing.assert_array_equal(ours, theirs, strict=True)
    runs.take()


@each_peer
def test_every_pair_of_short_lengths_and_some_long_ones(match, interpolation, peer):
    pairs = [(old, new) for old in range(1, 50) for new in range(1, 50)]
    pairs += np.random.default_rng(0).integers(1, 4000, (300, 2)).tolist()
    for old, new in pairs:
        row = np.arange(old, dtype=np.uint16)[None]
        for image, size in ((row, (1, new)), (row.T.copy(), (new, 1))):
            assert np.array_equal(rf.resize(image, size, interpolation, match=match), peer(image, size)), (old, new)


def test_filters_are_refused():
    with pytest.raises(ValueError, match="nearest"):
        rf.resize(noise(8, 8), (4, 4), "bilinear", match="skimage")
