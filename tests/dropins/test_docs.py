"""Runs the Python blocks of the README and of every page of the docs.

A page's blocks run in order, in one namespace that starts with `samples()`, in a folder that holds photo.jpg and
photos/. A block of signatures is compared with the functions instead, and a session (>>>) runs without a look at its
output.
"""

import doctest
import functools
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import transforms
from torchvision.datasets import ImageFolder

import resizefast as rf
from tests.support.images import pil_noise
from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
SIGNATURE = re.compile(r"rf\.([\w.]+)\((.*?)\) *(?:#[^\n]*)?(?:\n+(?=rf\.)|\n*\Z)", re.DOTALL)


def samples():
    """Return the names that an example may use without defining them."""
    photo = pil_noise("RGB", 30, 40).resize((500, 375))
    photo.save("photo.jpg")
    Path("photos/class").mkdir(parents=True)
    photo.save("photos/class/photo.jpg")
    array = np.array(photo)
    return {
        "rf": rf,
        "np": np,
        "torch": torch,
        "Image": Image,
        "image": photo,
        "photo": photo,
        "images": [photo, photo],
        "dataset": ImageFolder("photos", transforms.ToTensor()),
        "array": array,
        "tensor": torch.from_numpy(array).permute(2, 0, 1),
        "labels": array[..., 0].astype(int),
        "frames": np.stack([array, array]),
        "batch": np.empty((2, 360, 640, 3), np.uint8),
    }


def parameters(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]


def signatures_in(block, names):
    """Return each function of a block of signatures, with a stand-in of the documented parameters."""
    found = list(SIGNATURE.finditer(block))
    if "".join(each[0] for each in found) != block:
        return None
    try:
        pairs = [(each[1], eval(f"(lambda {each[2]}: None)", names)) for each in found]
    except (SyntaxError, NameError):
        return None
    if all(each.name in names for _, stand_in in pairs for each in inspect.signature(stand_in).parameters.values()):
        return None  # calls on nothing but samples
    return [(functools.reduce(getattr, name.split("."), rf), stand_in) for name, stand_in in pairs]


def run_page(text, title, monkeypatch):
    page = ModuleType("example")
    monkeypatch.setitem(sys.modules, page.__name__, page)
    names = vars(page)
    names.update(samples())
    for found in BLOCK.finditer(text):
        block = re.sub(f"(?m)^{found[1]}", "", found[2])
        if block.startswith(">>>"):
            block = "".join(example.source for example in doctest.DocTestParser().get_examples(block))
        if signatures := signatures_in(block, names):
            for function, documented in signatures:
                assert parameters(documented) == parameters(function)
        else:
            exec(compile("\n" * text.count("\n", 0, found.start(2)) + block, title, "exec"), names)


@pytest.fixture(autouse=True)
def aside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    rf.unpatch()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, monkeypatch):
    run_page(page.read_text("utf-8"), str(page), monkeypatch)


@pytest.mark.parametrize(
    "block", ["rf.resize(photo, 0)", "rf.pil.reduce(image, factor, box=1)", ">>> rf.resize(photo, 0)"]
)
def test_a_wrong_example_fails(block, monkeypatch):
    with pytest.raises((ValueError, AssertionError)):
        run_page(f"```python\n{block}\n```\n", "wrong", monkeypatch)
