"""Runs some of Pillow's own tests without and then with patch(), and fails unless all but one end the same way.

Usage: python tests/dropins/pillow_suite.py PILLOW_SOURCE_FOLDER Tests/test_image_resize.py ...
"""

import os
import sys
from collections import Counter
from pathlib import Path

import pytest

# It counts the images that Pillow allocates, and wants one between the two passes, where we need none.
COUNTS_AN_INTERMEDIATE = "Tests/test_image_resample.py::TestCoreResamplePasses::test_both"


class Outcomes(dict):
    __hash__ = object.__hash__  # as pytest asks of a plugin

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self[report.nodeid] = report.outcome


def outcomes_of(files):
    outcomes = Outcomes()
    pytest.main(["-qq", "--tb=short", "-p", "no:cacheprovider", "-c", "pyproject.toml", *files], [outcomes])
    return outcomes


def main(source, *files):
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    import resizefast as rf
    from resizefast._engine import native

    os.chdir(source)
    plain = outcomes_of(files)
    call, reports = native.call, []
    native.call = lambda *arguments: reports.append(call(*arguments))
    with rf.patch():
        patched = outcomes_of(files)
    changed = [test for test in plain.keys() | patched.keys() if plain.get(test) != patched.get(test)]
    print(f"without patch(): {dict(Counter(plain.values()))}")
    print(f"with patch(): {dict(Counter(patched.values()))}, and {len(reports)} calls of our kernels")
    print(f"changed: {sorted(changed)}")
    if set(changed) - {COUNTS_AN_INTERMEDIATE} or not reports:
        sys.exit("a test that does not count allocations has changed, or no kernel ran")


if __name__ == "__main__":
    main(*sys.argv[1:])
