"""What records torch's operations cannot see a call into C, so under it torchvision must do the work."""

import contextlib

import pytest
import torch
from torchvision import transforms as their_v1
from torchvision.transforms import v2 as their_v2

import resizefast as rf
from resizefast import transforms as v1
from resizefast.transforms import v2
from tests.dropins.support import facts, outcome, picture
from tests.support.images import noise

pytestmark = pytest.mark.filterwarnings("ignore")

FIRST, SECOND = (torch.from_numpy(noise(3, 30, 40, seed=seed)) for seed in (1, 2))


class Calls(torch.nn.Module):
    def __init__(self, functional):
        super().__init__()
        self.functional = functional

    def forward(self, image):
        return self.functional.resized_crop(self.functional.resize(image, [20, 25]), 1, 2, 15, 15, [9, 7])


RECORDERS = {
    "trace": lambda module: torch.jit.trace(module, FIRST),
    "compile": lambda module: torch.compile(module, fullgraph=True, backend="eager"),
    "export": lambda module: torch.export.export(module, (FIRST,)).module(),
    "vmap": lambda module: lambda image: torch.vmap(module)(image[None])[0],
}
MODULES = {"class": lambda package: package.Resize([9, 7]), "functionals": lambda package: Calls(package.functional)}
PACKAGES = {"v1": (v1, their_v1), "v2": (v2, their_v2), "patched": (their_v2, their_v2)}


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("module", MODULES)
@pytest.mark.parametrize("package", PACKAGES)
def test_a_recording_holds_for_another_image(runs, recorder, module, package):
    ours, theirs = PACKAGES[package]
    expected = outcome(RECORDERS[recorder](MODULES[module](theirs)), SECOND)[0]  # v2 itself raises under vmap
    torch.compiler.reset()
    with rf.patch() if package == "patched" else contextlib.nullcontext():
        recorded = RECORDERS[recorder](MODULES[module](ours))
        outcome(recorded, FIRST)
        runs.clear()  # a trace checks itself against a plain call
        assert outcome(recorded, SECOND)[0] == expected
    assert not runs


@pytest.mark.parametrize("package", PACKAGES)
def test_scripts_are_those_of_torchvision(package):
    def results(package):
        torch.manual_seed(0)
        pipeline = torch.nn.Sequential(
            package.Resize([20]), package.RandomResizedCrop([9, 7]), package.RandomRotation(30)
        )
        return torch.jit.script(pipeline)(FIRST), torch.jit.script(package.functional.resize)(FIRST, [9, 7])

    ours, theirs = PACKAGES[package]
    with rf.patch() if package == "patched" else contextlib.nullcontext():
        got = results(ours)
    assert facts(got) == facts(results(theirs))


@pytest.mark.parametrize("package", ["v1", "v2"])
def test_compose_compiles_whole(runs, package):
    ours, theirs = (each.Compose([each.Resize([20, 25]), each.CenterCrop(9)]) for each in PACKAGES[package])
    assert torch.equal(RECORDERS["compile"](ours)(FIRST), theirs(FIRST))
    assert not runs


def test_a_users_script_may_call_our_functional():
    def shrink(image: torch.Tensor) -> torch.Tensor:
        return v2.functional.resize(image, [9, 7])

    assert torch.equal(torch.jit.script(shrink)(FIRST), their_v2.functional.resize(FIRST, [9, 7]))


def test_compiled_code_may_resize_a_pil_image():
    image = picture("RGB", 40, 30)
    expected = facts(image.resize((7, 9), 2))
    assert facts(torch.compile(v2.Resize([9, 7]), backend="eager")(image)) == expected
    with rf.patch():
        assert facts(torch.compile(lambda each: each.resize((7, 9), 2), backend="eager")(image)) == expected
