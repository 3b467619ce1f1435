"""The places where algal's contract puts a program, and the digest that names one."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from . import _native
from ._errors import Error
from ._native import algal_digest as digest
from ._records import Default

__all__ = ["Activation", "Consumer", "digest"]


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
