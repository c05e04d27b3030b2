import os
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from bench import BenchError, cases, limit, memory, nearest, photos, pixels, reference, speed, timing
from bench.cases import Case
from bench.jobs import Job, differing_values
from bench.resize_cases import resize_case
from bench.suites import crops

PHOTOS = photos.load(None)


def everyone(peer):
    return True


def measured(case):
    return speed.measure("suite/case", case, PHOTOS, everyone, 0.001, patient=False)


def simulated_race(costs, seconds, patient=True):
    """Runs on a clock of its own. Returns the samples and the order of the turns."""
    log = []

    def turn(name):
        return lambda: log.append(name) or costs[name] * 1e6

    samples = timing.race({name: turn(name) for name in costs}, seconds, patient, lambda: sum(map(costs.get, log)))
    return samples, log


def test_every_round_has_every_contender_in_changing_order():
    _, log = simulated_race(dict.fromkeys("abc", 0.01), 1)
    rounds = [tuple(log[start : start + 3]) for start in range(0, len(log), 3)]
    assert len(rounds) == 34
    assert all(sorted(order) == list("abc") for order in rounds)
    assert len(set(rounds)) == 6


@pytest.mark.parametrize(("patient", "turns"), [(True, 3), (False, 1)])
def test_a_slow_contender_leaves_the_fast_ones_their_rounds(patient, turns):
    samples, _ = simulated_race({"a": 0.01, "b": 0.01, "c": 0.01, "slow": 5}, 1, patient)
    assert len(samples["slow"]) == turns
    assert len(samples["a"]) == 17


@pytest.mark.parametrize(
    "job",
    [
        Job((90, 120, 3), (40, 56)),
        Job((90, 120, 1), (40, 56), "bicubic"),
        Job((90, 120, 4), (40, 56), "lanczos"),
        Job((90, 120, 4), (40, 56), antialias=False),
        Job((40, 56, 3), (90, 120)),
    ],
    ids=str,
)
def test_whoever_counts_as_the_same_work_returns_the_same_picture(job):
    source = photos.tiled(PHOTOS, *job.shape)
    exact, unlike = reference.resize(source, job), resize_case(job).unlike
    results = pixels.outputs(job, source, everyone)
    assert {"resizefast-array", "torchvision-HWC", "OpenCV"} <= results.keys()
    assert ("OpenCV" in unlike) == (job.antialias and job.reduces)
    for name, result in results.items():
        assert result.shape == exact.shape, name
        assert name in unlike or np.abs(result - exact).mean() < 1, name


@pytest.mark.parametrize("name", reference.FILTERS)
@pytest.mark.parametrize("size", [(17, 23), (80, 31)])
def test_the_reference_agrees_with_pillow_on_floats(name, size):
    source = np.random.default_rng(0).integers(0, 256, (50, 60, 1), np.uint8)
    theirs = Image.fromarray(source[..., 0].astype(np.float32)).resize(size[::-1], Image.Resampling[name.upper()])
    ours = reference.resize(source, Job(source.shape, size, name))[..., 0]
    assert np.abs(ours - np.clip(theirs, 0, 255)).max() < 1e-3


@pytest.mark.parametrize(
    "job",
    [
        Job((40, 50, 3), (20, 30), frames=3, threads=2),
        Job((40, 50, 1), (20, 30), frames=2),
        Job((40, 50, 1), (20, 30), "nearest"),
        Job((40, 50, 4), (20, 30), alpha=True),
    ],
    ids=str,
)
def test_our_bytes_are_checked_against_the_peer(job):
    result, _ = measured(resize_case(job))
    assert not result.failed
    assert result.timings["resizefast-PIL"].wrong_values == 0
    assert result.timings["resizefast-CHW"].wrong_values == (None if job.alpha else 0)
    assert result.timings["Pillow"].versus == "resizefast-PIL"
    assert torch.get_num_threads() == 1


def test_one_wrong_value_is_counted():
    right = np.zeros((4, 5, 3), np.uint8)
    wrong = torch.zeros((3, 4, 5), dtype=torch.uint8)
    wrong[2, 3, 4] = 1
    calls = {"resizefast": lambda: wrong, "peer": lambda: Image.fromarray(right)}
    result, _ = measured(Case("case", "", lambda setup: calls, same_bytes={"resizefast": "peer"}))
    assert result.timings["resizefast"].wrong_values == 1
    assert differing_values(right, right.reshape(5, 4, 3)) == 60


def test_a_missing_peer_is_listed_with_its_reason(monkeypatch):
    monkeypatch.setitem(sys.modules, "pic_scale", None)
    result, absent = measured(resize_case(Job((20, 20, 3), (9, 9))))
    assert "pic_scale" in absent["pic-scale"]
    assert "pic-scale" not in result.timings and "Pillow" in result.timings


def test_a_case_that_raises_is_recorded_and_cleaned_up():
    folders = []

    def build(setup):
        folders.append(setup.folder())
        return {"resizefast": lambda: 1 / 0}

    assert measured(Case("case", "", build))[0].failed == "ZeroDivisionError: division by zero"
    assert not folders[0].exists()


def test_selection():
    assert len(cases.select(PHOTOS, ["grid"])) == 40
    assert list(cases.select(PHOTOS, ["CORE/*lanczos"])) == ["core/3024x4032x3-to-384x512-lanczos"]
    with pytest.raises(BenchError, match=r"no case matches 'nonsense'.*core"):
        cases.select(PHOTOS, ["core", "nonsense"])


def test_a_new_module_is_a_suite_and_quick_skips_its_slow_cases(tmp_path, monkeypatch):
    (tmp_path / "added.py").write_text(
        "from bench.cases import *\nSUITE = Suite('Added', [Case('a', 'A', dict), Case('b', 'B', dict, slow=True)])"
    )
    monkeypatch.setattr(cases.suites, "__path__", [str(tmp_path)])
    assert list(cases.select(PHOTOS)) == ["added/a", "added/b"]
    assert list(cases.select(PHOTOS, quick=True)) == ["added/a"]
    with pytest.raises(BenchError, match="without --quick"):
        cases.select(PHOTOS, ["added/b"], quick=True)


def test_new_crops_have_new_shapes_and_the_work_of_the_repeated_ones():
    def shapes(batch):
        return [(bottom - top, right - left) for top, left, bottom, right, _ in batch]

    repeated, new = crops.batches(0, 0)[0], crops.batches(crops.JITTER, 0)
    assert [len(set(shapes(variants))) for variants in zip(*new, strict=True)] == [625] * crops.CROPS
    for batch in new:
        assert np.prod(shapes(batch), 1).sum() == pytest.approx(np.prod(shapes(repeated), 1).sum(), rel=0.03)


def test_the_limit_counts_taps_and_needed_rows():
    # Halving has four taps, and three at either end.
    assert limit.work(Job((8, 8, 3), (4, 4))) == ((8 * 14 + 4 * 14) * 3, 8 * 8 * 3)
    assert limit.work(Job((100, 100, 1), (10, 10), antialias=False)) == (20 * 20 + 10 * 20, 20 * 100)
    peaks = limit.parse_peaks("multiply avx2 a 2e6\nmultiply avx512 b 4e6\nread 64 1e6\nread 4096 1e6\n", "avx2")
    found = limit.limit(Job((8, 8, 3), (4, 4)), peaks)
    assert (peaks.instruction, found.multiply_us, found.read_us, found.us) == ("a", 252, 192, 252)


def test_the_peaks_program_builds_and_reports():
    peaks = limit.measure_peaks("scalar")
    assert peaks.instruction in peaks.products_per_second
    assert list(peaks.bytes_per_second) == [1 << power for power in range(14, 29)]


@pytest.mark.skipif(not os.path.exists("/proc/self/clear_refs"), reason="peak memory is read from Linux's /proc")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_peak_memory_counts_what_a_call_frees_again():
    assert memory.peak_of(lambda: np.ones(50_000_000, np.uint8).sum(), int) == pytest.approx(50e6, rel=0.1)


def test_nearest_rules_and_their_matches():
    found, missing = nearest.rules()
    rules = {rule.name: rule for rule in found}
    assert not missing
    assert rules["PyTorch nearest, by size"].picks["6 x 0.333 = 2"] == [0, 3]
    assert rules["Pillow NEAREST, by size"].picks["6 x 0.333 = 2"] == [1, 4]
    assert "torchvision nearest" in rules["PyTorch nearest, by size"].matches
    assert "pillow nearest" in rules["Pillow NEAREST, by size"].matches
    assert "torchvision nearest-exact" not in rules["Pillow NEAREST, by size"].matches
    assert rules["SciPy zoom, by factor"].matches == []


def test_sixteen_bit_photos_keep_their_tones(tmp_path):
    Image.fromarray(np.full((4, 4), 0x8000, np.uint16)).save(tmp_path / "deep.PNG")
    assert (photos.load(tmp_path)[0].pixels == 128).all()
