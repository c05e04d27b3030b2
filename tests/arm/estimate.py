"""Estimates the speed of the NEON kernels without Arm hardware; `make estimate-arm` runs it.

qemu traces the blocks of instructions that one resize executes. llvm-mca gives each block's cycles on a Neoverse core
when only its execution units limit it: no latency, no cache miss, no mispredicted branch.
"""

import argparse
import re
import subprocess
from collections import Counter
from typing import NamedTuple

# The values of src/include/resizefast.h.
SCALAR, NEON = 0, 3
BILINEAR, BICUBIC, LANCZOS, TWO_POINT, NEAREST = 1, 3, 5, 8, 10
VERTICAL_FIRST, ALPHA, PICKS = 1, 2, 16

KERNELS = {
    "scalar": (SCALAR, "cortex-a53"),
    "ARMv8.0": (NEON, "cortex-a53"),
    "dot products": (NEON, "neoverse-n1"),
}
CORES = ["neoverse-n1", "neoverse-v2"]


class Case(NamedTuple):
    """The arguments of workload.c."""

    height: int = 375
    width: int = 500
    new_height: int = 224
    new_width: int = 224
    channels: int = 3
    planar: int = 0
    rule: int = BILINEAR
    wide: int = 0
    flags: int = 0
    floats: int = 0


CASES = {
    "bilinear": Case(),
    "bilinear, 22-bit": Case(wide=1),
    "bicubic": Case(rule=BICUBIC),
    "Lanczos, 22-bit": Case(rule=LANCZOS, wide=1),
    "bilinear, planar": Case(planar=1),
    "bilinear, grey": Case(channels=1),
    "bilinear, 22-bit, RGBA": Case(channels=4, wide=1, flags=ALPHA),
    "bilinear, 22-bit, vertical first": Case(500, 375, wide=1, flags=VERTICAL_FIRST),
    "bilinear, to planar float32": Case(floats=1),
    "no antialiasing": Case(rule=TWO_POINT),
    "nearest": Case(rule=NEAREST, flags=PICKS),
    "bilinear, 960x540 to 112x112": Case(540, 960, 112, 112),
    "bicubic, 96x96 to 224x224": Case(96, 96, rule=BICUBIC),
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
    """Count how often each block, given as its range of addresses, runs from the call of rf_resize on."""
    command = ["qemu-aarch64", "-cpu", cpu, "-d", "in_asm,exec,nochain", program, *map(str, (isa, *case))]
    log = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr
    blocks = {}
    for listing in re.findall(r"(?m)^IN:.*\n((?:0x.*\n)+)", log):
        first = int(listing.partition(":")[0], 16)
        blocks[first] = range(first, first + 4 * listing.count("\n"), 4)
    resize = log[log.index("IN: rf_resize\n") :]
    runs = Counter(re.findall(r"\[[0-9a-f]+/([0-9a-f]+)/", resize))
    return {blocks[int(address, 16)]: count for address, count in runs.items()}


def cycles(runs, instructions, mca, core):
    regions = "".join(
        "# LLVM-MCA-BEGIN\n" + "".join(instructions[address] + "\n" for address in block) + "# LLVM-MCA-END\n"
        for block in runs
    )
    command = [mca, "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1", "-all-views=0", "-summary-view"]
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
        values = case.new_height * case.new_width * case.channels
        for kernels in options.kernels:
            runs = trace(options.program, *KERNELS[kernels], case)
            totals = [sum(len(block) * count for block, count in runs.items())]
            totals += [cycles(runs, instructions, options.mca, core) for core in CORES]
            cells.append(" / ".join(f"{total / values:.1f}" for total in totals))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
