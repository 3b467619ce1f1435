"""Extension filters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._records import Type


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
