"""Whether two results of a pipeline are the same, bit for bit."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np


def same(ours: Any, theirs: Any) -> bool:
    for each in (ours, theirs):
        if hasattr(each, "getpalette"):
            each.load()  # an image from rf.open gets its plain class only then
    if type(ours) is not type(theirs):
        return False
    if isinstance(ours, Mapping):
        return same(list(ours.items()), list(theirs.items()))
    if isinstance(ours, list | tuple):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, np.ndarray):
        return (ours.shape, ours.dtype, ours.tobytes()) == (theirs.shape, theirs.dtype, theirs.tobytes())
    if hasattr(ours, "getpalette"):
        return same(*((each.mode, each.size, each.tobytes(), each.getpalette()) for each in (ours, theirs)))
    if (torch := sys.modules.get("torch")) and isinstance(ours, torch.Tensor):
        flat = (each.detach().cpu().flatten().clone(memory_format=torch.contiguous_format) for each in (ours, theirs))
        bits = (each.view(torch.uint8) for each in flat)
        return (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype) and torch.equal(*bits)
    if hasattr(ours, "__dict__") and ours != theirs:
        return same(vars(ours), vars(theirs))
    return bool(ours == theirs or (ours != ours and theirs != theirs))
