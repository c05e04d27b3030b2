"""A target holds the pictures of its source, whatever happens to either between two runs."""

import json
import os
import shutil

import pytest

from tests.cli.support import LEDGER, RECORD, call, colour_of, contents, counts, paint, results, size_of


def shrink(source, target, *flags):
    return call(source, target, "--size", 24, *flags)


@pytest.fixture
def done(source, target):
    """BMPs, so that both files have one size; and they have one mtime, as from an archive."""
    for name, colour in (("cats/1.bmp", "red"), ("dogs/1.bmp", "blue")):
        paint(source / name, colour)
        os.utime(source / name, (1e9, 1e9))
    assert counts(shrink(source, target)) == (2, 0, 0, 0)


def test_a_rerun_redoes_only_what_has_changed_or_is_not_whole(source, target):
    for name in "abcdef":
        paint(source / f"{name}.png", "red")
    assert counts(shrink(source, target)) == (6, 0, 0, 0)
    expected, untouched = results(target), (target / "a.png").stat().st_mtime_ns
    os.utime(source / "a.png", (4e9, 4e9))
    paint(source / "b.png", "blue")
    (target / "c.png").unlink()
    os.truncate(target / "d.png", 0)
    os.truncate(target / "e.png", 50)

    result = shrink(source, target, "--jobs", 1, "--max-pixels", 10**9)
    assert (result.returncode, result.stderr, counts(result)) == (0, "", (4, 2, 0, 0))
    assert {**results(target), "b.png": expected["b.png"]} == expected and colour_of(target / "b.png") == "blue"
    assert (target / "a.png").stat().st_mtime_ns == untouched
    assert counts(shrink(source, target)) == (0, 6, 0, 0)
    assert counts(shrink(source, target, "--overwrite")) == (6, 0, 0, 0)


def test_a_rerun_reads_no_file_and_changes_nothing(done, source, target, monkeypatch):
    before = contents(target)
    monkeypatch.setattr("resizefast._cli.files.digest_of", None)
    assert counts(shrink(source, target)) == (0, 2, 0, 0)
    assert contents(target) == before


@pytest.mark.parametrize("names", [("cats/1.bmp", "dogs/1.bmp"), ("cats", "dogs")])
def test_sources_that_swap_names_are_redone(done, source, target, names):
    for old, new in ((names[0], "spare"), (names[1], names[0]), ("spare", names[1])):
        (source / old).rename(source / new)
    assert counts(shrink(source, target)) == (2, 0, 0, 0)
    assert (colour_of(target / "cats/1.bmp"), colour_of(target / "dogs/1.bmp")) == ("blue", "red")


def test_a_source_edited_in_place_with_its_time_put_back_is_redone(done, source, target):
    paint(source / "cats/1.bmp", "black")
    os.utime(source / "cats/1.bmp", (1e9, 1e9))
    assert counts(shrink(source, target)) == (1, 1, 0, 0)
    assert colour_of(target / "cats/1.bmp") == "black"


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_that_leads_elsewhere_is_redone(done, source, target):
    for folder, colour in (("cats", "red"), ("dogs", "blue")):
        (source / "best.bmp").unlink(missing_ok=True)
        (source / "best.bmp").symlink_to(f"{folder}/1.bmp")
        assert counts(shrink(source, target)) == (1, 2, 0, 0)
        assert colour_of(target / "best.bmp") == colour


def test_a_source_of_another_suffix_takes_over_the_result(source, target):
    paint(source / "a.bmp", "red")
    paint(target.with_name("a.tif"), "blue")
    shrink(source, target, "--format", "png")
    (source / "a.bmp").unlink()
    target.with_name("a.tif").rename(source / "a.tif")
    assert shrink(source, target, "--format", "png").stderr == ""
    assert colour_of(target / "a.png") == "blue"


def test_a_source_that_now_fails_says_that_its_old_result_stays(done, source, target):
    os.truncate(source / "cats/1.bmp", 99)
    for _ in range(2):
        assert f"earlier result {target / 'cats/1.bmp'} stays" in shrink(source, target).stderr


def test_a_second_source_is_refused(done, tmp_path, target):
    paint(tmp_path / "val/cats/1.bmp", "black")
    before = contents(target)
    result = shrink(tmp_path / "val", target)
    assert (result.returncode, contents(target)) == (2, before) and "another source" in result.stderr
    assert "1 left over" in shrink(tmp_path / "val", target, "--overwrite").stdout
    assert colour_of(target / "cats/1.bmp") == "black"
    assert shrink(tmp_path / "source", target).returncode == 2


@pytest.mark.parametrize("copy", [os.rename, shutil.copy2, shutil.copy, os.link])
@pytest.mark.parametrize("names", [("source", "target"), ("target",)])
def test_moved_and_copied_trees_keep_working(done, tmp_path, copy, names):
    for name in names:
        shutil.copytree(tmp_path / name, tmp_path / "new" / name, copy_function=copy)
    source, target = tmp_path / ("new/source" if "source" in names else "source"), tmp_path / "new/target"
    original = contents(tmp_path / "target")
    result = shrink(source, target)
    assert (result.stderr, counts(result)) == ("", (0, 2, 0, 0))
    (source / "cats/1.bmp").unlink()
    paint(source / "cats/1.bmp", "black")
    assert counts(shrink(source, target)) == (1, 1, 0, 0)
    assert colour_of(target / "cats/1.bmp") == "black"
    assert contents(tmp_path / "target") == original


def test_a_source_that_has_moved_alone_needs_one_word_once(done, source, target):
    moved = source.rename(source.with_name("moved"))
    assert "pass --source-moved" in shrink(moved, target).stderr
    assert counts(shrink(moved, target, "--source-moved")) == counts(shrink(moved, target)) == (0, 2, 0, 0)


def test_a_result_that_is_left_over_is_named_and_goes_only_with_prune(done, source, target):
    (source / "cats/1.bmp").rename(source / "dogs/2.bmp")
    for _ in range(2):
        result = shrink(source, target)
        assert f"{target / 'cats/1.bmp'} is left over" in result.stderr and "1 left over" in result.stdout
    assert "1 removed" in shrink(source, target, "--prune").stdout
    assert results(target).keys() == {"dogs/1.bmp", "dogs/2.bmp"} and not (target / "cats").exists()
    assert shrink(source, target).stderr == ""


def test_prune_reaches_all_of_many_results(source, target):
    for index in range(300):
        (source / f"{index}.txt").touch()
    shrink(source, target, "--copy-others")
    for index in range(1, 300):
        (source / f"{index}.txt").unlink()
    assert len(shrink(source, target).stderr.splitlines()) == 5
    assert "299 removed" in shrink(source, target, "--prune").stdout


def test_prune_refuses_an_empty_source(done, source, target):
    shutil.rmtree(source)
    source.mkdir()
    assert shrink(source, target, "--prune").returncode == 2 and len(results(target)) == 2


def test_results_in_an_earlier_format_are_left_over(done, source, target):
    assert "2 left over" in shrink(source, target, "--format", "png", "--overwrite").stdout
    shrink(source, target, "--format", "png", "--prune")
    assert results(target).keys() == {"cats/1.png", "dogs/1.png"}


def test_a_percentage_has_one_spelling(source, target):
    paint(source / "a.png", "red")
    call(source, target, "--size", "50%")
    assert counts(call(source, target, "--size", "050.0%")) == (0, 1, 0, 0)
    assert size_of(target / "a.png") == (32, 24)


@pytest.mark.parametrize("flags", [(), ("--format", "png")])
def test_other_files_are_copied_and_then_kept_up_to_date(done, source, tmp_path, flags):
    target = tmp_path / "with-labels"
    others = {"cats/1.txt": b"0 0.5 0.5\r\n", "empty.txt": b"", "LICENSE": b"\0\1"}
    for name, data in {**others, ".DS_Store": b"\0", "._1.bmp": b"\0\x05\x16\x07"}.items():
        (source / name).write_bytes(data)
    assert counts(shrink(source, target, *flags)) == (2, 0, 5, 0)
    assert "3 copied, 2 already done, 2 skipped" in shrink(source, target, "--copy-others", *flags).stdout
    assert others.items() <= results(target).items() and len(results(target)) == 5
    (source / "cats/1.txt").write_text("1")
    assert "1 copied, 4 already done" in shrink(source, target, *flags).stdout
    assert (target / "cats/1.txt").read_text() == "1"


def test_a_setting_that_the_record_lacks_has_its_default(done, source, target):
    record = json.loads((target / RECORD).read_text())
    del record["settings"]["no_orient"]
    (target / RECORD).write_text(json.dumps(record))
    assert shrink(source, target, "--no-orient").returncode == 2
    assert counts(shrink(source, target)) == (0, 2, 0, 0)


def test_a_damaged_ledger_is_rebuilt_once_it_is_deleted(done, source, target):
    (target / LEDGER).write_bytes(b"junk" * 2000)
    result = shrink(source, target)
    assert result.returncode == 1 and "is damaged; delete it" in result.stderr
    (target / LEDGER).unlink()
    assert counts(shrink(source, target)) == (2, 0, 0, 0)
    assert counts(shrink(source, target)) == (0, 2, 0, 0)
