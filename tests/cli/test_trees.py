"""Names, reruns and refusals, through the real command."""

import os
import sys

import pytest
from PIL import Image

import resizefast as rf
from resizefast._cli.job import Status, Task
from resizefast._cli.pool import usable_cores
from resizefast._cli.tree import Tree
from tests.cli.support import (
    BAD_FILES,
    GOOD_FILES,
    LEDGER,
    OTHER_FILES,
    RECORD,
    call,
    command_after,
    contents,
    counts,
    finish,
    noise,
    paint,
    results,
    run,
    start,
)

pytestmark = pytest.mark.usefixtures("in_tmp_path")
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or a pseudo-terminal")


def test_a_mixed_tree_is_mirrored(data_set):
    result = data_set.result
    assert result.returncode == 1
    assert counts(result) == (GOOD_FILES + data_set.slow_files, 0, OTHER_FILES, len(BAD_FILES))
    assert "(1 with warnings)" in result.stdout and "1 .txt" in result.stdout
    named = {tuple(line.split(": ")[1:3]) for line in result.stderr.splitlines()}
    assert named == {
        ("warning", str(data_set.source / "damaged-exif.png")),
        *(("failed", str(data_set.source / name)) for name in BAD_FILES),
    }
    names = data_set.expected.keys()
    assert len(names) == counts(result)[0]
    for name in names:
        with Image.open(data_set.source / name) as before, Image.open(data_set.target / name) as after:
            assert (after.format, min(after.size)) == (before.format, 24)
            assert getattr(after, "n_frames", 1) == getattr(before, "n_frames", 1)


def test_spawned_workers_write_the_same(data_set, target):
    command = command_after("import multiprocessing; multiprocessing.set_start_method('spawn')")
    run(data_set.source, target, "--size", 24, "--jobs", 3, command=command)
    assert results(target) == data_set.expected


@pytest.mark.parametrize(
    "change",
    [
        *("--size 20x30", "--size 24%", "--max-size 30", "--interpolation box", "--interpolation lanczos"),
        *("--no-enlarge", "--no-orient", "--format png", "--quality 9", "--draft"),
    ],
)
def test_other_settings_are_refused(data_set, change):
    result = call(data_set.source, data_set.target, "--size", 24, *change.split())
    assert result.returncode == 2
    assert f"({change.split()[0]} was " in result.stderr and "--overwrite" in result.stderr
    assert results(data_set.target) == data_set.expected


def test_the_first_record_format_still_resumes(source, target):
    noise().save(source / "a.png")
    target.mkdir()
    noise().save(target / "a.png")
    (target / RECORD).write_text(
        '{"version": 1, "valid_from_ns": 0, "settings": {"size": [20, 30], "max_size": null, '
        '"interpolation": "lanczos", "no_enlarge": false, "format": null, "quality": 95, "draft": false}}'
    )
    assert counts(run(source, target, "--size", "20x30")) == (0, 1, 0, 0)


def test_sources_that_would_share_a_target_both_fail(source, target):
    for name in ("twin.jpg", "twin.png", "single.png", "kept.JPEG", "notes.txt.png"):
        noise().save(source / name)
    for name in ("scan.001", "scan.002"):
        noise().save(source / name, "png")
    for name in ("single.txt", "notes.txt"):
        (source / name).write_text("a label is no rival")
    result = call(source, target, "--size", 24, "--format", "jpeg")
    assert (result.returncode, counts(result)) == (1, (5, 0, 2, 2))
    assert all("twin.jpg" in line and "twin.png" in line for line in result.stderr.splitlines())
    assert results(target).keys() == {
        "single.jpg",
        "kept.JPEG",
        "notes.txt.jpg",
        "scan.001.jpg",
        "scan.002.jpg",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs a source that tells upper from lower case")
@pytest.mark.parametrize("format_name", [None, "jpeg"])
def test_names_clash_on_a_target_that_ignores_case(source, target, format_name):
    for name in ("a.png", "A.png", "é.png", "e\u0301.png", "cats/1.png", "Cats/deep/2.png", "dogs/1.png"):
        paint(source / name, "red")
    for name in ("b.txt", "B.txt"):
        (source / name).write_text(name)
    items = list(Tree(str(source), str(target), format_name, copy_others=True).tasks(ignores_case=True))
    assert [item.name for item in items if isinstance(item, Task)] == ["dogs/1.png"]
    assert [item.status for item in items if not isinstance(item, Task)] == [Status.FAILED] * 8


def test_hidden_folders_and_those_of_other_tools_are_left_out_and_counted(source, target):
    for folder in (".git", "cats/@eaDir", "@user/@eaDir", "__MACOSX", "cats", "@user"):
        paint(source / folder / "a.png", "red")
    result = call(source, target, "--size", 24, "--copy-others")
    assert results(target).keys() == {"cats/a.png", "@user/a.png"}
    assert result.returncode == 0 and "4 folders left out (2 @eaDir, " in result.stdout
    assert counts(call(source / ".git", target.with_name("other"), "--size", 24)) == (1, 0, 0, 0)


def test_an_earlier_target_is_a_source_only_when_it_is_named(source):
    paint(source / "a.png", "red")
    call(source, source / "sizes/24", "--size", 24)
    assert "1 the target sizes/24" in call(source, source / "sizes/12", "--size", 12).stdout
    assert counts(call(source / "sizes/24", source / "6", "--size", 6, "--copy-others")) == (1, 0, 0, 0)
    assert results(source / "sizes/12").keys() == results(source / "6").keys() == {"a.png"}


def test_a_target_inside_the_source_is_not_read_back(source, monkeypatch):
    monkeypatch.chdir(source)
    noise().save(source / "a.png")
    assert counts(call(".", "small", "--size", 24)) == (1, 0, 0, 0)
    assert counts(call(".", "small", "--size", 24)) == (0, 1, 0, 0)
    assert contents(source).keys() == {"a.png", "small/a.png", f"small/{RECORD}", f"small/{LEDGER}"}


@posix
@pytest.mark.parametrize(
    ("link", "arguments"),
    [
        (None, ("source", "source")),
        (None, ("source", "source/sub/..")),
        (None, ("source/sub", "source")),
        (None, ("source", "source/sub")),
        (("source/linked", "target"), ("source", "target")),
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
    result = call(*arguments, "--size", 24, "--overwrite")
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
    result = call(source, target, "--size", 24)
    assert counts(result) == (4, 0, 1, 3)
    assert results(target).keys() == {"folder/a.png", "file.png", latin, longest}
    assert r"two\nlines\x1b[2J.png" in result.stderr


def test_a_folder_in_a_results_way_fails_that_file_only(source, target):
    noise().save(source / "a.png")
    noise().save(source / "b.png")
    (target / "a.png").mkdir(parents=True)
    result = call(source, target, "--size", 24, "--overwrite")
    assert counts(result) == (1, 0, 0, 1)
    assert f"{target / 'a.png'} is in the way" in result.stderr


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
        (". out --size 9 --format jxl", "one of jpeg"),
        (". out --size 0%", "percentage"),
        (". out --size 5%x5%", "percentage"),
        ("a.jpg b.jxl --size 9 --format png", "writes no .jxl files"),
        ("a.jpg b.pdf --size 9", "writes no .pdf files"),
        (". out --size 9 --interpolation cubic", "bicubic"),
        ("missing out --size 9", "missing is no file or folder"),
        (". a.jpg --size 9", "is a file"),
        (". a.jpg/out --size 9", "cannot write"),
        ("a.jpg b.png --size 9 --format webp", "contradicts"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, arguments, message):
    noise().save(tmp_path / "a.jpg")
    result = call(*arguments.split())
    assert result.returncode == 2 and message in result.stderr
    assert os.listdir(tmp_path) == ["a.jpg"]


@pytest.mark.parametrize(("module", "extra", "flags"), [("PIL", "cli", ()), ("ray", "ray", ("--ray", "auto"))])
def test_a_missing_extra_is_named(source, target, module, extra, flags):
    result = run(source, target, "--size", 24, *flags, command=command_after(f"sys.modules['{module}'] = None"))
    assert result.returncode == 2 and f"'{extra}' extra" in result.stderr


def test_version():
    assert call("--version").stdout == f"resizefast {rf.info()['version']}\n"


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
def test_memory_is_flat_from_1000_to_10000_files(tmp_path):
    flags = ("--format", "ppm")  # all that a plain run does, and the search for clashing names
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
        rerun = run(folder, f"{folder}-small", "--size", 4, *flags, command=command)
        assert counts(rerun) == (0, count, 0, 0)
        peaks.append([int(kilobytes) for kilobytes in (result.stderr + rerun.stderr).split()])
    assert max(many - few for few, many in zip(*peaks, strict=True)) < 1200, peaks  # the paths alone take 2000 kB
