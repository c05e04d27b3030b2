"""Targets under a record of version 1, which has no ledger."""

import json
import os
import shutil
import time

import pytest

from tests.cli.support import LEDGER, RECORD, call, colour_of, counts, paint, results, size_of

SETTINGS = {"size": 24, "max_size": None, "interpolation": "lanczos", "no_enlarge": False}
SETTINGS |= {"format": None, "quality": 95, "draft": False}


def tick():
    """File times advance in steps of some milliseconds."""
    time.sleep(0.02)


@pytest.fixture
def inherit(source, target):
    def make(*flags, **settings):
        for name in "ab":
            paint(source / f"{name}.png", "red")
        call(source, target, *(flags or ("--size", 24)))
        (target / LEDGER).unlink()
        record = {"version": 1, "settings": SETTINGS | settings, "valid_from_ns": 0}
        (target / RECORD).write_text(json.dumps(record))
        tick()

    return make


@pytest.mark.parametrize("flags", [(), ("--interpolation", "lanczos")])
def test_it_resumes_and_is_tracked_from_then_on(inherit, source, target, tmp_path, flags):
    inherit()
    paint(source / "c.png", "red")
    assert counts(call(source, target, "--size", 24, *flags)) == (1, 2, 0, 0)
    assert json.loads((target / RECORD).read_text())["inherited"] is None
    paint(source / "a.png", "blue")
    os.utime(source / "a.png", (1e9, 1e9))
    assert counts(call(source, target, "--size", 24, *flags)) == (1, 2, 0, 0)
    assert colour_of(target / "a.png") == "blue"
    assert "another source" in call(shutil.copytree(source, tmp_path / "other"), target, "--size", 24, *flags).stderr


def test_other_settings_are_refused(inherit, source, target):
    inherit(interpolation="box")
    assert "--interpolation was box" in call(source, target, "--size", 24).stderr


def test_a_source_that_was_replaced_by_an_older_file_is_redone(inherit, source, target):
    inherit()
    paint(source / "a.png", "blue")
    for name in "ab":
        os.utime(source / f"{name}.png", (1e9, 1e9))
    assert counts(call(source, target, "--size", 24)) == (1, 1, 0, 0)
    assert colour_of(target / "a.png") == "blue"


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--size 24", {}),
        ("--size 20x30", {"size": [20, 30]}),
        ("--max-size 30", {"size": None, "max_size": 30}),
        ("--size 24 --max-size 28", {"max_size": 28}),
        ("--size 50 --no-enlarge", {"size": 50, "no_enlarge": True}),
    ],
)
def test_overwrite_replaces_its_results_but_no_picture_of_another_size(inherit, source, target, flags, settings):
    inherit(*flags.split(), **settings)
    mine = paint(target / "b.png", "blue", (80, 60))
    assert counts(call(source, target, "--size", 12, "--overwrite")) == (1, 0, 0, 1)
    assert (size_of(target / "a.png"), results(target)["b.png"]) == ((16, 12), mine)


def test_a_users_file_that_passed_for_done_does_not_become_ours(inherit, source, target):
    inherit()
    mine = paint(target / "b.png", "blue")
    assert counts(call(source, target, "--size", 24)) == (0, 2, 0, 0)
    assert counts(call(source, target, "--size", 24, "--overwrite")) == (1, 0, 0, 1)
    assert results(target)["b.png"] == mine


def test_its_interrupted_overwrite_is_finished(inherit, source, target):
    inherit("--size", 12)
    (target / RECORD).write_text(json.dumps({"version": 1, "settings": SETTINGS, "valid_from_ns": time.time_ns()}))
    tick()
    paint(target / "a.png", "red", (32, 24))
    assert counts(call(source, target, "--size", 24)) == (1, 1, 0, 0)
    assert size_of(target / "b.png") == (32, 24)


def test_overwriting_in_another_format_says_what_stays(inherit, source, target):
    inherit()
    assert "earlier format" in call(source, target, "--size", 24, "--format", "jpg", "--overwrite").stderr
    assert results(target).keys() == {"a.png", "b.png", "a.jpg", "b.jpg"}
