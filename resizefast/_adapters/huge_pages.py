"""Huge pages for a large new tensor. NumPy asks for them by itself; torch does not.

Fresh memory costs a fault for each page, which takes several times as long as writing it. This is only advice: the
memory stays its allocator's, and the system's setting for transparent huge pages decides.
"""

import ctypes
import mmap

_HUGE_PAGE = 2 << 20
_ADVICE = getattr(mmap, "MADV_HUGEPAGE", None)  # Linux alone has it

if _ADVICE is not None:
    _madvise = ctypes.CDLL(None).madvise
    _madvise.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int


def advise(address: int, size: int) -> None:
    if _ADVICE is not None and size >= 2 * _HUGE_PAGE:
        skipped = -address % mmap.PAGESIZE
        _madvise(address + skipped, size - skipped, _ADVICE)
