"""Estimates the speed of the NEON kernels without Arm hardware; `make estimate-arm` runs it.

qemu traces the blocks of instructions that one call executes. llvm-mca gives each block's cycles on a Neoverse core
when only its execution units limit it: no latency, no cache miss, no mispredicted branch.
"""

import argparse
import io
import re
import subprocess
import tempfile
from collections import Counter
from typing import NamedTuple

import numpy as np
from PIL import Image
from skimage import data

from resizefast._engine.native import lib

SCALAR, NEON = lib.RF_SCALAR, lib.RF_NEON
PHOTO = Image.fromarray(data.chelsea())

KERNELS = {
    "scalar": (SCALAR, "cortex-a53"),
    "ARMv8.0": (NEON, "cortex-a53"),
    "dot products": (NEON, "neoverse-n1"),
}
CORES = ["neoverse-n1", "neoverse-v2"]


class Case(NamedTuple):
    entry: str  # the function at which the trace starts
    arguments: tuple  # those of workload.c
    values: int = 3 * 224 * 224
    given: bytes = np.moveaxis(np.asarray(PHOTO)[:224, 100:324], 2, 0).tobytes()


def resize(old=(375, 500), new=(224, 224), channels=3, planar=0, rule=lib.RF_TRIANGLE, options=0, **more):
    rest = more.get("flags", 0), more.get("floats", 0), more.get("sample", lib.RF_SAMPLE_BYTES)
    return Case("rf_resize", (*old, *new, channels, planar, rule, options, *rest), new[0] * new[1] * channels)


def decode(subsampling):
    PHOTO.save(file := io.BytesIO(), "JPEG", quality=90, subsampling=subsampling)
    return Case("rf_jpeg_open", (), 3 * PHOTO.width * PHOTO.height, file.getvalue())


def adjust(kind, amount, flags=0):
    return Case("rf_adjust", (kind, flags | lib.RF_FUSED, round(1000 * amount)))


WIDE, BY_FACTOR, DEEP = lib.RF_WEIGHTS_22_BIT, lib.RF_BY_FACTOR, lib.RF_DEEP_SAMPLES
CASES = {
    "bilinear": resize(),
    "bilinear, 22-bit": resize(options=WIDE),
    "bicubic": resize(rule=lib.RF_CUBIC),
    "Lanczos, 22-bit": resize(rule=lib.RF_LANCZOS, options=WIDE),
    "bilinear, planar": resize(planar=1),
    "bilinear, grey": resize(channels=1),
    "bilinear, 22-bit, RGBA": resize(channels=4, options=WIDE, flags=lib.RF_ALPHA),
    "bilinear, 22-bit, vertical first": resize((500, 375), options=WIDE, flags=lib.RF_VERTICAL_FIRST),
    "bilinear, to planar float32": resize(floats=1),
    "no antialiasing": resize(rule=lib.RF_TWO_POINT),
    "nearest": resize(rule=lib.RF_PICK_RUNNING_SUM, flags=lib.RF_PICKS),
    "bilinear, 960x540 to 112x112": resize((540, 960), (112, 112)),
    "bicubic, 96x96 to 224x224": resize((96, 96), rule=lib.RF_CUBIC),
    "OpenCV linear": resize(rule=lib.RF_CV_LINEAR, options=BY_FACTOR),
    "OpenCV area": resize(rule=lib.RF_CV_AREA, options=BY_FACTOR),
    "OpenCV Lanczos": resize(rule=lib.RF_CV_LANCZOS4, options=BY_FACTOR),
    "bilinear, grey uint16": resize(channels=1, options=DEEP, sample=lib.RF_SAMPLE_UINT16),
    "bilinear, grey float32": resize(channels=1, options=DEEP, sample=lib.RF_SAMPLE_FLOAT32),
    "JPEG, 4:2:0": decode("4:2:0"),
    "JPEG, 4:4:4": decode("4:4:4"),
    "brightness": adjust(lib.RF_BRIGHTNESS, 1.237),
    "saturation": adjust(lib.RF_SATURATION, 1.237),
    "hue": adjust(lib.RF_HUE, 20),
    "hue, torchvision": adjust(lib.RF_HUE, 0.08, lib.RF_TORCH),
    "sharpness": adjust(lib.RF_SHARPNESS, 1.237),
    "equalize": adjust(lib.RF_EQUALIZE, 1),
    "Gaussian blur, radius 1.7": adjust(lib.RF_GAUSSIAN_BLUR, 1.7),
    "torchvision's blur, 9 taps": adjust(lib.RF_CONVOLVE, 9),
    "rotation, nearest": Case("rf_warp", (lib.RF_WARP_STEPS, 1)),
    "rotation, bilinear": Case("rf_warp", (lib.RF_WARP_CENTRES, 2)),
    "rotation, bicubic": Case("rf_warp", (lib.RF_WARP_CENTRES, 4)),
}


def disassemble(program):
    """Map each address to its instruction, in a form that llvm-mca reads."""
    command = ["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", program]
    lines = re.findall(r"(?m)^ +([0-9a-f]+):\t(.*)$", subprocess.check_output(command, text=True))
    # llvm-mca gives a call an arbitrary cost, so it counts as a branch.
    return {
        int(address, 16): re.sub(r"^bl(r?)\t", r"b\1\t", re.sub(r"[0-9a-f]+ <.*", "target", text))
        for address, text in lines
    }


def trace(program, isa, cpu, case):
    """Count how often each block, given as its range of addresses, runs from the case's entry on."""
    command = ["qemu-aarch64", "-cpu", cpu, "-d", "in_asm,exec,nochain", program, case.entry]
    command += map(str, (isa, *case.arguments))
    blocks, runs, listing, entered = {}, Counter(), [], False
    # The log has a line for each block that runs, which is too much to hold.
    with tempfile.TemporaryFile() as given:
        given.write(case.given)
        given.seek(0)
        qemu = subprocess.Popen(command, stdin=given, stderr=subprocess.PIPE)
    with qemu:
        for line in qemu.stderr:
            if line.startswith(b"Trace"):
                runs[line.split(b"/", 2)[1]] += entered
            elif line.startswith(b"IN:"):
                listing = []
                entered |= line == f"IN: {case.entry}\n".encode()
            elif line.startswith(b"0x"):
                listing.append(int(line.partition(b":")[0], 16))
                blocks[listing[0]] = range(listing[0], listing[-1] + 4, 4)
    if qemu.returncode:
        raise subprocess.CalledProcessError(qemu.returncode, command)
    return {blocks[int(address, 16)]: count for address, count in runs.items() if count}


def cycles(runs, instructions, mca, core):
    regions = "".join(
        "# LLVM-MCA-BEGIN\n" + "".join(instructions[address] + "\n" for address in block) + "# LLVM-MCA-END\n"
        for block in runs
    )
    command = [mca, "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1", "-all-views=0", "-summary-view"]
    command.append("-skip-unsupported-instructions=lack-sched")  # the C library's few atomics
    report = subprocess.run(command, input=regions, capture_output=True, text=True, check=True).stdout
    each = re.findall(r"Block RThroughput: (\S+)", report)
    return sum(count * float(block) for count, block in zip(runs.values(), each, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="workload.c, compiled for aarch64")
    parser.add_argument("--mca", default="llvm-mca", help="release 19 or later, for its models of these cores")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES, metavar="NAME")
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS)
    options = parser.parse_args()
    instructions = disassemble(options.program)
    print(f"For each output value: instructions / cycles on {' / '.join(CORES)}\n")
    print("| case |", " | ".join(options.kernels), "|\n|---|" + "---|" * len(options.kernels))
    for name in options.cases:
        case, cells = CASES[name], []
        for kernels in options.kernels:
            runs = trace(options.program, *KERNELS[kernels], case)
            totals = [sum(len(block) * count for block, count in runs.items())]
            totals += [cycles(runs, instructions, options.mca, core) for core in CORES]
            cells.append(" / ".join(f"{total / case.values:.1f}" for total in totals))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
