"""Long work beside other threads, signals and greenlets, and the memory that `evaluate` keeps."""

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import flowexpr
import gevent  # type: ignore[import-untyped]
import pytest
from flowexpr import _evaluate

DATA = {"xs": list(range(1000))}
LONG = "xs | map(xs | count(it > 1)) | sum"
ENDLESS = "xs | any(xs | any(xs | any(xs | any(xs | any(it < 0)))))"
NO_BOUND: flowexpr.Limits = {"fuel": 1 << 62, "run_fuel": 1 << 62}


def flow(expression: str) -> str:
    steps = [{"id": "a"}, {"id": "b", "n": "{{ " + expression.replace("xs", "steps.a.output") + " }}"}]
    return json.dumps({"flow": 1, "steps": steps})


def lets_others_run(work: Callable[[], object]) -> bool:
    """Whether a thread that waits for the lock gets it during `work`, when the interpreter never hands it over."""
    work()
    gate, ran = threading.Lock(), threading.Event()

    def other() -> None:
        with gate:
            ran.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with gate:
            thread = threading.Thread(target=other)
            thread.start()
        has_run = any((work(), ran.is_set())[1] for _ in range(20))
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    return has_run


def test_long_work_that_reads_no_object_releases_the_lock() -> None:
    program, prepared, text = flowexpr.compile(LONG), flowexpr.Context(DATA), json.dumps(DATA)
    large, short = json.dumps({"xs": list(range(100_000))}), flowexpr.compile("xs[0] == 0")
    workflow = flowexpr.Workflow(flow(LONG))
    assert lets_others_run(lambda: program.eval(prepared))
    assert lets_others_run(lambda: program.run(text))
    assert lets_others_run(lambda: program.explain(prepared))
    assert lets_others_run(lambda: short.test(large))
    assert lets_others_run(lambda: flowexpr.Context(large))
    assert lets_others_run(lambda: flowexpr.compile(["{{ a + 1 }}"] * 5000, mode="template"))
    assert lets_others_run(lambda: flowexpr.compile(r"a | matches('\\w{8}')"))
    assert lets_others_run(lambda: workflow.start().finish("a", DATA["xs"]))
    assert not lets_others_run(lambda: (short.test(prepared), short.eval(text), flowexpr.compile("a")))


def test_a_filter_gets_the_lock_back() -> None:
    inner = flowexpr.compile(LONG)
    prepared = flowexpr.Context(DATA)
    program = flowexpr.compile(
        f"[1, 2] | map({LONG} | my.add)", functions={"my.add": lambda n: n + inner.eval(prepared)}
    )
    assert program.run(prepared) == program.run(DATA)
    assert program.eval(prepared) == [2 * 998_000] * 2


@contextmanager
def interrupted() -> Iterator[None]:
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


needs_alarm = pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="there is no timer signal")


@needs_alarm
@pytest.mark.parametrize("method", ["eval", "test", "explain"])
@pytest.mark.parametrize("form", [dict, flowexpr.Context, json.dumps])
def test_ctrl_c_stops_an_endless_evaluation(method: str, form: Callable[[Any], object]) -> None:
    evaluate = getattr(flowexpr.compile(ENDLESS, limits=NO_BOUND), method)
    with interrupted():
        evaluate(form(DATA))
    assert flowexpr.evaluate(LONG, form(DATA)) == 998_000


@needs_alarm
def test_ctrl_c_leaves_a_run_as_it_was() -> None:
    run = flowexpr.Workflow(flow(ENDLESS), limits=NO_BOUND).start()
    [task] = run.take_ready()
    with interrupted():
        run.finish(task.id, DATA["xs"])
    assert (run.status, run.take_ready()) == ("running", [])
    run.finish(task.id, [-1])
    assert run.take_ready()[0].params == {"n": True}


@needs_alarm
def test_ctrl_c_stops_a_step_of_many_short_evaluations() -> None:
    step = {"id": "a", "for_each": "{{ inputs.many }}", "n": "{{ inputs.few | map([it]) | length }}"}
    text = json.dumps({"flow": 1, "inputs": {"many": "json", "few": "json"}, "steps": [step]})
    workflow = flowexpr.Workflow(text, limits=NO_BOUND)
    with interrupted():
        workflow.start({"many": [0] * 100_000, "few": [0] * 10_000})


def test_a_run_that_has_dropped_its_history_goes_on() -> None:
    steps = [{"id": "large"}, {"id": "a"}, json.loads(flow(LONG))["steps"][1]]
    run = flowexpr.Workflow(json.dumps({"flow": 1, "steps": steps})).start()
    for output in ("x" * (65 << 20), DATA["xs"]):
        [task] = run.take_ready()
        run.finish(task.id, output)
    assert [task.params for task in run.take_ready()] == [{"n": 998_000}]


@pytest.mark.parametrize("form", [dict, flowexpr.Context])
def test_greenlets_are_not_nested(form: Callable[[Any], object]) -> None:
    def wait(n: int) -> Any:
        gevent.sleep(0)
        return program.eval(form({"n": n - 1}))

    program = flowexpr.compile("0 if n == 0 else n + (n | my.wait)", functions={"my.wait": wait})
    jobs = [gevent.spawn(program.eval, form({"n": 10})) for _ in range(50)]
    assert [job.get() for job in jobs] == [55] * 50


def test_evaluate_keeps_a_bounded_number_of_bytes() -> None:
    for tenant in range(20):
        source = rf"to | matches('^[\\w.+-]{{1,64}}@t{tenant}\\.[\\w-]{{1,63}}$')"
        assert flowexpr.evaluate(source, {"to": "ada@t7.org"}) == (tenant == 7)
        assert 5 << 20 < sum(map(sys.getsizeof, _evaluate._cache.values())) <= 64 << 20
