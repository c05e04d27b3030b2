"""An array or a tensor whose values have not been made yet. Whatever it does not know makes them, and goes on."""

import operator
from collections import UserDict
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from resizefast._declined import Declined
from resizefast._fusion import notes
from resizefast._plan import mosaic
from resizefast._plan.pieces import Piece, along_axes, dense_steps, moved

Call = tuple[Callable[..., Any], Sequence[Any], dict[str, Any]]
_Kind = TypeVar("_Kind", bound=type)

# Arguments that a deferring function has no place for are the library's, which knows them or has the right error.
DECLINED = (Declined, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

is_rehearsing = ContextVar("is_rehearsing", default=False)


def end_rehearsal() -> None:
    """Call this before what a rehearsal cannot do, or could not repeat."""
    if is_rehearsing.get():
        raise RuntimeError("this call cannot be rehearsed")


class StandIn:
    """What only the processor's own code may see. All other code gets the real thing."""

    __slots__ = ()

    def _made_real(self, why: object) -> Any:
        raise NotImplementedError


def real(value: Any, why: object = None) -> Any:
    """Replace the stand-ins in a value: in place, where it can be changed. `why` says what ends the fusion early."""
    if isinstance(value, StandIn):
        return value._made_real(why)
    if isinstance(value, tuple):
        items = [real(item, why) for item in value]
        return value if all(map(operator.is_, items, value)) else getattr(value, "_make", type(value))(items)
    if isinstance(value, list | dict | UserDict):
        for key, item in enumerate(value) if isinstance(value, list) else list(value.items()):
            if (made := real(item, why)) is not item:
                value[key] = made
    return value


def attempt(
    deferring: Callable[..., Any], function: Callable[..., Any], name: str, args: Any, kwargs: Any, hosted: Any = None
) -> Any:
    """Return what `deferring` makes of a call to `function`. If it cannot, that or its `hosted` copy takes over."""
    try:
        result = deferring(*args, **kwargs)
    except DECLINED as error:
        why = f"{name} needs the values: {error}"
    else:
        if isinstance(result, Deferred) and result.root is not None and result.made_by is None:
            result.made_by = function, args, kwargs
        return result
    return hosted(*args, **kwargs) if hosted else function(*real(args, why), **real(kwargs, why))


def methods(**deferring: Callable[..., Any]) -> Callable[[_Kind], _Kind]:
    """Give a class methods that try to defer."""

    def method(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def otherwise(value: Any, *args: Any, **kwargs: Any) -> Any:
            return getattr(value, name)(*args, **kwargs)

        return lambda *args, **kwargs: attempt(function, otherwise, name, args, kwargs)

    def add(kind: _Kind) -> _Kind:
        for name, function in deferring.items():
            setattr(kind, name, method(name, function))
        return kind

    return add


class Deferred(StandIn):
    """It has the shape, and the strides in items, that the real one would have.

    A view is made by the same call on its real base, so the two share memory as they would have. Its pieces hold only
    until the base is written to or made.
    """

    __slots__ = ("_pieces", "_real", "_root_pieces", "item_type", "made_by", "root", "shape", "steps")

    real_type: ClassVar[type]
    shape_type: ClassVar[Any] = tuple
    _root_pieces: list[Piece] | None

    def __init__(
        self, shape: Sequence[int], item_type: np.dtype[Any], pieces: list[Piece], steps: Sequence[int] | None = None
    ) -> None:
        self.shape, self.item_type = self.shape_type(shape), item_type
        self.steps = dense_steps(self.shape) if steps is None else tuple(steps)
        self._pieces: list[Piece] | None = pieces
        self.root: Deferred | None = None
        self.made_by: Call | None = None  # for a view, and for the caller's own image
        self._real: Any = None

    def viewed(self, shape: Sequence[int], pieces: list[Piece], steps: Sequence[int] | None, kind: Any = None) -> Any:
        view = (kind or type(self))(shape, self.item_type, pieces, steps)
        view.root = root = self if self.root is None else self.root
        view._root_pieces = root._pieces
        return view

    def laid_out(self, steps: Sequence[int]) -> Any:
        """Give a new one another order in memory, unless its pieces could not be written so."""
        self._pieces, self.steps = along_axes(self.pieces(), self.shape), tuple(steps)
        return self

    def is_deferred(self) -> bool:
        return self._pieces is not None and (self.root is None or self.root._pieces is self._root_pieces)

    def holds_bytes(self) -> bool:
        return self.item_type == np.uint8 and self.is_deferred()

    def pieces(self) -> Any:
        if not self.is_deferred():
            raise Declined("an earlier step has made them")
        return self._pieces

    def is_dense(self) -> bool:
        dense = dense_steps(self.shape)
        return self.steps == dense or all(
            length == 1 or step == wanted for length, step, wanted in zip(self.shape, self.steps, dense, strict=True)
        )

    def order(self) -> list[int]:
        """Return its axes as they lie in memory, outermost first."""
        return sorted(range(len(self.shape)), key=lambda axis: -abs(self.steps[axis]))

    @staticmethod
    def allocate(shape: Sequence[int], steps: Sequence[int], item_type: np.dtype[Any]) -> tuple[Any, NDArray[Any]]:
        """Return a new real one, and its memory as a flat array."""
        raise NotImplementedError

    def _made_real(self, why: object) -> Any:
        if self._real is None:
            end_rehearsal()
            if self.made_by is None:
                self._real = self._rendered(why)
            else:
                function, args, kwargs = self.made_by
                self._real = function(*real(args, why), **kwargs)
            self._pieces = None
            del self.shape  # the real one answers from now on
        return self._real

    def _rendered(self, why: object) -> Any:
        pieces, shape = self.pieces(), self.shape
        if why and any(isinstance(piece.source, mosaic.Picture) for piece in pieces):
            notes.declined(why)
        if not self.is_dense():
            pieces = moved(pieces, shape, self.steps)
        result, memory = self.allocate(shape, self.steps, self.item_type)
        mosaic.write(pieces, memory)
        return result

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))  # type: ignore[index]

    def __getattr__(self, name: str) -> Any:
        if not hasattr(self.real_type, name):
            raise AttributeError(f"{self.real_type.__name__!r} object has no attribute {name!r}")
        return getattr(self._made_real(f"{name} needs the values"), name)


def _forward(name: str, function: Callable[..., Any], is_reflected: bool = False) -> None:
    def forwarded(*args: Any) -> Any:
        return function(*real(args[::-1] if is_reflected else args, f"the operator {name} needs the values"))

    setattr(Deferred, f"__{name}__", forwarded)


for _name in "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split():  # noqa: SIM905
    _forward(_name, getattr(operator, f"__{_name}__"))
    _forward(f"r{_name}", getattr(operator, f"__{_name}__"), True)
    _forward(f"i{_name}", getattr(operator, f"__i{_name}__"))
for _name in "eq ne lt le gt ge neg pos abs invert contains".split():  # noqa: SIM905
    _forward(_name, getattr(operator, f"__{_name}__"))
for _function in (bool, repr, str, format):
    _forward(_function.__name__, _function)
