"""What becomes of a step that does not fuse: nothing, an error under `strict`, or a line in explain()."""

from contextvars import ContextVar

FUSED = "fused"

# While explain() listens: each step's name, and FUSED or the reason why not.
heard: ContextVar[list[tuple[str, str]] | None] = ContextVar("heard", default=None)

# While the fuser wants to know: why parts of the current step were left to its library.
reasons: ContextVar[list[str] | None] = ContextVar("reasons", default=None)


def declined(reason: object) -> None:
    if (listed := reasons.get()) is not None:
        listed.append(str(reason))


def note(step: str, outcome: object, forbidden: bool = False) -> None:
    if (notes := heard.get()) is not None:
        notes.append((step, str(outcome)))
    elif forbidden:
        raise RuntimeError(
            f"{step} would not resize on resizefast's kernels: {outcome}. "
            "Change that, or drop strict=True to let it run at its own speed"
        ) from None
