"""What a run was measured on."""

import importlib
import importlib.metadata
import os
import platform
import re
import subprocess
from contextlib import suppress
from datetime import date
from pathlib import Path

from bench.libraries import LIBRARIES, pillow_simd_folder

_OTHER_PACKAGES = {"numpy", "nvidia-dali-cuda120", "scipy", "simplejpeg", "timm", "torch", "transformers"}


def output_of(*command: str | Path) -> str:
    """What a command prints, or nothing if it fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def cpu_name() -> str:
    with suppress(OSError):
        fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
        if "model name" in fields:
            model = f" (family {fields['cpu family']}, model {fields['model']})" if "cpu family" in fields else ""
            return f"{fields['model name']}{model}"
    named = re.search(r"Model name:\s*(.+)", output_of("lscpu"))
    return named[1] if named else output_of("sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()


def build_flags(folder: Path, pattern: str) -> str:
    """The compiler and flags that a binary records of itself."""
    binary = b"".join(path.read_bytes() for path in sorted(folder.glob(pattern)))
    producers = re.findall(rb"GNU C\d+ [ -~]+", binary) or re.findall(rb"(?:GCC: |clang version )[ -~]+", binary)
    words = b" ".join(producers).decode().split()
    return " ".join(dict.fromkeys(words)) or "not recorded in the binary"


def setup_flags(setup: Path) -> str:
    """Our binary has no debug information to tell its flags, so they are read where they are set."""
    listed = re.search(r"flags = \[(.*?)\]", setup.read_text(encoding="utf-8"), re.DOTALL) if setup.exists() else None
    return " ".join(re.findall(r'"(.+?)"', listed[1])) if listed else ""


def describe() -> dict[str, str]:
    resizefast = importlib.import_module("resizefast")
    info, folder = resizefast.info(), Path(resizefast.__path__[0])
    revision = output_of("git", "-C", folder, "describe", "--always", "--dirty")
    compiler = build_flags(folder, "**/_native*.so")
    facts = {
        "CPU": cpu_name(),
        "Logical CPUs": str(os.cpu_count()),
        "Threads": "1, unless a case says otherwise",
        "ISA": info["isa"],
        "Usable ISAs": ", ".join(info["isas"]),
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "resizefast": f"{info['version']} {revision}".strip(),
        "resizefast build": f"{compiler} {setup_flags(folder.parent / 'setup.py')}".strip(),
        "Date": date.today().isoformat(),
    }
    if pillow_simd_folder().is_dir():
        facts["Pillow-SIMD build"] = build_flags(pillow_simd_folder(), "PIL/_imaging.*")
    with suppress(ImportError):
        facts["torch ISA"] = importlib.import_module("torch").backends.cpu.get_cpu_capability()
    return facts


def versions() -> dict[str, str]:
    found = {}
    for package in sorted({library.package for library in LIBRARIES.values()} | _OTHER_PACKAGES):
        with suppress(importlib.metadata.PackageNotFoundError):
            found[package] = importlib.metadata.version(package)
    found.pop("resizefast", None)
    for aside in importlib.metadata.distributions(path=[str(pillow_simd_folder())]):
        found["pillow-simd"] = aside.version
    return found
