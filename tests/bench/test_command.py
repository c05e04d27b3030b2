import json
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import resizefast
from bench import ROOT, BenchError, cases, photos, results, revisions
from bench.__main__ import main
from bench.report import files
from bench.report.figures import closest_calls, standings

VERSION_1 = Path(__file__).with_name("results_v1.json")
ODD_NAME = "<b>x&y.png"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def edited(tmp_path, old, new):
    assert old in VERSION_1.read_text()
    path = tmp_path / "edited.json"
    path.write_text(VERSION_1.read_text().replace(old, new))
    return path


def save_photo(path):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)).save(path)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    images, out = tmp_path_factory.mktemp("images"), tmp_path_factory.mktemp("report")
    save_photo(images / ODD_NAME)
    selection = ["--cases", "photos", "core/32x32", "pixels", "--peers", "pillow", "opencv"]
    assert main(["--seconds", "0.01", "--images", str(images), "--out", str(out), *selection]) == 0
    return out


def test_a_file_name_stays_text(report):
    page = Page(report / "index.html")
    assert ODD_NAME in page.text and "b" not in page.tags
    summary = (report / "summary.md").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&amp;y.png" in summary and "<b>" not in summary


def test_the_page_is_self_contained(report):
    links = Page(report / "index.html").links
    assert sum(link.startswith("data:image/") for link in links) == 2
    assert all(link.startswith(("data:", "#")) for link in links)


def test_only_the_selected_peers_run(report):
    for case in results.load(report / "results.json").cases:
        peers = {name for name, timing in case.timings.items() if not timing.ours}
        assert {"Pillow", "OpenCV"} <= peers <= {"Pillow", "Pillow-SIMD", "OpenCV", "OpenCV-area"}


def test_the_set_up_is_recorded(report):
    recorded = results.load(report / "results.json")
    assert recorded.machine["ISA"] == resizefast.info()["isa"]
    assert "-ffp-contract=off" in recorded.machine["resizefast build"]
    assert recorded.versions["pillow"] == Image.__version__


def test_the_report_comes_from_the_results_alone(report, tmp_path):
    assert main(["report", str(report / "results.json"), "--out", str(tmp_path)]) == 0
    assert (tmp_path / "index.html").read_bytes() == (report / "index.html").read_bytes()


def test_docs_change_only_between_the_marks(report, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{files.BEGIN}\nstale\n{files.END}\nafter\n")
    files.write_docs(results.load(report / "results.json"), page)
    text = page.read_text(encoding="utf-8")
    assert text.startswith(f"before\n{files.BEGIN}") and text.endswith(f"{files.END}\nafter\n")
    assert "stale" not in text and "(speed.svg)" in text and (tmp_path / "speed.svg").exists()
    with pytest.raises(BenchError, match="a few cases only"):
        files.write_docs(results.load(VERSION_1), page)


@pytest.mark.parametrize("sort_keys", [False, True])
def test_the_figures_of_a_version_1_file(tmp_path, sort_keys):
    (tmp_path / "copy.json").write_text(json.dumps(json.loads(VERSION_1.read_text()), sort_keys=sort_keys))
    loaded = results.load(tmp_path / "copy.json")
    assert [(case.fastest_peer, case.lead) for case in loaded.cases] == [("Pillow", 8), ("Pillow", 2)]
    assert loaded.cases[0].timings["resizefast-array"].spread == pytest.approx(0.1)
    assert [(row.peer, row.mean) for row in standings(loaded.cases)] == [
        ("Fastest peer of each case", pytest.approx(4)),
        ("Pillow", pytest.approx(1)),
        ("OpenCV", pytest.approx(0.5)),
    ]
    assert [(ratio, ours) for ratio, _, _, ours in closest_calls(loaded)] == [
        (0.25, "resizefast-PIL"),
        (4, "resizefast-PIL"),
    ]


def test_wrong_bytes_fail_the_run_and_head_the_report(tmp_path, capsys):
    path = edited(tmp_path, '"wrong_values": 0', '"wrong_values": 7')
    assert main(["report", str(path), "--out", str(tmp_path)]) == 1
    fault = "FAULT: core/a: resizefast-PIL returned 7 wrong values"
    assert fault in capsys.readouterr().out and fault in Page(tmp_path / "index.html").text


def test_a_later_run_adds_or_replaces_suites(tmp_path):
    first = results.load(VERSION_1)
    added = results.merged(first, results.load(edited(tmp_path, '"name": "core",', '"name": "slow",')))
    assert [suite.name for suite in added.suites] == ["core", "slow"]
    replaced = results.merged(first, results.load(edited(tmp_path, "[10, 11, 12]", "[5]")))
    assert [case.lead for case in replaced.cases] == [16, 2]
    with pytest.raises(BenchError, match="ISA differs"):
        results.merged(first, results.load(edited(tmp_path, "avx2", "neon")))


def test_comparing_two_files(tmp_path, capsys):
    after = edited(tmp_path, "[10, 11, 12]", "[5, 5, 6]")
    assert main(["compare", str(VERSION_1), str(after), "--markdown"]) == 0
    out = capsys.readouterr().out
    assert "| core/a | resizefast-array | 10.0 µs | 5.00 µs | 2.00x (faster) |" in out
    assert "| core/a | resizefast-PIL | 20.0 µs | 20.0 µs | 1.00x |" in out
    assert main(["compare", str(after), str(VERSION_1)]) == 0
    assert "0.50x SLOWER" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_saved_on_windows(tmp_path, encoding):
    (tmp_path / "saved.json").write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    assert results.load(tmp_path / "saved.json") == results.load(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"suites": [', '"suites": ', "not valid JSON"),
        ("resizefast-bench", "other", "not a results file"),
        ('"version": 1', '"version": 2', "format version 2"),
        ("[10, 11, 12]", "[]", "resizefast-array.turns_us"),
        ("[10, 11, 12]", "[0]", "turns_us.0"),
        ("[10, 11, 12]", "[NaN]", "turns_us.0"),
        ('"size": [32, 32]', '"size": [0, 32]', "job"),
        ('"version": 1', '"version": 1, "aliasing_png": "\\"><b>"', "aliasing_png"),
    ],
)
def test_a_damaged_results_file_is_named(tmp_path, capsys, old, new, cause):
    path = edited(tmp_path, old, new)
    assert main(["compare", str(VERSION_1), str(path)]) == 2
    message = capsys.readouterr().err
    assert str(path) in message and cause in message


@pytest.mark.parametrize("kept_bytes", [0, 20, 2000])
def test_a_damaged_image_is_named(tmp_path, capsys, kept_bytes):
    path = tmp_path / "cut.png"
    save_photo(path)
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert main(["--images", str(tmp_path)]) == 2
    assert f"cannot read the image {path}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--images", str(VERSION_1)], "is not a folder"),
        (["--images", str(VERSION_1.parent)], "holds no image"),
        (["--out", str(VERSION_1)], "cannot make the folder"),
        (["--cases", "core", "--peers", "pilow"], "no peer matches 'pilow'"),
        (["report", "absent.json"], "absent.json"),
        (["revisions", "no-such-branch", "."], "'no-such-branch' is no revision"),
    ],
)
def test_bad_arguments(arguments, cause, capsys):
    assert main(arguments) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_each_revision_is_built_and_runs_its_own_code(tmp_path):
    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=", *arguments], cwd=tmp_path, check=True)

    git("init", "-q")
    for name in ("old", "new"):
        package = f"def resize(*arguments, **options):\n    open({str(tmp_path / name)!r}, 'w').close()\n"
        (tmp_path / "setup.py").write_text(f"with open('resizefast.py', 'w') as file:\n    file.write({package!r})\n")
        git("add", "setup.py")
        git("commit", "-qm", name)
    trees, pictures = [revisions.checkout(tmp_path, name) for name in ("HEAD~", "HEAD")], photos.load(None)
    sides = revisions.interleave(trees, pictures, cases.select(pictures, ["no_antialias/375"]), 0.01)
    assert (tmp_path / "old").exists() and (tmp_path / "new").exists()
    assert [list(side[0].timings) for side in sides] == [["resizefast-array"]] * 2


def test_the_cases_run_under_pytest_benchmark(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # the plug-in times nothing where it sees this
    options = ["-k", "8x8x3-to-4x4", "--benchmark-max-time=0.01", f"--benchmark-json={tmp_path / 'out.json'}"]
    subprocess.run([sys.executable, "-m", "pytest", "-q", "bench", *options], cwd=ROOT, check=True)
    assert len(json.loads((tmp_path / "out.json").read_text())["benchmarks"]) == 4
