"""Builds the extension. With RESIZEFAST_STRICT=1, a compiler warning is an error."""

import os
import re
import shutil
import sys
from pathlib import Path

from cffi import FFI
from setuptools import setup
from setuptools.command.build_ext import build_ext

CORE_HEADER = Path("src/include/resizefast.h")
INCLUDED_HEADERS = [CORE_HEADER, CORE_HEADER.with_name("resize.h")]  # by others, so cffi must see them first


def compiler_flags():
    # Contraction would fuse multiply-adds on some CPUs only, and so change the weights.
    # Python's own flags include -fwrapv, which keeps index arithmetic in the inner loops.
    # Without traps, loops over the filters' branches vectorise; no value changes.
    flags = [
        "-std=c11",
        "-O3",
        "-g0",
        "-ffp-contract=off",
        "-fno-wrapv",
        "-fno-trapping-math",
        "-fvisibility=hidden",
        "-Wall",
    ]
    if os.environ.get("RESIZEFAST_STRICT") == "1":
        flags += ["-Wextra", "-Wno-missing-field-initializers", "-Wno-unused-parameter", "-Werror"]
    return flags


def binding():
    headers = INCLUDED_HEADERS + sorted(set(CORE_HEADER.parent.glob("*.h")) - set(INCLUDED_HEADERS))
    ffi = FFI()
    for header in headers:
        ffi.cdef(re.sub(r"(?m)^#.*$", "", header.read_text(encoding="utf-8")))
    ffi.set_source(
        "resizefast._engine._native",
        "".join(f'#include "{header.name}"\n' for header in headers),
        sources=sorted(path.as_posix() for path in Path("src").rglob("*.c")),
        depends=sorted(path.as_posix() for path in Path("src").rglob("*.h")),
        include_dirs=[CORE_HEADER.parent.as_posix()],
        libraries=[] if sys.platform == "win32" else ["m"],
        extra_compile_args=compiler_flags(),
        py_limited_api=True,
    )
    return ffi


class BuildWithClang(build_ext):
    """MSVC lacks the target attributes that the kernels need; clang-cl has them and shares its linker."""

    def build_extensions(self):
        if self.compiler.compiler_type == "msvc":
            self.compiler.initialize()
            self.compiler.cc = shutil.which("clang-cl") or sys.exit("resizefast needs LLVM's clang-cl on the PATH")
            for extension in self.extensions:
                extension.extra_compile_args = [f"/clang:{flag}" for flag in extension.extra_compile_args]
        super().build_extensions()


# cffi runs this file again to fetch the binding.
if __name__ == "__main__":
    setup(
        cffi_modules=["setup.py:binding"],
        cmdclass={"build_ext": BuildWithClang},
        options={"bdist_wheel": {"py_limited_api": "cp310"}},
    )
