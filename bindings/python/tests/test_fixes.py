"""Errors and findings carry fixes, whose spans count characters."""

import pickle

import flowexpr
import pytest


def test_an_error_has_a_fix_and_the_other_faults() -> None:
    with pytest.raises(flowexpr.CompileError) as caught:
        flowexpr.compile({"a": "😀 {{ usre }}", "b": "é{{ uesr }}"}, mode="template", types={"user": "string"})
    error = pickle.loads(pickle.dumps(caught.value))
    fixed = [fault.fix.apply(fault.source) for fault in [error, *error.others]]
    assert fixed == ["😀 {{ user }}", "é{{ user }}"]
    assert not error.fix.safe
    assert "uesr" in error.render()


def test_a_miss_has_a_fix() -> None:
    with pytest.raises(flowexpr.MissingError) as caught:
        flowexpr.evaluate("'é' + user.nmae", {"user": {"name": "a"}})
    assert caught.value.fix == flowexpr.Fix((11, 15), "name", safe=False)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_finding_has_a_fix(mark: str) -> None:
    text = mark + "# 😀\nflow: 1\ninputs: {limit: 'int'}\noutputs: '{{ inputs.limt }}'\n"
    [finding] = flowexpr.check(text)
    assert finding.fix
    assert finding.fix.apply(text) == text.replace("limt", "limit")
