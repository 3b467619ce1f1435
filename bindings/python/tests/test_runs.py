"""Runs: their limits, what their tasks share, their reports, and calls that fail."""

import copy
import json
import pickle
import sys
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import flowexpr
import pydantic
import pytest


def workflow(*steps: dict[str, Any], **options: Any) -> flowexpr.Workflow:
    return flowexpr.Workflow(json.dumps({"flow": 1, "inputs": {"xs": "list[json]"}, "steps": steps}), **options)


EACH = {"id": "each", "for_each": "{{ inputs.xs }}", "all": "{{ inputs.xs }}"}


@pytest.mark.parametrize(
    ("limits", "code"), [({"tasks": 5}, "limit"), ({"run_fuel": 50}, "fuel"), ({"run_bytes": 500}, "limit")]
)
def test_limits_bound_a_whole_run(limits: flowexpr.Limits, code: str) -> None:
    step, inputs = {**EACH, "text": "all of {{ inputs.xs | join(',') }}"}, {"xs": ["word"] * 40}
    assert workflow(step).start(inputs).status == "running"
    for run in (workflow(step, limits=limits).start(inputs), workflow(step).start(inputs, limits=limits)):
        while tasks := run.take_ready():
            for task in tasks:
                run.finish(task.id)
        assert run.status == "failed"
        assert (run.error or {})["code"] == code


def test_a_misspelled_limit_is_refused() -> None:
    with pytest.raises(flowexpr.CompileError, match="there is no limit `task`"):
        workflow(EACH, limits={"task": 5})


def test_a_report_past_its_limit_is_refused_and_the_run_goes_on() -> None:
    run = workflow(EACH).start({"xs": list(range(300))}, limits={"result_bytes": 100_000})
    with pytest.raises(flowexpr.LimitError):
        run.report()
    assert len(run.take_ready()) == 300


def test_what_tasks_share_is_made_once_and_is_read_only() -> None:
    xs = [{"n": n} for n in range(3000)]
    run = workflow(EACH).start({"xs": xs})
    tracemalloc.start()
    tasks = run.take_ready()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20
    first, last = tasks[0].params, tasks[-1].params
    assert first["all"] is last["all"]
    assert first["all"] == xs == json.loads(json.dumps(first))["all"]
    for change in (first["all"].clear, first["all"][0].clear):
        with pytest.raises(TypeError, match="deepcopy"):
            change()
    for own in (copy.deepcopy(first), pickle.loads(pickle.dumps(first))):
        own["all"][0].clear()
        own["all"].clear()
    first["all"] = None
    assert last["all"] == xs
    run.finish(tasks[-1].id, last)


def test_what_is_cheap_to_copy_is_each_tasks_own() -> None:
    run = workflow({**EACH, "headers": {"accept": "text"}}).start({"xs": [1, 2]})
    first, second = run.take_ready()
    first.params["all"].append(3)
    first.params["headers"]["auth"] = "token"
    assert second.params == {"all": [1, 2], "headers": {"accept": "text"}}
    assert run.report()["steps"][0]["params"] == [second.params] * 2


@pytest.mark.parametrize("xs", [list(range(50_000)), ["x" * (4 << 20)]], ids=["list", "text"])
def test_steps_in_a_row_share_once_the_run_has_handed_out_much(xs: list[Any]) -> None:
    steps = [{"id": f"s{n}", "all": "{{ inputs.xs }}", "headers": {"accept": "text"}} for n in range(60)]
    run, params = workflow(*steps).start({"xs": xs}), []
    while tasks := run.take_ready():
        params.append(tasks[0].params)
        run.finish(tasks[0].id)
    assert all(each["all"] == xs for each in params)
    assert len({id(each["all"] if len(xs) > 1 else each["all"][0]) for each in params}) < 25
    params[1]["all"].clear()
    params[-1]["headers"]["auth"] = "token"
    assert params[0]["all"] == params[2]["all"] == xs
    assert params[-2]["headers"] == {"accept": "text"}


def test_the_results_that_are_kept_for_replay_do_not_count_towards_run_bytes() -> None:
    each = {"id": "each", "for_each": "{{ steps.a.output | map(it + '!') }}", "item": "{{ item }}"}
    flow = workflow({"id": "a"}, each, {"id": "b", "all": "{{ steps.each.output }}"})

    def status(run_bytes: int, output: object) -> str:
        run = flow.start({"xs": []}, limits={"run_bytes": run_bytes})
        while tasks := run.take_ready():
            for task in tasks:
                run.finish(task.id, ["x" * 200] * 3 if task.step == "a" else output)
        return run.status

    least = next(run_bytes for run_bytes in range(5000) if status(run_bytes, None) == "completed")
    # The second output is so large that the run gives up its history.
    for output in (["y" * 1000], ["y" * (33 << 20)]):
        assert [status(least - 1, output), status(least, output)] == ["failed", "completed"]


def test_a_reason_may_have_a_lone_surrogate() -> None:
    run = workflow({"id": "a"}).start({"xs": []})
    run.fail(run.take_ready()[0].id, "cannot open caf\udce9.txt")
    assert "cannot open caf\ufffd" in (run.error or {})["message"]


def test_a_report_shares_too() -> None:
    params = workflow(EACH).start({"xs": list(range(500))}).report()["steps"][0]["params"]
    assert params[0]["all"] is params[-1]["all"]


def test_reports_and_explanations_are_json() -> None:
    at = datetime(2027, 1, 4, tzinfo=timezone.utc)
    run = workflow({"id": "a", "when": "90s > 1s", "wait": "{{ 90s }}", "at": "{{ inputs.xs[0] }}"}).start(
        {"xs": [at]}, explain=True
    )
    assert json.loads(json.dumps(run.report()))["steps"][0]["params"] == {"wait": "1m30s", "at": "2027-01-04T00:00:00Z"}
    assert run.take_ready()[0].params["at"] == at
    assert "2027-01-04T00:01:30Z" in json.dumps(flowexpr.compile("at + 90s").explain({"at": at}).report)


def test_a_call_that_fails_loses_no_task(monkeypatch: pytest.MonkeyPatch) -> None:
    run = workflow(EACH).start({"xs": [1, 2]})

    def no_room(*_: object) -> None:
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(flowexpr.Task, "__new__", no_room)
        with pytest.raises(MemoryError):
            run.take_ready()
    first, second = run.take_ready()
    with pytest.raises(flowexpr.Error):
        run.finish(first.id, object())
    run.finish(first.id)
    run.finish(second.id)
    assert run.status == "completed"


def test_an_interrupt_in_a_filter_leaves_the_run_as_it_was() -> None:
    interrupts = [KeyboardInterrupt]

    def once(value: int) -> int:
        if interrupts:
            raise interrupts.pop()
        return value

    after = {"id": "after", "n": "{{ steps.each.output | sum | my.once }}"}
    run = workflow(EACH, after, functions={"my.once": once}).start({"xs": [1, 2]})
    first, second = run.take_ready()
    run.finish(first.id, 3)
    with pytest.raises(KeyboardInterrupt):
        run.finish(second.id, 4)
    assert (run.status, run.take_ready()) == ("running", [])
    run.finish(second.id, 4)
    assert [task.params for task in run.take_ready()] == [{"n": 7}]


def test_threads_share_a_run_whose_steps_release_the_lock() -> None:
    heavy = {"id": "heavy", "n": "{{ inputs.xs | map(inputs.xs | count(it >= 0)) | sum }}"}
    run = workflow({"id": "each", "for_each": "{{ inputs.xs }}"}, heavy).start({"xs": list(range(400))})

    def work(task: flowexpr.Task) -> list[flowexpr.Task]:
        run.finish(task.id)
        assert run.status == "running"
        return run.take_ready()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            later = [task.params for tasks in pool.map(work, run.take_ready()) for task in tasks]
    finally:
        sys.setswitchinterval(interval)
    assert later == [{"n": 160_000}]


def test_the_error_of_a_run_masks_secrets() -> None:
    run = workflow({"id": "log_in"}).start({"xs": ["hunter2-long"]}, secrets=["inputs.xs"])
    run.fail(run.take_ready()[0].id, "refused hunter2-long")
    assert (run.error or {})["message"] == "refused ***"


def test_a_plain_callable_takes_the_signature_of_the_profile(tmp_path: Path) -> None:
    host = tmp_path / "flowexpr.toml"
    host.write_text('[filters."acme.name"]\ninput = "int"\nreturns = "string"\n')
    file = "flow: 1\nsteps: [{id: a, file: '{{ 3 | acme.name }}.sql'}]"

    def start(name: Callable[[int], object]) -> flowexpr.Run:
        return flowexpr.Workflow(file, host=host, functions={"acme.name": name}).start()

    assert start(lambda number: f"db{number}").take_ready()[0].params == {"file": "db3.sql"}
    assert (start(lambda number: number).error or {})["code"] == "type"


def test_the_error_of_a_filter_does_not_show_an_unlisted_field() -> None:
    class User(pydantic.BaseModel):
        pin: str = pydantic.Field(exclude=True)

    def owner(pin: str) -> str:
        raise flowexpr.MissingError(f"nobody has {pin}")

    step = {"id": "ask", "to": "{{ inputs.xs[0].pin | acme.owner }}"}
    run = workflow(step, functions={"acme.owner": owner}).start({"xs": [User(pin="1815")]})
    assert (run.error or {})["code"] == "missing"
    assert "1815" not in json.dumps([run.error, run.report()])
