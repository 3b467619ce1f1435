"""A pickled program is its source and options, which are compiled again when it is loaded."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ._errors import CompileError
from ._functions import Function
from ._native import Program, compile, migrate_type

_FORMAT = 2


def reduce_program(arguments: dict[str, Any]) -> tuple[Callable[..., Program], tuple[int, dict[str, Any]]]:
    """What `Program.__reduce__` gives."""
    return load_program, (_FORMAT, arguments)


def load_program(version: int, arguments: dict[str, Any]) -> Program:
    """Stored pickles name this function, so it must keep its name and its module."""
    if version == 1:
        arguments = _with_migrated_types(arguments)
    elif version != _FORMAT:
        raise CompileError(f"the pickled program has format {version}, and this flowexpr reads up to {_FORMAT}")
    return compile(**arguments)


def _with_migrated_types(arguments: dict[str, Any]) -> dict[str, Any]:
    """Format 1 ignored the assertions that are now refused as unsupported. Renamed to `x-…`, they stay ignored."""
    migrated = {**arguments, "returns": migrate_type(arguments.get("returns"))}
    if types := arguments.get("types"):
        migrated["types"] = {root: migrate_type(declared) for root, declared in types.items()}
    if functions := arguments.get("functions"):
        migrated["functions"] = {name: _migrated_filter(given) for name, given in functions.items()}
    return migrated


def _migrated_filter(given: object) -> object:
    if not isinstance(given, Function):
        return given
    args = [migrate_type(declared) for declared in given.args]
    return replace(given, input=migrate_type(given.input), args=args, returns=migrate_type(given.returns))
