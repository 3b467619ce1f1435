"""A bounded, pure and very fast engine for the conditions and templates of workflows.

>>> import flowexpr
>>> guard = flowexpr.compile("steps.triage.score > 0.8", mode="condition")
>>> guard.eval({"steps": {"triage": {"score": 0.9}}})
True
"""

from . import algal, lwir
from ._errors import (
    CompileError,
    Error,
    EvaluationError,
    ExpressionSecurityError,
    LimitError,
    MissingError,
    WorkflowError,
)
from ._evaluate import evaluate
from ._functions import Function
from ._native import VERSION, Context, Program, compile, convert, reference
from ._records import Diagnostic, Dialect, Explanation, Finding, Fix, Limits, Mode, Origin, Outcome
from ._scenarios import ScenarioResult, run_scenario
from ._workflow import Run, Task, Workflow, check

__version__ = VERSION

__all__ = [
    "CompileError",
    "Context",
    "Diagnostic",
    "Dialect",
    "Error",
    "EvaluationError",
    "Explanation",
    "ExpressionSecurityError",
    "Finding",
    "Fix",
    "Function",
    "LimitError",
    "Limits",
    "MissingError",
    "Mode",
    "Origin",
    "Outcome",
    "Program",
    "Run",
    "ScenarioResult",
    "Task",
    "Workflow",
    "WorkflowError",
    "algal",
    "check",
    "compile",
    "convert",
    "evaluate",
    "lwir",
    "reference",
    "run_scenario",
]
