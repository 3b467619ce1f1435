"""How Python's objects are read, and which of them come back."""

import enum
import json
import pickle
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType, SimpleNamespace
from typing import Any, ClassVar

import flowexpr
import pydantic
import pytest
from flowexpr import evaluate

NOON = datetime(2027, 1, 4, 12, 0, 0, 250, tzinfo=timezone(timedelta(hours=2)))


class Level(enum.IntEnum):
    HIGH = 3


class Colour(enum.Enum):
    RED = "red"


class Markup(str):
    pass


@dataclass
class Ticket:
    title: str
    unset: int = field(init=False)
    shared: ClassVar[int] = 1

    @property
    def hidden(self) -> str:
        raise AssertionError("a property was reached")

    def __getattr__(self, name: str) -> str:
        return "made up"


class Model(pydantic.BaseModel, extra="allow"):
    title: str
    _private: int = 1

    @property
    def hidden(self) -> str:
        raise AssertionError("a property was reached")


SCALARS = [
    Level.HIGH,
    Colour.RED,
    Markup("<b>"),
    NOON,
    timedelta(microseconds=1500),
    2**70,
    10**400,
    Path("a"),
    Decimal(1),
]
UNUSABLE = [
    1j,
    datetime(2027, 1, 1),
    float("nan"),
    float("inf"),
    "\ud800",
    b"x",
    Decimal("NaN"),
    SimpleNamespace(a=1),
]
CONTAINERS = [{"a": 1}, [1], (1,), {1}, Ticket("t"), Model(title="t"), "long " * 100]


@pytest.mark.parametrize("thing", SCALARS + UNUSABLE + CONTAINERS, ids=lambda thing: type(thing).__name__)
@pytest.mark.parametrize(
    "source",
    [
        "box.thing",
        "things[0]",
        "box[name]",
        "things | first",
        "things | reverse | last",
        "box.absent | default(box.thing)",
        "box.thing if name == 'thing' else 1",
        "[box] | map(it.thing) | first",
        "{a: [box.thing]}.a[0]",
    ],
)
def test_what_is_only_selected_is_the_same_object(thing: object, source: str) -> None:
    assert evaluate(source, {"box": {"thing": thing}, "things": [thing], "name": "thing"}) is thing


def test_a_value_can_be_both_used_and_handed_on() -> None:
    template = {"level": "{{ level }}", "next": "{{ level + 1 }}", "three": 3, "name": "{{ colour | trim }}"}
    result = evaluate(template, {"level": Level.HIGH, "colour": Colour.RED}, mode="template")
    assert result == {"level": 3, "next": 4, "three": 3, "name": "red"}
    assert list(map(type, result.values())) == [Level, int, int, str]
    assert evaluate("ctx.text[1]", {"ctx": {"text": Markup("abc")}}, "pyconveyor") == "b"


def test_many_strings_keep_their_identity() -> None:
    words = [f"word {number}" for number in range(200)]
    assert list(map(id, evaluate("words | reverse", {"words": words}))) == [id(word) for word in reversed(words)]


@pytest.mark.parametrize("thing", UNUSABLE, ids=lambda thing: type(thing).__name__)
@pytest.mark.parametrize("use", ["{} + 1", "{} == 1", "{} | to_json", "{} > 0"])
def test_using_an_unusable_object_names_its_path(thing: object, use: str) -> None:
    with pytest.raises(flowexpr.EvaluationError, match=r"at `a\.b\.rows\[1\]\.c`") as raised:
        evaluate(use.format("a.b.rows[1].c"), {"a": {"b": {"rows": [0, {"c": thing}]}}})
    assert raised.value.kind == "type"


def test_going_through_a_map_names_its_keys() -> None:
    for table in ({"a": [1j]}, OrderedDict(a=[1j])):
        with pytest.raises(flowexpr.Error, match=r"at `table\.a\[0\]`"):
            evaluate("table | to_json", {"table": table})


def test_a_computed_key_stays_out_of_the_path() -> None:
    with pytest.raises(flowexpr.Error, match=r"NaN at `scores\[\*\]`"):
        evaluate("scores[key] + 1", {"scores": {"hunter2": float("nan")}, "key": "hunter2"})


@pytest.mark.parametrize("record", [Ticket("t"), Model(title="t")], ids=["dataclass", "model"])
def test_only_declared_fields_are_reached(record: object) -> None:
    assert evaluate("[r.title, r | keys, r | length, r | to_json]", {"r": record}) == [
        "t",
        ["title"],
        1,
        '{"title":"t"}',
    ]
    assert evaluate("title", record) == "t"
    # A ticket has a `__getattr__`, which might give a value for any other public name.
    others = ["extra", "model_dump"] if isinstance(record, Model) else []
    for name in ["unset", "_private", "__class__", "__dict__", *others]:
        assert evaluate(f"[r['{name}'] | exists, r[name] | exists]", {"r": record, "name": name}) == [False, False]
    with pytest.raises(flowexpr.EvaluationError, match=r"`r\[\*\]` is a property"):
        evaluate("r[name] | exists", {"r": record, "name": "hidden"})


def test_any_mapping_or_sequence_is_read() -> None:
    ordered = OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    counts = defaultdict[str, int](int)
    context = MappingProxyType({"ordered": ordered, "counts": counts, "queue": deque([1, 2]), "range": range(4)})
    source = "[ordered | keys, counts.x | default(7), queue[-1], range | sum]"
    assert evaluate(source, context) == [["b", "a"], 7, 2, 6]
    assert not counts


def test_a_key_that_is_no_string_is_refused_only_when_it_is_reached() -> None:
    context = {"table": {1: "a", "b": 2}}
    assert evaluate("table.b", context) == 2
    with pytest.raises(flowexpr.MissingError):
        evaluate("table.c", context)
    with pytest.raises(flowexpr.EvaluationError, match="`table` has a key that is not a valid string"):
        evaluate("table | keys", context)


def test_times_go_both_ways() -> None:
    later, wait = evaluate("[at + wait, wait + 1s]", {"at": NOON, "wait": timedelta(minutes=90)})
    assert (later, later.utcoffset(), wait) == (NOON + timedelta(minutes=90), NOON.utcoffset(), timedelta(seconds=5401))
    text = "2027-01-02T03:04:05.123456789Z"
    fine = pickle.loads(pickle.dumps(flowexpr.convert(text, "timestamp")))
    assert isinstance(fine, datetime) and evaluate("at | string", {"at": fine}) == text
    with pytest.raises(flowexpr.Error, match="`datetime` at `ctx.at`"):
        evaluate("ctx.at > 1", {"ctx": {"at": NOON}}, "pyconveyor")


def test_large_integers_are_never_rounded() -> None:
    assert evaluate("[n + 1, big > n, big | string]", {"n": 2**53, "big": 2**64 - 1}) == [
        2**53 + 1,
        True,
        str(2**64 - 1),
    ]
    for source in ["n + 1", "n | string", "n == m"]:
        with pytest.raises(flowexpr.EvaluationError) as raised:
            evaluate(source, {"n": 2**70, "m": 2**70 + 1})
        assert raised.value.kind == "overflow"


@pytest.mark.parametrize("source", ["a | to_json", "a == a", "[a] | unique"])
def test_a_cycle_is_a_limit(source: str) -> None:
    cycle: list[Any] = []
    cycle.append({"again": cycle})
    with pytest.raises(flowexpr.LimitError):
        evaluate(source, {"a": cycle})
    with pytest.raises(flowexpr.LimitError):
        flowexpr.Context({"a": cycle})


def test_every_form_of_context_gives_the_same_value_and_fuel() -> None:
    data = {"rows": [{"n": 1}, {"n": 5}], "name": "é"}
    text = json.dumps(data)
    grown = flowexpr.Context()
    for root, value in data.items():
        grown.set([root], value)
    program = flowexpr.compile("[rows | where(it.n > 2), name | upper]")
    forms = [text, text.encode(), flowexpr.Context(data), flowexpr.Context(text), pickle.loads(pickle.dumps(grown))]
    assert program.eval(data) == [[{"n": 5}], "É"]
    assert [program.run(form) for form in forms] == [program.run(data)] * len(forms)


@pytest.mark.parametrize("context", [[1], 3, "{", b"\xff", "\ud800", object()], ids=ascii)
def test_a_bad_context_is_an_error(context: object) -> None:
    for mode in ("expr", "condition"):
        with pytest.raises(flowexpr.EvaluationError):
            evaluate("a > 1", context, mode=mode)
