"""torchvision's warping functionals, argument for argument. None means that torchvision must warp, or refuse.

The matrices come from torchvision's own helpers, as v1's and v2's round differently. PIL images get exactly
torchvision's bytes. Tensors get them to within the rounding of its BLAS, so patch() and accelerate() leave these out.
"""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, _functional_pil, _functional_tensor
from torchvision.transforms import functional as v1_functional
from torchvision.transforms.v2.functional import _geometry

from resizefast._adapters import base, tensor
from resizefast._engine import warp
from resizefast._engine.view import MAX_SIDE
from resizefast._engine.warp import Matrix
from resizefast._ops import warp_torch
from resizefast._peers import pillow, pillow_warps, torchvision, torchvision_warps
from resizefast._pil.warps import try_rotate, try_transform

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


def _is_image(image: Any, v2: bool) -> bool:
    if isinstance(image, _PILImage):
        return type(image).transform is _PILImage.transform and type(image).rotate is _PILImage.rotate
    kind = type(image)
    if not (kind in _TENSOR_TYPES if v2 else kind is _Tensor) or tensor.is_recording():
        return False
    plain = tensor.plain(image)
    return not plain.is_nested and plain.ndim in (range(2 if kind is _Mask else 3, 64) if v2 else (3, 4))


def _pil_arguments(image: Any, interpolation: Any, fill: Any, v2: bool) -> dict[str, Any] | None:
    name = torchvision.interpolation_name(interpolation, v2)
    if name not in warp.TAPS:
        return None
    return {"resample": pillow.resampling(name), **_functional_pil._parse_fill(fill, image)}


def _transform_pil(image: Any, method: int, matrix: Matrix, interpolation: Any, fill: Any, v2: bool) -> Any:
    options = _pil_arguments(image, interpolation, fill, v2)
    return options and try_transform(image, image.size, method, matrix, **options)


def _tensor_fill(fill: Any, channels: int, dtype: Any) -> tuple[bytes, Sequence[float]] | None:
    """Return the pixel that lies outside, and the floats that the edge fades to."""
    if fill is None or (type(fill) is int and fill == 0):  # the usual cases, in few steps
        return bytes(channels * dtype.itemsize), () if fill is None else [0.0] * channels
    values = fill if isinstance(fill, list | tuple) else [fill]
    if not _are_numbers(values, 1, channels) or (dtype is torch.uint8 and not 0 <= min(values) <= max(values) <= 255):
        return None
    backdrop = list(values) * (channels // len(values))
    try:
        return warp_torch.fill_bytes(
            backdrop if dtype is torch.float32 else list(map(round, backdrop)), dtype
        ), backdrop
    except ValueError:  # torchvision lets it wrap around
        return None


def _warp_tensor(inpt: Any, matrix: Matrix, size: Sequence[int], interpolation: Any, fill: Any, v2: bool) -> Any:
    kind, image = type(inpt), tensor.plain(inpt)
    name = "nearest" if kind is _Mask else torchvision.interpolation_name(interpolation, v2)
    height, width = size
    if name not in ("nearest", "bilinear") or image.dtype not in _PICKED_DTYPES or not sum(map(abs, matrix)) < 1e30:
        return None
    if torch.get_default_dtype() is not torch.float32 or torch.is_autocast_enabled("cpu"):  # these change the grid
        return None
    pixels = tensor.read(image, None if image.ndim == 3 and len(image) <= 4 else "CHW", name == "nearest")
    if pixels is None or not pixels[1] or height * width < _FEWEST_BLAS_PIXELS:
        return None
    source, offsets, _ = pixels
    if 0 in source[2:5] or max(*source[2:5], height, width) > MAX_SIDE:
        return None
    outside, flags = _tensor_fill(fill, source[4], image.dtype), torchvision_warps.grid_flags()
    if outside is None or flags is None:
        return None
    if fill is not None:
        flags |= warp.FADE if v2 else warp.CROSS_FADE
    result = tensor.allocate((*image.shape[:-2], height, width), image.dtype)
    target, target_offsets, _ = base.strided(*tensor.memory_of(result), False, result)
    warp.run(source, offsets, target, target_offsets, matrix, (warp.GRID, warp.TAPS[name], flags), *outside)
    return result if kind is _Tensor else result.as_subclass(kind)


def _inverse_matrix(v2: bool, center: Any, angle: Any, translate: Any, scale: Any, shear: Any) -> Matrix:
    return (_geometry if v2 else v1_functional)._get_inverse_affine_matrix(center, angle, translate, scale, shear)


def _from_middle(center: Any, height: int, width: int) -> list[float]:
    return _NO_SHIFT if center is None else [center[0] - width * 0.5, center[1] - height * 0.5]


def _rotate(image: Any, angle: Any, interpolation: Any, expand: Any, center: Any, fill: Any, v2: bool) -> Any:
    if not (_is_image(image, v2) and _is_number(angle) and (center is None or _are_numbers(center, 2))):
        return None
    if isinstance(image, _PILImage):
        options = _pil_arguments(image, interpolation, fill, v2)
        return options and try_rotate(image, angle, expand=expand, center=center, **options)
    height, width = tensor.plain(image).shape[-2:]
    if v2:
        angle %= 360
        if center is None and pillow_warps.quarter_turns(angle, width, height, expand) is not None:
            return None
    matrix = _inverse_matrix(v2, _from_middle(center, height, width), -angle, _NO_SHIFT, 1.0, _NO_SHIFT)
    if expand:
        width, height = (_geometry if v2 else _functional_tensor)._compute_affine_output_size(matrix, width, height)
    return _warp_tensor(image, matrix, (height, width), interpolation, fill, v2)


def _affine(
    image: Any, angle: Any, translate: Any, scale: Any, shear: Any, interpolation: Any, fill: Any, center: Any, v2: bool
) -> Any:
    shear = [shear, 0.0] if _is_number(shear) else shear
    if not (_is_image(image, v2) and _are_numbers((angle, scale), 2) and scale > 0 and _are_numbers(translate, 2)):
        return None
    if not (_are_numbers(shear, 1, 2) and (center is None or _are_numbers(center, 2))):
        return None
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
    if not _is_image(img, False):
        return None
    return _perspective(img, v1_functional._get_perspective_coeffs(startpoints, endpoints), interpolation, fill, False)


def v2_perspective(
    inpt: Any,
    startpoints: Any,
    endpoints: Any,
    interpolation: Any = _BILINEAR,
    fill: Any = None,
    coefficients: Any = None,
) -> Any:
    if not _is_image(inpt, True):
        return None
    matrix = _geometry._perspective_coefficients(startpoints, endpoints, coefficients)
    return _perspective(inpt, matrix, interpolation, fill, True) if _are_numbers(matrix, 8) else None
