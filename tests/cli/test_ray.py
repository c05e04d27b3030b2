"""The command and the example on a real Ray, which sees nothing but a loopback device of its own."""

import os
import signal
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.cli.support import (
    COMMAND,
    ENVIRONMENT,
    ROOT,
    can_run,
    command_after,
    contents,
    counts,
    descendants,
    finish,
    noise,
    results,
    run,
    start,
    wait_for,
)

ADDRESS = "127.0.0.1:6379"
# With a process namespace too, all of Ray ends when the first process in there does.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
HEAD = (
    'ip link set lo up && "$0" -m ray.scripts.scripts start --head --node-ip-address 127.0.0.1 --port 6379 '
    "--include-dashboard false --disable-usage-stats --num-cpus 2 --object-store-memory 200000000 >&2 "
    "&& echo ready && read end"
)


@pytest.fixture(scope="module")
def cluster():
    if find_spec("ray") is None:
        pytest.skip("Ray is not installed")
    if not (can_run(*UNSHARE, "ip", "link", "set", "lo", "up") and can_run("nsenter", "--version")):
        pytest.skip("Ray is only started in a network namespace, and unshare, nsenter and ip cannot make one here")
    # Not under tmp_path: a socket's path may have only 107 bytes.
    with tempfile.TemporaryDirectory(dir="/tmp") as home, open(f"{home}/log", "w+") as log:
        environment = {
            **{name: value for name, value in ENVIRONMENT.items() if not name.startswith("RAY_")},
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: use loopback, and seek no outward address
            "RAY_AUTH_MODE": "disabled",
        }
        head = start(
            sys.executable, command=[*UNSHARE, "sh", "-c", HEAD], env=environment, stdin=subprocess.PIPE, stderr=log
        )
        try:
            assert head.stdout.readline() == "ready\n", Path(log.name).read_text()
            first = descendants(head.pid)[0]
            assert os.readlink(f"/proc/{first}/ns/net") != os.readlink("/proc/self/ns/net")
            enter = ["nsenter", f"--target={first}", "--user", "--net", "--pid", "--mount", "--preserve-credentials"]
            yield SimpleNamespace(
                pid=head.pid,
                inside=lambda *command, cwd="/": {"command": [*enter, f"--wd={cwd}", *command], "env": environment},
            )
        finally:
            finish(head)


@pytest.fixture(scope="module", autouse=True)
def run_without_a_cluster(cluster, data_set, tmp_path_factory):
    """It mostly waits, so it does that beside the other tests."""
    options = cluster.inside(*COMMAND)
    # Ray's own patience is minutes.
    options["env"] = {**options["env"], "RAY_py_gcs_connect_timeout_s": "1", "RAY_NUM_REDIS_GET_RETRIES": "1"}
    with start(
        data_set.source, tmp_path_factory.mktemp("target"), "--size", 24, "--ray", "127.0.0.1:1", **options
    ) as process:
        yield process


def busy_workers(cluster):
    def title(pid):
        try:
            return Path(f"/proc/{pid}/cmdline").read_bytes()
        except OSError:
            return b""

    return [pid for pid in descendants(cluster.pid) if title(pid).startswith(b"ray::_resize_on_node")]


def test_ray_writes_the_same_files_from_relative_paths(cluster, data_set, target):
    options = cluster.inside(*COMMAND, cwd=data_set.source.parent)
    result = run("source", target, "--size", 24, "--ray", ADDRESS, umask=0o027, **options)
    assert (target / "cmyk.jpg").stat().st_mode & 0o777 == 0o640
    assert (result.returncode, counts(result)) == (1, counts(data_set.result))
    assert set(data_set.result.stderr.splitlines()) <= set(result.stderr.splitlines())
    assert results(target) == data_set.expected


def test_a_worker_killed_in_mid_run_costs_nothing(cluster, data_set, target):
    process = start(data_set.source, target, "--size", 24, "--ray", ADDRESS, **cluster.inside(*COMMAND))
    wait_for(lambda: any(target.glob("slow/*")))
    os.kill(wait_for(lambda: busy_workers(cluster))[0], signal.SIGKILL)
    assert len(list(target.glob("slow/*"))) < data_set.slow_files
    assert counts(finish(process)) == counts(data_set.result)
    assert results(target) == data_set.expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_run_interrupted_on_ray_is_resumed_without_it(cluster, data_set, target, number):
    process = start(data_set.source, target, "--size", 24, "--ray", ADDRESS, **cluster.inside(*COMMAND))
    wait_for(lambda: any(target.glob("slow/*")))
    os.kill(descendants(process.pid)[0], number)  # the command, which is nsenter's child
    assert finish(process).returncode == 130
    assert results(target).items() < data_set.expected.items()
    assert counts(run(data_set.source, target, "--size", 24))[1] > 0
    assert results(target) == data_set.expected


def test_storage_that_the_workers_cannot_see_stops_the_run(cluster, data_set, tmp_path):
    private_disk = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', tmp_path]
    result = run(data_set.source, tmp_path, "--size", 24, "--ray", ADDRESS, **cluster.inside(*private_disk, *COMMAND))
    assert result.returncode == 1 and "shared by all nodes" in result.stderr
    assert contents(tmp_path) == {}


def test_nodes_with_another_pillow_stop_the_run(cluster, data_set, target):
    command = command_after("import PIL.Image; PIL.__version__ = '99.0'")
    result = run(data_set.source, target, "--size", 24, "--ray", ADDRESS, **cluster.inside(*command))
    assert result.returncode == 1 and "Pillow 99.0, so its pixels may differ" in result.stderr


def test_the_ray_data_example_gives_torchvisions_values(cluster, source):
    transforms = pytest.importorskip("torchvision.transforms", reason="the expected values are torchvision's")
    pipeline = transforms.Compose(
        [
            transforms.Resize(256, transforms.InterpolationMode.BICUBIC),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ]
    )
    expected = set()
    for index, (mode, height, width) in enumerate([("RGB", 375, 500)] * 3 + [("RGB", 500, 333), ("L", 90, 70)]):
        image = noise(mode, height, width, seed=index)
        image.save(source / f"{index}.png")
        mean = pipeline(image.convert("RGB")).numpy().mean(dtype=float)
        expected.add(f"{index}.png: float32 (3, 224, 224), mean {mean:.9f}")
    result = run(source, "--address", ADDRESS, **cluster.inside(sys.executable, ROOT / "examples/ray_data.py"))
    assert result.returncode == 0, result.stderr
    assert {line for line in result.stdout.splitlines() if ".png: " in line} == expected


def test_no_cluster_at_the_address_stops_the_run(run_without_a_cluster):
    result = finish(run_without_a_cluster)
    assert result.returncode == 1 and "cannot reach a Ray cluster at 127.0.0.1:1" in result.stderr
