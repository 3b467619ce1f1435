"""Scenarios, played with the host's real filters."""

from pathlib import Path

import flowexpr
import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
FLOW = """flow: 2
inputs: {title: "string"}
steps: [{id: post, retry: {max: 2}, with: "{{ inputs.title | acme.slug }}"}]
"""
SCENARIO = """workflow: post.yaml
inputs: {title: Crash on save}
results: {post: {output: 1}, post@2: {output: 2}}
filters: {acme.slug: {output: stub}}
expect: {steps: {post@1: {params: {with: crash-on-save}}}}
"""


def slug(title: str) -> str:
    return title.lower().replace(" ", "-")


@pytest.fixture
def scenario(tmp_path: Path) -> Path:
    (tmp_path / "post.yaml").write_text(FLOW)
    (tmp_path / "flowexpr.toml").write_text("filters.'acme.slug' = {input = 'string', returns = 'string'}")
    (tmp_path / "s.yaml").write_text(SCENARIO, encoding="utf-16")
    return tmp_path / "s.yaml"


def test_every_example_passes() -> None:
    failures = [flowexpr.run_scenario(path).failures for path in EXAMPLES.glob("*/*.scenario.yaml")]
    assert len(failures) >= 15
    assert not any(failures)


def test_a_real_filter_wins_over_a_stub(scenario: Path) -> None:
    host = scenario.with_name("flowexpr.toml")
    result = flowexpr.run_scenario(scenario, host=host, functions={"acme.slug": slug})
    assert (result.failures, result.report["status"]) == ([], "completed")
    assert result.warnings == [f"{scenario}:3:30: the run had no task `post@2`, so this result was not used"]
    [failure] = flowexpr.run_scenario(scenario, host=host).failures
    assert failure.endswith('actual:   "stub"')


def test_faults_of_either_file_are_raised(scenario: Path) -> None:
    with pytest.raises(flowexpr.WorkflowError, match=r"acme\.slug"):
        flowexpr.run_scenario(scenario)
    scenario.write_text(SCENARIO.replace("post@2", "post@3"))
    with pytest.raises(ValueError, match=r"s\.yaml:3:30: no run can have a task `post@3`"):
        flowexpr.run_scenario(scenario, functions={"acme.slug": slug})


def test_an_interrupt_in_a_filter_is_raised(scenario: Path) -> None:
    def interrupted(title: str) -> str:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        flowexpr.run_scenario(scenario, functions={"acme.slug": interrupted})
