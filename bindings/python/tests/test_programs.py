"""Options, errors, pickles, workflows and the command."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import flowexpr
import pytest

WORKFLOW = """
flow: 1
inputs: {title: "string"}
steps:
  - {id: post, slug: "{{ inputs.title | acme.slug(5) }}", token: "{{ secrets.token }}"}
"""
PROFILE = Path(__file__).parents[3] / "examples/host/flowexpr.toml"


def test_a_pickle_holds_what_was_compiled() -> None:
    template, types = {"n": "{{ n | my.abs }}"}, {"n": "int"}
    program = flowexpr.compile(template, "flow", "template", types, "map[string, float]", {"my.abs": abs}, {"fuel": 99})
    template["n"] = types["n"] = "string"
    loaded = pickle.loads(pickle.dumps(program))
    assert loaded.run({"n": -2}) == program.run({"n": -2})
    assert repr(loaded.eval({"n": -2})) == "{'n': 2.0}"

    reduced: Any = program.__reduce__()
    load, (version, arguments) = reduced
    assert arguments["limits"] == {"fuel": 99}
    with pytest.raises(flowexpr.Error, match="format"):
        load(version + 1, arguments)


@pytest.mark.parametrize(
    ("source", "dialect", "exception", "kind"),
    [
        ("1 +", "flow", flowexpr.CompileError, "syntax"),
        ("ctx.__class__", "pyconveyor", flowexpr.ExpressionSecurityError, "forbidden"),
        ("open('x')", "pyconveyor", flowexpr.ExpressionSecurityError, "unknown_function"),
        ("ctx.b", "flow", flowexpr.MissingError, "missing"),
        ("1 / ctx.a", "flow", flowexpr.EvaluationError, "div_zero"),
        ("[1, 2, 3] | map(it + ctx.a)", "flow", flowexpr.LimitError, "fuel"),
        ("1", "jinja", flowexpr.CompileError, "argument"),
    ],
)
def test_errors_have_classes_and_pickle(source: str, dialect: Any, exception: type, kind: str) -> None:
    with pytest.raises(flowexpr.Error) as raised:
        flowexpr.compile(source, dialect, limits={"fuel": 9}, origin="a.yaml").eval({"ctx": {"a": 0}})
    error, loaded = raised.value, pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.kind) == (exception, kind)
    assert (type(loaded), vars(loaded), str(loaded)) == (exception, vars(error), str(error))
    assert str(error).startswith("a.yaml: ")


def test_an_error_has_its_place() -> None:
    with pytest.raises(flowexpr.CompileError) as raised:
        flowexpr.compile({"to": ["é {{ a | uper }}"]}, mode="template", origin=("a.yaml", 3, "steps[0].with"))
    error = raised.value
    assert error.span and error.source[slice(*error.span)] == "uper"
    assert str(error).startswith("a.yaml:3: steps[0].with.to[0]: ")
    assert "é {{ a | uper }}\n  |          ^^^^" in error.render()


def test_an_unknown_limit_is_refused() -> None:
    limits: Any = {"feul": 1}
    with pytest.raises(flowexpr.CompileError, match="feul"):
        flowexpr.compile("1", limits=limits)
    limits = dict.fromkeys(flowexpr.Limits.__annotations__, 100)
    assert flowexpr.compile("1", limits=limits).eval() == 1


def test_warnings_have_their_place() -> None:
    (warning,) = flowexpr.compile("a.scroe", types={"a": {"type": "object", "properties": {"score": "int"}}}).warnings
    assert warning.span and "scroe" in warning.source[slice(*warning.span)]


def test_explain_masks_secrets() -> None:
    context = {"env": {"a": "hunter2"}, "token": "hunter3", "name": "Ada"}
    explanation = flowexpr.compile("[env.a, token, name]").explain(context, secrets=["token"])
    shown = f"{explanation} {explanation!r} {explanation.report}"
    assert "Ada" in shown and "hunter" not in shown


def test_check_raises_nothing_for_a_bad_file() -> None:
    assert flowexpr.check(WORKFLOW.encode("utf-16"), host=PROFILE) == []
    assert [finding.line for finding in flowexpr.check(WORKFLOW)] == [5, 5]
    files: list[str | bytes] = ["flow: 1\nsteps: [", b"flow: 1\n\xff", "flow: 1\n\ud800"]
    for file in files:
        assert [finding.code for finding in flowexpr.check(file, "flow")] == ["syntax"]


def test_a_workflow_runs_with_the_hosts_filters() -> None:
    slug = flowexpr.Function(lambda title, most: title.lower()[:most], "string", ["int"], "string")
    workflow = flowexpr.Workflow(WORKFLOW, host=PROFILE, functions={"acme.slug": slug})
    run = workflow.start({"title": "Crash on save"}, roots={"secrets": {"token": "hunter2"}})
    (task,) = run.take_ready()
    assert task.params == {"slug": "crash", "token": "hunter2"}
    assert run.context().to_dict()["inputs"] == {"title": "Crash on save"}
    run.fail(task.id, "timed out")
    assert run.status == "failed" and run.error and run.error["step"] == "post"
    assert run.report()["steps"][0]["params"] == {"slug": "crash", "token": "***"}
    with pytest.raises(flowexpr.Error, match="not waiting"):
        run.finish(task.id)
    with pytest.raises(flowexpr.WorkflowError) as raised:
        flowexpr.Workflow(WORKFLOW)
    assert pickle.loads(pickle.dumps(raised.value)).findings == flowexpr.check(WORKFLOW)


def test_consumers_name_their_failures() -> None:
    envelope = {"contract": "algal.expr.v1", "program": ["get", "a"]}
    recall = flowexpr.algal.Consumer("recall", envelope, inputs=["a"])
    assert recall.activate({"a": "query"}).value == "query"
    _, error, work = recall.activate({"a": 1})
    assert error and error.failure == "EXPR_FAILED" and work > 100
    with pytest.raises(flowexpr.CompileError) as raised:
        flowexpr.algal.Consumer("scorer", envelope)
    assert raised.value.failure == "SCORER_INVALID"


def test_hashes_ignore_the_order_of_keys() -> None:
    for digest in (flowexpr.algal.digest, flowexpr.lwir.hash):
        assert digest({"a": 1, "b": 2}) == digest({"b": 2.0, "a": 1}) != digest({"a": 1})


def test_the_command() -> None:
    command = [str(Path(sys.executable).with_name("flowexpr")), "eval"]
    assert subprocess.run([*command, "1 + 1"], capture_output=True, text=True, check=True).stdout == "2\n"
    assert subprocess.run([*command, "1 +"], capture_output=True, check=False).returncode == 1
