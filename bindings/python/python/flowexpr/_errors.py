"""The exceptions. Their facts are plain attributes, so they pickle as any exception does."""

import os
from collections.abc import Sequence
from typing import Any

from . import _native
from ._records import Finding, Fix, Origin, Phase, as_finding


class Error(Exception):
    """Why a source did not compile, or a program gave no value. It names paths and types, never the context's values."""

    kind: str = "argument"
    """What went wrong, in words that all dialects share, such as `syntax`, `missing` or `type`."""
    code: str | None = None
    """The dialect's own name for the fault."""
    phase: Phase = "run"
    """`check` if the source is at fault whatever the data."""
    source: str = ""
    """The string that holds the fault; for a template, one of its strings."""
    span: tuple[int, int] | None = None
    """The faulty characters of `source`."""
    path: str = ""
    """Where `source` stands in its template."""
    help: Sequence[str] = ()
    """Suggestions."""
    fix: Fix | None = None
    """The edit of `source` that mends the fault, where one is known."""
    others: Sequence["Error"] = ()
    """The further faults that compiling found in the same source."""
    details: dict[str, Any] | None = None
    """Facts for programs, such as the limit that was passed."""
    origin: Origin | None = None
    """What `compile` was told of the source."""
    fuel: int | None = None
    """The fuel that `Program.run` burned before it failed."""
    failure: str | None = None
    """The name that an algal consumer has for the fault."""

    @property
    def message(self) -> str:
        """The cause, in one sentence."""
        return super().__str__()

    def __str__(self) -> str:
        return "; ".join([self._headline(), *self.help])

    def render(self) -> str:
        """The message over the source, with the span underlined, and then the same for each of the `others`."""
        own = _native.render(self.code or self.kind, self._headline(), self.source, self.span, self.help)
        return "\n".join([own, *(other.render() for other in self.others)])

    def _headline(self) -> str:
        file, line, outer = self.origin or Origin()
        place = os.fspath(file) if file else ""
        if line is not None:
            place = f"{place}:{line}" if place else f"line {line}"
        joint = "." if outer and self.path and not self.path.startswith("[") else ""
        return ": ".join(filter(None, [place, f"{outer or ''}{joint}{self.path}", self.message]))


class CompileError(Error):
    """The source is at fault, whatever the data."""

    phase = "check"


class ExpressionSecurityError(CompileError):
    """The source is outside what its dialect permits."""

    kind = "forbidden"


class WorkflowError(CompileError):
    """A workflow file cannot be run."""

    kind = "syntax"
    findings: Sequence[Finding] = ()
    """The errors in the file."""


class EvaluationError(Error):
    """The program gave no value for this context."""


class MissingError(EvaluationError):
    """A key or index is not there. A filter raises it to give a miss that `default` can catch."""

    kind = "missing"


class LimitError(EvaluationError):
    """The evaluation ran out of fuel, or passed a bound on size or depth."""

    kind = "limit"


_BY_KIND: dict[str, type[Error]] = {"missing": MissingError, "limit": LimitError, "fuel": LimitError}


def from_engine(facts: dict[str, Any]) -> Error:
    """The exception for an error of the engine."""
    if facts["phase"] == "run":
        kind = _BY_KIND.get(facts["kind"], EvaluationError)
    elif facts["kind"] == "forbidden" or facts["code"] == ExpressionSecurityError.__name__:
        kind = ExpressionSecurityError
    else:
        kind = CompileError
    error = kind(facts.pop("message"))
    vars(error).update(facts)
    return error


def from_findings(listing: list[dict[str, Any]]) -> WorkflowError:
    """The exception for the errors in a workflow file."""
    findings = [as_finding(finding) for finding in listing]
    error = WorkflowError("\n".join(map(str, findings)) or "the file is no workflow")
    error.findings = findings
    return error


for _public in (Error, CompileError, ExpressionSecurityError, WorkflowError, EvaluationError, MissingError, LimitError):
    _public.__module__ = "flowexpr"
