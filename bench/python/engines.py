"""Each engine's fastest documented way from a dict to an answer.

An engine is set up outside the clock, and gives two statements with their names: one compiles and one evaluates.
They are timed as text, so that no engine pays for a wrapper.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import datalogic_py
import flowexpr
import simpleeval
import zen
from cel_expr_python import cel
from jinja2.sandbox import SandboxedEnvironment
from workloads import Workload


class Way(NamedTuple):
    compile: str
    """An expression that gives `program`."""
    evaluate: str
    """An expression of `program` and `context`."""
    names: dict[str, Any]


def ours(work: Workload, _: Any) -> Way:
    mode = {bool: "condition", int: "expr", str: "text"}[type(work.answer)]
    return Way(
        f"compile(source, 'flow', {mode!r})",
        "program.eval(context)",
        {"compile": flowexpr.compile, "source": work.flow},
    )


def datalogic(work: Workload, _: Any) -> Way:
    return Way(
        "engine.compile(rule)", "program.evaluate(context)", {"engine": datalogic_py.Engine(), "rule": work.json_logic}
    )


def datalogic_session(work: Workload, context: Any) -> Way:
    way = datalogic(work, context)
    return Way(
        way.compile, "session.evaluate(program, context)", way.names | {"session": way.names["engine"].session()}
    )


def zen_engine(work: Workload, _: Any) -> Way:
    return Way("compile(source)", "program.evaluate(context)", {"compile": zen.compile_expression, "source": work.zen})


def jinja(work: Workload, _: Any) -> Way:
    names = {"sandbox": SandboxedEnvironment(), "source": work.jinja}
    if isinstance(work.answer, str):
        return Way("sandbox.from_string(source)", "program.render(context)", names)
    return Way("sandbox.compile_expression(source)", "program(context)", names)


def simple(work: Workload, context: Any) -> Way:
    evaluator = simpleeval.EvalWithCompoundTypes(names=context, functions={"sum": sum})
    return Way(
        "evaluator.parse(source)", "evaluator.eval(source, program)", {"evaluator": evaluator, "source": work.python}
    )


def google_cel(work: Workload, context: Any) -> Way:
    total = cel.FunctionDecl("sum", [cel.Overload("sum_list", cel.Type.INT, [cel.Type.List(cel.Type.DYN)], impl=sum)])
    env = cel.NewEnv(variables=dict.fromkeys(context, cel.Type.DYN), extensions=[cel.CelExtension("sum", [total])])
    return Way("env.compile(source)", "program.eval(data=context).value()", {"env": env, "source": work.cel})


PEERS: dict[str, list[Callable[[Workload, Any], Way]]] = {
    "datalogic-py": [datalogic, datalogic_session],
    "zen-engine": [zen_engine],
    "Jinja2 sandbox": [jinja],
    "simpleeval": [simple],
    "cel-expr-python": [google_cel],
}
