"""Runs code in a new interpreter, for what depends on imports, the environment or a whole process."""

import errno
import os
import subprocess
import sys
import textwrap
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run_python(code, first_on_path=None, **environment):
    """Return what `code` prints, having checked that it ended well."""
    path = [first_on_path, ROOT, os.environ.get("PYTHONPATH")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(str(each) for each in path if each), **environment}
    command = [sys.executable, "-c", textwrap.dedent(code)]
    try:
        done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, timeout=600)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        pytest.skip("this emulated interpreter cannot start another")
    assert done.returncode == 0, f"exit status {done.returncode}\n{done.stderr}"
    return done.stdout


def pillow_aside(version):
    """Return the folder of a Pillow that `make test` has installed aside."""
    folder = ROOT / "build" / "pillow" / version
    if not any((folder / "PIL" / f"_imaging{suffix}").exists() for suffix in EXTENSION_SUFFIXES):
        pytest.skip(f"no Pillow {version} for this interpreter; `make build/pillow/{version}` installs it")
    return folder
