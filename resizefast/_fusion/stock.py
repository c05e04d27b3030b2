"""Whether the libraries still run their own code. Where a user has replaced some, or hooked into it, nothing fuses."""

import operator
from collections.abc import Iterable
from types import BuiltinFunctionType, FunctionType, MethodWrapperType
from typing import Any

_LIBRARIES = ("PIL", "resizefast", "timm", "torch", "torchvision", "transformers")


def _is_stock(name: str, value: Any) -> bool:
    function = getattr(value, "__func__", value)
    if type(function) is FunctionType:  # its globals, as functools.wraps copies all else
        is_alias = function.__name__ != name and not name.startswith("_")
        return str(function.__globals__.get("__name__")).partition(".")[0] in _LIBRARIES and not is_alias
    return type(function) in (BuiltinFunctionType, MethodWrapperType, tuple)


class Watch:
    """Follows some attributes of a class or a module, at the cost of reading them."""

    __slots__ = ("holder", "names", "read", "seen")

    def __init__(self, holder: Any, names: Iterable[str]) -> None:
        self.holder, self.names = holder, tuple(name for name in names if hasattr(holder, name))
        self.read = operator.attrgetter(*self.names, "__name__")
        self.seen: Any = None  # the last values that were the library's

    def is_stock(self) -> bool:
        if (now := self.read(self.holder)) != self.seen:
            if not all(map(_is_stock, self.names, now)):
                return False
            self.seen = now
        return True


def watch_methods(kind: type) -> Watch:
    """Follow all that a step's class, and its bases short of torch's Module, do in a call."""
    own = (base for base in kind.__mro__ if base.__module__ not in ("builtins", "torch.nn.modules.module"))
    names = {name for base in own for name, value in vars(base).items() if callable(getattr(value, "__func__", value))}
    unused = {"extra_repr", "_extract_params_for_v1_transform", "_v1_transform_cls"}
    called = sorted(name for name in names - unused if not name.startswith("__"))
    return Watch(kind, ("__call__", "_transformed_types", *called))


def has_own_code(step: Any, watch: Watch) -> bool:
    """Say whether a step has a hook, a method of its own, or a class that has been patched."""
    own = step.__dict__
    if own.get("_forward_hooks") or own.get("_forward_pre_hooks") or "_compiled_call_impl" in own:
        return True
    return not (own.keys().isdisjoint(watch.names) and (watch.read(watch.holder) == watch.seen or watch.is_stock()))
