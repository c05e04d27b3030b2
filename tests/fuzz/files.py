"""Sound JPEG files of every kind that the decoder takes, and damaged ones. As a program, it writes a fuzzer's seeds."""

import io
import random
import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from tests.fuzz.encoder import SAMPLINGS, encode, segment


def picture(rng, height, width):
    """Return smooth colour, with noise and flat patches, so that blocks differ widely in length."""
    numbers = np.random.default_rng(rng.getrandbits(32))
    coarse = numbers.integers(0, 256, (height // 9 + 2, width // 9 + 2, 3), dtype=np.uint8)
    pixels = np.asarray(Image.fromarray(coarse).resize((width, height))).copy()
    for _ in range(4):
        top, left = rng.randrange(height), rng.randrange(width)
        patch = pixels[top : top + rng.randint(1, height), left : left + rng.randint(1, width)]
        patch[:] = rng.choice(
            (255, 0, numbers.integers(0, 2, patch.shape) * 255, numbers.integers(0, 256, patch.shape))
        )
    image = Image.fromarray(pixels)
    return image.filter(ImageFilter.SMOOTH) if rng.random() < 0.5 else image


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def exif(order="<", entries=None):
    """Return an EXIF segment's data. Each entry is a tag, a type, a count, and a value or an offset."""
    entries = entries or [(0x10F, 2, 6, 8), (0x112, 3, 1, 0x60006), (0x11A, 5, 1, 14), (0x128, 3, 1, 0x20002)]
    tiff = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI6sIIH", 42, 22, b"Maker", 72, 1, len(entries))
    return b"Exif\0\0" + tiff + b"".join(struct.pack(order + "HHII", *entry) for entry in entries) + bytes(4)


METADATA = {
    "comment": segment(0xFE, b"a comment"),
    "ICC": segment(0xE2, b"ICC_PROFILE\0\1\1profile"),
    "Adobe": segment(0xEE, b"Adobe\0\x64\0\0\0\0\1"),
    "XMP": segment(0xE1, b'http://ns.adobe.com/xap/1.0/\0<x tiff:Orientation="6"/>'),
    "Photoshop": segment(0xED, b"Photoshop 3.0\08BIM\3\xed\0\0\0\0\0\x10" + bytes(16) + b"8BIM\4\4\1n\0\0\0\1x\0"),
    "unknown": segment(0xE7, b"\xff\xd9\xff\xd8"),
    "EXIF": segment(0xE1, exif()),
    "big-endian EXIF": segment(0xE1, exif(">")),
}


def with_segments(file, segments, keep_jfif=True):
    """Put `segments` behind the JFIF segment, or in its place."""
    return file[: 20 if keep_jfif else 2] + segments + file[20:]


def by_pillow(rng, height, width):
    image = picture(rng, height, width)
    return saved(
        image.convert("L") if rng.random() < 0.15 else image,
        quality=rng.choice((1, 10, 50, 75, 90, 100)),
        subsampling=rng.randrange(3),
        # Pillow's buffer for that is too small for the noisiest large pictures.
        optimize=rng.random() < 0.5 and height * width < 10_000,
        restart_marker_blocks=rng.choice((0, 0, 0, 1, 3, 40)),
    )


def by_encoder(rng, height, width):
    return encode(
        rng,
        height,
        width,
        rng.choice(list(SAMPLINGS)),
        quantiser=rng.choice((1, 3, 20)),
        ids=rng.choice(((0, 1, 1), (0, 0, 0), (2, 3, 3), (3, 1, 2), (1, 1, 0))),
        interval=rng.choice((0, 0, 0, 1, 2, 7, 1000)),
        padding=rng.choice("1110"),
        trailer=rng.choice((b"", b"", b"", b"\xff\xff", b"\0\0\x12\xff\0\x80")),
    )


def sound(rng, longest=70):
    file = rng.choice((by_pillow, by_encoder))(rng, rng.randint(1, longest), rng.randint(1, longest))
    segments = rng.sample(list(METADATA.values()), rng.choice((0, 0, 1, 3)))
    return with_segments(file, b"".join(segments), rng.random() < 0.7)


def damaged(rng, file):
    data = bytearray(file)
    scan = file.rindex(b"\xff\xda")
    for _ in range(rng.choice((1, 1, 1, 2, 5))):
        low, high = rng.choice(((0, 160), (0, scan + 14), (scan, len(data)), (len(data) - 6, len(data))))
        at = min(rng.randrange(low, max(high, low + 1)), len(data) - 1)
        kind = rng.randrange(8)
        if kind < 3:
            data[at] ^= 1 << rng.randrange(8)
        elif kind < 5:
            data[at] = rng.choice(
                (0, 1, 2, 0x11, 0x22, 0xFF, (data[at] + 1) % 256, (data[at] - 1) % 256, rng.randrange(256))
            )
        elif kind == 5:
            del data[at : at + rng.choice((1, 2, 30))]
        elif kind == 6:
            data[at:at] = rng.choice(
                (b"\xff", b"\0", b"\xff\0" * 4, bytes([0xFF, rng.randrange(0xC0, 0x100)]), rng.randbytes(3))
            )
        elif (start := data.rfind(b"\xff", 0, min(at, scan))) > 0:  # a segment that is shorter, and says so
            length, kept = int.from_bytes(data[start + 2 : start + 4], "big"), rng.randrange(40)
            data[start : start + 2 + length] = segment(data[start + 1], data[start + 4 : start + 2 + length][:kept])
    return bytes(data)


def seeds(rng):
    yield from (sound(rng, 150 if number % 10 == 0 else 40) for number in range(150))
    yield saved(picture(rng, 20, 20), "MPO", save_all=True, append_images=[picture(rng, 8, 8)])
    # These fill the lanes, the list of markers, the window on the scan, and the buffer of rows.
    page = Image.new("RGB", (800, 640), "white")
    page.paste(picture(rng, 60, 200), (300, 200))
    yield saved(page)
    yield saved(page.convert("L"), restart_marker_blocks=1)
    yield saved(Image.frombytes("L", (200, 200), rng.randbytes(40_000)), quality=100)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(random.Random(1))):
        (folder / f"{number}.jpg").write_bytes(seed)
