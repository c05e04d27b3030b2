import sys

import pytest


@pytest.fixture(autouse=True, scope="module")
def torch_on_one_thread():
    """Over thousands of tiny images, torch's threads spend far longer waiting for each other than working."""
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
