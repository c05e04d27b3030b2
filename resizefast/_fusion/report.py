"""What explain() prints."""

from typing import Any, NamedTuple

from resizefast._engine import native
from resizefast._fusion.notes import FUSED
from resizefast._fusion.profile import Profile, profile_of

_LOADING, _PASSES = "loading and decoding", "passes over the pixels"


class _Row(NamedTuple):
    name: str
    before: float | None  # microseconds a draw, as is the next
    after: float | None
    outcome: str


def _outcome(profile: Profile, step: str) -> str:
    heard = [outcome for name, outcome in profile.outcomes if name == step]
    reasons = [outcome for outcome in heard if outcome != FUSED]
    if not reasons:
        return FUSED
    share = "not fused" if len(reasons) == len(heard) else "partly fused"
    return f"{share}: {max(reasons, key=reasons.count)}"


def _loading(profile: Profile) -> str:
    if not profile.decoded:
        return "by the data set's own code"
    share = sum(profile.decoded) / len(profile.decoded)
    return "by our decoder" if share == 1 else f"{1 - share:.0%} of the files by Pillow: they are not baseline JPEG"


def _rows(profile: Profile) -> list[_Row]:
    before, after, scale = profile.steps_before, profile.steps_after, 1e-3 / profile.draws
    rows = [
        _Row(name, before.steps[name] * scale or None, after.steps[name] * scale or None, _outcome(profile, name))
        for name in dict.fromkeys(name for name, _ in profile.outcomes)
    ]
    if after.passes and after.steps:
        rows.append(_Row(_PASSES, None, after.passes * scale, "of the fused steps together"))
    if profile.loads and after.steps:  # our decoder works inside the first pass, so this is what that adds
        rest = profile.before - before.steps.total(), profile.after - after.steps.total() - after.passes
        rows.insert(0, _Row(_LOADING, max(rest[0], 0) * scale, max(rest[1], 0) * scale, _loading(profile)))
    return rows


def _advice(profile: Profile, row: _Row) -> str:
    if row.name == _LOADING:
        if not profile.decoded:
            return "If that code calls Image.open(path).convert('RGB') on JPEGs, call rf.open(path) there instead."
        options = "--size N" if all(profile.decoded) else "--size N --format jpeg"
        return f"If other pixels will do, store the files as you need them: resizefast SOURCE TARGET {options}."
    if row.name == _PASSES or row.outcome == FUSED:
        return "It is fused already, so only more workers will help."
    return "Its row says why it does not fuse."


def report(subject: Any, sample: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    profile = profile_of(subject, sample, keywords)
    rows, scale = _rows(profile), 1e-3 / profile.draws
    width = max((len(row.name) for row in rows), default=0)
    lines = [f"{type(subject).__name__}, over {profile.draws} draws, in microseconds:", "  before   after"]
    for row in rows:
        times = "".join(" " * 8 if time is None else f"{time:8.0f}" for time in (row.before, row.after))
        lines.append(f"{times}  {row.name:{width}}  {row.outcome}")
    lines += [
        *([] if rows else ["  no step ran that resizefast can see"]),
        f"bytes: {'equal' if profile.has_equal_bytes else 'DIFFERENT (does a step have a state of its own?)'}",
        f"random generators: {'equal' if profile.has_equal_draws else 'DIFFERENT'}",
        f"speed: {profile.before / profile.after:.1f}x ({profile.before * scale:.0f} to {profile.after * scale:.0f}, "
        f"{native.isa_name(native.isa)} kernels, {'with' if profile.loads else 'without'} decoding)",
    ]
    if timed := [row for row in rows if row.after]:
        most = max(timed, key=lambda row: row.after or 0)
        share = (most.after or 0) / sum(row.after or 0 for row in timed)
        lines.append(f"costs most now: {most.name} ({share:.0%}). {_advice(profile, most)}")
    return "\n".join(lines)
