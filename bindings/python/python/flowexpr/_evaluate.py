"""Evaluation in one call."""

import sys
from contextlib import suppress
from typing import Any

from ._errors import CompileError, EvaluationError
from ._native import Program, compile, compile_for
from ._records import Default, Dialect, Mode

_LONGEST_CACHED = 4096
_CACHE_BYTES = 64 << 20


class _Cache(dict[tuple[str, Dialect, Mode], Program]):
    """Compiles what it lacks. When it is full it starts afresh, so it needs no lock and a hit needs no bookkeeping."""

    held_bytes = 0

    def __missing__(self, key: tuple[str, Dialect, Mode]) -> Program:
        program = compile(*key)
        size = sys.getsizeof(program)
        if size <= _CACHE_BYTES:
            if self.held_bytes + size > _CACHE_BYTES:
                self.held_bytes = 0
                self.clear()
            self.held_bytes += size
            self[key] = program
        return program


_cache = _Cache()


def evaluate(
    source: Any,
    context: object = None,
    dialect: Dialect = "flow",
    mode: Mode = "expr",
    *,
    default: Default | None = None,
) -> Any:
    """Compile `source` and give its result for `context`. Short strings stay compiled, up to 64 MiB in all."""
    try:
        if default is None and type(source) is str and len(source) <= _LONGEST_CACHED:
            program = _cache[source, dialect, mode]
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
