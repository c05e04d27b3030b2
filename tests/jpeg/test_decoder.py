"""The C decoder against Pillow. tests/c/check_jpeg.c covers requests that resize, and every layout."""

import io
import itertools
import random
import warnings
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from resizefast._engine import native
from resizefast._engine.native import ffi, lib
from tests.fuzz import differential, files, ours
from tests.fuzz.encoder import SAMPLINGS, encode, random_block, segment

DECODING = {"huffman", "idct", "ycbcr"}


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture
def file(rng):
    return files.saved(files.picture(rng, 40, 50))


def pillows(file):
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


def assert_decodes(rng, file):
    assert differential.compare(rng, file) == "decoded"


def with_frame_bytes(file, offset, *values):
    at = file.index(b"\xff\xc0") + 4 + offset
    return file[:at] + bytes(values) + file[at + len(values) :]


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_every_small_size(isa, runs, rng, sampling):
    for height, width in itertools.product((1, 2, 3, 8, 9, 16, 17), (1, 2, 3, 4, 5, 6, 15, 16, 17, 33, 48)):
        assert_decodes(rng, encode(rng, height, width, sampling))
    assert runs.take() >= DECODING


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
def test_every_quality(isa, runs, rng, subsampling):
    image = files.picture(rng, 131, 203)
    for quality in range(101):
        assert_decodes(rng, files.saved(image, quality=quality, subsampling=subsampling))
    assert runs.take() == {*DECODING, "lanes"}


@pytest.mark.parametrize("sampling", ["4:2:2", "4:2:0", "4:4:0"])
def test_every_edge_of_a_crop(isa, rng, sampling):
    file = encode(rng, 35, 67, sampling)
    expected = pillows(file)
    for first, end in itertools.combinations(range(68), 2):
        assert np.array_equal(ours.decode(file, (0, first, 35, end - first)), expected[:, first:end])
        assert end > 35 or np.array_equal(ours.decode(file, (first, 0, end - first, 67)), expected[first:end])


def test_every_pair_of_chroma_values(isa, rng):
    blue, red = np.mgrid[:256, :256].astype(np.uint8)
    for luma in (0, 128, 255):
        ramps = Image.merge("YCbCr", [Image.fromarray(plane) for plane in (np.full_like(red, luma), blue, red)])
        assert_decodes(rng, files.saved(ramps, quality=100, subsampling=0))


def test_files_of_every_kind(isa, rng):
    for _ in range(150):
        assert_decodes(
            rng, rng.choice((files.by_pillow, files.by_encoder))(rng, rng.randint(1, 99), rng.randint(1, 99))
        )


@pytest.mark.parametrize("options", [{"ids": (0, 0, 0)}, {"ids": (3, 2, 1)}, {"interval": 1}, {"interval": 50}])
def test_lanes_meet_whatever_the_tables_and_restarts(isa, runs, rng, options):
    assert_decodes(rng, encode(rng, 200, 300, "4:2:0", block=lambda: random_block(rng, 20, 30), **options))
    assert "lanes" in runs.take()


def test_a_picture_whose_detail_comes_and_goes(isa, rng):
    page = Image.new("RGB", (1500, 1200), "white")
    for top in (200, 900):
        page.paste(files.picture(rng, 200, 600), (400, top))
    for restarts in (0, 1):
        assert_decodes(rng, files.saved(page, quality=95, restart_marker_blocks=restarts))


def test_pillows_rows_get_their_spare_byte(isa, file):
    rows = np.zeros((40, 50, 4), np.uint8)
    table = np.array([row.ctypes.data for row in rows[::-1]], np.uintp)
    view = {**ours.view_of(rows[..., :3]), "row_stride": table.itemsize, "padded": True, "by_rows": True}
    assert ours.run(ours.opened(file), view, table.ctypes.data)
    assert np.array_equal(rows[::-1], np.dstack([pillows(file), np.full((40, 50), 255)]))


def test_damaged_files(isa, rng):
    outcomes = Counter(differential.compare(rng, f) for f in itertools.islice(differential.damaged_files(rng), 2500))
    assert min(outcomes[outcome] for outcome in ("refused", "doubted", "decoded")) > 200


def test_no_shorter_file_opens(isa, file):
    assert not any(ours.opened(file[:length]) for length in range(len(file)))
    assert ours.opened(file + b"what follows the picture \xff\xd8")


@pytest.mark.parametrize(
    ("block", "quantiser"),
    [({0: 0, 5: 1000}, 255), ({0: 0, 5: 1}, 65535), (dict.fromkeys(range(64), 200), 1), ({0: 0, 60: 1, 70: 1}, 1)],
    ids=["product", "16-bit quantiser", "sample", "run past the block"],
)
@pytest.mark.parametrize("width", [8, 24])
def test_doubts(isa, rng, block, quantiser, width):
    file = encode(rng, 8, width, "grey", block=lambda: block, quantiser=quantiser)
    assert differential.compare(rng, file) == "doubted"


def test_blocks_on_both_sides_of_the_guards(isa, rng):
    outcomes = Counter(
        differential.compare(
            rng, encode(rng, 8, 8, "grey", block=lambda: random_block(rng, 60, 7), quantiser=quantiser)
        )
        for quantiser in range(20, 420)
    )
    assert min(outcomes["doubted"], outcomes["decoded"]) > 100


def test_pillow_raises_nothing_when_dc_values_overflow(rng):
    values = itertools.count(32767, 32767)
    file = encode(rng, 2056, 2056, "grey", block=lambda: {0: next(values)})
    assert differential.compare(rng, file) == "doubted"


def test_data_that_ends_early_is_doubted_only_where_it_is_needed(isa, file):
    cut = file[:-40] + b"\xff\xd9"
    assert ours.opened(cut)
    assert ours.decode(cut) is None
    assert np.array_equal(ours.decode(cut, (0, 0, 8, 50)), pillows(cut)[:8])


def test_a_last_byte_that_is_missing(isa, rng):
    """Pillow reads zeros in its place, and the decoder sees ones."""
    for _ in range(150):
        file = encode(rng, 8, 16, "grey", interval=1)
        end = file.rindex(rng.choice((b"\xff\xd0", b"\xff\xd9")))
        assert differential.compare(rng, file[: end - 1] + file[end:]) in ("doubted", "refused")


def test_files_that_are_left_to_pillow(rng, file):
    image = files.picture(rng, 20, 20)
    restarting = files.saved(image, restart_marker_blocks=1)
    others = {
        "PNG": files.saved(image, "PNG"),
        "progressive": files.saved(image, progressive=True),
        "CMYK": files.saved(image.convert("CMYK")),
        "RGB": files.saved(image, keep_rgb=True),
        "4:1:1": encode(rng, 20, 40, [(4, 1), (1, 1), (1, 1)]),
        "unequal chroma": encode(rng, 20, 40, [(2, 2), (2, 1), (1, 1)]),
        "12 bits": with_frame_bytes(file, 0, 12),
        "no height": with_frame_bytes(file, 1, 0, 0),
        "huge": with_frame_bytes(file, 1, 0xFF, 0, 0xFF, 0),
        "a marker in the scan": file[:-20] + b"\xff\xd8" + file[-20:],
        "restarts out of order": restarting.replace(b"\xff\xd1", b"\xff\xd2"),
        "too few restarts": restarting.replace(b"\xff\xd2", b""),
    }
    assert [name for name, other in others.items() if ours.opened(other)] == []


@pytest.mark.parametrize("keep_jfif", [True, False])
@pytest.mark.parametrize("kind", files.METADATA)
def test_usual_headers_are_plain(rng, file, kind, keep_jfif):
    assert_decodes(rng, files.with_segments(file, files.METADATA[kind], keep_jfif))


@pytest.mark.parametrize("kind", files.METADATA)
def test_metadata_that_is_cut_short(rng, file, kind):
    whole = files.METADATA[kind]
    outcomes = {
        differential.compare(rng, files.with_segments(file, segment(whole[1], whole[4:end]), keep_jfif=False))
        for end in range(4, len(whole) + 1)
    }
    assert outcomes <= {"decoded", "decoded, with a header for Pillow", "refused"}


@pytest.mark.parametrize("entry", [(0x10F, 2, 60, 8), (0x10F, 2, 6, 999), (0x128, 3, 2, 0x20002)])
def test_exif_that_pillow_warns_of_is_not_plain(file, entry):
    odd = files.with_segments(file, segment(0xE1, files.exif(entries=[entry])))
    assert not ours.opened(odd).plain_header
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert np.array_equal(ours.decode(odd), pillows(odd))
    assert caught


def test_the_first_of_several_pictures(rng):
    file = files.saved(files.picture(rng, 30, 30), "MPO", save_all=True, append_images=[files.picture(rng, 20, 20)])
    assert differential.compare(rng, file) == "decoded, with a header for Pillow"


def least_scratch(file, rule, flags=0):
    """Return the status of a resize to 224x224, and the scratch that it came to ask for."""
    jpeg, target = ours.opened(file), np.empty((3, 224, 224), np.uint8).transpose(1, 2, 0)
    down, across = (
        native.owned(lib.rf_axis_new(rule, lib.RF_WEIGHTS_22_BIT, side, 224, 0, side), lib.rf_axis_free)
        for side in (jpeg.height, jpeg.width)
    )
    request = ours.request_for(jpeg, ours.view_of(target), down=down, across=across, flags=flags)
    arguments = request, int(ffi.cast("uintptr_t", jpeg)), target.ctypes.data, native.isa
    workspace = ffi.new("rf_workspace *")
    while (status := lib.rf_resize_jpeg(*arguments, workspace)) == lib.RF_NEEDS_SCRATCH:
        workspace.scratch = scratch = ffi.new("char[]", workspace.needed)
        workspace.scratch_bytes = len(scratch)
    return status, workspace.scratch_bytes


def undecodable(file):
    """Return the file with a scan that is no code, so that the first call to decode anything ends in doubt."""
    return file[: file.rindex(b"\xff\xda") + 14] + b"\xff\0" * 200_000 + b"\xff\xd9"


@pytest.mark.parametrize(("height", "width", "most"), [(3024, 4032, 4 << 20), (6000, 8000, 15_000_000)])
def test_large_pictures_take_little_scratch(isa, file, height, width, most):
    large = with_frame_bytes(undecodable(file), 1, *divmod(height, 256), *divmod(width, 256))
    for rule, flags in itertools.product(range(lib.RF_PICK_RUNNING_SUM), (0, lib.RF_VERTICAL_FIRST)):
        status, scratch = least_scratch(large, rule, flags)
        assert status == lib.RF_DOUBTFUL
        assert scratch < most


def test_all_scratch_is_asked_for_before_any_decoding(isa):
    file = files.saved(Image.new("RGB", (4000, 1000)))
    status, scratch = least_scratch(file, lib.RF_LANCZOS, lib.RF_VERTICAL_FIRST)
    assert status == lib.RF_DONE
    # The scratch's alignment may differ.
    assert least_scratch(undecodable(file), lib.RF_LANCZOS, lib.RF_VERTICAL_FIRST) == (
        lib.RF_DOUBTFUL,
        pytest.approx(scratch, abs=128),
    )
