"""Running the command as a user does, and files as people have them."""

import contextlib
import io
import os
import re
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image, ImageCms

from resizefast._cli import main
from resizefast._cli.worker import resize_batch

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "resizefast"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))}
RECORD, LEDGER = ".resizefast.json", ".resizefast.db"
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def command_after(preamble):
    return [sys.executable, "-Bc", f"import sys\n{preamble}\nfrom resizefast._cli import main\nsys.exit(main())"]


def start(*arguments, command=COMMAND, **options):
    options = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([*command, *map(str, arguments)], encoding="utf-8", start_new_session=True, **options)


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=180)
    finally:
        process.kill()
    assert "Traceback" not in (stderr or ""), stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


class InlineWorkers:
    capacity = 1

    def __init__(self, job, jobs):
        self.job = job

    def submit(self, batch):
        self.batch = batch

    def collect(self):
        return self.batch, resize_batch(self.job, self.batch)

    def close(self):
        pass


def call(*arguments):
    """As `run`, but all in this process, which saves a third of a second."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
        mock.patch("resizefast._cli.dispatch.Pool", InlineWorkers),
        mock.patch("gc.freeze"),
    ):
        on_terminate = signal.getsignal(signal.SIGTERM)
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as error:
            status = error.code
        finally:
            signal.signal(signal.SIGTERM, on_terminate)
    return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


def counts(result):
    """Resized, already done, skipped and failed."""
    found = [re.search(rf"(\d+) {word}", result.stdout) for word in ("resized", "already done", "skipped", "failed")]
    assert all(found), result
    return tuple(int(match[1]) for match in found)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results(folder):
    """The contents, without the record and the ledger."""
    return {name: data for name, data in contents(folder).items() if name not in (RECORD, LEDGER)}


def paint(path, colour, size=(64, 48)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path)
    return path.read_bytes()


def colour_of(path):
    with Image.open(path) as image:
        return {(255, 0, 0): "red", (0, 0, 255): "blue", (0, 0, 0): "black"}[image.getpixel((0, 0))]


def size_of(path):
    with Image.open(path) as image:
        return image.size


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def descendants(pid):
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(status.parent.name)] = int(status.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    found = [pid]
    for ancestor in found:
        found += [child for child, parent in parents.items() if parent == ancestor]
    return found[1:]


def can_run(*command):
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def noise(mode="RGB", height=48, width=64, seed=0):
    rng = np.random.default_rng(seed)
    if mode == "I;16":
        return Image.fromarray(rng.integers(0, 65536, (height, width), np.uint16))
    if mode == "F":
        return Image.fromarray(rng.random((height, width), np.float32))
    return Image.frombytes(mode, (width, height), rng.bytes(height * width * Image.getmodebands(mode)))


def label_map():
    """Labels 3 and 200 have one colour, so only the indices tell them apart."""
    indices = np.random.default_rng(0).choice(np.array([0, 3, 200, 255], np.uint8), (48, 64))
    image = Image.frombytes("P", (64, 48), indices.tobytes())
    palette = np.random.default_rng(1).integers(0, 256, (256, 3), np.uint8)
    palette[200] = palette[3]
    image.putpalette(palette.tobytes())
    return image


def orientation(value):
    exif = Image.Exif()
    exif[0x0112] = value
    return exif


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width, height, depth, colour_type, rows, extra=b""):
    """Pillow writes neither 16-bit colour nor a header that lies."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def save_animation(path, **options):
    """A red block with a hole crosses a transparent field."""
    frames = [Image.new("RGBA", (96, 48)) for _ in range(3)]
    for index, frame in enumerate(frames):
        frame.paste((255, 0, 0, 255), (32 * index, 0, 32 * index + 32, 48))
        frame.putpixel((32 * index + 2, 2), (0, 0, 0, 0))
    extra = {".gif": {"disposal": 2}, ".webp": {"lossless": True}}.get(path.suffix, {})
    frames[0].save(path, save_all=True, append_images=frames[1:], **{"duration": [50, 120, 300], **extra, **options})


GOOD_FILES, OTHER_FILES = 22, 4
BAD_FILES = [
    f"bad/{name}" for name in ("empty.jpg", "error-page.jpg", "truncated.jpg", "truncated.png", "vast.png", "raw.NEF")
]


def make_mixed_tree(root):
    for folder in ("a/deep", "фото 写真", "bad"):
        (root / folder).mkdir(parents=True)
    noise().save(root / "a/plain.jpg")
    noise(seed=1).save(root / "a/UPPER.JPEG")
    noise(seed=2).save(root / "a/really-png.jpg", "png")
    noise(seed=3).save(root / "a/no-suffix", "jpeg")
    noise(seed=4).save(root / "фото 写真/é 🙂.jpg")
    noise().save(root / "a/deep/sideways.jpg", exif=orientation(6))
    noise().save(root / "a/deep/profile.jpg", icc_profile=SRGB)
    noise("CMYK").save(root / "cmyk.jpg")
    noise("L").save(root / "grey.jpg")
    noise("RGBA").save(root / "alpha.png")
    noise("LA").save(root / "grey-alpha.png")
    noise("I;16").save(root / "depth.png")
    noise().save(root / "damaged-exif.png", exif=b"Exif\0\0not a directory")
    label_map().save(root / "labels.png")
    noise("1").save(root / "bits.png")
    noise().save(root / "lossy.webp")
    noise().save(root / "bitmap.bmp")
    noise("F").save(root / "float.tif")
    noise().save(root / "pages.tif", save_all=True, append_images=[noise("L", 80, 40)])
    for suffix in ("gif", "png", "webp"):
        save_animation(root / f"moving.{suffix}")

    (root / "a/plain.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    (root / "makes.csv").write_text("BMW,Audi,Fiat,Seat,Opel,Ford\n")
    (root / "a/._plain.jpg").write_bytes(b"\0\x05\x16\x07" + bytes(78))
    (root / "figure.eps").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 10 10\n")

    noise().save(root / "bad/raw.NEF", "tiff")
    (root / "bad/empty.jpg").touch()
    (root / "bad/error-page.jpg").write_text("<html>404</html>")
    (root / "bad/truncated.jpg").write_bytes((root / "a/plain.jpg").read_bytes()[:1200])
    (root / "bad/truncated.png").write_bytes((root / "alpha.png").read_bytes()[:1200])
    (root / "bad/vast.png").write_bytes(png(100_000, 100_000, 8, 0, []))


def add_slow_files(folder, count):
    """Enough work that a run can be caught in the middle."""
    folder.mkdir(parents=True)
    noise(height=900, width=1200).save(folder / "0.jpg", quality=90)
    for index in range(1, count):
        os.link(folder / "0.jpg", folder / f"{index}.jpg")
