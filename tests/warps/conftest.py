import numpy as np
import pytest


@pytest.fixture(scope="session")
def photo():
    """A photograph with flat areas, where results land exactly on whole numbers: black, white and posterised."""
    pixels = pytest.importorskip("skimage.data").astronaut().copy()
    pixels[:150, 300:] &= 0xE0
    pixels[400:, :120] = 255
    pixels[200:260, :200] = np.arange(200, dtype=np.uint8)[:, None] // 8
    return pixels
