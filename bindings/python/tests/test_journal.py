"""Journals, cancelling, and the recorded runs."""

import dataclasses
import json
import pickle
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import flowexpr
import pytest
from test_conformance import covers, with_times_as_text

KIT = Path(__file__).parents[3] / "crates/flowexpr-testkit"
SAMPLE = (KIT / "journals/orders.jsonl").read_bytes()
INPUTS = {"payees": ["zed", "amy"]}


def with_roots(tmp_path: Path, text: str | bytes, dialect: Any, *roots: str, limits: Any = None) -> flowexpr.Workflow:
    profile = tmp_path / "flowexpr.toml"
    profile.write_text("[roots]\n" + "".join(f"{root} = 'json'\n" for root in roots))
    return flowexpr.Workflow(text, dialect, profile, limits=limits)


@pytest.fixture
def orders(tmp_path: Path) -> flowexpr.Workflow:
    return with_roots(tmp_path, (KIT / "journals/orders.yaml").read_bytes(), "flow", "secrets")


def test_the_sample_that_all_languages_share_is_written(orders: flowexpr.Workflow) -> None:
    run = orders.start(INPUTS, roots={"secrets": {"key": "python"}}, journal=True)
    run.finish("quote", {"rate": 0.5, "id": 2**64 - 1, "at": datetime(2026, 3, 1, 12, tzinfo=UTC)})
    run.fail("pay[1]@1", "busy")
    run.finish("pay[0]@1", "réçu")
    assert (run.take_journal().encode(), run.take_journal()) == (SAMPLE, "")
    assert orders.hash == json.loads(SAMPLE.splitlines()[0])["workflow"]


def test_the_sample_is_resumed_and_cancelled(orders: flowexpr.Workflow) -> None:
    roots = {"secrets": {"key": "new"}}
    run = orders.resume(SAMPLE, INPUTS, roots=roots)
    [task] = run.take_ready()
    task_id, step, params = pickle.loads(pickle.dumps(task))
    assert (task_id, step, params["with"]["url"]) == ("pay[1]@2", "pay", "/pay/amy?key=new")
    assert (task.delay, task.output_schema["type"]) == (timedelta(seconds=2), "string")
    assert run.cancel() and not run.cancel()
    assert orders.resume(SAMPLE.decode() + run.take_journal(), INPUTS, roots=roots).status == "cancelled"
    assert orders.resume(SAMPLE[: SAMPLE.index("ç".encode()) + 1], INPUTS, roots=roots).cut_short_line == 4
    with pytest.raises(flowexpr.Error, match="line 3 of the journal"):
        orders.resume(SAMPLE, {"payees": ["amy", "zed"]}, roots=roots)


@pytest.mark.parametrize("form", [bytearray, memoryview, bytes.decode])
def test_a_journal_is_read_as_a_database_gives_it(orders: flowexpr.Workflow, form: Any) -> None:
    run = orders.resume(form(SAMPLE), INPUTS, roots={"secrets": {"key": "new"}})
    assert [task.id for task in run.take_ready()] == ["pay[1]@2"]


@dataclasses.dataclass
class Receipt:
    total: float
    pin: str = dataclasses.field(repr=False)

    @property
    def doubled(self) -> float:
        return self.total * 2


def test_a_record_comes_back_as_it_was() -> None:
    workflow = flowexpr.Workflow(
        "flow: 2\nsteps: [{id: a, uses: t}]\noutputs: '{{ steps.a.output.total | string }}{{ steps.a.output.pin }}'"
    )
    run = workflow.start(journal=True)
    run.finish("a", Receipt(1.0, "1234"))
    resumed = workflow.resume(run.take_journal())
    assert (resumed.status, resumed.output, resumed.report()) == ("completed", run.output, run.report())


def test_an_object_that_no_journal_can_keep_is_refused_when_it_is_given() -> None:
    run = flowexpr.Workflow("steps: [{name: a, type: transform, fn: 'm:f'}]", "pyconveyor").start(journal=True)
    with pytest.raises(flowexpr.Error, match="the journal cannot keep the result of `a` at `handle`"):
        run.finish("a", {"handle": object()})
    run.finish("a", {"handle": 1})
    assert (run.status, len(run.take_journal().splitlines())) == ("completed", 2)


@pytest.mark.parametrize("path", sorted(KIT.glob("conformance/runs/*.jsonl")), ids=lambda path: path.stem)
def test_the_recorded_runs_pass_when_resumed_after_each_wave(path: Path, tmp_path: Path) -> None:
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert cases
    for case in cases:
        roots, expect, limits = (
            case.get("roots", {}),
            case["expect"],
            {"fuel": case["fuel"]} if "fuel" in case else None,
        )
        if case["mode"] != "run":
            continue
        if "findings" in expect:
            with pytest.raises(flowexpr.WorkflowError):
                with_roots(tmp_path, case["source"], case["dialect"], *roots)
            continue
        workflow, journal = with_roots(tmp_path, case["source"], case["dialect"], *roots, limits=limits), ""
        tasks: dict[str, Any] = {}
        while True:
            run = workflow.resume(journal, case.get("inputs"), roots=roots)
            ready = run.take_ready()
            tasks |= {it.id: {"params": it.params} | ({} if it.delay is None else {"delay": it.delay}) for it in ready}
            answered = [task.id for task in ready if task.id in case["results"]]
            if not answered:
                break
            for task_id in answered:
                result = case["results"][task_id]
                if run.status == "running" and "error" in result:
                    run.fail(task_id, result["error"])
                elif run.status == "running":
                    run.finish(task_id, result["output"])
            journal += run.take_journal()
        blamed = (run.error or {}).get("step")
        failed = blamed and blamed.rpartition("/")[2].translate(str.maketrans("[#@", "   ")).split()[0]
        found = {"status": run.status, "output": run.output, "failed": failed, "tasks": tasks}
        assert covers(expect, with_times_as_text(found) | {"open": sorted(task.id for task in ready)}), case["id"]
