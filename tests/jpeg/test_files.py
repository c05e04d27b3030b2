"""rf.open, rf.decode and files in rf.preprocess, against Pillow's loader."""

import copy
import io
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFile, ImageFilter, ImageOps, JpegImagePlugin

import resizefast as rf
from tests.dropins.support import facts, outcome
from tests.support.images import assert_same, noise
from tests.support.processes import pillow_aside, run_python


def saved(mode="RGB", kind="JPEG", size=(61, 47), **options):
    Image.fromarray(noise(size[1], size[0], 3)).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def exif(orientation):
    data = Image.Exif()
    data[0x010F], data[0x0112] = "A maker of cameras", orientation
    return data.tobytes()


def by_pillow(data, mode="RGB"):
    return Image.open(io.BytesIO(data)).convert(mode)


def with_doubts():
    """An invalid code in the scan, of which Pillow only warns in private."""
    data = saved(quality=95)
    return data[:900] + b"\xff\0" * 8 + data[916:]


PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
OURS = {
    "4:2:0": saved(),
    "4:4:4": saved(subsampling=0, dpi=(300, 300), comment="note"),
    "grey": saved("L"),
    "EXIF and a profile": saved(exif=exif(6), icc_profile=PROFILE),
    "several pictures": saved(kind="MPO", save_all=True, append_images=[Image.new("RGB", (9, 9))]),
}
FILES = {
    **OURS,
    "doubtful": with_doubts(),
    "progressive": saved(progressive=True),
    "CMYK": saved("CMYK"),
    "PNG": saved("RGBA", "PNG"),
    "GIF": saved("P", "GIF"),
}


@pytest.fixture(autouse=True)
def probed():
    rf.open(saved())


@pytest.fixture(params=FILES)
def data(request):
    return FILES[request.param]


@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_open_is_pillows_image(data, mode):
    image = rf.open(data, mode)
    image.load()
    assert facts(image) == facts(by_pillow(data, mode))


@pytest.mark.parametrize("name", OURS)
def test_nothing_is_decoded_until_it_is_needed_and_then_once(runs, name):
    image, theirs = rf.open(OURS[name]).convert("RGB"), by_pillow(OURS[name])
    assert (image.size, image.mode, image.info, image.getexif()) == (theirs.size, "RGB", theirs.info, theirs.getexif())
    assert not runs
    assert image == theirs
    assert np.array_equal(image, theirs)
    assert len(runs) == 1
    assert "huffman" in runs.take()


def drawn_on(image):
    ImageDraw.Draw(image).line((0, 0, 9, 9))
    return image


def pasted(image):
    canvas = Image.new("RGB", (70, 70))
    canvas.paste(image, (3, 3))
    return canvas


USES = {
    "array": np.asarray,
    "pickle": lambda image: pickle.loads(pickle.dumps(image)),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "core": lambda image: image.im.getpixel((1, 2)),
    "pixel access": lambda image: image.load()[3, 4],
    "crop": lambda image: image.crop((1, 2, 30, 20)),
    "filter": lambda image: image.filter(ImageFilter.BLUR),
    "thumbnail": lambda image: image.thumbnail((9, 9)) or (image.load() and image),
    "putalpha": lambda image: image.putalpha(9) or image,
    "draw": drawn_on,
    "paste": pasted,
    "save": lambda image: image.save(file := io.BytesIO(), "PNG") or file.getvalue(),
    "upright": ImageOps.exif_transpose,
    "edited info": lambda image: image.info.update(transparency=(1, 2, 3)) or image.convert("RGB").convert("RGBA"),
    "close": lambda image: image.close() or image.tobytes(),
    "reflected equality": lambda image: by_pillow(OURS["EXIF and a profile"]) == image,
    "resize": lambda image: rf.resize(image, 20, "bicubic", threads=2),
    "resize into": lambda image: rf.resize(image, (9, 9), out=Image.new("RGB", (9, 9))),
    "box": lambda image: rf.pil.resize(image, (9, 9), box=(1.5, 2, 40, 30)),
    "reducing gap": lambda image: rf.pil.resize(image, (5, 5), reducing_gap=1.5),
    "rotate": lambda image: rf.rotate(image, 20),
    "preprocess": lambda image: rf.preprocess([image, image], 20, center_crop=16),
}


@pytest.mark.parametrize("patched", [False, True])
@pytest.mark.parametrize("use", USES)
def test_every_use_of_an_image(use, patched):
    data = OURS["EXIF and a profile"]
    expected = outcome(USES[use], by_pillow(data))
    if patched:
        with rf.patch():
            assert outcome(USES[use], by_pillow(data)) == expected
    else:
        assert outcome(USES[use], rf.open(data)) == expected


def test_every_kind_of_source(tmp_path):
    data, path = OURS["4:2:0"], tmp_path / "picture.png"
    path.write_bytes(data)
    changing, read = bytearray(data), io.BytesIO(data)
    read.read()
    with path.open("rb") as file:
        images = [rf.open(each) for each in (path, str(path), changing, memoryview(data), read, file)]
        assert not file.closed
    path.unlink()
    changing[:] = bytes(len(changing))
    assert images == [by_pillow(data)] * 6


@pytest.mark.parametrize("tolerant", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-2],
        lambda data: data[:900],
        lambda data: data[:900] + b"\xff\xd9",
        lambda data: data[:900] + b"\xff\xd8" + data[900:],
        lambda data: data[:30],
        lambda data: b"",
        lambda data: b"a label\n",
    ],
)
def test_a_damaged_file_raises_at_once_or_gives_pillows_pixels(monkeypatch, damage, tolerant):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", tolerant)
    data = damage(OURS["4:4:4"])
    try:
        expected = np.asarray(by_pillow(data))
    except OSError as error:
        for read in (rf.open, rf.decode):
            with pytest.raises(type(error)):
                read(data)
    else:
        assert_same(np.asarray(rf.open(data)), expected)
        assert_same(rf.decode(data), expected)


def test_errors_name_the_file(tmp_path):
    (tmp_path / "notes.jpg").write_text("a label")
    with pytest.raises(Image.UnidentifiedImageError, match=r"notes\.jpg"):
        rf.open(tmp_path / "notes.jpg")
    with pytest.raises(FileNotFoundError, match="missing"):
        rf.preprocess([OURS["grey"], tmp_path / "missing"], 9)
    with pytest.raises(OSError, match=r"images\[1\].*notes\.jpg"):
        rf.preprocess([OURS["grey"], tmp_path / "notes.jpg"], 9, threads=2)
    with pytest.raises(TypeError, match=r"images\[1\].*one kind"):
        rf.preprocess([OURS["grey"], noise(9, 9, 3)], 9)
    with pytest.raises(TypeError, match="pass a path"):
        rf.decode(7)
    with (tmp_path / "notes.jpg").open() as text, pytest.raises(ValueError, match="'rb'"):
        rf.open(text)
    with pytest.raises(ValueError, match="47x61"):
        rf.decode(OURS["grey"], crop=(40, 0, 8, 8))
    with pytest.raises(ValueError, match="is for files"):
        rf.preprocess(noise(9, 9, 3), 9, upright=True)


@pytest.mark.parametrize("read", [rf.open, rf.decode])
def test_pillows_limit_on_pixels(monkeypatch, read):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2000)
    with pytest.warns(Image.DecompressionBombWarning):
        read(OURS["grey"])
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(Image.DecompressionBombError):
        read(OURS["grey"])


@pytest.mark.parametrize("crop", [None, (5, 17, 30, 9), (46, 60, 1, 1)])
def test_decode(isa, data, crop):
    top, left, height, width = crop or (0, 0, 47, 61)
    ours = rf.decode(data, crop=crop)
    assert_same(ours, np.asarray(by_pillow(data))[top : top + height, left : left + width])
    assert ours.flags.c_contiguous
    assert ours.flags.writeable


XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


@pytest.mark.parametrize(
    "options",
    [
        *({"exif": exif(orientation)} for orientation in range(10)),
        {},
        {"xmp": XMP},
        {"xmp": XMP, "exif": exif(1)},
        {"exif": exif(6)[:30]},
        {"exif": exif(8), "progressive": True},
        {"exif": exif(5), "kind": "PNG"},
    ],
)
@pytest.mark.filterwarnings("ignore:.*(EXIF|File Read)")
def test_upright(options):
    data = saved(**options)
    expected, image = ImageOps.exif_transpose(by_pillow(data)), rf.open(data, upright=True)
    image.load()
    assert facts(image) == facts(expected)
    assert_same(rf.decode(data, crop=(3, 5, 20, 30), upright=True), np.asarray(expected)[3:23, 5:35])
    assert_same(rf.preprocess(data, 20, "bicubic", upright=True), rf.preprocess(expected, 20, "bicubic"))


@pytest.mark.parametrize("threads", [1, 3])
def test_preprocess_takes_files(isa, runs, threads):
    files = list(FILES.values())
    options = {"crop": (2, 3, 40, 50), "center_crop": 30, "hflip": True, "mean": 0.4, "std": 0.3, "threads": threads}
    ours = rf.preprocess(files, 26, **options)
    assert {"huffman", "across", "convert"} <= runs.take()
    assert_same(ours, rf.preprocess([by_pillow(data) for data in files], 26, **options))
    assert_same(rf.preprocess(files[0], 26, **options), ours[0])


def test_later_readers_share_one_whole_decoding(runs):
    image, theirs = rf.open(OURS["4:2:0"]), by_pillow(OURS["4:2:0"])
    for side in range(9, 14):
        assert rf.resize(image, (side, side)) == theirs.resize((side, side), Image.Resampling.BILINEAR)
    assert image == theirs
    assert runs.count_of("huffman") == 2


def test_threads_share_an_image():
    image, expected = rf.open(OURS["4:4:4"]), by_pillow(OURS["4:4:4"]).tobytes()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: image.tobytes(), range(8))) == {expected}


def test_under_the_patch_convert_is_lazy_and_the_opened_file_stays_usable(runs, tmp_path):
    (path := tmp_path / "picture.jpg").write_bytes(OURS["grey"])
    with rf.patch(), warnings.catch_warnings():
        warnings.simplefilter("error")
        with Image.open(path) as opened:
            file, image = opened.fp, opened.convert("RGB")
        assert file.closed
        assert not runs
        small = image.resize((9, 9))
        assert {"huffman", "across"} <= runs.take()
        drafted = Image.open(path)
        drafted.draft(None, (15, 11))
        assert drafted.convert("RGB").size == (16, 12)
    assert small == by_pillow(OURS["grey"]).resize((9, 9))
    assert opened.tobytes() == by_pillow(OURS["grey"], "L").tobytes()
    assert type(opened) is JpegImagePlugin.JpegImageFile


def test_a_pillow_on_another_jpeg_library_decodes_for_itself(fresh_probes, monkeypatch, runs):
    load = JpegImagePlugin.JpegImageFile.load

    def other_load(image):
        is_first, access = bool(image.tile), load(image)
        if is_first:
            image.im = image.im.chop_invert()
        return access

    monkeypatch.setattr(JpegImagePlugin.JpegImageFile, "load", other_load)
    with pytest.warns(RuntimeWarning, match="JPEG decoding") as caught:
        assert rf.open(OURS["4:2:0"]) == by_pillow(OURS["4:2:0"])
        runs.clear()
        assert rf.open(OURS["grey"]) == by_pillow(OURS["grey"])
    assert len(caught) == 1
    assert not runs


def test_decode_and_preprocess_need_no_pillow(tmp_path):
    (tmp_path / "ours").write_bytes(OURS["EXIF and a profile"])
    (tmp_path / "other").write_bytes(FILES["progressive"])
    code = f"""
        import os, sys
        sys.modules["PIL"] = None
        import resizefast as rf
        os.chdir({str(tmp_path)!r})
        print(rf.decode("ours", upright=True).shape, rf.preprocess(["ours"], (8, 9), upright=True).shape)
        try:
            rf.decode("other")
        except ImportError as error:
            print(error)
    """
    shapes, refusal = run_python(code).splitlines()
    assert shapes == "(61, 47, 3) (1, 3, 8, 9)"
    assert "'pil' extra" in refusal


@pytest.mark.parametrize("release", ["10.4.0", "12.1.1"])
def test_an_older_pillow(release):
    chosen = "open_is or until_it or every_use or under_the_patch"
    arguments = ["-q", "--tb=short", "-p", "no:cacheprovider", __file__, "-k", chosen]
    run_python(
        f"import sys, pytest; sys.stdout = sys.stderr; sys.exit(pytest.main({arguments}))", pillow_aside(release)
    )
