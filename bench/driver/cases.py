"""The cases in `cases/`, each with its contexts and the answers that plain Python gives."""

import base64
import hashlib
import hmac
import html
import json
import math
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from . import case_data, tools
from .data import SEED, Object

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
class CaseSet:
    """A file in `cases/`, and the contexts through which its cases rotate."""

    title: str
    file: str
    roots: Callable[[int], Object]
    count: int = 64
    is_whole: bool = False
    """Whether a case gets all the roots. Otherwise it gets those that it reads, so that no peer converts others."""
    size: int | None = None

    def cases(self) -> Iterator["Case"]:
        path = tools.BENCH / "cases" / f"{self.file}.toml"
        contexts = [self.roots(SEED + at) for at in range(self.count)]
        for name, keys in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if "algal" in keys and (self.size or 0) > LONGEST_IN_ALGAL:
                continue
            named = re.findall(r"(?<![\w\"])\w+", keys["python"])
            read = [{root: each[root] for root in each if self.is_whole or root in named} for each in contexts]
            yield Case(name, keys, read)


def functions(size: int) -> CaseSet:
    return CaseSet(f"functions of {size:,} elements", "functions", lambda _: case_data.of_size(size), 1, size=size)


EVERYDAY = CaseSet("everyday expressions", "everyday", case_data.of_a_release, is_whole=True)
UNSEEN = CaseSet("unseen expressions", "unseen", case_data.of_an_agent, is_whole=True)
LONGER = CaseSet("longer expressions", "expressions", case_data.of_a_run)
ODD_SIZES = CaseSet("odd sizes", "sizes", case_data.of_odd_sizes, count=8)


@dataclass(frozen=True)
class Case:
    name: str
    keys: dict[str, Any]
    contexts: list[Object]

    @property
    def dialect(self) -> str:
        return next(dialect for dialect in DIALECTS if dialect in self.keys)

    @property
    def mode(self) -> str:
        return str(self.keys.get("mode", "expr"))

    def answers(self) -> list[object]:
        return [eval(self.keys["python"], LIBRARY | context) for context in self.contexts]

    def accepts(self, given: object, answer: object) -> bool:
        if self.keys.get("any_spacing"):
            return str(given).replace(" ", "") == str(answer).replace(" ", "")
        if self.keys.get("any_order") and isinstance(given, list) and isinstance(answer, list):
            return sorted(map(canonical, given)) == sorted(map(canonical, answer))
        return same(given, answer)

    def to_json(self) -> dict[str, object]:
        source = self.keys[self.dialect]
        source = json.loads(source) if self.dialect == "algal" else source
        contexts = list(map(compact, self.contexts))
        return self.keys | {"dialect": self.dialect, "mode": self.mode, "source": source, "contexts": contexts}


def same(left: object, right: object) -> bool:
    """Equality, but for the last digits of floats: one peer computes in decimal."""
    if left == right:
        return True
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    return isinstance(left, int | float) and isinstance(right, int | float) and math.isclose(left, right)
