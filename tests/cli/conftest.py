import signal
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.cli.support import add_slow_files, contents, make_mixed_tree, results, run


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target"


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data_set(tmp_path_factory):
    """Every kind of file, and what an undisturbed run with --size 24 makes of them."""
    root = tmp_path_factory.mktemp("data-set")
    source, target, slow_files = root / "source", root / "target", 72
    make_mixed_tree(source)
    add_slow_files(source / "slow", slow_files)
    before = contents(source)
    result = run(source, target, "--size", 24)
    yield SimpleNamespace(source=source, target=target, slow_files=slow_files, result=result, expected=results(target))
    assert contents(source) == before


@pytest.fixture(autouse=True)
def keep_pillows_limit(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)


@pytest.fixture(autouse=True)
def children_hear_ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and children inherit that unless there is a handler."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
