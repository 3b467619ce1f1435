"""The hash by which LWIR names a value."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from ._errors import EvaluationError, LimitError
from ._native import lwir_hash

__all__ = ["hash"]

# The engine refuses a deeper value too. This bound keeps the copy from overflowing the stack first.
_DEPTH = 200
_PLAIN_KEY = re.compile(r"[\w-]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CLASSES = (str, int, dict, list, float, bool, type(None), tuple)


def hash(value: object, *, default: Callable[[Any], object] | None = None) -> str:
    """The hash by which LWIR names `value`, such as a workflow.

    A part that is not plain JSON raises an `EvaluationError` with the code `lwir.non_hashable` and the part's `path`.
    """
    if default is not None and not callable(default):
        raise TypeError("`default` must be a function that takes an object and gives what to read")
    return lwir_hash(_StrictCopier(default).copy(value))


class _StrictCopier:
    """Copies plain JSON. It refuses what a context would drop or convert, since two values would then share a hash."""

    def __init__(self, hook: Callable[[Any], object] | None) -> None:
        self._hook = hook
        self._path: list[str | int] = []
        # Each original is kept so that its id stays its own. It has no copy while its parts are being copied.
        self._copies: dict[int, tuple[object, object | None]] = {}

    def copy(self, given: object) -> object:
        if known := self._copies.get(id(given)):
            if known[1] is None:
                raise self._refusal("a value that holds itself")
            return known[1]
        value = given if type(given) in _CLASSES else self._replacement(given)
        if not isinstance(value, dict | list | tuple):
            return self._scalar(value)
        if len(self._path) > _DEPTH:
            raise LimitError(f"the value is nested too deeply: the limit `depth` is {_DEPTH}")
        self._copies[id(given)] = given, None
        copy: object
        if isinstance(value, dict):
            copy = {self._key(key): self._part(key, part) for key, part in value.items()}
        else:
            copy = [self._part(index, part) for index, part in enumerate(value)]
        self._copies[id(given)] = given, copy
        return copy

    def _replacement(self, value: object) -> object:
        try:
            instead = value if self._hook is None else self._hook(value)
        except TypeError:
            instead = value
        if type(instead) not in _CLASSES:
            raise self._refusal(f"an object of the class `{type(instead).__name__}`")
        return instead

    def _scalar(self, value: object) -> object:
        if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
            raise self._refusal("a string with a lone surrogate")
        if isinstance(value, float) and not math.isfinite(value):
            raise self._refusal("a number that is not finite")
        try:
            return float(value) if type(value) is int else value
        except OverflowError:
            raise self._refusal("a number beyond the range of a double") from None

    def _key(self, key: object) -> str:
        if type(key) is not str:
            raise self._refusal(f"a key of the class `{type(key).__name__}`")
        if _SURROGATE.search(key):
            raise self._refusal("a key with a lone surrogate")
        return key

    def _part(self, key: str | int, part: object) -> object:
        self._path.append(key)
        copy = self.copy(part)
        self._path.pop()
        return copy

    def _refusal(self, what: str) -> EvaluationError:
        error = EvaluationError(f"{what} has no hash")
        error.kind, error.code = "type", "lwir.non_hashable"
        error.path = "".join(map(_segment, self._path)).removeprefix(".")
        return error


def _segment(key: str | int) -> str:
    return (
        f".{key}" if isinstance(key, str) and _PLAIN_KEY.fullmatch(key) else f"[{json.dumps(key, ensure_ascii=False)}]"
    )
