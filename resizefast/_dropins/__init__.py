"""The peers' functions on our kernels, argument for argument. Each raises Declined where the peer must do the work,
or refuse it."""

from collections.abc import Callable
from typing import Any

from resizefast._declined import Declined


def attempt(ours: Callable[..., Any], theirs: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        return ours(*args, **kwargs)
    except Declined:
        pass  # the peer's own errors are raised outside this block, as they would be without us
    return theirs(*args, **kwargs)
