"""algal's two requests, the places where its contract puts a program, and the digest that names one."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, overload

from . import _native
from ._errors import Error
from ._native import algal_digest as digest
from ._records import Default

__all__ = [
    "Activation",
    "CheckFailed",
    "Checked",
    "Consumer",
    "Evaluated",
    "EvaluationFailed",
    "check",
    "digest",
    "evaluate",
]


class Activation(NamedTuple):
    """One run: its value, or an error with the consumer's name for it as `failure`, and the work to bill either way."""

    value: Any
    error: Error | None
    work: int


class Consumer:
    """The program in `envelope`, admitted for one kind of use.

    A `cell` and a `recall` read `inputs`, and a cell's result must keep the contract `output`.
    Raises `CompileError`, whose `failure` is the consumer's name for the fault.
    """

    def __init__(
        self,
        kind: Literal["cell", "recall", "guard", "scorer", "axis"],
        envelope: Mapping[str, Any],
        *,
        inputs: Sequence[str] = (),
        output: Mapping[str, Any] | None = None,
        default: Default | None = None,
    ) -> None:
        self._admitted = _native.Admitted(kind, envelope, inputs, output, default)

    def activate(self, env: object) -> Activation:
        """Run on the values of the consumer's names, which are any form of context."""
        return Activation(*self._admitted.activate(env))


class Evaluated(TypedDict):
    """A program's value, and the fuel that it burned."""

    ok: Literal[True]
    value: Any
    fuel: int


class EvaluationFailed(TypedDict):
    """A fault, with its `code` beside its details, and the fuel that was burned before it."""

    ok: Literal[False]
    err: dict[str, str | int]
    fuel: int


class Checked(TypedDict):
    """The program has passed the static check."""

    ok: Literal[True]


class CheckFailed(TypedDict):
    """The first fault of a program, with its `code` beside its details."""

    ok: Literal[False]
    err: dict[str, str | int]


@overload
def evaluate(request: str) -> str: ...
@overload
def evaluate(request: Mapping[str, Any], *, default: Default | None = None) -> Evaluated | EvaluationFailed: ...
def evaluate(request: str | Mapping[str, Any], *, default: Default | None = None) -> object:
    """Answer a request of `program`, and perhaps `env` and `fuel`. JSON text is answered with canonical text.

    A fault is part of the response. Programs stay compiled, in at most 16 MiB.
    """
    return _native.algal_evaluate(request, default)


@overload
def check(request: str) -> str: ...
@overload
def check(request: Mapping[str, Any], *, default: Default | None = None) -> Checked | CheckFailed: ...
def check(request: str | Mapping[str, Any], *, default: Default | None = None) -> object:
    """Answer a request of `program`, and perhaps the `names` that it may read. Nothing is evaluated."""
    return _native.algal_check(request, default)
