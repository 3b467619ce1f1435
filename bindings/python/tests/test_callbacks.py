"""Python code that runs in the middle of an evaluation."""

import gc
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import flowexpr
import pytest


class Lazy(Mapping[str, Any]):
    def __init__(self, read: Callable[[], Any]) -> None:
        self.read = read

    def __getitem__(self, key: str) -> Any:
        return self.read()

    def __iter__(self) -> Iterator[str]:
        return iter(["a"])

    def __len__(self) -> int:
        return 1


def raising(exception: BaseException) -> Callable[..., Any]:
    def call(*_: object) -> None:
        raise exception

    return call


@pytest.mark.parametrize(
    "source", ["m.a", "m.a | default(1)", "m | values", "m.a | exists", "1 | my.fail | default(1)"]
)
def test_an_exception_is_the_cause(source: str) -> None:
    cause = OSError("hunter2")
    program = flowexpr.compile(source, functions={"my.fail": raising(cause)})
    with pytest.raises(flowexpr.EvaluationError, match="raised OSError") as raised:
        program.eval({"m": Lazy(raising(cause))})
    assert raised.value.__cause__ is cause
    assert "hunter2" not in str(raised.value)
    with pytest.raises(flowexpr.Error) as later:
        flowexpr.evaluate("absent")
    assert later.value.__cause__ is None


@pytest.mark.parametrize("source", ["m.a", "1 | my.fail"])
def test_an_interrupt_stays_one(source: str) -> None:
    interrupt = raising(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        flowexpr.compile(source, functions={"my.fail": interrupt}).eval({"m": Lazy(interrupt)})


def test_filters_have_signatures_and_prices() -> None:
    functions: dict[str, Any] = {
        "my.repeat": flowexpr.Function(lambda text, count: text * count, "string", ["int"], "string", fuel=500),
        "my.stem": lambda file, suffix, unused=0: file.stem + suffix,
        "my.miss": raising(flowexpr.MissingError("nothing there")),
    }
    program = flowexpr.compile("[file | my.stem('!') | my.repeat(2), 1 | my.miss | default(0)]", functions=functions)
    value, fuel = program.run({"file": Path("a.txt")})
    assert value == ["a!a!", 0] and fuel > 500
    for source in ["1 | my.repeat(2)", "'a' | my.stem"]:
        with pytest.raises(flowexpr.CompileError):
            flowexpr.compile(source, functions=functions)


def test_reentry_works_and_is_bounded() -> None:
    def again(number: int) -> Any:
        return program.eval({"n": number - 1})

    program = flowexpr.compile("0 if n == 0 else n + (n | my.again)", functions={"my.again": again})
    assert program.eval({"n": 4}) == 10
    with pytest.raises(flowexpr.Error) as raised:
        program.eval({"n": -1})
    innermost: BaseException = raised.value
    while innermost.__cause__:
        innermost = innermost.__cause__
    assert isinstance(innermost, flowexpr.LimitError)
    assert program.eval({"n": 4}) == 10


def test_what_was_read_survives_the_loss_of_the_data() -> None:
    def wreck() -> int:
        context.clear()
        gc.collect()
        return len([" " * 600 for _ in range(1000)])

    context: dict[str, Any] = {"text": "é".join(["ab"] * 200), "rows": [[1], [2]], "lazy": Lazy(wreck)}
    assert flowexpr.evaluate("[text, rows[1], lazy.a]", context) == ["é".join(["ab"] * 200), [2], 1000]


@pytest.mark.parametrize("use", ["to_json", "entries", "values | sort_by(it.a)", "merge({z: 1})"])
@pytest.mark.parametrize("grows", [False, True])
def test_a_dict_may_change_while_it_is_read(use: str, grows: bool) -> None:
    def change() -> int:
        if grows:
            table.update({f"new {len(table) + number}": Lazy(change) for number in range(20)})
        else:
            table.clear()
        return 1

    table: dict[str, Any] = {str(number): Lazy(change) for number in range(20)}
    assert flowexpr.evaluate(f"table | {use} | to_json | length", {"table": table}) > 0


def test_a_mapping_may_claim_any_length() -> None:
    class Boastful(Lazy):
        def __len__(self) -> int:
            return 10**12

    assert flowexpr.Context(Boastful(lambda: 1)).to_dict() == {"a": 1}


def test_threads_share_a_program() -> None:
    program = flowexpr.compile("rows | map(it.a | my.double) | sum", functions={"my.double": lambda n: 2 * n})
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            sums = list(pool.map(lambda n: program.eval({"rows": [{"a": n}] * 50}), range(200)))
    finally:
        sys.setswitchinterval(interval)
    assert sums == [100 * n for n in range(200)]


def test_evaluations_keep_no_objects() -> None:
    text, row = "some " + str(object()), {"a": Path("a"), "n": Lazy(lambda: 1 / 0)}
    sources = ["[text, row, row.a]", "row.a + 1", "row.b", "row.n.a", "text | my.id", "row | keys | first | my.fail"]
    functions: dict[str, Any] = {"my.id": lambda value: value, "my.fail": lambda _: 1 / 0}
    programs = [flowexpr.compile(source, functions=functions) for source in sources]

    def census(rounds: int) -> tuple[int, list[int]]:
        for program in programs * rounds:
            with suppress(flowexpr.Error):
                program.eval({"text": text, "row": row})
        gc.collect()
        return sys.getallocatedblocks(), [sys.getrefcount(thing) for thing in (text, row, *row.values())]

    (blocks, references), (later_blocks, later_references) = census(100), census(1000)
    assert later_references == references
    assert later_blocks - blocks < 200


def test_a_cycle_through_a_filter_is_collected() -> None:
    class Host:
        def __init__(self) -> None:
            self.program = flowexpr.compile("1 | my.same", functions={"my.same": self.same})
            self.workflow = flowexpr.Workflow("flow: 1\nsteps: [{id: a}]", functions={"my.same": self.same})
            self.run = self.workflow.start()

        def same(self, value: int) -> int:
            return value

    host = weakref.ref(Host())
    gc.collect()
    assert host() is None
