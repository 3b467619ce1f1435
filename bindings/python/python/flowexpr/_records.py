"""The plain records that go into and come out of the engine."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

Dialect: TypeAlias = Literal["flow", "flow-core", "lemonade", "algal", "lwir", "pyconveyor", "github"]
Mode: TypeAlias = Literal["expr", "condition", "template", "text"]
Phase: TypeAlias = Literal["check", "run"]
Type: TypeAlias = str | bool | Mapping[str, Any]
"""A type expression, such as `list[int]`, or a JSON Schema."""
Default: TypeAlias = Callable[[Any], object]
"""Gives what to read in place of an object that has no counterpart, or raises `TypeError` to leave it as it is."""


class Limits(TypedDict, total=False):
    """The bounds of compilation and evaluation. Those that are left out keep their defaults."""

    fuel: int
    expression_bytes: int
    nesting: int
    document_bytes: int
    document_nodes: int
    depth: int
    result_bytes: int
    pattern_bytes: int
    compiled_pattern_bytes: int
    run_fuel: int
    run_bytes: int
    tasks: int


class Origin(NamedTuple):
    """Where a source was written: the file, the line, and a key path such as `steps[1].when`."""

    file: str | os.PathLike[str] | None = None
    line: int | None = None
    path: str | None = None


def as_origin(origin: object) -> Origin:
    """The argument `origin` in its full form."""
    match Origin(*origin) if isinstance(origin, tuple | list) else (origin, None, None):
        case (str() | os.PathLike() | None as file, int() | None as line, str() | None as path):
            return Origin(file, line, path)
    raise TypeError("`origin` must be a file's name, or `Origin(file, line, path)`")


class Outcome(NamedTuple):
    """A result, and the fuel that was burned for it."""

    value: Any
    fuel: int


@dataclass(frozen=True)
class Fix:
    """An edit that mends a fault: `replacement` takes the place of the characters `span`.

    It is `safe` if it is no guess, and cannot change the meaning of a source that works.
    """

    span: tuple[int, int]
    replacement: str
    safe: bool

    def apply(self, source: str) -> str:
        """`source` with this edit made."""
        return source[: self.span[0]] + self.replacement + source[self.span[1] :]


@dataclass(frozen=True)
class Diagnostic:
    """A warning about the characters `span` of `source`, which stands at `path` in its template."""

    code: str
    message: str
    help: list[str]
    source: str
    span: tuple[int, int] | None
    path: str
    fix: Fix | None = None


@dataclass(frozen=True, repr=False)
class Explanation:
    """How a run went, with secrets masked.

    `summary` is one line with the part that decided. `text`, which `str` gives, adds the value of each
    sub-expression, and `report` has the same as JSON-like data.
    """

    summary: str
    text: str
    report: dict[str, Any]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Explanation: {self.summary}>"


@dataclass(frozen=True)
class Finding:
    """One fault in a workflow file. Lines and columns count from 1."""

    code: str
    severity: Literal["error", "warning"]
    phase: Phase
    path: str
    line: int
    column: int
    message: str
    help: list[str]
    fix: Fix | None = None

    def __str__(self) -> str:
        return "; ".join([f"{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}", *self.help])


def as_finding(fields: dict[str, Any]) -> Finding:
    """The finding that the engine gave as a dict."""
    fix = fields.pop("fix", None)
    return Finding(**fields, fix=fix and Fix(tuple(fix["span"]), fix["replacement"], fix["safe"]))
