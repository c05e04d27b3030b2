"""What a file's colours mean. That is written to the result too, or applied to its pixels, or the file is refused."""

import io
import struct

from PIL import Image

from resizefast._cli.images.picture import Refusal, Request, Source

# H.273's numbers for sRGB, for "unspecified", and for the video standards that viewers show in the same way.
_SRGB_PRIMARIES, _SRGB_CURVES = (0, 1, 2, 5, 6), (0, 1, 2, 6, 13, 14, 15)
_SRGB_CHUNKS = {b"gAMA": (45455,), b"cHRM": (31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)}


def unless_srgb(primaries: int, curve: int) -> tuple[int, int] | None:
    return None if primaries in _SRGB_PRIMARIES and curve in _SRGB_CURVES else (primaries, curve)


def check_tags(source: Source, has_profile: bool, keeps_values: bool, request: Request) -> None:
    """Code points and PNG's gamma cannot be applied. A profile beside them says the same."""
    holds = request.target.holds
    if has_profile:
        return
    if source.code_points and "code points" not in holds:
        what = "HDR or wide-gamut colour tag (cICP)"
    elif _has_own_gamma(source.png_colour) and "gamma" not in holds:
        what = "gamma or primaries"
    else:
        return
    if not keeps_values:
        raise Refusal(
            f"{request.target.name.upper()} cannot hold its {what}, so colours would change; use --format png"
        )
    request.warn(f"its {what} is dropped, because {request.target.name.upper()} has none")


def has_srgb_curve(source: Source) -> bool:
    """As far as its tags say. The curves of the usual profiles are close to sRGB's."""
    gamma = {name: chunk for name, chunk in source.png_colour.items() if name != b"cHRM"}
    return (source.code_points is None or source.code_points[1] in _SRGB_CURVES) and not _has_own_gamma(gamma)


def in_srgb(image: Image.Image, request: Request) -> Image.Image:
    """RGB or RGBA with no profile, which means sRGB."""
    from PIL import ImageCms

    colours = image.convert(image.mode[:-1]) if image.mode in ("LA", "RGBA") else image
    result = None
    if profile := image.info.get("icc_profile"):
        try:
            if profile[16:20] == b"RGB ":
                colours = colours.convert("RGB")
            result = ImageCms.profileToProfile(
                colours, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
        except ImageCms.PyCMSError:
            request.warn("its colour profile is damaged, and was dropped")
    result = result or colours.convert("RGB")
    result.info = {}
    if image.mode in ("LA", "RGBA"):
        result.putalpha(image.getchannel("A"))
    return result


def _has_own_gamma(chunks: dict[bytes, bytes]) -> bool:
    if b"sRGB" in chunks or b"cICP" in chunks:  # these overrule the others
        return False
    return any(
        abs(value - usual) > 1000
        for name, values in _SRGB_CHUNKS.items()
        if any(chunks.get(name, b""))
        for (value,), usual in zip(struct.iter_unpack(">I", chunks[name]), values, strict=True)
    )
