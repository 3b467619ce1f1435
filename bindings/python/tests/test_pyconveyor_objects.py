"""On objects that are not plain, `pyconveyor` gives what Python gives or refuses, and never a third thing."""

import enum
import itertools
import json
import pickle
import random
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache
from pathlib import PurePath, PurePosixPath
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import ANY

import pydantic
import pytest
from flowexpr import Context, EvaluationError, Program, Workflow, compile, evaluate


class Colour(enum.Enum):
    ZERO = 0
    RED = "a"


class Word(str, enum.Enum):
    A = "a"


class Level(enum.IntEnum):
    ZERO = 0
    ONE = 1


class Paper(pydantic.BaseModel, extra="allow"):
    title: Any = pydantic.Field("T", alias="heading")

    @pydantic.computed_field  # type: ignore[prop-decorator]
    @property
    def size(self) -> int:
        return 2

    @property
    def stem(self) -> str:
        return "property"


@dataclass
class Empty:
    pass


@dataclass
class Note:
    title: Any


@dataclass
class Agreeable:
    def __eq__(self, other: object) -> bool:
        return True


class Pair(NamedTuple):
    title: Any
    size: int


class Markup(str):
    pass


class Contrary(str):
    def __eq__(self, other: object) -> bool:
        return False

    def __hash__(self) -> int:
        return 0

    def __len__(self) -> int:
        return 0

    def __str__(self) -> str:
        return "contrary"


class Day(date):
    def __str__(self) -> str:
        return "some day"

    def __lt__(self, other: object) -> bool:
        return True


class Proxy:
    def __getattr__(self, name: str) -> str:
        return name


SCALARS: list[Any] = [None, True, 0, 1, 1.0, 1.5, 0.1, "", "a", "1", "title", "2026-03-04"]
PLAIN: list[Any] = [*SCALARS, [], [1], {}, {"title": "T"}]
STANDARD: list[Any] = [
    *[PurePosixPath("a"), PurePosixPath("b"), uuid.UUID(int=1), uuid.UUID(int=2), date(2026, 3, 4), date(2026, 3, 5)],
    *[datetime(2026, 3, 4), datetime(2026, 3, 4, 5, 6, tzinfo=timezone.utc), time(0), time(1), timedelta(0)],
    *[timedelta(microseconds=1), Decimal("1.50"), Decimal("0.1"), Decimal(0), Decimal(1)],
]
RECORDS: list[Any] = [Paper.model_validate({"more": 1}), Empty(), Note("T")]
MEMBERS: list[Any] = [*Colour, *Word, *Level]
SETS: list[Any] = [set(), {1, "a"}, frozenset({1.5})]
DICTS: list[Any] = [{1: "one", "a": 2, None: 3}]
NUMBERS: list[Any] = [2**70, float("nan"), float("inf")]
OTHERS: list[Any] = [b"", b"a", Pair("T", 2), Markup("a"), Contrary("a"), Day(2026, 3, 4), Proxy(), ANY, Agreeable()]
OTHERS += [object(), SimpleNamespace(title="T"), range(2), 1j, "\ud800", Decimal("NaN"), Decimal("sNaN")]
OBJECTS = STANDARD + RECORDS + MEMBERS + SETS + DICTS + NUMBERS + OTHERS

REFUSED, FAILS = "<refused>", "<fails>"
FORMS: list[Callable[[dict[str, Any]], object]] = [
    dict,
    Context,
    lambda roots: pickle.loads(pickle.dumps(Context(roots))),
    lambda roots: Workflow("steps: []", "pyconveyor").start(roots["ctx"]).context(),
]


@cache
def compiled(source: str) -> Program:
    return compile(source, "pyconveyor", "template")


def check(source: str, python: Callable[[Any, Any], object], a: object, b: object, must_be_exact: bool) -> None:
    """Where Python raises, only an error will do, unless `python` turns that into `None`."""
    try:
        expected = python(a, b)
    except (TypeError, ValueError, ArithmeticError):
        expected = FAILS
    for position, form in enumerate(FORMS):
        try:
            context = form({"ctx": {"a": a, "b": b}})
        except EvaluationError:
            continue
        try:
            result = compiled(source).eval(context)
        except EvaluationError as error:
            assert error.kind in ("type", "overflow"), (source, a, b, error)
            is_allowed = expected is FAILS or not must_be_exact or position == 2
            assert is_allowed, (source, a, b, position, error)
            assert expected is FAILS or "`ctx." in error.message, (source, a, b, error)
        else:
            assert result is expected or repr(result) == repr(expected), (source, a, b, position, result, expected)


def among(thing: object, *groups: list[Any]) -> bool:
    return any(thing is member for group in groups for member in group)


def pairs() -> Iterator[tuple[Any, Any]]:
    everything = itertools.product(PLAIN + OBJECTS, repeat=2)
    return ((a, b) for a, b in everything if not (among(a, PLAIN) and among(b, PLAIN)))


def is_number(thing: object) -> bool:
    return among(thing, SCALARS, STANDARD) and isinstance(thing, int | float | Decimal)


def or_none(access: Callable[[], object]) -> object:
    try:
        return access()
    except (AttributeError, LookupError, TypeError):
        return None


@pytest.mark.parametrize("a", OBJECTS, ids=lambda thing: type(thing).__name__)
def test_one_operand(a: Any) -> None:
    is_sized = among(a, SETS, DICTS) or isinstance(a, bytes)
    has_truth = is_sized or among(a, STANDARD, RECORDS, MEMBERS, NUMBERS) or type(a) is object
    assert compiled("{{ first_non_none(None, ctx.a) }}").eval({"ctx": {"a": a}}) is a
    check("{{ ctx.a is none }}", lambda a, _: False, a, None, True)
    check("{{ ctx.a == None }}", lambda a, b: a == b, a, None, among(a, STANDARD, RECORDS, MEMBERS))
    check("{{ not ctx.a }}", lambda a, _: not a, a, None, has_truth)
    check("{{ 1 if ctx.a else 2 }}", lambda a, _: 1 if a else 2, a, None, has_truth)
    check("{{ len(ctx.a) }}", lambda a, _: len(a), a, None, is_sized)
    check("<{{ ctx.a }}>", lambda a, _: f"<{a!s}>", a, None, among(a, STANDARD))
    check("<{{ [ctx.a] }}>", lambda a, _: f"<{[a]}>", a, None, False)
    check("{{ ctx.a[1] }}", lambda a, _: or_none(lambda: a[1]), a, None, among(a, DICTS, RECORDS))
    check("{{ ctx.a['title'] }}", lambda a, _: or_none(lambda: a["title"]), a, None, among(a, DICTS, RECORDS))
    check("{{ ctx.a[:1] }}", lambda a, _: or_none(lambda: list(a[:1]) if type(a) is Pair else a[:1]), a, None, False)
    check("{{ 'abc'[ctx.a:] }}", lambda a, _: or_none(lambda: "abc"[a:]), a, None, False)
    if not isinstance(a, dict):
        for name in ["title", "heading", "size", "more", "nope", "stem", "year", "value", "_x", "copy"]:
            is_data = name in ("title", "heading", "size", "more", "nope") and (among(a, RECORDS) or type(a) is Pair)
            check(f"{{{{ ctx.a.{name} }}}}", lambda a, name: or_none(lambda: getattr(a, name)), a, name, is_data)


def test_equality() -> None:
    for a, b in pairs():
        is_exact = among(a, STANDARD, PLAIN) and among(b, STANDARD, PLAIN)
        is_exact |= any(among(one, RECORDS, MEMBERS) and among(other, PLAIN) for one, other in [(a, b), (b, a)])
        check("{{ ctx.a == ctx.b }}", lambda a, b: a == b, a, b, is_exact)
        check("{{ ctx.a not in [ctx.b] }}", lambda a, b: a not in [b], a, b, is_exact)


def test_order() -> None:
    for a, b in pairs():
        is_exact = (among(a, STANDARD) and type(a) is type(b) and among(b, STANDARD)) or (is_number(a) and is_number(b))
        # A tuple is a list here.
        if {type(a), type(b)} != {Pair, list}:
            check("{{ ctx.a < ctx.b }}", lambda a, b: a < b, a, b, is_exact)


def test_membership_and_keys() -> None:
    for a, b in pairs():
        is_exact = among(a, SCALARS) and among(b, SETS, DICTS)
        check("{{ ctx.a in ctx.b }}", lambda a, b: b is not None and a in b, a, b, is_exact)
        is_exact = among(a, SCALARS) and among(b, RECORDS, DICTS)
        check("{{ ctx.b[ctx.a] }}", lambda a, b: or_none(lambda: b[a]), a, b, is_exact)


def test_generated_nests() -> None:
    choose = random.Random(13)

    def nest(depth: int, leaves: list[Any]) -> Any:
        if depth == 0:
            return choose.choice(leaves)
        parts = [nest(choose.randrange(depth), leaves) for _ in range(choose.randrange(3))]
        return choose.choice([parts, dict(zip("xy", parts, strict=False)), Note(parts)])

    for _ in range(500):
        leaves = choose.sample(SCALARS + OBJECTS, 2)
        a, b = nest(3, leaves), nest(3, leaves)
        check("{{ ctx.a != ctx.b }}", lambda a, b: a != b, a, b, False)
        check("<{{ ctx.a }}>", lambda a, _: f"<{a}>", (a,), None, False)


def test_a_strict_chain_fails_where_python_does() -> None:
    steps = {"a": Paper(heading="T"), "b": PurePath("x"), "a.judge": 5}
    for context in ({"steps": steps}, Context({"steps": steps})):
        source = "[steps.a.title, steps.a.value.size, steps.a.judge, steps.b.value]"
        assert evaluate(source, context, "pyconveyor") == ["T", 2, 5, steps["b"]]
        for source, kind in [("steps.a.titel", "missing"), ("steps.a['title']", "type"), ("steps.a.stem", "type")]:
            with pytest.raises(EvaluationError) as raised:
                evaluate(source, context, "pyconveyor")
            assert raised.value.kind == kind


def test_a_template_may_hold_any_object() -> None:
    day = date(2026, 3, 4)
    template = {1: "{{ ctx.n }}", "1": [day, ("{{ kept }}",), float("inf"), 2**70, {None: Word.A, day: "{{ ctx.n }}"}]}
    program = compile(template, "pyconveyor", "template")
    expected = {1: 7, "1": [day, ("{{ kept }}",), float("inf"), 2**70, {None: Word.A, day: 7}]}
    assert repr(program.eval({"ctx": {"n": 7}})) == repr(expected)
    assert pickle.loads(pickle.dumps(program)).source == template


PIPELINE = """
steps:
  - {name: a, type: transform, fn: "m:a"}
  - {name: b, type: validate, fn: "m:b", inputs: {paper: "{{ steps.a }}", title: "{{ steps.a.title }}", file: "{{ ctx.file }}"}}
"""


def test_a_run_hands_objects_on_and_reports_them_masked() -> None:
    file, paper = PurePosixPath("a.pdf"), Paper(heading="echo of sk-123456")
    run = Workflow(PIPELINE, "pyconveyor").start({"file": file}, roots={"env": {"KEY": "sk-123456"}})
    run.finish(run.take_ready()[0].id, paper)
    (task,) = run.take_ready()
    assert task.params["paper"] is paper and task.params["file"] is file and task.params["title"] == paper.title
    run.finish(task.id, Empty())
    report = json.dumps(run.report())
    assert run.status == "completed" and "sk-123456" not in report and '{"title": "echo of ***", "size": 2}' in report


def test_a_record_that_holds_itself_cannot_be_copied() -> None:
    note = Note(None)
    note.title = [note, note]
    with pytest.raises(EvaluationError) as raised:
        Workflow(PIPELINE, "pyconveyor").start({"file": note})
    assert raised.value.kind == "limit"
