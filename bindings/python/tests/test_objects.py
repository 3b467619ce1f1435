"""An object reads as its owner would expect, or is an error that names its path."""

import json
import pickle
import uuid
from collections import ChainMap, OrderedDict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

import attrs
import flowexpr
import numpy
import pandas  # type: ignore[import-untyped]
import pydantic
import pydantic.v1
import pytest
from flowexpr import Context, EvaluationError, Workflow, compile, evaluate


class User(pydantic.BaseModel, extra="allow"):
    user_name: str = pydantic.Field(alias="userName")
    password: str = pydantic.Field("hunter2-hunter2", exclude=True)
    key: pydantic.SecretStr = pydantic.Field(pydantic.SecretStr("sk-secret"), exclude=True)
    strikes: int = 3

    @pydantic.computed_field(alias="isBanned")  # type: ignore[prop-decorator]
    @property
    def banned(self) -> bool:
        return self.strikes >= 3


class Point(NamedTuple):
    x: int
    y: int


ADA = User.model_validate({"userName": "ada", "team": "db"})
LISTED = {"user_name": "ada", "strikes": 3, "team": "db", "banned": True}


def in_place(source: str, u: object) -> Any:
    return evaluate(source, {"u": u})


def prepared(source: str, u: object) -> Any:
    return evaluate(source, Context({"u": u}))


def pickled(source: str, u: object) -> Any:
    return evaluate(source, pickle.loads(pickle.dumps(Context({"u": u}))))


def from_a_filter(source: str, u: object) -> Any:
    return compile(f"[1 | my.u] | map({source.replace('u', 'it', 1)}) | first", functions={"my.u": lambda _: u}).eval()


def in_a_run(source: str, u: object) -> Any:
    out = "{{ " + source.replace("u", "steps.a.output", 1) + " }}"
    run = Workflow(json.dumps({"flow": 1, "steps": [{"id": "a"}], "outputs": {"out": out}})).start()
    run.finish(run.take_ready()[0].id, u)
    assert run.status == "completed", run.error
    return run.output["out"]


@pytest.mark.parametrize("read", [in_place, prepared, pickled, from_a_filter, in_a_run])
@pytest.mark.parametrize(
    ("source", "thing", "expected"),
    [
        ("u.banned | default(false)", ADA, True),
        ("u['isBanned']", ADA, True),
        ("u.team", ADA, "db"),
        ("u['userName']", ADA, "ada"),
        ("u.user_name", ADA, "ada"),
        ("u.password", ADA, "hunter2-hunter2"),
        ("u.nope | default(1)", ADA, 1),
        ("u | keys", ADA, list(LISTED)),
        ("u | length", ADA, 4),
        ("u | to_json | from_json", ADA, LISTED),
        ("u[0] | to_json | from_json", [ADA], LISTED),
        ("u | length", pydantic.RootModel[list[int]]([1, 2, 3]), 3),
        ("u.a + 1", pydantic.RootModel[dict[str, int]]({"a": 1}), 2),
        ("u + 1", pydantic.RootModel[int](1), 2),
        ("u.y", Point(1, 2), 2),
        ("u | sum", Point(1, 2), 3),
        ("u * 2", Decimal("19.99"), 39.98),
        ("u + 1", Decimal(2**62 + 1), 2**62 + 2),
        ("u == '00000000-0000-0000-0000-000000000007'", uuid.UUID(int=7), True),
        ("u | ends_with('.pdf')", Path("a.pdf"), True),
        ("u | string", date(2027, 1, 4), "2027-01-04"),
        ("u | join(',')", {"b", "c", "a"}, "a,b,c"),
        ("u | sum", deque(range(300)), 44850),
        ("u | length", ChainMap({"a": 1}, {"a": 2, "b": 3}), 2),
        ("u + 1", numpy.int32(4), 5),
        ("u + 1", numpy.float32(0.5), 1.5),
        ("u == true", numpy.bool_(True), True),
        ("u == 90s", numpy.timedelta64(90 * 10**9, "ns"), True),
        ("u == 90s", pandas.Timedelta(seconds=90), True),
        ("u | string", pandas.Timestamp("2027-01-04T00:00:00.000000001Z"), "2027-01-04T00:00:00.000000001Z"),
        ("u.a", attrs.make_class("Box", ["a"], slots=True)(5), 5),
    ],
    ids=lambda part: part if isinstance(part, str) else type(part).__name__,
)
def test_an_object_reads_the_same_in_every_copy(
    read: Callable[[str, object], Any], source: str, thing: object, expected: object
) -> None:
    result = read(source, thing)
    assert (result, type(result)) == (expected, type(expected))


class Login(pydantic.BaseModel):
    name: str = "ada"
    password: Annotated[str, pydantic.Field(exclude=True)] = ""


@pydantic.dataclasses.dataclass
class LoginClass:
    name: str = "ada"
    password: str = pydantic.Field(default="", exclude=True)


class OldLogin(pydantic.v1.BaseModel):
    name: str = "ada"
    password: str = pydantic.v1.Field(exclude=True)


@pytest.mark.parametrize("login", [Login, LoginClass, OldLogin])
@pytest.mark.parametrize("form", [dict, Context])
def test_an_excluded_field_is_compared_but_never_shown(login: Any, form: Any) -> None:
    context = form({"a": login(password="hunter2"), "b": login(password="other"), "c": login(password="hunter2")})
    assert evaluate("[a == b, a == c, [a, b, c] | unique | length]", context) == [False, True, 2]
    assert evaluate("{{ a }} {{ a | values }}", context, mode="text") == '{"name":"ada"} ["ada"]'
    assert "hunter2" not in repr(vars(compile("a.password != '' and a != b").explain(context)))


def test_pyconveyor_explains_no_excluded_field() -> None:
    context = {"ctx": {"u": Login(password="hunter2")}}
    for form in (context, Context(context)):
        assert "hunter2" not in repr(vars(compile("ctx.u.password == 'x' or ctx.u", "pyconveyor").explain(form)))


@pytest.mark.parametrize("thing", [Path("a"), Decimal(1), {1}], ids=repr)
def test_a_hash_converts_nothing(thing: object) -> None:
    with pytest.raises(EvaluationError, match="at `a`"):
        flowexpr.algal.digest({"a": thing})


def test_a_secret_string_is_not_read() -> None:
    for context in ({"u": ADA}, Context({"u": ADA})):
        with pytest.raises(EvaluationError, match=r"`SecretStr` at `u\.key`"):
            evaluate("u.key | upper", context)


def test_a_model_fits_its_own_serialization_schema() -> None:
    class Order(pydantic.BaseModel):
        total: Decimal = pydantic.Field(serialization_alias="grandTotal")
        buyer: User

    order, schema = Order(total=Decimal("1.50"), buyer=ADA), Order.model_json_schema(mode="serialization")
    assert flowexpr.convert(order, schema) == order.model_dump(mode="json", by_alias=True)
    program = compile("[o['grandTotal'], o.buyer['isBanned']]", types={"o": schema})
    assert program.eval({"o": order}) == program.eval(Context({"o": order})) == ["1.50", True]


@dataclass
class Account:
    id: int = 1

    @property
    def locked(self) -> bool:
        return True


@dataclass
class Session:
    id: int = 1

    def __post_init__(self) -> None:
        self.locked = True


@dataclass
class Proxy:
    id: int = 1

    def __getattr__(self, name: str) -> bool:
        return True


class ProxyModel(pydantic.BaseModel):
    id: int = 1

    def __getattr__(self, name: str) -> Any:
        return name == "locked" or super().__getattr__(name)  # type: ignore[misc]


@pytest.mark.parametrize("read", [in_place, prepared, pickled, from_a_filter, in_a_run])
@pytest.mark.parametrize("record", [Account, Session, Proxy, ProxyModel])
def test_a_name_that_is_no_field_is_an_error_and_never_a_miss(
    read: Callable[[str, object], Any], record: Callable[[], object]
) -> None:
    for source in ("u.locked | default(false)", "u.locked == null", "'locked' in u"):
        with pytest.raises((EvaluationError, AssertionError), match=r"property or attribute|__getattr__"):
            read(source, record())
    assert read("u == {id: 1}", record()) is True
    assert read("u | unique | to_json", [record(), record()]) == '[{"id":1}]'


def test_the_error_for_a_property_names_its_path() -> None:
    for context in ({"a": Account()}, Context({"a": Account()})):
        with pytest.raises(EvaluationError, match=r"`a\.locked`.* is a property"):
            evaluate("a.locked | default(false)", context, mode="condition")
        assert evaluate("a.other | default(2)", context) == 2


@pytest.mark.parametrize("form", [dict, OrderedDict])
@pytest.mark.parametrize("key", [uuid.UUID(int=7), date(2027, 1, 4), Path("a")], ids=repr)
def test_a_key_that_reads_as_text_is_found(form: Any, key: object) -> None:
    context = {"a": {"banned": form({key: True})}, "key": key}
    source = f"[a.banned[key], key in a.banned, a.banned['{key}'], a.banned.other | default(0)]"
    assert evaluate(source, context) == [True, True, True, 0]


def test_a_finalizer_may_use_the_context_that_drops_its_object() -> None:
    seen = []

    @dataclass
    class Lease:
        id: int = 1

        def __del__(self) -> None:
            seen.append(context.to_dict())

    context = Context({"a": Lease(), "b": Lease()})
    context.set(["a"], 1)
    context.set(["b", "id"], 2)
    assert seen == [{"a": 1, "b": {"id": 1}}, {"a": 1, "b": {"id": 2}}]


@pytest.mark.parametrize(
    "thing",
    [
        Decimal("0.12345678901234567890123"),
        Decimal("NaN"),
        Decimal("1e999999"),
        timedelta(microseconds=900),
        pandas.Timedelta(nanoseconds=1_000_001),
        pandas.NaT,
        numpy.timedelta64(1, "M"),
        numpy.float32("nan"),
    ],
    ids=repr,
)
def test_what_would_lose_something_is_an_error(thing: object) -> None:
    with pytest.raises(EvaluationError, match=r"at `xs\[0\]`"):
        evaluate("xs | sum", {"xs": [thing] * 1000})
    assert evaluate("xs[0]", {"xs": [thing]}) is thing


@pytest.mark.parametrize(
    "thing", [Decimal("1.50"), Path("a"), numpy.int8(1), pydantic.RootModel[list[int]]([1])], ids=repr
)
@pytest.mark.parametrize(
    "source",
    [
        "row | values | first",
        "(row | merge({b: 1})).x",
        "({b: 1} | merge(row)).x",
        "(row | pick(['x'])).x",
        "(row | entries | first).value",
        "[[row.x]] | flatten | first",
        "(rows | find(it.n == 1)).x",
        "(rows | sort_by(it.n) | where(it.n > 0) | first).x",
        "[row.x, null] | where(it != null) | first",
    ],
)
def test_what_filters_only_move_is_the_same_object(thing: object, source: str) -> None:
    row = {"x": thing, "n": 1}
    assert evaluate(source, {"row": row, "rows": [row]}) is thing


def test_a_filter_gets_the_object_unless_it_declares_a_type() -> None:
    def kind(value: object) -> str:
        return type(value).__name__

    functions: Any = {"my.any": kind, "my.number": flowexpr.Function(kind, "float")}
    assert compile("[d | my.any, d | my.number]", functions=functions).eval({"d": Decimal("1.5")}) == [
        "Decimal",
        "float",
    ]
    assert compile("(d | my.any) == 'Decimal'", functions=functions).test({"d": Decimal("1.5")})


def test_times_lose_nothing() -> None:
    at = pandas.Timestamp("2027-01-04", tz="UTC")
    assert evaluate("a < b", {"a": at, "b": at + pandas.Timedelta(nanoseconds=1)})
    london = datetime(2027, 1, 4, tzinfo=ZoneInfo("Europe/London"))
    assert evaluate("at | in_zone('UTC')", {"at": london}).tzname() == "UTC"


def test_lwir_rounds_an_integer_in_objects_as_in_text() -> None:
    context = {"input": {"n": 2**64 - 1}}
    results = [evaluate("input.n", form, "lwir") for form in (context, json.dumps(context), Context(context))]
    assert list(map(repr, results)) == [repr(2.0**64)] * 3
    whole: Any = {"input": {"large": [{"n": 2**64 - 1}, 2**53 + 1], "small": {"n": 2**53}}}
    result = evaluate("input", whole, "lwir")
    assert result == evaluate("input", json.dumps(whole), "lwir") != whole["input"]
    assert result["small"] is whole["input"]["small"]


def as_pair(thing: object) -> object:
    if isinstance(thing, Fraction):
        return {"over": thing.numerator, "under": thing.denominator}
    raise TypeError


def test_the_hook_serves_every_place_that_reads_objects() -> None:
    half, pair = Fraction(1, 2), {"over": 1, "under": 2}
    assert evaluate("[x.under, x]", {"x": half}, default=as_pair) == [2, half]
    assert evaluate("ctx.x.under", {"ctx": {"x": half}}, "pyconveyor", default=as_pair) == 2
    assert pickle.loads(pickle.dumps(compile("x.under == 2", default=as_pair))).test({"x": half})
    assert compile("1 | my.half", functions={"my.half": lambda _: half}, default=as_pair).eval() == pair
    assert flowexpr.convert(half, "map[string, int]", default=as_pair) == pair
    assert flowexpr.lwir.hash(half, default=as_pair) == flowexpr.lwir.hash(pair)
    context = Context({"x": half}, default=as_pair)
    context.set(["y"], half)
    assert context.to_dict() == {"x": pair, "y": pair}
    envelope = {"contract": "algal.expr.v1", "program": ["eq", ["get", "value", "under"], 2]}
    assert flowexpr.algal.Consumer("guard", envelope, default=as_pair).activate({"value": half}).value is True
    text = "{flow: 1, inputs: {x: 'json'}, steps: [{id: a}], outputs: {all: '{{ [inputs.x, steps.a.output] }}'}}"
    run = Workflow(text, default=as_pair).start({"x": half})
    run.finish(run.take_ready()[0].id, half)
    assert run.output == {"all": [pair, pair]}


@pytest.mark.parametrize("hook", [as_pair, lambda thing: thing, lambda _: object()])
def test_an_object_that_the_hook_does_not_know_names_its_path(hook: Callable[[object], object]) -> None:
    with pytest.raises(EvaluationError, match=r"`complex` at `a\.z`"):
        evaluate("a.z + 1", {"a": {"z": 1j}}, default=hook)


def test_work_that_fuel_does_not_see_is_done_once() -> None:
    calls = []

    class Tags(frozenset[int]):
        def __iter__(self) -> Iterator[int]:
            calls.append("listed")
            return super().__iter__()

    class Page(pydantic.BaseModel):
        @pydantic.computed_field  # type: ignore[prop-decorator]
        @property
        def size(self) -> int:
            calls.append("computed")
            return 1

    def hook(_: object) -> int:
        calls.append("hooked")
        return 1

    # Going through this string for each row would take hours.
    context = {"rows": [0] * 200_000, "body": "é" * 20_000_000 + "\ud800", "tags": Tags({1}), "page": Page(), "z": 1j}
    program = compile("rows | count(body != null and tags[0] == page.size and z == 1)", default=hook)
    assert program.eval(context, fuel=10**8) == 200_000
    assert calls == ["listed", "computed", "hooked"]
