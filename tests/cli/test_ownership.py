"""No run destroys a file that the command did not write, or shows a private one to more people."""

import json
import os
import struct
import sys

import pytest

from tests.cli.support import LEDGER, RECORD, InlineWorkers, call, colour_of, contents, counts, paint, results

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
EVERY_FLAG = [(), ("--overwrite",), ("--prune",), ("--overwrite", "--prune", "--size", 12)]


@pytest.fixture
def shrink(source, target):
    paint(source / "a.png", "red")
    return lambda *flags: call(source, target, "--size", 24, *flags)


@pytest.fixture
def umask():
    before = os.umask(0o022)
    yield os.umask
    os.umask(before)


def mode_of(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("record", [None, "{", "[]", json.dumps({"version": 2, "settings": {}, "valid_from_ns": 0})])
def test_a_folder_of_unknown_files_is_refused_and_never_overwritten(shrink, source, target, record):
    paint(source / "b.png", "red")
    original = paint(target / "a.png", "blue")
    if record:
        (target / RECORD).write_text(record)
    before = contents(target)
    result = shrink()
    assert (result.returncode, contents(target)) == (2, before) and "no readable record" in result.stderr
    assert counts(shrink("--overwrite")) == (1, 0, 0, 1)
    assert (target / "a.png").read_bytes() == original


def test_the_record_of_a_later_release_is_left_alone(shrink, target):
    shrink()
    (target / RECORD).write_text('{"version": 3}')
    assert "later release" in shrink("--overwrite").stderr


@pytest.mark.parametrize("flags", EVERY_FLAG)
def test_a_users_file_is_kept(shrink, source, target, flags):
    shrink()
    mine = paint(target / "b.png", "blue", (32, 24))
    paint(source / "b.png", "red")
    result = shrink(*flags)
    assert result.returncode == 1 and "did not write it" in result.stderr
    assert (target / "b.png").read_bytes() == mine


def test_a_file_that_appears_during_the_run_is_kept(shrink, target, monkeypatch):
    collect = InlineWorkers.collect
    monkeypatch.setattr(InlineWorkers, "collect", lambda self: paint(target / "a.png", "blue") and collect(self))
    assert (counts(shrink()), colour_of(target / "a.png")) == ((0, 0, 0, 1), "blue")


def test_an_edited_result_is_done_while_its_source_stays(shrink, target):
    shrink()
    paint(target / "a.png", "blue")
    first, second = shrink(), shrink()
    assert counts(first) == counts(second) == (0, 1, 0, 0)
    assert "has been edited" in first.stderr and second.stderr == ""
    assert (shrink("--overwrite").returncode, colour_of(target / "a.png")) == (1, "blue")


@pytest.mark.parametrize("flags", EVERY_FLAG)
@pytest.mark.parametrize("is_noticed", [False, True])
def test_an_edited_result_is_kept_when_its_source_changes_or_goes(shrink, source, target, flags, is_noticed):
    paint(source / "b.png", "red")
    shrink()
    edits = {name: paint(target / name, "blue") for name in ("a.png", "b.png")}
    if is_noticed:
        shrink()
    paint(source / "a.png", "black")
    (source / "b.png").unlink()
    result = shrink(*flags)
    assert result.returncode == 1 and "out of date, but has been edited" in result.stderr
    assert results(target) == edits


@pytest.mark.parametrize("edit", ["cat\n", ""])
def test_a_copy_from_which_the_user_has_cut_lines_is_kept(shrink, source, target, edit):
    (source / "a.txt").write_text("cat\ndog\n")
    shrink("--copy-others")
    (target / "new").write_text(edit)
    (target / "new").replace(target / "a.txt")
    assert shrink("--copy-others", "--overwrite").returncode == 0
    assert (target / "a.txt").read_text() == edit


def test_a_copy_that_a_power_cut_has_emptied_is_made_again(shrink, source, target):
    (source / "a.txt").write_text("cat\n")
    shrink("--copy-others")
    written = (target / "a.txt").stat().st_mtime_ns
    os.truncate(target / "a.txt", 0)
    os.utime(target / "a.txt", ns=(written, written))
    assert (shrink().stderr, (target / "a.txt").read_text()) == ("", "cat\n")


@posix
@pytest.mark.parametrize(
    "put", [os.link, os.symlink, lambda _, path: os.symlink("no", path), lambda _, path: os.mkfifo(path)]
)
def test_a_link_or_pipe_in_a_results_place_is_kept(shrink, source, target, put):
    target.mkdir()
    put(source / "a.png", target / "a.png")
    before = contents(source), (target / "a.png").lstat().st_ino
    assert counts(shrink("--overwrite")) == (0, 0, 0, 1)
    assert (contents(source), (target / "a.png").lstat().st_ino) == before


@posix
@pytest.mark.parametrize(
    ("mask", "mode", "expected"),
    [(0o022, 0o600, 0o600), (0o022, 0o640, 0o640), (0o022, 0o444, 0o644), (0o077, 0o777, 0o600), (0o002, 0o644, 0o664)],
)
def test_only_those_who_may_read_a_source_may_read_its_result(shrink, source, target, umask, mask, mode, expected):
    (source / "a.txt").write_text("cat")
    for name in ("a.png", "a.txt"):
        (source / name).chmod(mode)
    source.chmod(0o755)
    umask(mask)
    shrink("--copy-others")
    call(source / "a.png", target / "single.png", "--size", 24)
    assert [mode_of(target / name) for name in ("a.png", "a.txt", "single.png")] == [expected] * 3
    assert mode_of(target / LEDGER) == 0o666 & ~mask


@posix
def test_private_folders_have_private_mirrors(shrink, source, target, umask):
    paint(source / "private/deep/b.png", "red")
    for folder, mode in (("", 0o750), ("private", 0o700), ("private/deep", 0o755)):
        (source / folder).chmod(mode)
    shrink()
    assert [mode_of(target / name) for name in ("", "private", "private/deep", LEDGER)] == [0o750, 0o700, 0o755, 0o600]


@posix
def test_a_source_that_becomes_private_closes_its_result_once(umask, shrink, source, target):
    paint(source / "sub/b.png", "red")
    shrink()
    for name, mode in (("a.png", 0o600), ("sub", 0o700)):
        (source / name).chmod(mode)
        assert counts(shrink()) == (0, 2, 0, 0)
        assert mode_of(target / name) == mode
        (target / name).chmod(0o755)  # the user's decision
        os.utime(source / name)
        shrink()
        assert mode_of(target / name) == 0o755


@posix
def test_a_groups_photo_stays_with_that_group(shrink, source, target, umask, monkeypatch):
    (source / "a.png").chmod(0o640)
    groups = {1} if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("this user has one group only")
    os.chown(source / "a.png", -1, group := groups.pop())
    shrink()
    assert (mode_of(target / "a.png"), (target / "a.png").stat().st_gid) == (0o640, group)

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    shrink("--overwrite")
    assert mode_of(target / "a.png") == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's access lists")
def test_a_photo_that_is_shared_with_one_user_is_not_opened_to_a_group(shrink, source, target, umask):
    rights = [(1, 6, -1), (2, 4, os.getuid()), (4, 0, -1), (16, 4, -1), (32, 0, -1)]  # owner, user, group, mask, others
    try:
        listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *right) for right in rights)
        os.setxattr(source / "a.png", "system.posix_acl_access", listed)
    except OSError:
        pytest.skip("this file system has no access lists")
    shrink()
    assert (mode_of(source / "a.png"), mode_of(target / "a.png")) == (0o640, 0o600)
