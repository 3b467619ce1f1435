"""The cases in `cases/`, each with its context and the answer that plain Python gives."""

import base64
import hashlib
import hmac
import html
import json
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any
from urllib.parse import quote, unquote

from . import case_data, tools

DIALECTS = ["flow", "lemonade", "algal", "lwir", "pyconveyor"]
SIZES = [10, 1_000, 100_000]
LONGEST_IN_ALGAL = 1_024

compact = partial(json.dumps, separators=(",", ":"))
canonical = partial(json.dumps, sort_keys=True)
LIBRARY = {"base64": base64, "hmac": hmac, "html": html, "json": json, "re": re, "sha256": hashlib.sha256}
LIBRARY |= {"datetime": datetime, "instant": datetime.fromisoformat, "timedelta": timedelta}
LIBRARY |= {"ceil": math.ceil, "floor": math.floor, "compact": compact, "quote": quote}
LIBRARY |= {"math": math, "unquote": unquote}


@dataclass(frozen=True)
class Case:
    name: str
    size: int | None
    """None for an expression, which has the one context."""
    keys: dict[str, Any]

    @property
    def dialect(self) -> str:
        return next(dialect for dialect in DIALECTS if dialect in self.keys)

    @property
    def mode(self) -> str:
        return str(self.keys.get("mode", "expr"))

    def context(self) -> dict[str, object]:
        """Only the roots that it reads, so that no peer pays for converting others."""
        named = re.findall(r"(?<![\w\"])\w+", self.keys["python"])
        return {name: value for name, value in roots(self.size).items() if name in named}

    def answer(self) -> object:
        return eval(self.keys["python"], LIBRARY | self.context())

    def accepts(self, given: object, answer: object) -> bool:
        if self.keys.get("any_spacing"):
            return str(given).replace(" ", "") == str(answer).replace(" ", "")
        if self.keys.get("any_order") and isinstance(given, list) and isinstance(answer, list):
            return sorted(map(canonical, given)) == sorted(map(canonical, answer))
        return same(given, answer)

    def to_json(self) -> dict[str, object]:
        source = self.keys[self.dialect]
        source = json.loads(source) if self.dialect == "algal" else source
        return self.keys | {"dialect": self.dialect, "mode": self.mode, "source": source, "context": self.context()}


@cache
def roots(size: int | None) -> dict[str, object]:
    return case_data.of_size(size) if size else case_data.of_a_run()


def cases(size: int | None) -> Iterator[Case]:
    path = tools.BENCH / "cases" / ("functions.toml" if size else "expressions.toml")
    for name, keys in tomllib.loads(path.read_text(encoding="utf-8")).items():
        if "algal" not in keys or (size or 0) <= LONGEST_IN_ALGAL:
            yield Case(name, size, keys)


def same(left: object, right: object) -> bool:
    """Equality, but for the last digits of floats: one peer computes in decimal."""
    if left == right:
        return True
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    return isinstance(left, int | float) and isinstance(right, int | float) and math.isclose(left, right)
