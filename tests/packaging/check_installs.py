"""Installs the project as its users do, and resizes a photo outside the checkout. Run by `make test-wheels`."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "RESIZEFAST_"))}
OLDEST_PYTHON, NEWEST_PYTHON_OF_NUMPY_1 = 10, 12
PHOTO = data.astronaut()
EXPECTED = np.asarray(Image.fromarray(PHOTO).resize((224, 224), Image.Resampling.LANCZOS))
RESIZE_THE_PHOTO = """
import json, numpy, resizefast as rf
photo = numpy.load("photo.npy")
numpy.save("small.npy", rf.resize(photo, 224, "lanczos", match="pillow"))
print(json.dumps({**rf.info(), "file": rf.__file__, "numpy": numpy.__version__}))
"""


def run(*command, cwd, **variables):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def pythons():
    """Each supported Python on the PATH or under pyenv, by its minor version."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = {sys.version_info.minor: sys.executable}
    for folder in [*map(Path, os.get_exec_path()), *sorted(pyenv.glob("versions/*/bin"))]:
        for path in folder.glob("python3.*"):
            match = re.fullmatch(r"python3\.(\d+)", path.name)
            if not match or int(match[1]) < OLDEST_PYTHON or int(match[1]) in found:
                continue
            if subprocess.run([path, "-c", "import ensurepip"], capture_output=True).returncode == 0:
                found[int(match[1])] = path
    return found


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, and that from the tracked files, so that no left-over hides a missing one."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run(sys.executable, "-m", "build", cwd=folder)
    (built,) = folder.glob("dist/*.whl")
    return built


def install(python, folder, *requirements):
    """Returns the new environment's folder of programs."""
    run(python, "-m", "venv", "--without-pip", "environment", cwd=folder)
    programs = folder / "environment/bin"
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    run(*pip, "install", "--no-compile", "--only-binary", "numpy,cffi,pillow", *requirements, cwd=folder)
    return programs


def assert_the_command_works(programs, folder):
    (folder / "photos").mkdir()
    Image.fromarray(PHOTO).save(folder / "photos/a.png")
    assert run(programs / "resizefast", "photos", "small", "--size", "224", cwd=folder).startswith("1 resized")
    with Image.open(folder / "small/a.png") as small:
        assert np.array_equal(small, EXPECTED)


def test_the_wheel_holds_the_package_and_nothing_else(wheel):
    assert "-cp310-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name and not name.endswith("/")}
    tracked = set(run("git", "ls-files", "resizefast", cwd=ROOT).split())
    assert "resizefast/py.typed" in names
    assert names == tracked | {"resizefast/_engine/_native.abi3.so"}


def test_the_extension_keeps_to_the_stable_abi(wheel):
    report = json.loads(run(sys.executable, "-m", "abi3audit", "--strict", "--report", wheel, cwd=wheel.parent))
    results = [extension["result"] for extension in report["specs"][str(wheel)]["wheel"]]
    assert [(result["is_abi3"], result["is_abi3_baseline_compatible"]) for result in results] == [(True, True)]


@pytest.mark.parametrize("numpy", ["1.26", "2"])
@pytest.mark.parametrize("choose", [min, max], ids=["oldest-python", "newest-python"])
def test_the_wheel_runs_with_numpy_and_cffi_alone(wheel, pythons, tmp_path, choose, numpy):
    minors = [minor for minor in pythons if numpy == "2" or minor <= NEWEST_PYTHON_OF_NUMPY_1]
    if not minors:
        pytest.skip("no Python here is old enough for NumPy 1.26")
    programs = install(pythons[choose(minors)], tmp_path, wheel, f"numpy=={numpy}.*")
    installed = {path.name.partition("-")[0] for path in tmp_path.glob("environment/lib/*/site-packages/*.dist-info")}
    assert installed == {"resizefast", "numpy", "cffi", "pycparser"}

    np.save(tmp_path / "photo.npy", PHOTO)
    info = json.loads(run(programs / "python", "-c", RESIZE_THE_PHOTO, cwd=tmp_path))
    print(f"Python 3.{choose(minors)}: {info}")
    assert Path(info["file"]).is_relative_to(tmp_path) and info["numpy"].startswith(f"{numpy}.")
    for isa in info["isas"]:
        forced = json.loads(run(programs / "python", "-c", RESIZE_THE_PHOTO, cwd=tmp_path, RESIZEFAST_ISA=isa))
        assert forced["isa"] == isa
        assert np.array_equal(np.load(tmp_path / "small.npy"), EXPECTED)

    assert run(programs / "resizefast", "--version", cwd=tmp_path) == f"resizefast {info['version']}\n"
    bare = subprocess.run([programs / "resizefast", "a", "b", "--size", "9"], env=ENVIRONMENT, capture_output=True)
    assert bare.returncode == 2 and b"'cli' extra" in bare.stderr


def test_the_wheel_with_its_extra_gives_the_command(wheel, pythons, tmp_path):
    assert_the_command_works(install(pythons[max(pythons)], tmp_path, f"{wheel}[cli]"), tmp_path)


def test_a_git_url_gives_the_command(pythons, tmp_path):
    repository = ROOT.as_uri().replace("://", "://localhost", 1)  # older pips want a host
    url = f"git+{repository}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"
    assert_the_command_works(install(pythons[min(pythons)], tmp_path, f"resizefast[cli] @ {url}"), tmp_path)
