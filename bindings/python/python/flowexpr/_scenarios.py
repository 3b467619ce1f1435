"""Testing a workflow file with a scenario and the host's real filters."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._functions import Functions
from ._records import Default, Dialect, Limits
from ._workflow import Host, _profile


class Options(NamedTuple):
    """The arguments of `run_scenario`, as the native half reads them."""

    dialect: Dialect | None
    host: tuple[str, bytes] | None
    functions: Functions
    limits: Limits | None
    secrets: Sequence[str]
    default: Default | None


class ScenarioResult(NamedTuple):
    """How a scenario went. It has passed if it has no `failures`. Secrets are masked in all of it."""

    failures: list[str]
    """Each difference from the scenario's `expect`, or the result that the run needed but was not given."""
    warnings: list[str]
    """Each result that is given for a task which the run did not have."""
    report: dict[str, Any]
    """What `Run.report` gives."""


def run_scenario(
    path: str | os.PathLike[str],
    *,
    dialect: Dialect | None = None,
    host: Host = None,
    functions: Functions | None = None,
    limits: Limits | None = None,
    secrets: Sequence[str] = (),
    default: Default | None = None,
) -> ScenarioResult:
    """Play the scenario in the file `path` on the workflow that it names, as `flowexpr test` does.

    `functions` run in place of the scenario's stubs. The other arguments are those of `Workflow` and its `start`.
    The local files of a `github` workflow are read from the repository that it lies in.
    Raises `WorkflowError` for a workflow with errors, and `ValueError` for a scenario that is malformed or does not fit.
    """
    file = Path(path)
    options = Options(dialect, _profile(host), functions or {}, limits, secrets, default)
    report, failures, warnings = _native.play_scenario(
        str(file), file.read_bytes(), lambda name: (file.parent / name).read_bytes(), options
    )
    return ScenarioResult(failures, warnings, report)
