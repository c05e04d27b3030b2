import multiprocessing

import pytest
import torch
from torchvision import transforms as their_v1
from torchvision.transforms import v2 as their_v2

import resizefast as rf
from resizefast import transforms as v1
from resizefast.transforms import v2
from tests.dropins.workers import Samples


def epoch(first, second, method, **options):
    samples = Samples(first.RandomResizedCrop(11), second.RandomResizedCrop(11))
    seeded = torch.Generator().manual_seed(0)
    loader = torch.utils.data.DataLoader(
        samples, batch_size=None, num_workers=1, multiprocessing_context=method, generator=seeded, **options
    )
    return [tuple(sample) for sample in loader]


@pytest.fixture(scope="module")
def expected():
    samples = epoch(their_v1, their_v2, None)
    assert [calls for *_, calls in samples] == [0, 0, 0]
    return [(image, tensor, 2) for image, tensor, _ in samples]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_transforms_run_in_workers(expected, method):
    assert epoch(v1, v2, method) == expected


def test_one_line_patches_spawned_workers(expected):
    assert epoch(their_v1, their_v2, "spawn", worker_init_fn=rf.patch) == expected


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_forked_workers_inherit_the_patch(expected):
    with rf.patch():
        assert epoch(their_v1, their_v2, "fork") == expected
