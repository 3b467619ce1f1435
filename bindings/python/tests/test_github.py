"""GitHub's expressions on Python's objects, and its workflows with their local files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flowexpr
import pytest

CALLER = """
on: {push: {paths: [src/**]}}
jobs:
  build:
    uses: ./.github/workflows/build.yml
    with: {target: linux}
"""
CALLED = """
on: {workflow_call: {inputs: {target: {type: string}}}}
jobs:
  make:
    runs-on: ubuntu-latest
    steps: [{id: make, run: "make ${{ inputs.target }}"}]
"""
FILES = {".github/workflows/build.yml": CALLED}


@dataclass
class Event:
    Number: int


@pytest.fixture
def repository(tmp_path: Path) -> Path:
    root = tmp_path / "repository"
    (root / ".github/workflows").mkdir(parents=True)
    (root / ".github/workflows/build.yml").write_text(CALLED)
    (root / ".github/workflows/ci.yml").write_text(CALLER)
    return root


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("inputs.KEY", "A"),
        ("inputs.event.number", 7),
        ("env.mode", None),
        ("inputs.a == inputs.b", False),
        ("inputs[inputs.key] == inputs.a", True),
        ("inputs[inputs.key] == inputs.b", False),
        ("contains(inputs.rows, inputs.ROWS[1])", True),
        ("contains(inputs.rows, inputs.a)", False),
    ],
)
def test_keys_match_in_any_case_and_one_dict_at_two_places_is_two_containers(source: str, expected: object) -> None:
    one: dict[str, Any] = {}
    data = {"Inputs": {"a": one, "b": one, "Key": "A", "rows": [one, one], "event": Event(7)}, "env": {"MODE": "full"}}
    program = flowexpr.compile(source, dialect="github")
    assert [program.eval(data), program.eval(flowexpr.Context(data))] == [expected, expected]


def test_an_explanation_masks_secrets_but_not_env() -> None:
    context = {"env": {"A": "shown"}, "secrets": {"B": "hunter2"}}
    program = flowexpr.compile("env.A == secrets.b", dialect="github")
    text = str(program.explain(context))
    assert "shown" in text
    assert "hunter2" not in text
    assert "shown" not in str(program.explain(context, secrets=["env"]))


def test_a_check_looks_into_the_local_files_that_it_is_given(repository: Path) -> None:
    misspelt = CALLER.replace("target", "tagret")
    assert flowexpr.check(misspelt) == []
    for files in (FILES, repository, str(repository)):
        assert flowexpr.check(CALLER, files=files) == []
        assert [finding.code for finding in flowexpr.check(misspelt, files=files)] == ["invalid_call"]
    with pytest.raises(NotADirectoryError):
        flowexpr.check(CALLER, files=repository / ".github/workflows/ci.yml")
    with pytest.raises(flowexpr.Error, match="outside the repository"):
        flowexpr.check(CALLER, files={"../build.yml": CALLED})


def test_no_file_is_read_from_outside_the_folder(repository: Path) -> None:
    called = repository / ".github/workflows/build.yml"
    called.symlink_to(called.rename(repository.parent / "build.yml"))
    [finding] = flowexpr.check(CALLER, files=repository)
    assert "outside the repository" in finding.message


def test_a_scenario_finds_the_repository_of_its_workflow(repository: Path) -> None:
    scenario = repository / "push.scenario.yaml"
    scenario.write_text("""
workflow: .github/workflows/ci.yml
roots: {github: {event_name: push}}
changed: [src/a.c]
expect: {status: completed}
""")
    result = flowexpr.run_scenario(scenario)
    assert result.failures == []
    assert result.report["steps"][-1]["params"]["run"] == "make linux"


def test_a_run_is_told_what_has_changed() -> None:
    workflow, roots = flowexpr.Workflow(CALLER, files=FILES), {"github": {"event_name": "push"}}
    assert [task.id for task in workflow.start(roots=roots, changed=["src/a.c"]).take_ready()] == ["build.make.make"]
    assert workflow.start(roots=roots, changed=["README.md"]).status == "skipped"
    with pytest.raises(TypeError, match="`changed`"):
        workflow.start(roots=roots, changed="src/a.c")
