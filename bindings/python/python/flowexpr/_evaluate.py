"""Evaluation in one call."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from ._errors import CompileError, EvaluationError
from ._native import compile, compile_for
from ._records import Default, Dialect, Mode

_LONGEST_CACHED = 4096
_compile_cached = lru_cache(maxsize=1024)(compile)


def evaluate(
    source: Any,
    context: object = None,
    dialect: Dialect = "flow",
    mode: Mode = "expr",
    *,
    default: Default | None = None,
) -> Any:
    """Compile `source` and give its result for `context`. The latest 1,024 short strings stay compiled."""
    try:
        if default is None and type(source) is str and len(source) <= _LONGEST_CACHED:
            program = _compile_cached(source, dialect, mode)
        else:
            program = compile(source, dialect, mode, default=default)
    except CompileError as error:
        try:
            # A root that the context lacks may be an earlier fault. Data that cannot be read is none of the source's.
            with suppress(EvaluationError):
                compile_for(source, context, dialect, mode)
        except CompileError as first:
            raise first from error.__cause__
        raise
    return program.eval(context)
