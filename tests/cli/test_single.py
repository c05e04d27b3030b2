"""A run on one file."""

import pytest

from tests.cli.support import call, counts, noise, run, size_of

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def test_one_file(tmp_path):
    noise().save("a.jpg")
    assert counts(run("a.jpg", "new/", "--size", 24)) == (1, 0, 0, 0)
    assert counts(call("a.jpg", "b.png", "--size", 24)) == (1, 0, 0, 0)
    assert counts(call("a.jpg", "b.png", "--size", 24)) == (0, 1, 0, 0)
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")
    assert call("a.jpg", "b.png", "--size", 12).returncode == 2
    assert size_of("b.png") == (32, 24)
    assert call("a.jpg", "b.png", "--size", 12, "--overwrite").returncode == 0
    assert size_of("b.png") == (16, 12)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.jpg", "a.jpg", "b.png", "new"]


def test_one_file_that_is_no_image_fails(tmp_path):
    (tmp_path / "a.txt").write_text("text")
    result = call("a.txt", "b.jpg", "--size", 24)
    assert (result.returncode, counts(result)) == (1, (0, 0, 0, 1))


@pytest.mark.parametrize(
    ("mode", "name", "start"),
    [
        ("RGB", "b.j2k", b"\xff\x4f\xff\x51"),
        ("RGB", "b.jp2", b"\0\0\0\x0cjP"),
        ("L", "b.pgm", b"P5"),
        ("RGB", "b.pgm", None),
        ("L", "b.pbm", None),
        ("L", "b.pfm", None),
        ("F", "b.ppm", None),
    ],
)
def test_the_suffix_never_stands_over_other_bytes(tmp_path, mode, name, start):
    noise(mode).save("a.tif")
    result = call("a.tif", name, "--size", 24)
    if start:
        assert (tmp_path / name).read_bytes().startswith(start)
    else:
        assert "name the result" in result.stderr and not (tmp_path / name).exists()
