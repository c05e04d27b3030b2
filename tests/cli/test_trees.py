"""Names, reruns and refusals, through the real command."""

import json
import os
import sys
import time

import pytest
from PIL import Image

import resizefast as rf
from resizefast._cli.job import Status
from resizefast._cli.pool import usable_cores
from resizefast._cli.tree import Tree
from tests.cli.support import (
    BAD_FILES,
    GOOD_FILES,
    OTHER_FILES,
    RECORD,
    command_after,
    contents,
    counts,
    finish,
    noise,
    run,
    start,
)

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or a pseudo-terminal")


def size_of(path):
    with Image.open(path) as image:
        return image.size


def test_a_mixed_tree_is_mirrored(data_set):
    result = data_set.result
    assert result.returncode == 1
    assert counts(result) == (GOOD_FILES + data_set.slow_files, 0, OTHER_FILES, len(BAD_FILES))
    assert "(1 with warnings)" in result.stdout and "1 .txt" in result.stdout
    named = {tuple(line.split(": ")[1:3]) for line in result.stderr.splitlines()}
    assert named == {
        ("warning", str(data_set.source / "deep-colour.png")),
        *(("failed", str(data_set.source / name)) for name in BAD_FILES),
    }
    names = data_set.expected.keys() - {RECORD}
    assert len(names) == counts(result)[0]
    for name in names:
        with Image.open(data_set.source / name) as before, Image.open(data_set.target / name) as after:
            assert (after.format, min(after.size)) == (before.format, 24)
            assert getattr(after, "n_frames", 1) == getattr(before, "n_frames", 1)


def test_spawned_workers_write_the_same(data_set, target):
    command = command_after("import multiprocessing; multiprocessing.set_start_method('spawn')")
    run(data_set.source, target, "--size", 24, "--jobs", 3, command=command)
    assert contents(target) == data_set.expected


def test_a_rerun_redoes_only_what_is_newer_missing_or_empty(source, target):
    for name in "abcd":
        noise().save(source / f"{name}.png")
    assert counts(run(source, target, "--size", 24)) == (4, 0, 0, 0)
    untouched = (target / "a.png").stat().st_mtime_ns
    noise(height=64, width=48).save(source / "b.png")
    os.utime(source / "b.png", (time.time() + 3600,) * 2)
    (target / "c.png").unlink()
    (target / "d.png").write_bytes(b"")

    result = run(source, target, "--size", 24, "--jobs", 1, "--max-pixels", 10**9)
    assert (result.returncode, counts(result)) == (0, (3, 1, 0, 0))
    assert size_of(target / "b.png") == (24, 32)
    assert (target / "a.png").stat().st_mtime_ns == untouched
    assert counts(run(source, target, "--size", 24)) == (0, 4, 0, 0)
    assert counts(run(source, target, "--size", 24, "--overwrite")) == (4, 0, 0, 0)


@pytest.mark.parametrize(
    "change",
    ["--size 20x30", "--max-size 30", "--interpolation box", "--no-enlarge", "--format png", "--quality 9", "--draft"],
)
def test_other_settings_are_refused(data_set, change):
    result = run(data_set.source, data_set.target, "--size", 24, *change.split())
    assert result.returncode == 2
    assert f"({change.split()[0]} was " in result.stderr and "--overwrite" in result.stderr
    assert contents(data_set.target) == data_set.expected


def test_overwriting_in_another_format_says_what_stays(source, target):
    noise().save(source / "a.png")
    run(source, target, "--size", 24)
    assert "earlier format" in run(source, target, "--size", 24, "--format", "jpg", "--overwrite").stderr
    assert contents(target).keys() == {RECORD, "a.png", "a.jpg"}


def test_the_first_record_format_still_resumes(source, target):
    noise().save(source / "a.png")
    target.mkdir()
    noise().save(target / "a.png")
    (target / RECORD).write_text(
        '{"version": 1, "valid_from_ns": 0, "settings": {"size": [20, 30], "max_size": null, '
        '"interpolation": "lanczos", "no_enlarge": false, "format": null, "quality": 95, "draft": false}}'
    )
    assert counts(run(source, target, "--size", "20x30")) == (0, 1, 0, 0)


@pytest.mark.parametrize("record", [None, "{", "[]", json.dumps({"version": 2, "settings": {}, "valid_from_ns": 0})])
def test_a_folder_of_unknown_files_is_refused(source, target, record):
    noise().save(source / "a.png")
    target.mkdir()
    (target / "a.png").write_text("precious")
    (target / "notes.txt").write_text("precious")
    if record:
        (target / RECORD).write_text(record)
    before = contents(target)
    result = run(source, target, "--size", 24)
    assert (result.returncode, contents(target)) == (2, before)
    assert "no readable record" in result.stderr
    assert counts(run(source, target, "--size", 24, "--overwrite")) == (1, 0, 0, 0)
    assert (target / "notes.txt").read_text() == "precious"


def test_sources_that_would_share_a_target_both_fail(source, target):
    for name in ("twin.jpg", "twin.png", "single.png", "kept.JPEG", "notes.txt.png"):
        noise().save(source / name)
    for name in ("scan.001", "scan.002"):
        noise().save(source / name, "png")
    for name in ("single.txt", "notes.txt"):
        (source / name).write_text("a label is no rival")
    result = run(source, target, "--size", 24, "--format", "jpeg")
    assert (result.returncode, counts(result)) == (1, (5, 0, 2, 2))
    assert all("twin.jpg" in line and "twin.png" in line for line in result.stderr.splitlines())
    assert contents(target).keys() == {
        RECORD,
        "single.jpg",
        "kept.JPEG",
        "notes.txt.jpg",
        "scan.001.jpg",
        "scan.002.jpg",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs a source that tells upper from lower case")
def test_names_clash_on_a_target_that_ignores_case(source, target):
    for name in ("a.png", "A.png"):
        noise().save(source / name)
    assert [item.status for item in Tree(str(source), str(target), None).tasks(True)] == [Status.FAILED] * 2


def test_a_target_inside_the_source_is_not_read_back(source):
    noise().save(source / "a.png")
    assert counts(run(".", "small", "--size", 24, cwd=source)) == (1, 0, 0, 0)
    assert counts(run(".", "small", "--size", 24, cwd=source)) == (0, 1, 0, 0)
    assert contents(source).keys() == {"a.png", "small/a.png", f"small/{RECORD}"}


@posix
@pytest.mark.parametrize(
    ("link", "arguments"),
    [
        (None, ("source", "source")),
        (None, ("source", "source/sub/..")),
        (None, ("source/sub", "source")),
        (None, ("source/sub/a.png", "source/sub/a.png")),
        (None, ("source/sub/a.png", "source/sub")),
        (("alias", "source"), ("source", "alias")),
        (("target/sub", "source/sub"), ("source", "target")),
        (("source/b.png", "target/b.png"), ("source", "target")),
    ],
)
def test_no_route_leads_to_writing_over_a_source(tmp_path, source, target, link, arguments):
    (source / "sub").mkdir()
    target.mkdir()
    noise().save(source / "sub/a.png")
    noise().save(target / "b.png")
    if link:
        (tmp_path / link[0]).symlink_to(tmp_path / link[1])
    before = contents(tmp_path)
    result = run(*arguments, "--size", 24, "--overwrite", cwd=tmp_path)
    assert (result.returncode, contents(tmp_path)) == (2, before)
    assert "source" in result.stderr and "usage:" not in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes as a name")
def test_links_pipes_and_odd_names(tmp_path, source, target):
    (tmp_path / "elsewhere").mkdir()
    noise().save(tmp_path / "elsewhere/a.png")
    (source / "folder").symlink_to(tmp_path / "elsewhere")
    (source / "file.png").symlink_to(tmp_path / "elsewhere/a.png")
    (source / "circle").symlink_to(source)
    (source / "dangling.png").symlink_to("nowhere")
    (source / "itself.png").symlink_to("itself.png")
    os.mkfifo(source / "pipe.jpg")
    latin, longest = os.fsdecode(b"caf\xe9.png"), "x" * 251 + ".png"
    noise().save(source / latin)
    noise().save(source / longest)
    (source / "two\nlines\x1b[2J.png").touch()
    result = run(source, target, "--size", 24)
    assert counts(result) == (4, 0, 1, 3)
    assert contents(target).keys() == {RECORD, "folder/a.png", "file.png", latin, longest}
    assert r"two\nlines\x1b[2J.png" in result.stderr


def test_a_folder_in_a_results_way_fails_that_file_only(source, target):
    noise().save(source / "a.png")
    noise().save(source / "b.png")
    (target / "a.png").mkdir(parents=True)
    result = run(source, target, "--size", 24, "--overwrite")
    assert counts(result) == (1, 0, 0, 1)
    assert f"cannot write {target / 'a.png'}" in result.stderr


def test_one_file(tmp_path):
    noise().save(tmp_path / "a.jpg")
    assert counts(run("a.jpg", "new/", "--size", 24, cwd=tmp_path)) == (1, 0, 0, 0)
    assert counts(run("a.jpg", "b.png", "--size", 24, cwd=tmp_path)) == (1, 0, 0, 0)
    assert counts(run("a.jpg", "b.png", "--size", 24, cwd=tmp_path)) == (0, 1, 0, 0)
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")
    assert run("a.jpg", "b.png", "--size", 12, cwd=tmp_path).returncode == 2
    assert size_of(tmp_path / "b.png") == (32, 24)
    assert run("a.jpg", "b.png", "--size", 12, "--overwrite", cwd=tmp_path).returncode == 0
    assert size_of(tmp_path / "b.png") == (16, 12)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.jpg", "a.jpg", "b.png", "new"]


def test_one_file_that_is_no_image_fails(tmp_path):
    (tmp_path / "a.txt").write_text("text")
    result = run("a.txt", "b.jpg", "--size", 24, cwd=tmp_path)
    assert (result.returncode, counts(result)) == (1, (0, 0, 0, 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (". out", "give --size"),
        (". out --size 0", "got '0'"),
        (". out --size 10.5", "got '10.5'"),
        (". out --size 10x", "HxW"),
        (". out --size 1048577", "1048576"),
        (". out --size 10x10 --max-size 20", "leave out --max-size"),
        (". out --size 20 --max-size 10", "must exceed"),
        (". out --size 9 --quality 101", "1 to 100"),
        (". out --size 9 --jobs 0", "--jobs"),
        (". out --size 9 --format heic", "one of jpeg"),
        (". out --size 9 --interpolation cubic", "bicubic"),
        ("missing out --size 9", "missing is no file or folder"),
        (". a.jpg --size 9", "is a file"),
        (". a.jpg/out --size 9", "cannot write"),
        ("a.jpg b.png --size 9 --format webp", "contradicts"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, arguments, message):
    noise().save(tmp_path / "a.jpg")
    result = run(*arguments.split(), cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr
    assert os.listdir(tmp_path) == ["a.jpg"]


@pytest.mark.parametrize(("module", "extra", "flags"), [("PIL", "cli", ()), ("ray", "ray", ("--ray", "auto"))])
def test_a_missing_extra_is_named(source, target, module, extra, flags):
    result = run(source, target, "--size", 24, *flags, command=command_after(f"sys.modules['{module}'] = None"))
    assert result.returncode == 2 and f"'{extra}' extra" in result.stderr


def test_version():
    assert run("--version").stdout == f"resizefast {rf.info()['version']}\n"


@posix
def test_a_terminal_gets_a_progress_bar(source, target):
    import fcntl
    import struct
    import termios

    for name in "abc":
        noise().save(source / f"{name}.png")
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    finish(start(source, target, "--size", 24, stderr=terminal))
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown and b"3/3" in shown


def test_a_containers_quota_limits_the_cores(tmp_path):
    quota = tmp_path / "cpu.max"
    quota.write_text("50000 100000\n")
    assert usable_cores(quota) == 1
    quota.write_text("max 100000\n")
    assert usable_cores(quota) == usable_cores(tmp_path / "missing")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("flags", [(), ("--format", "ppm")])
def test_memory_is_flat_from_1000_to_10000_files(tmp_path, flags):
    # The parent's ru_maxrss would start from that of the test process.
    command = command_after(
        "import atexit, re, resource\n"
        "atexit.register(lambda: print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1],"
        " resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr))"
    )
    noise(height=8, width=8).save(tmp_path / "a.bmp")
    peaks = []
    for count in (1000, 10_000):
        folder = tmp_path / str(count)
        folder.mkdir()
        for index in range(count):
            os.link(tmp_path / "a.bmp", folder / f"{index:0100}.bmp")
        result = run(folder, f"{folder}-small", "--size", 4, "--jobs", 2, *flags, command=command)
        assert counts(result) == (count, 0, 0, 0)
        peaks.append([int(kilobytes) for kilobytes in result.stderr.split()])
    parent_growth, worker_growth = (many - few for few, many in zip(*peaks, strict=True))
    assert parent_growth < 1200 and worker_growth < 1200, peaks  # a list of the paths alone would take 2000 kB
