"""The manual's shim in the place of pyconveyor's evaluator, and the two compared on generated objects."""

import dataclasses
import importlib
import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

import flowexpr
import pydantic
import pytest
from pyconveyor import PipelineRunner, expr, runner
from pyconveyor.errors import ExpressionEvalError, ExpressionSecurityError

PIPELINE = """
models:
  main: {provider: mock, model: mock, mock_responses: ['{"title": "Emma", "pages": 474}']}
steps:
  - {name: card, model: main, prompt_string: Read it., schema: "shelf:Card"}
  - name: long
    type: transform
    fn: shelf:echo
    condition: CONDITION
    inputs: {label: "{{ steps.card.title }} for {{ ctx.reader }}", card: "{{ steps.card }}", later: "{{ steps['la-st'] }}"}
  - {name: la-st, type: transform, fn: "shelf:echo", inputs: {absent: "{{ ctx.a.b }}", label: "{{ steps.long.label }}"}}
"""
SHELF = """
import pydantic

class Card(pydantic.BaseModel):
    title: str
    pages: int

    @pydantic.computed_field
    @property
    def is_long(self) -> bool:
        return self.pages > 300

def echo(**inputs):
    return inputs
"""


@pytest.fixture
def switched(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Gives pyconveyor's runner what it imports from `expr`, out of the manual."""
    page = (Path(__file__).parents[3] / "docs/pyconveyor.md").read_text(encoding="utf-8")
    shim = ModuleType("pyconveyor.expr")
    shim.__package__ = "pyconveyor"
    exec(page.split("```python\n")[1].split("```")[0], vars(shim))  # noqa: S102
    imported = [name for name, value in vars(runner).items() if getattr(value, "__module__", "") == expr.__name__]
    assert "resolve_value" in imported
    for name in imported:
        monkeypatch.setattr(runner, name, getattr(shim, name))
    (tmp_path / "shelf.py").write_text(SHELF)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("shelf", None)


def run(condition: str) -> Any:
    Path("pipeline.yaml").write_text(PIPELINE.replace("CONDITION", condition))
    return PipelineRunner("pipeline.yaml").run({"reader": "Ann", "least": 400})


@pytest.mark.usefixtures("switched")
def test_the_shim_runs_a_pipeline() -> None:
    ended = run("steps.card.is_long and steps.card.pages > ctx.least")
    assert not ended.failed
    card = importlib.import_module("shelf").Card(title="Emma", pages=474)
    assert ended.steps["long"].value == {"label": "Emma for Ann", "card": card, "later": None}
    assert ended.steps["la-st"].value == {"absent": None, "label": "Emma for Ann"}


@pytest.mark.usefixtures("switched")
def test_the_shim_raises_the_errors_of_pyconveyor() -> None:
    with pytest.raises(ExpressionEvalError, match="is_lung"):
        run("steps.card.is_lung")
    with pytest.raises(ExpressionSecurityError, match="condition"):
        run("steps.card.title.upper()")


NAMES = ["title", "year", "notes", "author", "size", "stem"]
PLAIN: list[Any] = [None, True, 0, 3, 1.5, "", "Emma", [], ["a", 1]]
STANDARD: list[Any] = [date(2027, 3, 1), timedelta(0), Decimal("1.50"), PurePosixPath("out/a.pdf")]


@dataclasses.dataclass
class Sample:
    """An object, and the values of the fields that must be read exactly."""

    value: Any
    fields: dict[str, "Sample"] | None = None
    properties: tuple[str, ...] = ()


def constant(value: object) -> Any:
    return property(lambda _: value)


def generate(rng: random.Random, depth: int) -> Sample:
    """A model with declared, aliased, extra and computed fields and a property, or a dataclass, or a leaf."""
    if depth == 0:
        return Sample(rng.choice(PLAIN + STANDARD))
    fields = {name: generate(rng, rng.randrange(depth)) for name in rng.sample(NAMES, rng.randrange(5))}
    if rng.random() < 0.25:
        record = dataclasses.make_dataclass("Record", list(fields))
        return Sample(record(*(field.value for field in fields.values())), fields)
    members: dict[str, Any] = {"__annotations__": {}, "model_config": {"extra": "allow"}}
    given, properties = {}, []
    for name, field in fields.items():
        kind = rng.choice(["declared", "aliased", "extra", "computed", "property"])
        if kind in ("declared", "aliased"):
            members["__annotations__"][name] = Any
        if kind == "aliased":
            members[name] = pydantic.Field(alias=name.upper())
        if kind == "computed":
            members[name] = pydantic.computed_field(return_type=Any)(constant(field.value))
        elif kind == "property":
            members[name] = constant(field.value)
            properties.append(name)
        else:
            given[name.upper() if kind == "aliased" else name] = field.value
    return Sample(type("Model", (pydantic.BaseModel,), members)(**given), fields, tuple(properties))


def reads(sample: Sample, path: str, is_exact: bool = True) -> Iterator[tuple[str, Sample | None, bool]]:
    """Each path into `sample`, right or misspelt, with what it leads to and whether flowexpr must read it."""
    yield path, sample, is_exact
    if sample.fields is not None:
        for name, field in sample.fields.items():
            yield from reads(field, f"{path}.{name}", is_exact and name not in sample.properties)
            for wrong in (f".{name[:-2]}{name[-1]}{name[-2]}", f".{name.upper()}", f"['{name}']"):
                yield path + wrong, None, is_exact


def uses(path: str, found: Sample | None) -> Iterator[tuple[str, bool]]:
    """Templates that use the value at `path`, each with whether flowexpr must answer it."""
    for use in ("@", "@ is none", "not @", "1 if @ else 2", "@ == 'Emma'", "@ != 1.5", "first_non_none(@, 7)"):
        yield "{{ " + use.replace("@", path) + " }}", True
    yield "<{{ " + path + " }}>", found is None or found.fields is None
    # pyconveyor's `len` and `in` fail on a `None` from `steps`, where flowexpr gives 0 and false on purpose.
    if found and found.value is not None:
        yield "{{ len(" + path + ") }}", False
        yield "{{ 'title' in " + path + " }}", False


@pytest.mark.parametrize("seed", range(100))
def test_an_object_is_read_exactly_or_refused(seed: int) -> None:
    sample = generate(random.Random(seed), 3)
    roots = {"a": sample.value}
    wrapped = {"ctx": expr._NullSafeProxy(roots), "steps": expr._StepsProxy(roots)}
    for path, found, is_readable in [*reads(sample, "steps.a"), *reads(sample, "ctx.a")]:
        for template, is_exact in uses(path, found):
            try:
                theirs = expr.resolve_value(template, wrapped)
            except ExpressionEvalError as error:
                theirs = error
            try:
                ours = flowexpr.evaluate(template, {"ctx": roots, "steps": roots}, "pyconveyor", "template")
            except flowexpr.EvaluationError as error:
                is_refusal = error.kind == "type" and not (is_readable and is_exact)
                assert isinstance(theirs, ExpressionEvalError) or is_refusal, (template, sample, theirs, error)
            else:
                assert (type(ours), ours) == (type(theirs), theirs), (template, sample)
