"""The float stage: what each value of each channel becomes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from resizefast._engine import native
from resizefast._engine.native import ffi, lib

_TYPES = {"float32": lib.RF_FLOAT32, "float16": lib.RF_FLOAT16, "bfloat16": lib.RF_BFLOAT16}


class Convert:
    """Holds a C object, so it does not pickle.

    `table` has 256 results for each channel, in any dtype of the right width: its bits are the truth. The kernels
    compute float32(v * gain), less float32(mean), over float32(std) instead, if that proves to give the same bits.
    Deep samples have a count of channels in place of a table, and always take that formula.
    """

    __slots__ = ("channels", "pointer")

    def __init__(self, dtype: str, table: NDArray[Any] | int, gain: ArrayLike, mean: ArrayLike, std: ArrayLike) -> None:
        if isinstance(table, int):
            self.channels, bits = table, ffi.NULL
        elif table.ndim != 2 or table.shape[1] != 256 or table.itemsize != (4 if dtype == "float32" else 2):
            raise ValueError(f"a {dtype} table has 256 columns of that width, not {table.shape} of {table.dtype}")
        else:
            self.channels = len(table)
            bits = ffi.from_buffer("uint32_t[]", np.ascontiguousarray(table).view(f"u{table.itemsize}").astype("u4"))
        formula = np.empty((self.channels, 3))
        formula[:, 0], formula[:, 1], formula[:, 2] = gain, mean, std
        convert = lib.rf_convert_new(_TYPES[dtype], self.channels, bits, ffi.from_buffer("double[]", formula))
        self.pointer = native.owned(convert, lib.rf_convert_free)

    @property
    def uses_formula(self) -> bool:
        return lib.rf_convert_uses_formula(self.pointer, native.isa)
