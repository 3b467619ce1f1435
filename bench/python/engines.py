"""Each engine's fastest documented way from a dict to an answer.

An engine is set up outside the clock, and gives two statements with their names: one compiles and one evaluates.
They are timed as text, so that no engine pays for a wrapper.
"""

import builtins
import json
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import datalogic_py
import flowexpr
import simpleeval
import zen
from cel_expr_python import cel
from cel_expr_python.ext import ext_math, ext_strings
from jinja2.sandbox import SandboxedEnvironment

BUILTINS = ["abs", "all", "any", "enumerate", "float", "int", "len", "max", "min", "round", "sorted", "str", "sum"]
simpleeval.MAX_COMPREHENSION_LENGTH = simpleeval.MAX_STRING_LENGTH = 10**8


class Way(NamedTuple):
    compile: str
    """An expression that gives `program`."""
    evaluate: str
    """An expression of `program` and `context`."""
    names: dict[str, Any]


def ours(source: Any, dialect: flowexpr.Dialect, mode: flowexpr.Mode) -> Way:
    limits = {"fuel": 1_000_000} if dialect == "algal" else None
    return Way(
        f"compile(source, {dialect!r}, {mode!r}{f', limits={limits}' if limits else ''})",
        "program.eval(context)",
        {"compile": flowexpr.compile, "source": source},
    )


def datalogic(rule: Any, *_: Any) -> Way:
    # A rule builds a map only on an engine that is told to, which costs the others a little.
    engine = datalogic_py.Engine(templating=builds_a_map(json.loads(rule) if isinstance(rule, str) else rule))
    return Way("engine.compile(rule)", "program.evaluate(context)", {"engine": engine, "rule": rule})


def builds_a_map(rule: Any) -> bool:
    if isinstance(rule, dict):
        return len(rule) > 1 or builds_a_map(list(rule.values()))
    return isinstance(rule, list) and any(map(builds_a_map, rule))


def datalogic_session(rule: Any, *_: Any) -> Way:
    way = datalogic(rule)
    return Way(
        way.compile, "session.evaluate(program, context)", way.names | {"session": way.names["engine"].session()}
    )


def zen_engine(source: str, *_: Any) -> Way:
    return Way("compile(source)", "program.evaluate(context)", {"compile": zen.compile_expression, "source": source})


def jinja(source: str, mode: str, _: Any) -> Way:
    sandbox = SandboxedEnvironment()
    sandbox.tests.update(startingwith=str.startswith, endingwith=str.endswith)
    sandbox.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    names = {"sandbox": sandbox, "source": source}
    if mode == "text":
        return Way("sandbox.from_string(source)", "program.render(context)", names)
    return Way("sandbox.compile_expression(source)", "program(context)", names)


def simple(source: str, _: str, context: Any) -> Way:
    functions = {name: getattr(builtins, name) for name in BUILTINS} | {"ceil": math.ceil, "floor": math.floor}
    evaluator = simpleeval.EvalWithCompoundTypes(names=context, functions=functions)
    # The evaluator holds its names, so each evaluation must hand it the context.
    evaluate = "setattr(evaluator, 'names', context) or evaluator.eval(source, program)"
    return Way("evaluator.parse(source)", evaluate, {"evaluator": evaluator, "source": source})


def google_cel(source: str, _: str, context: Any) -> Way:
    total = cel.FunctionDecl("sum", [cel.Overload("sum_list", cel.Type.INT, [cel.Type.List(cel.Type.DYN)], impl=sum)])
    extensions = [cel.CelExtension("sum", [total]), ext_strings.ExtStrings(), ext_math.ExtMath()]
    env = cel.NewEnv(variables=dict.fromkeys(context, cel.Type.DYN), extensions=extensions)
    return Way("env.compile(source)", "program.eval(data=context).value()", {"env": env, "source": source})


# Each peer's name and language, and its way from a source, a mode and a context.
PEERS: list[tuple[str, str, Callable[[Any, str, Any], Way]]] = [
    ("datalogic-py", "logic", datalogic),
    ("datalogic-py", "logic", datalogic_session),
    ("zen-engine", "zen", zen_engine),
    ("Jinja2 sandbox", "jinja", jinja),
    ("simpleeval", "python", simple),
    ("cel-expr-python", "cel", google_cel),
]
