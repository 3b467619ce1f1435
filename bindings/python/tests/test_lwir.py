"""The hash of `lwir`, which takes plain JSON alone."""

import collections
import dataclasses
import enum
import hashlib
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import flowexpr
import pytest


@dataclasses.dataclass
class Point:
    x: int


class Level(enum.IntEnum):
    LOW = 1


class Colour(enum.Enum):
    RED = "red"


REFUSED = [
    *(Point(1), Level.LOW, Colour.RED, collections.OrderedDict(a=1), collections.deque([1])),
    *(Path("a"), Decimal(1), {1}, b"a", datetime(2026, 1, 1, tzinfo=UTC), len),
    *(float("nan"), float("inf"), 10**400, "\ud800", {"\ud800": 1}, {1: 1}, {None: 1}),
]


@pytest.mark.parametrize("thing", REFUSED, ids=lambda thing: type(thing).__name__)
def test_what_is_not_plain_json_is_refused_with_its_path(thing: object) -> None:
    for value, path in ((thing, ""), ({"a": [0, {"b c": thing}]}, 'a[1]["b c"]')):
        with pytest.raises(flowexpr.EvaluationError) as caught:
            flowexpr.lwir.hash(value)
        assert (caught.value.kind, caught.value.code, caught.value.path) == ("type", "lwir.non_hashable", path)


def test_plain_json_is_hashed_in_its_canonical_form() -> None:
    twice: list[object] = []
    value = {"b": (1, 2.0, True, None, "é"), "a": [twice, twice], "c": [2**53 + 1, 10**30]}
    canonical = '{"a":[[],[]],"b":[1,2,true,null,"é"],"c":[9007199254740992,1e+30]}'
    assert flowexpr.lwir.hash(value) == f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def test_a_value_that_holds_itself_is_refused() -> None:
    loop: list[object] = []
    loop.append({"again": loop})
    with pytest.raises(flowexpr.EvaluationError, match=r"^\[0\]\.again: a value that holds itself has no hash$"):
        flowexpr.lwir.hash(loop)


@pytest.mark.parametrize(("levels", "width"), [(100_000, 1), (100, 2)])
def test_a_value_that_is_too_deep_or_too_large_is_refused(levels: int, width: int) -> None:
    value: object = "x" * 1000
    for _ in range(levels):
        value = [value] * width
    with pytest.raises(flowexpr.LimitError):
        flowexpr.lwir.hash(value)


def test_the_hook_is_asked_for_records_too() -> None:
    assert flowexpr.lwir.hash([Point(1)], default=dataclasses.asdict) == flowexpr.lwir.hash([{"x": 1}])
    with pytest.raises(flowexpr.EvaluationError, match="`set` has no hash"):
        flowexpr.lwir.hash([{1}], default=dataclasses.asdict)
