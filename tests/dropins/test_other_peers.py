"""Releases and platforms other than the installed, known ones."""

import PIL
import pytest
import torch
import torchvision
from PIL import Image
from torchvision.transforms import v2 as their_v2

import resizefast as rf
from resizefast.transforms import v2
from tests.dropins.support import facts, outcome, picture
from tests.support.images import noise
from tests.support.processes import pillow_aside, run_python


@pytest.fixture
def unknown(monkeypatch, fresh_probes):
    monkeypatch.setattr(PIL, "__version__", "99.0.0")
    monkeypatch.setattr(torchvision, "__version__", "99.0.0")
    yield
    rf.unpatch()


@pytest.mark.parametrize("release", ["10.4.0", "11.3.0", "12.1.1", "12.3.0"])
def test_an_older_pillow(release):
    script = f"""
import PIL, pytest
assert PIL.__version__ == "{release}"
fewer = "not scalar and not avx512 and not white"
raise SystemExit(pytest.main(["-q", "tests/dropins/test_pil.py", "-k", fewer, "--tb=short"]))
"""
    run_python(f"import sys; sys.stdout = sys.stderr{script}", pillow_aside(release))


@pytest.mark.parametrize("patched", [False, True])
def test_unknown_releases_that_pass_the_probe_are_served(unknown, runs, patched):
    image, tensor = picture("RGBA", 90, 70), torch.from_numpy(noise(3, 30, 40))
    pairs = [
        (lambda: rf.pil.reduce(image, 3), lambda: image.reduce(3)),
        (lambda: rf.pil.resize(image, (9, 7), reducing_gap=2), lambda: image.resize((9, 7), reducing_gap=2)),
        (lambda: rf.pil.rotate(image, 17, 2), lambda: image.rotate(17, 2)),
        (lambda: v2.Resize(9)(tensor), lambda: their_v2.Resize(9)(tensor)),
    ]
    expected, state = [outcome(theirs) for _, theirs in pairs], torch.get_rng_state()
    if patched:
        rf.patch()
    for pair, result in zip(pairs, expected, strict=True):
        assert outcome(pair[patched]) == result
        runs.clear()  # of the probe
        pair[patched]()
        runs.take()
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("patched", [False, True])
@pytest.mark.parametrize(("method", "argument"), [("resize", (9, 7)), ("reduce", 3)])
def test_a_pillow_with_other_bytes_warns_once_and_does_the_work(unknown, runs, monkeypatch, method, argument, patched):
    original, image = getattr(Image.Image, method), picture("RGB", 40, 30)
    monkeypatch.setattr(Image.Image, method, lambda *arguments: original(*arguments).point(lambda value: value ^ 1))
    expected = facts(getattr(image, method)(argument))
    if patched:
        rf.patch()
    function = getattr(Image.Image if patched else rf.pil, method)
    with pytest.warns(RuntimeWarning, match="cannot reproduce") as caught:
        assert facts(function(image, argument)) == expected
        runs.clear()
        assert facts(function(image, argument)) == expected
    assert len(caught) == 1
    assert not runs


@pytest.mark.skipif(torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"), reason="needs an x86 torch")
def test_torch_without_avx2_warns_once_and_does_bilinear_itself():
    script = """
import torch, warnings
from torchvision.transforms import InterpolationMode, v2 as theirs
from resizefast.transforms import v2
image = torch.randint(256, (3, 30, 40), dtype=torch.uint8)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for mode in 2 * [InterpolationMode.BILINEAR, InterpolationMode.BICUBIC]:
        assert torch.equal(v2.Resize(9, mode)(image), theirs.Resize(9, mode)(image))
print([str(each.message).count("bilinear") for each in caught])
"""
    assert run_python(script, ATEN_CPU_CAPABILITY="default") == "[1]\n"
