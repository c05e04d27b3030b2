"""torchvision's warping functionals.

The matrices come from torchvision's own helpers, as v1's and v2's round differently. PIL images get exactly
torchvision's bytes. Tensors get them to within the rounding of its BLAS, so patch() and accelerate() leave these out.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, _functional_pil, _functional_tensor
from torchvision.transforms import functional as v1_functional
from torchvision.transforms.v2.functional import _geometry

from resizefast._adapters import tensor
from resizefast._adapters.source import PLANES
from resizefast._conventions.warps import CROSS_FADE, FADE, GRID, TAPS, quarter_turns
from resizefast._declined import Declined
from resizefast._dropins import pillow_warps
from resizefast._engine.requests import Matrix, Sampling
from resizefast._peers import pillow, torchvision, torchvision_warps
from resizefast._plan import arguments, warps
from resizefast._plan.plan import check_size

_Tensor, _Mask, _PILImage = torch.Tensor, tv_tensors.Mask, Image.Image
_TENSOR_TYPES = frozenset((_Tensor, tv_tensors.Image, tv_tensors.Video, _Mask))
_PICKED_DTYPES = frozenset((torch.uint8, torch.bool, torch.int8, torch.int16, torch.int32, torch.int64, torch.float32))
_NEAREST, _BILINEAR = InterpolationMode.NEAREST, InterpolationMode.BILINEAR
_NO_SHIFT = [0.0, 0.0]
_FEWEST_BLAS_PIXELS = 67  # torch multiplies a smaller grid in a plain loop, which rounds in its own way


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e30


def _are_numbers(values: Any, *lengths: int) -> bool:
    return isinstance(values, list | tuple) and len(values) in lengths and all(map(_is_number, values))


def _check(image: Any, v2: bool, understood: bool = True) -> None:
    if isinstance(image, _PILImage):
        is_image = type(image).transform is _PILImage.transform and type(image).rotate is _PILImage.rotate
    elif is_image := type(image) in _TENSOR_TYPES if v2 else type(image) is _Tensor:
        tensor.check_unwatched()
        plain = tensor.plain(image)
        is_image = not plain.is_nested and plain.ndim in (range(2 if type(image) is _Mask else 3, 64) if v2 else (3, 4))
    if not (is_image and understood):
        raise Declined("it gets no plain image, or its arguments are not understood")


def _pil_arguments(image: Any, interpolation: Any, fill: Any, v2: bool) -> dict[str, Any]:
    name = torchvision.interpolation_name(interpolation, v2)
    if name not in TAPS:
        raise Declined(f"a warp has no {name} filter")
    return {"resample": pillow.resampling(name), **_functional_pil._parse_fill(fill, image)}


def _transform_pil(image: Any, method: int, matrix: Matrix, interpolation: Any, fill: Any, v2: bool) -> Any:
    return pillow_warps.transform(image, image.size, method, matrix, **_pil_arguments(image, interpolation, fill, v2))


def _tensor_fill(fill: Any, channels: int, dtype: Any) -> tuple[bytes, Sequence[float]]:
    """Return the pixel that lies outside, and the floats that the edge fades to."""
    if fill is None or (type(fill) is int and fill == 0):  # the usual cases, in few steps
        return bytes(channels * dtype.itemsize), () if fill is None else [0.0] * channels
    values = fill if isinstance(fill, list | tuple) else [fill]
    if not _are_numbers(values, 1, channels) or (dtype is torch.uint8 and not 0 <= min(values) <= max(values) <= 255):
        raise Declined("its fill is not a pixel")
    backdrop = list(values) * (channels // len(values))
    try:
        return arguments.fill_bytes(backdrop if dtype is torch.float32 else list(map(round, backdrop)), dtype), backdrop
    except ValueError:
        raise Declined("torchvision lets its fill wrap around") from None


def _warp_tensor(image: Any, matrix: Matrix, size: Sequence[int], interpolation: Any, fill: Any, v2: bool) -> Any:
    source, (height, width) = tensor.describe(image, "CHW"), size
    name = source.labels or torchvision.interpolation_name(interpolation, v2)
    if not (source.dtype in _PICKED_DTYPES if name == "nearest" else name == "bilinear" and source.holds_bytes):
        raise Declined(f"the kernels have no {name} warp of {source.dtype}")
    if torch.get_default_dtype() is not torch.float32 or torch.is_autocast_enabled("cpu"):
        raise Declined("torch would build another grid")
    if not source.images or height * width < _FEWEST_BLAS_PIXELS or not sum(map(abs, matrix)) < 1e30:
        raise Declined("the result is tiny, or the matrix is huge")
    check_size(height, width)
    outside = _tensor_fill(fill, source.channels, source.dtype)
    flags = torchvision_warps.grid_flags() | (0 if fill is None else FADE if v2 else CROSS_FADE)
    output = tensor.output_like(source, height, width, PLANES)
    return warps.warp(source, image, output, matrix, Sampling(GRID, TAPS[name], flags), *outside)


def _inverse_matrix(v2: bool, center: Any, angle: Any, translate: Any, scale: Any, shear: Any) -> Matrix:
    return (_geometry if v2 else v1_functional)._get_inverse_affine_matrix(center, angle, translate, scale, shear)


def _from_middle(center: Any, height: int, width: int) -> list[float]:
    return _NO_SHIFT if center is None else [center[0] - width * 0.5, center[1] - height * 0.5]


def _rotate(image: Any, angle: Any, interpolation: Any, expand: Any, center: Any, fill: Any, v2: bool) -> Any:
    _check(image, v2, _is_number(angle) and (center is None or _are_numbers(center, 2)))
    if isinstance(image, _PILImage):
        options = _pil_arguments(image, interpolation, fill, v2)
        return pillow_warps.rotate(image, angle, expand=expand, center=center, **options)
    height, width = tensor.plain(image).shape[-2:]
    if v2:
        angle %= 360
        if center is None and quarter_turns(angle, width, height, expand) is not None:
            raise Declined("it only copies or transposes")
    matrix = _inverse_matrix(v2, _from_middle(center, height, width), -angle, _NO_SHIFT, 1.0, _NO_SHIFT)
    if expand:
        width, height = (_geometry if v2 else _functional_tensor)._compute_affine_output_size(matrix, width, height)
    return _warp_tensor(image, matrix, (height, width), interpolation, fill, v2)


def _affine(
    image: Any, angle: Any, translate: Any, scale: Any, shear: Any, interpolation: Any, fill: Any, center: Any, v2: bool
) -> Any:
    shear = [shear, 0.0] if _is_number(shear) else shear
    are_pairs = _are_numbers(translate, 2) and _are_numbers(shear, 1, 2) and (center is None or _are_numbers(center, 2))
    _check(image, v2, are_pairs and _are_numbers((angle, scale), 2) and scale > 0)
    shear = [shear[0], shear[-1]]
    if isinstance(image, _PILImage):
        center = [image.width * 0.5, image.height * 0.5] if center is None else center
        matrix = _inverse_matrix(v2, center, angle, translate, scale, shear)
        return _transform_pil(image, Image.Transform.AFFINE, matrix, interpolation, fill, v2)
    size = tensor.plain(image).shape[-2:]
    matrix = _inverse_matrix(v2, _from_middle(center, *size), angle, translate, scale, shear)
    return _warp_tensor(image, matrix, size, interpolation, fill, v2)


def _perspective(image: Any, matrix: Matrix, interpolation: Any, fill: Any, v2: bool) -> Any:
    if isinstance(image, _PILImage):
        return _transform_pil(image, Image.Transform.PERSPECTIVE, matrix, interpolation, fill, v2)
    return _warp_tensor(image, matrix, tensor.plain(image).shape[-2:], interpolation, fill, v2)


def only_pil(drop_in: Callable[..., Any]) -> Callable[..., Any]:
    def exact(image: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(image, _PILImage):
            raise Declined("our warps round tensors differently")
        return drop_in(image, *args, **kwargs)

    return exact


def v1_rotate(
    img: Any, angle: Any, interpolation: Any = _NEAREST, expand: Any = False, center: Any = None, fill: Any = None
) -> Any:
    return _rotate(img, angle, interpolation, expand, center, fill, False)


def v2_rotate(
    inpt: Any, angle: Any, interpolation: Any = _NEAREST, expand: Any = False, center: Any = None, fill: Any = None
) -> Any:
    return _rotate(inpt, angle, interpolation, expand, center, fill, True)


def v1_affine(
    img: Any,
    angle: Any,
    translate: Any,
    scale: Any,
    shear: Any,
    interpolation: Any = _NEAREST,
    fill: Any = None,
    center: Any = None,
) -> Any:
    return _affine(img, angle, translate, scale, shear, interpolation, fill, center, False)


def v2_affine(
    inpt: Any,
    angle: Any,
    translate: Any,
    scale: Any,
    shear: Any,
    interpolation: Any = _NEAREST,
    fill: Any = None,
    center: Any = None,
) -> Any:
    return _affine(inpt, angle, translate, scale, shear, interpolation, fill, center, True)


def v1_perspective(img: Any, startpoints: Any, endpoints: Any, interpolation: Any = _BILINEAR, fill: Any = None) -> Any:
    _check(img, False)
    return _perspective(img, v1_functional._get_perspective_coeffs(startpoints, endpoints), interpolation, fill, False)


def v2_perspective(
    inpt: Any,
    startpoints: Any,
    endpoints: Any,
    interpolation: Any = _BILINEAR,
    fill: Any = None,
    coefficients: Any = None,
) -> Any:
    _check(inpt, True)
    matrix = _geometry._perspective_coefficients(startpoints, endpoints, coefficients)
    if not _are_numbers(matrix, 8):
        raise Declined("its coefficients are not understood")
    return _perspective(inpt, matrix, interpolation, fill, True)
