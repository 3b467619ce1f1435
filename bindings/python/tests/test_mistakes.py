"""Calls that are easy to get wrong."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import flowexpr
import pytest

WORKFLOW = "flow: 1\ninputs: {to: 'string'}\nsteps: [{id: greet, say: '{{ inputs.to }}'}]"
UNTYPED: Any = flowexpr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UNTYPED.Context().set("a.b", 1), "`path` must be a list of strings"),
        (lambda: UNTYPED.compile("1").explain(secrets="a"), "`secrets` must be a list of strings"),
        (lambda: UNTYPED.Workflow(WORKFLOW).start(secrets="a"), "`secrets` must be a list of strings"),
        (lambda: UNTYPED.algal.Consumer("cell", {}, inputs="a"), "`inputs` must be a list of strings"),
        (lambda: UNTYPED.check(Path("triage.yaml")), "must be the content of a workflow file"),
        (lambda: UNTYPED.compile("1", origin=(12,)), "`origin` must be"),
        (lambda: UNTYPED.compile("1", origin=b"a"), "`origin` must be"),
        (lambda: UNTYPED.Function("slug"), "must be callable"),
        (lambda: UNTYPED.Function(len, args="int"), "`args` must be a list of types"),
        (lambda: UNTYPED.Function(len, fuel=-1), "`fuel` must be a whole number"),
    ],
)
def test_a_wrong_argument_is_named(call: Callable[[], object], message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_failure_without_a_reason_is_no_success() -> None:
    run = UNTYPED.Workflow(WORKFLOW).start({"to": "Ada"})
    [task] = run.take_ready()
    with pytest.raises(TypeError):
        run.fail(task.id, None)
    assert run.status == "running"


def test_evaluate_blames_a_bad_source_as_compile_does() -> None:
    with pytest.raises(flowexpr.CompileError, match="key that is not a valid string"):
        flowexpr.evaluate({200: "{{ 1 }}"}, mode="template")


def test_an_unusable_result_names_its_filter() -> None:
    with pytest.raises(flowexpr.EvaluationError, match=r"`complex`; it is in the result of the filter `acme\.tags`"):
        flowexpr.compile("1 | acme.tags", functions={"acme.tags": lambda tag: 1j}).eval()


def test_a_refused_workflow_keeps_its_suggestions() -> None:
    with pytest.raises(flowexpr.WorkflowError, match="did you mean `to`"):
        flowexpr.Workflow(WORKFLOW.replace("inputs.to", "inputs.too"))


def test_a_context_of_a_context_is_a_fork() -> None:
    original = flowexpr.Context({"a": 1})
    fork = flowexpr.Context(original)
    fork.set(["b"], 2)
    assert (original.to_dict(), fork.to_dict()) == ({"a": 1}, {"a": 1, "b": 2})
