"""A pickled program is its source and options, which are compiled again when it is loaded."""

from collections.abc import Callable
from typing import Any

from ._errors import CompileError
from ._native import Program, compile

_FORMAT = 1


def reduce_program(arguments: dict[str, Any]) -> tuple[Callable[..., Program], tuple[int, dict[str, Any]]]:
    """What `Program.__reduce__` gives."""
    return load_program, (_FORMAT, arguments)


def load_program(version: int, arguments: dict[str, Any]) -> Program:
    """Stored pickles name this function, so it must keep its name and its module."""
    if version != _FORMAT:
        raise CompileError(f"the pickled program has format {version}, and this flowexpr reads format {_FORMAT}")
    return compile(**arguments)
