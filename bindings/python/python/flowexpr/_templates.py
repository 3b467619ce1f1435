"""A `pyconveyor` template may hold any object, and keys of any type, which reach the result as they are.

The engine compiles the template without them, and they are put back into each result.
"""

import math
from typing import Any, NamedTuple, TypeAlias

# The engine refuses a template long before this depth, which keeps clear of Python's limit on recursion.
_DEEPEST = 300


class _Object(NamedTuple):
    value: object


class _Keys(NamedTuple):
    """The template's own keys in order, and what was kept out of the value under each."""

    entries: list[tuple[object, "Kept"]]


Kept: TypeAlias = "_Object | _Keys | list[Kept] | None"


def split(template: object) -> tuple[object, Kept]:
    """The template as JSON-like data, and what had to be kept out of it."""
    return _split(template, 0, {})


def _split(part: object, depth: int, done: dict[int, tuple[object, Kept]]) -> tuple[object, Kept]:
    if not isinstance(part, list | dict):
        return (part, None) if _is_compiled(part) else (None, _Object(part))
    if id(part) not in done:
        # A part that holds itself is left for the engine to refuse.
        done[id(part)] = part, None
        if depth < _DEEPEST:
            values = [_split(value, depth + 1, done) for value in (part.values() if isinstance(part, dict) else part)]
            plain, kept = [value for value, _ in values], [inner for _, inner in values]
            has_objects = any(inner is not None for inner in kept)
            if isinstance(part, list) and has_objects:
                done[id(part)] = plain, kept
            elif isinstance(part, dict) and (has_objects or any(type(key) is not str for key in part)):
                done[id(part)] = dict(zip(_names(part), plain, strict=True)), _Keys(list(zip(part, kept, strict=True)))
    return done[id(part)]


def _is_compiled(part: object) -> bool:
    if isinstance(part, str):
        return type(part) is str or "{{" in part
    if type(part) is int:
        return -(2**63) <= part < 2**63
    return part is None or type(part) is bool or (type(part) is float and math.isfinite(part))


def _names(entries: dict[Any, Any]) -> list[str]:
    """A different string for each key, by which errors name its place."""
    names, taken = [], {key for key in entries if type(key) is str}
    for position, key in enumerate(entries):
        name = key
        if type(key) is not str:
            name = str(key) if type(key) in (int, float, bool) else f"<key {position}>"
            while name in taken:
                name += "'"
            taken.add(name)
        names.append(name)
    return names


def restore(kept: Kept, result: Any) -> Any:
    """`result`, which the engine made of the first half of `split`, with the second half put back."""
    if kept is None:
        return result
    if isinstance(kept, _Object):
        return kept.value
    if isinstance(kept, _Keys):
        return {key: restore(inner, value) for (key, inner), value in zip(kept.entries, result.values(), strict=True)}
    return [restore(inner, value) for inner, value in zip(kept, result, strict=True)]
