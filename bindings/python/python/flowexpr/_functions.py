"""Extension filters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._records import Type

NESTING = ContextVar("flowexpr.nesting", default=0)
"""The native half counts here the evaluations that filters have nested in one another."""


@dataclass(frozen=True)
class Function:
    """An extension filter with a signature and a price, which a program calls as `x | namespace.name(args)`.

    `call` gets the input and the arguments, converted to their types. A copy of its result is converted to `returns`.
    """

    call: Callable[..., Any]
    input: Type = "json"
    args: Sequence[Type] = ()
    returns: Type = "json"
    fuel: int = 10

    def __post_init__(self) -> None:
        if not callable(self.call):
            raise TypeError("a filter must be callable")
        if isinstance(self.args, str) or not isinstance(self.args, Sequence):
            raise TypeError("a filter's `args` must be a list of types")
        if not isinstance(self.fuel, int) or self.fuel < 0:
            raise ValueError("a filter's `fuel` must be a whole number, 0 or more")


Functions: TypeAlias = Mapping[str, Function | Callable[..., Any]]


def declared(functions: Functions) -> list[tuple[str, Function]]:
    """The argument `functions`, with a signature for each bare callable."""
    return [(name, given if isinstance(given, Function) else _untyped(given)) for name, given in functions.items()]


def _untyped(call: Callable[..., Any]) -> Function:
    """A filter whose arguments are the parameters of `call` that have no default, after the first."""
    try:
        parameters = list(inspect.signature(call).parameters.values())
    except ValueError:
        # Some built-ins do not tell their parameters.
        return Function(call)
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return Function(call, args=["json" for it in parameters[1:] if it.kind in positional and it.default is it.empty])
