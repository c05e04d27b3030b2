"""Every image and video processor of the installed transformers against its original: `make test-processors`.

Each class is called on images of several kinds, and with each of its switches turned over. A class is fully fused if,
in its plain call on PIL images, no step asks for values early and its largest result is memory that the kernels wrote.
"""

import argparse
import copy
import importlib
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

import resizefast as rf
from resizefast._fusion import notes
from resizefast._fusion.accelerated import Accelerated
from resizefast._plan import mosaic
from tests.fusion.conftest import assert_same, seeded
from tests.support.images import noise

SIZES = ((150, 200), (230, 120), (150, 200))
SETTINGS = {
    "NemotronH_Omni_Reasoning_V3VideoProcessor": {"norm_mean": [0.4] * 3, "norm_std": [0.3] * 3},
    "ImageGPTImageProcessor": {"clusters": noise(16, 3) / 255},
    "TimmWrapperImageProcessor": {"pretrained_cfg": {"input_size": (3, 224, 224)}},
    "LayoutLMv2ImageProcessor": {"apply_ocr": False},
    "LayoutLMv3ImageProcessor": {"apply_ocr": False},
}
BOX = [[10.0, 20.0, 60.0, 70.0]]


def classes():
    for path in sorted(Path(transformers.__file__).parent.glob("models/*/*_processing_*.py")):
        if path.name.startswith(("image_", "video_")) and path.parent.name != "auto":
            module = importlib.import_module(f"transformers.models.{path.parent.name}.{path.stem}")
            for kind in vars(module).values():
                if isinstance(kind, type) and kind.__module__ == module.__name__ and hasattr(kind, "preprocess"):
                    yield kind


def plain_call(kind, images):
    """Return the arguments with which a class takes a list of images."""
    name = kind.__name__
    if name.startswith("VitPose"):
        return (images, [BOX] * len(images)), {}
    if name.startswith("VitMatte"):
        return (images[:1], [Image.fromarray(noise(*SIZES[0]))]), {}
    if name.startswith(("SuperGlue", "LightGlue", "EfficientLoFTR")):
        return ([images[0], images[-1]],), {}
    if name.startswith("OneFormer"):
        return (images, ["semantic"] * len(images)), {}
    return (images,), {"do_sample_frames": False} if hasattr(kind, "sample_frames") else {}


def calls(kind):
    """Yield a label and the arguments of each call, the plain one first."""
    if hasattr(kind, "sample_frames"):
        arrays = [noise(frames, *size, 3) for frames, size in ((4, SIZES[0]), (3, SIZES[1]))]
        plain, tensors = [list(map(Image.fromarray, arrays[0]))], torch.from_numpy(arrays[0]).permute(0, 3, 1, 2)
        inputs = {"mixed": arrays, "channels last": [tensors], "planar": [tensors.contiguous()] * 2}
    else:
        arrays = [noise(*size, 3) for size in SIZES]
        plain = list(map(Image.fromarray, arrays))
        inputs = {
            "one": plain[:1],
            "another of its size": [plain[0].rotate(180)],
            "arrays": arrays[:2],
            "tensors": [torch.from_numpy(arrays[0]).permute(2, 0, 1), torch.from_numpy(noise(3, 150, 200))],
            "grey": [plain[0].convert("L")],
            "alpha": [Image.fromarray(noise(*SIZES[0], 4))],
            "floats": [arrays[0].astype(np.float32) / 255],
        }
    options = [{"return_tensors": "pt"}, {"return_tensors": "np"}, {}, {"return_tensors": "pt", "resample": 0}]
    if "disable_grouping" in kind.valid_kwargs.__annotations__:
        options.append({"return_tensors": "pt", "disable_grouping": False})
    for each in options:
        args, kwargs = plain_call(kind, plain)
        yield str(each), args, kwargs | each
    for label, images in inputs.items():
        args, kwargs = plain_call(kind, images)
        yield label, args, kwargs | options[0]
    args, kwargs = plain_call(kind, plain[:2])
    for name, annotation in kind.valid_kwargs.__annotations__.items():
        if "bool" in str(annotation) and name != "disable_grouping":
            yield name, args, kwargs | options[0] | {name: not kwargs.get(name, getattr(kind, name, None))}
    if "segmentation_maps" in kind.preprocess.__code__.co_varnames:
        maps = [Image.fromarray(noise(*size) // 64) for size in SIZES[:2]]
        yield "segmentation maps", args, kwargs | options[0] | {"segmentation_maps": maps}


def outcome(processor, args, kwargs):
    try:
        return seeded(0, processor, *copy.deepcopy(args), **copy.deepcopy(kwargs))
    except Exception as error:
        return (f"{type(error).__name__}: {error}",)


def leaves(value):
    if isinstance(value, Mapping | list | tuple):
        return [leaf for each in (value.values() if isinstance(value, Mapping) else value) for leaf in leaves(each)]
    return [torch.as_tensor(value)] if isinstance(value, np.ndarray | torch.Tensor) else []


def why_not_fused(processor, args, kwargs):
    heard, written, write = [], [], mosaic.write
    mosaic.write = lambda pieces, target: (written.append(target), write(pieces, target))
    listening = notes.heard.set(heard)
    try:
        result = processor(*copy.deepcopy(args), **kwargs)
    finally:
        mosaic.write = write
        notes.heard.reset(listening)
    if reasons := [f"{step}: {outcome}" for step, outcome in heard if outcome != notes.FUSED]:
        return reasons[0]
    largest = max(leaves(result), key=lambda leaf: leaf.numel())
    is_ours = any(0 <= largest.data_ptr() - each.ctypes.data < each.nbytes for each in written)
    return None if is_ours else "its result is copied once more"


def check(kind):
    """Return its verdict, the number of calls that gave results, and any remarks."""
    try:
        stock = kind(**SETTINGS.get(kind.__name__.removesuffix("Pil"), {}))
    except Exception as error:
        return "not run", 0, f"it cannot be made without arguments: {error!r:.100}"
    fused, ran, working = rf.accelerate(stock), 0, None
    for label, args, kwargs in calls(kind):
        theirs, ours = outcome(stock, args, kwargs), outcome(fused, args, kwargs)
        try:
            assert_same(ours, theirs)
        except AssertionError:
            return "DIFFERENT", ran, f"{label}: {[each[0] for each in (ours, theirs) if isinstance(each[0], str)]}"
        if not isinstance(theirs[0], str):
            ran, working = ran + 1, working or (args, kwargs)
    if not working:
        return "not run", 0, f"the original refuses every call: {theirs[0]:.100}"
    reason = why_not_fused(fused, *working) if isinstance(fused, Accelerated) else "it has no back end"
    return "equal" if reason else "fully fused", ran, reason or ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the classes' names; by default all")
    parser.add_argument("--part", default="1/1", help="such as 2/8: every eighth class, from the second on")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    torch.set_num_threads(1)
    part, parts = map(int, arguments.part.split("/"))
    verdicts = []
    for kind in list(classes())[part - 1 :: parts]:
        if any(name in kind.__name__ for name in arguments.names or [""]):
            verdict, ran, remark = check(kind)
            verdicts.append(verdict)
            print(f"{kind.__name__:42} {verdict:12} {ran:3} calls  {remark}", flush=True)
    fused, equal, idle, different = map(verdicts.count, ("fully fused", "equal", "not run", "DIFFERENT"))
    print(
        f"{len(verdicts)} classes: {equal + fused} equal ({fused} fully fused), {different} different, {idle} not run"
    )
    return bool(different) or not fused + equal


if __name__ == "__main__":
    sys.exit(main())
