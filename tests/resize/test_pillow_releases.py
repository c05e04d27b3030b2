"""Older Pillows, installed aside, and Pillows that we do not know."""

import functools
import json
import warnings

import numpy as np
import PIL
import pytest
from PIL import Image

import resizefast as rf
from tests.resize.pillow_cases import digests
from tests.support.images import assert_same, noise, pil_noise
from tests.support.peers import array_by_pillow, by_pillow
from tests.support.processes import pillow_aside, run_python

VERSIONS = ["10.4.0", "11.3.0", "12.1.1", "12.3.0"]

_UNDER_ANOTHER_PILLOW = """
    import json, warnings
    import PIL.Image
    import resizefast as rf
    from resizefast._adapters import pil_memory
    from tests.resize.pillow_cases import digests
    from tests.support.peers import by_pillow

    warnings.simplefilter("error", RuntimeWarning)
    found = {"version": PIL.__version__, "theirs": digests(by_pillow), "in place": pil_memory.LAYOUT is not None}
    rf.resize(PIL.Image.new("L", (9, 9)), 5)
    from resizefast._ops import resize_handover
    resize_handover.resize = None  # so that only the kernels can answer
    sample = PIL.Image.new("RGB", (9, 9))
    sample.info["dpi"] = (7, 7)
    ours = rf.resize(sample, (5, 6))
    found["built alike"] = vars(ours) == vars(sample._new(ours.im))
    found["ours"] = digests(rf.resize)
    pil_memory.LAYOUT = None
    found["ours, through copies"] = digests(rf.resize)
    print(json.dumps(found))
"""


@functools.cache
def under(version):
    found = json.loads(run_python(_UNDER_ANOTHER_PILLOW, pillow_aside(version)))
    assert found["version"] == version
    return found


@pytest.mark.parametrize("version", VERSIONS)
def test_a_named_release_is_that_release(isa, runs, version):
    theirs = under(version)["theirs"]
    assert digests(functools.partial(rf.resize, match=f"pillow-{version.rsplit('.', 1)[0]}")) == theirs
    runs.take()


@pytest.mark.parametrize("version", VERSIONS)
def test_under_a_release_the_default_is_that_release(version):
    found = under(version)
    assert found["in place"]
    assert found["built alike"]
    assert found["ours"] == found["theirs"]
    assert found["ours, through copies"] == found["theirs"]


def test_the_cases_tell_the_three_pass_orders_apart():
    assert under("12.1.1")["theirs"] != under("12.3.0")["theirs"]
    assert digests(functools.partial(rf.resize, match="pillow-13")) != under("12.3.0")["theirs"]


@pytest.mark.parametrize("version", VERSIONS)
def test_borrowed_and_large_images_under_a_release(version):
    code = """
        import numpy as np, resizefast as rf
        from PIL import Image
        from tests.support.images import assert_same, noise

        for shape in ((40, 50), (40, 50, 4), (2100, 2100, 3)):
            image = Image.fromarray(noise(*shape))
            assert_same(rf.resize(image, (9, 11), "bicubic"), image.resize((11, 9)))
        try:
            rf.resize(image, 9, "mks2021")
        except ValueError as error:
            print(error)
        print(rf.resize(image, 9, "mks2021", match="pillow-13").size)
    """
    refusal, size = run_python(code, pillow_aside(version)).splitlines()
    assert "has no interpolation='mks2021'" in refusal
    assert size == "(9, 9)"


@pytest.mark.parametrize("version", VERSIONS)
def test_the_probe_finds_each_pass_order_under_a_strange_version(version):
    code = """
        import json, PIL.Image, resizefast as rf
        from resizefast._ops import resize_handover
        from tests.resize.pillow_cases import digests

        PIL.__version__, resize_handover.resize = "99.0.0", None
        print(json.dumps(digests(rf.resize)))
    """
    assert json.loads(run_python(code, pillow_aside(version))) == under(version)["theirs"]


@pytest.fixture
def unknown_pillow(monkeypatch, fresh_probes):
    """Give the installed Pillow a strange version, and return the calls of its resize."""
    calls, resize = [], Image.Image.resize
    monkeypatch.setattr(PIL, "__version__", "99.0.0")
    monkeypatch.setattr(Image.Image, "resize", lambda *given: calls.append(given) or resize(*given))
    return calls


def change_pillow(monkeypatch, modes=None):
    """Make Pillow's results differ from any that we can compute."""
    resize = Image.Image.resize

    def changed(image, *given):
        result = resize(image, *given)
        return result.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if not modes or image.mode in modes else result

    monkeypatch.setattr(Image.Image, "resize", changed)


def test_an_unknown_pillow_that_agrees_is_probed_once(unknown_pillow, runs):
    image = pil_noise("RGB", 50, 33)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rf.resize(image, 5, "bicubic")
    assert unknown_pillow
    unknown_pillow.clear()
    runs.clear()
    ours = rf.resize(image, (22, 22), "bicubic")
    rf.resize(noise(9, 9), 5, "bicubic", match="pillow")
    runs.take()
    assert not unknown_pillow
    assert_same(ours, by_pillow(image, (22, 22), "bicubic"))


def test_a_named_release_is_never_probed(unknown_pillow):
    rf.resize(pil_noise("RGB", 50, 33), 5, match="pillow-13")
    rf.resize(noise(50, 33), 5, "hamming")
    assert not unknown_pillow


@pytest.mark.parametrize("interpolation", ["nearest", "bicubic"])
def test_an_unknown_pillow_that_disagrees_does_the_work(unknown_pillow, monkeypatch, runs, interpolation):
    change_pillow(monkeypatch)
    image, values, size = pil_noise("RGBA", 50, 33), noise(2, 50, 33, 4), (22, 21)
    with pytest.warns(RuntimeWarning, match=r"cannot reproduce the bytes of Pillow 99\.0\.0") as caught:
        rf.resize(image, size, interpolation)
        runs.clear()
        ours = rf.resize(image, size, interpolation)
        plain = rf.resize(values, size, interpolation, match="pillow")
        weighed = rf.resize(values, size, interpolation, match="pillow", alpha=True, out=np.empty_like(plain))
        planar = rf.resize(np.moveaxis(values, -1, 1), size, interpolation, match="pillow", layout="CHW")
        grey = rf.resize(values[0, ..., 0], size, interpolation, match="pillow")
    assert len(caught) == 1
    assert not runs
    assert_same(ours, by_pillow(image, size, interpolation))
    assert_same(plain, array_by_pillow(values, size, interpolation))
    assert_same(weighed, array_by_pillow(values, size, interpolation, alpha=True))
    assert_same(np.moveaxis(planar, 1, -1), plain)
    assert_same(grey, plain[0, ..., 0])


@pytest.mark.parametrize("mode", ["L", "LA", "RGBA"])
def test_the_probe_notices_a_change_in_one_mode(unknown_pillow, monkeypatch, mode):
    change_pillow(monkeypatch, [mode])
    image = pil_noise(mode, 50, 33)
    with pytest.warns(RuntimeWarning, match="cannot reproduce"):
        assert_same(rf.resize(image, (22, 21)), by_pillow(image, (22, 21), "bilinear"))
