"""Each line of the cookbook, in the engine of its language."""

import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flowexpr
import jinja2
import pytest
from cel_expr_python import cel  # type: ignore[import-untyped]
from cel_expr_python.ext import ext_math, ext_strings  # type: ignore[import-untyped]

PAGE = (Path(__file__).parents[3] / "docs/cookbook.md").read_text(encoding="utf-8")
CONTEXT = json.loads(PAGE.split("$ cat shop.json\n")[1].split("\n$ ")[0])
RECIPES = {
    task: dict(line.split(maxsplit=1) for line in block.splitlines())
    for task, block in re.findall(r"^### (.*)\n\n```text\n((?s:.*?))```", PAGE, re.MULTILINE)
}


def in_flow(source: str) -> object:
    program = flowexpr.compile(source)
    assert not program.warnings
    return flowexpr.evaluate("result | to_json | from_json", {"result": program.eval(CONTEXT)})


def in_jinja(source: str) -> object:
    return jinja2.Environment().compile_expression(source)(CONTEXT)


def in_javascript(source: str) -> object:
    script = f"const {{ {', '.join(CONTEXT)} }} = {json.dumps(CONTEXT)}; JSON.stringify({source})"
    return json.loads(subprocess.check_output(["node", "--print", script]))


def in_cel(source: str) -> object:
    extensions = [ext_strings.ExtStrings(), ext_math.ExtMath()]
    env = cel.NewEnv(variables=dict.fromkeys(CONTEXT, cel.Type.DYN), extensions=extensions)
    return env.compile(source).eval(data=CONTEXT).plain_value()


ENGINES: dict[str, Callable[[str], Any]] = {
    "flow": in_flow,
    "Jinja": in_jinja,
    "JavaScript": in_javascript,
    "CEL": in_cel,
}


def test_every_task_has_a_recipe_in_flow() -> None:
    assert [task for task, recipe in RECIPES.items() if "flow" in recipe] == re.findall("\n### (.*)", PAGE) != []


@pytest.mark.parametrize(
    ("task", "language"), [(task, name) for task, recipe in RECIPES.items() for name in recipe if name != "gives"]
)
def test_a_recipe_gives_its_result(task: str, language: str) -> None:
    result, expected = ENGINES[language](RECIPES[task][language]), json.loads(RECIPES[task]["gives"])
    # As JSON text, `true` differs from `1`.
    assert json.dumps(result, sort_keys=True) == json.dumps(expected, sort_keys=True)
