"""A JPEG writer for the files that Pillow reads and does not write. It takes coefficients, so it needs no DCT."""

import struct

# Blocks across and down in an MCU, for each component.
SAMPLINGS = {
    "grey": [(1, 1)],
    "grey 2x2": [(2, 2)],
    "grey 4x3": [(4, 3)],
    "4:4:4": [(1, 1)] * 3,
    "4:2:2": [(2, 1), (1, 1), (1, 1)],
    "4:2:0": [(2, 2), (1, 1), (1, 1)],
    "4:4:0": [(1, 2), (1, 1), (1, 1)],
    "4:4:4 in tall MCUs": [(1, 2)] * 3,
    "4:4:4 in wide MCUs": [(2, 1)] * 3,
    "4:2:2 in tall MCUs": [(2, 2), (1, 2), (1, 2)],
    "4:4:0 in wide MCUs": [(2, 2), (2, 1), (2, 1)],
}
JFIF = b"JFIF\0\1\1\0\0\1\0\1\0\0"
END_OF_BLOCK, SIXTEEN_ZEROS = 0x00, 0xF0


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def random_block(rng, density, largest):
    """Return a block, as a dict by zigzag number."""
    count = rng.randint(0, density)
    reach = 63 if rng.random() < 0.3 else min(2 * count + 1, 63)
    block = {
        k: rng.choice((-1, 1)) * (1 + int(largest * rng.random() ** 6))
        for k in rng.choices(range(1, reach + 1), k=count)
    }
    return {0: rng.randint(-3 * largest, 3 * largest), **block}


def _symbol(run, value):
    size = abs(value).bit_length()
    return run << 4 | size, f"{value + (value < 0) * ((1 << size) - 1):0{size}b}" if size else ""


def _symbols(block, previous_dc):
    yield _symbol(0, block[0] - previous_dc)
    done = 0
    for k in sorted(block)[1:]:
        yield from [(SIXTEEN_ZEROS, "")] * ((k - done - 1) // 16)
        yield _symbol((k - done - 1) % 16, block[k])
        done = k
    if done < 63:
        yield END_OF_BLOCK, ""


def _random_code(rng, symbols):
    """Return each symbol's bits, and the table as a file holds it. Some codes are long, and some leave gaps."""
    symbols = rng.sample(sorted(symbols), len(symbols))
    lengths, free, length = [], (1 << 16) - 1, rng.randint(1, 3)
    for left in reversed(range(len(symbols))):
        while length < 16 and (free - (1 << 16 - length) < left or rng.random() < 0.15):
            length += 1
        lengths.append(length)
        free -= 1 << 16 - length
    bits, used = {}, 0
    for symbol, length in zip(symbols, lengths, strict=True):
        bits[symbol] = f"{used:016b}"[:length]
        used += 1 << 16 - length
    return bits, bytes([*map(lengths.count, range(1, 17)), *symbols])


def encode(
    rng, height, width, sampling, *, block=None, quantiser=3, ids=(0, 1, 1), interval=0, padding="1", trailer=b""
):
    """Return a file of random blocks, or of those that `block()` gives.

    `ids` name each component's tables, `padding` fills an interval's last byte, and `trailer` stands before markers.
    """
    declared = SAMPLINGS[sampling] if isinstance(sampling, str) else sampling
    coded = declared if len(declared) > 1 else [(1, 1)]
    mcus = -(-width // (8 * max(a for a, _ in coded))) * -(-height // (8 * max(d for _, d in coded)))
    density = rng.choice((1, 6, 25, 120))
    block = block or (lambda: random_block(rng, density, max(120 // quantiser, 1)))
    intervals = []
    for mcu in range(mcus):
        if mcu % (interval or mcus) == 0:
            intervals.append([])
            dc = [0] * len(coded)
        for c, (across, down) in enumerate(coded):
            for _ in range(across * down):
                made = block()
                intervals[-1] += [((n > 0) << 4 | ids[c], *symbol) for n, symbol in enumerate(_symbols(made, dc[c]))]
                dc[c] = made[0]

    used = {}
    for table, symbol, _ in (entry for entries in intervals for entry in entries):
        used.setdefault(table, set()).add(symbol)
    codes = {table: _random_code(rng, symbols) for table, symbols in used.items()}
    wide = quantiser > 255 or rng.random() < 0.2
    file = b"\xff\xd8" + segment(0xE0, JFIF)
    for table in set(ids[: len(coded)]):
        values = [rng.randint(-(-quantiser // 2), quantiser) for _ in range(64)]
        file += segment(0xDB, struct.pack(">B64" + "BH"[wide], wide << 4 | table, *values))
    components = b"".join(bytes([c + 1, across << 4 | down, ids[c]]) for c, (across, down) in enumerate(declared))
    file += segment(0xC0 + wide, struct.pack(">BHHB", 8, height, width, len(coded)) + components)
    file += segment(0xC4, b"".join(bytes([table]) + code for table, (_, code) in codes.items()))
    file += segment(0xDD, struct.pack(">H", interval)) if interval else b""
    tables = b"".join(bytes([c + 1, 0x11 * ids[c]]) for c in range(len(coded)))
    parts = [file, segment(0xDA, bytes([len(coded)]) + tables + b"\0\x3f\0")]
    for number, entries in enumerate(intervals):
        bits = "".join(codes[table][0][symbol] + value for table, symbol, value in entries)
        bits += padding * (-len(bits) % 8)
        marker = 0xD9 if number == len(intervals) - 1 else 0xD0 + number % 8
        parts += [
            int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0"),
            trailer,
            bytes([0xFF, marker]),
        ]
    return b"".join(parts)
