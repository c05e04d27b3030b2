"""cv2.resize."""

from typing import Any

import cv2
import numpy as np

from resizefast._adapters import adapter_for, array
from resizefast._adapters.source import Source
from resizefast._conventions import Convention
from resizefast._declined import Declined
from resizefast._peers import opencv, probe
from resizefast._plan import job
from resizefast._plan.plan import check_size

DTYPES = frozenset(map(np.dtype, ("u1", "i1", "u2", "i2", "i4", "f4", "f8")))  # every release takes these as they are

_WHOLE = frozenset((int, np.int16, np.int32, np.int64))
_REAL = frozenset((int, float, np.float32, np.float64))
_NO_SIZE = (0, 0)
_VALUES_FOR_A_THREAD = 1_000_000  # of the result: the quickest filter takes longer for them than a thread to wake


@probe.remembered
def _understood(
    source: Source, width: Any, height: Any, fx: Any, fy: Any, interpolation: Any
) -> tuple[int, int, Convention, int]:
    """Return the height, the width, the convention and the threads that are worth having."""
    if source.dtype not in DTYPES or source.batch:
        raise Declined("OpenCV converts or refuses this array")
    if not ({type(width), type(height)} <= _WHOLE and {type(fx), type(fy)} <= _REAL):
        raise Declined("its size is not understood")
    height, width, factors = int(height), int(width), None
    if (width, height) == _NO_SIZE:
        factors = float(fy), float(fx)
        height, width = round(source.height * factors[0]), round(source.width * factors[1])
    check_size(height, width)
    threads = height * width * source.channels // _VALUES_FOR_A_THREAD
    return height, width, opencv.convention(interpolation, source.channels, factors), threads


def resize(src: Any, dsize: Any, dst: Any = None, fx: Any = 0, fy: Any = 0, interpolation: Any = 1) -> Any:
    if type(src) is not np.ndarray or not (dsize is None or type(dsize) in (tuple, list)) or opencv.is_inexact():
        raise Declined("it gets no plain array or size, or IPP's inexact code is switched on")
    try:
        source = array.describe(src[..., 0] if src.ndim == 3 and src.shape[2] == 1 else src, "HWC")
        width, height = _NO_SIZE if dsize is None else dsize
        height, width, convention, threads = _understood(source, width, height, fx, fy, interpolation)
        resizing, output = job.resizing(array, source, height, width, convention, False)
        if dst is not None:
            if type(dst) is not np.ndarray or not dst.flags.c_contiguous:
                raise Declined("OpenCV decides whether it can write to this dst")
            output = adapter_for(dst).given_like(dst, output, src)
            resizing = job.Job(resizing.plan, output.view)
        threads = max(min(threads, cv2.getNumThreads()), 1) if threads > 1 else 1
        return job.run(resizing, source.locate(src), output, src, threads)
    except (TypeError, ValueError, OverflowError, MemoryError):  # OpenCV has its own errors, or makes another dst
        raise Declined("its arguments do not fit") from None


def resize_with_any_arguments(*args: Any, **kwargs: Any) -> Any:
    """OpenCV raises its own error even for an argument that is missing or unknown."""
    try:
        return resize(*args, **kwargs)
    except TypeError:
        raise Declined("its arguments are not those of cv2.resize") from None
