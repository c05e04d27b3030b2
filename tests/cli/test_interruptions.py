"""A run that is disturbed loses nothing, and the next one finishes it."""

import os
import re
import signal
import sys

import pytest

from tests.cli.support import (
    BAD_FILES,
    COMMAND,
    OTHER_FILES,
    call,
    can_run,
    colour_of,
    command_after,
    counts,
    descendants,
    finish,
    noise,
    paint,
    results,
    run,
    start,
    wait_for,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, /proc and namespaces")


def caught_in_the_middle(data_set, target):
    process = start(data_set.source, target, "--size", 24, "--jobs", 2)
    wait_for(lambda: any(target.glob("slow/*")))
    return process


def assert_resumes(data_set, target, done):
    assert 0 < done < counts(data_set.result)[0]
    result = run(data_set.source, target, "--size", 24)
    assert counts(result) == (counts(data_set.result)[0] - done, done, OTHER_FILES, len(BAD_FILES))


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupted_run_leaves_whole_files_only_and_resumes(data_set, target, send, number):
    process = caught_in_the_middle(data_set, target)
    send(process.pid, number)
    result = finish(process)
    assert result.returncode == 130 and "interrupted" in result.stderr
    left = results(target)
    assert left.items() <= data_set.expected.items()
    assert_resumes(data_set, target, len(left))
    assert results(target) == data_set.expected


def test_an_interrupt_is_not_lost_while_a_worker_is_forked(data_set, target):
    command = command_after(
        "import multiprocessing, os, signal; multiprocessing.set_start_method('fork');"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))"
    )
    assert run(data_set.source, target, "--size", 24, command=command).returncode == 130
    assert results(target) == {}


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_killed_run_leaves_no_worker_and_resumes(data_set, target, send):
    process = caught_in_the_middle(data_set, target)
    send(process.pid, signal.SIGKILL)
    finish(process)  # returns only once no worker holds its pipes
    left = {name: data for name, data in results(target).items() if not name.startswith(".resizefast")}
    assert left.items() <= data_set.expected.items()
    assert_resumes(data_set, target, len(left))
    assert results(target) == data_set.expected


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_result_stays_ours_if_the_run_is_killed_at_its_rename(source, target, is_first_run, moment):
    if not is_first_run:
        paint(source / "sub/a.png", "black")
        call(source, target, "--size", 24)
    paint(source / "sub/a.png", "red")
    command = command_after(
        "import os; replace = os.replace\n"
        "def die(staged, path):\n"
        f"    if not path.endswith('a.png') or {moment == 'after'}: replace(staged, path)\n"
        "    if path.endswith('a.png'): os.kill(os.getpid(), 9)\n"
        "os.replace = die"
    )
    assert run(source, target, "--size", 24, command=command).returncode == -signal.SIGKILL
    paint(source / "sub/a.png", "blue")  # so that making it again cannot show whose it is
    assert counts(call(source, target, "--size", 24)) == (1, 0, 0, 0)
    assert (results(target).keys(), colour_of(target / "sub/a.png")) == ({"sub/a.png"}, "blue")


def test_killed_workers_are_replaced(data_set, target):
    process = caught_in_the_middle(data_set, target)
    workers = descendants(process.pid)
    assert workers
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    assert counts(finish(process)) == counts(data_set.result)
    assert results(target) == data_set.expected


def test_a_file_that_kills_its_worker_while_it_is_written_fails_alone(source, target):
    for index in range(60):
        noise(height=8, width=8).save(source / f"{index}.png")
    noise(height=200, width=200).save(source / "large.png")
    # Past this limit the kernel cuts the write short, and then kills the writer.
    command = command_after(
        "import multiprocessing, os, resource, signal;"
        "multiprocessing.set_start_method('fork'); signal.signal(signal.SIGXFSZ, signal.SIG_DFL);"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "os.register_at_fork(after_in_child=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))"
    )
    result = run(source, target, "--size", 100, "--no-enlarge", "--jobs", 2, command=command)
    assert (result.returncode, counts(result)) == (1, (60, 0, 0, 1))
    assert "large.png: its workers keep dying" in result.stderr
    assert results(target).keys() == {f"{index}.png" for index in range(60)}


def test_an_interrupted_overwrite_is_resumed_without_mixing_sizes(data_set, target):
    run(data_set.source, target, "--size", 12)
    process = start(data_set.source, target, "--size", 24, "--jobs", 2, "--overwrite")
    wait_for(lambda: (target / "cmyk.jpg").read_bytes() == data_set.expected["cmyk.jpg"])
    os.killpg(process.pid, signal.SIGINT)
    assert "without --overwrite" in finish(process).stderr
    assert call(data_set.source, target, "--size", 12).returncode == 2
    assert_resumes(data_set, target, len(results(target).items() & data_set.expected.items()))
    assert results(target) == data_set.expected


def test_a_second_run_on_the_same_target_is_refused(data_set, target):
    first = caught_in_the_middle(data_set, target)
    first.send_signal(signal.SIGSTOP)
    try:
        second = call(data_set.source, target, "--size", 12, "--overwrite")
    finally:
        first.send_signal(signal.SIGCONT)
    finish(first)
    assert second.returncode == 2 and "another run" in second.stderr
    assert results(target) == data_set.expected


def test_a_full_disk_stops_the_run_and_leaves_whole_files_only(data_set, tmp_path, target):
    disk = tmp_path / "disk"
    disk.mkdir()
    if not can_run("unshare", "-rm", "mount", "-t", "tmpfs", "none", disk):
        pytest.skip("a small disk needs a mount namespace, and `unshare -rm` cannot make one here")
    script = 'disk=$1 copy=$2; shift 2; mount -t tmpfs -o size=400k none "$disk"; "$@"; status=$?; '
    script += 'cp -a "$disk" "$copy"; exit $status'
    command = ["unshare", "-rm", "sh", "-c", script, "sh", disk, target, *COMMAND]
    result = run(data_set.source, disk, "--size", 24, command=command)
    assert result.returncode == 1 and re.search("No space left on device|disk is full", result.stderr)
    left = {name: data for name, data in results(target).items() if not name.startswith(".resizefast")}
    assert left.items() <= data_set.expected.items()
    assert_resumes(data_set, target, len(left))
    assert results(target) == data_set.expected
