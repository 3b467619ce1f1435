"""Checking workflow files, and stepping through them."""

import os
import threading
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._functions import Functions
from ._records import Default, Dialect, Finding, Limits, as_finding

Host: TypeAlias = str | os.PathLike[str] | None
Files: TypeAlias = str | os.PathLike[str] | Mapping[str, str] | None


def _content(text: str | bytes) -> bytes:
    if not isinstance(text, str | bytes):
        raise TypeError(f"`text` must be the content of a workflow file, as str or bytes, not {type(text).__name__}")
    # A lone surrogate becomes bytes that are no UTF-8, and so a finding.
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def _profile(host: Host) -> tuple[str, bytes] | None:
    return None if host is None else (os.fspath(host), Path(host).read_bytes())


def check(
    text: str | bytes, dialect: Dialect | None = None, host: Host = None, *, files: Files = None
) -> list[Finding]:
    """The findings in the content of a workflow file. A bad file raises nothing.

    Without a `dialect`, the content decides. `host` is the path of a host profile, such as `flowexpr.toml`.
    `files` has the local workflows and actions that a `github` file may use. It is the root folder of their repository,
    or a mapping from their paths in it to their texts. Without it, they are not looked into.
    """
    return [as_finding(finding) for finding in _native.check(_content(text), dialect, (_profile(host), files))]


class _TaskFields(NamedTuple):
    id: str
    step: str
    params: Any


class Task(_TaskFields):
    """Work for the host. Its `id` is unique in the run, and the same whenever that run is resumed.

    It unpacks as `id, step, params`. `delay` is how long to wait before doing it, as between the attempts of a step with
    `retry`. `output_schema` is the JSON Schema of the output that the step declares.
    """

    delay: timedelta | None = None
    output_schema: Any = None


class Run:
    """A run in progress, from `Workflow.start`. Threads can share it.

    Its state follows from its start and its results alone, so its journal is all that `Workflow.resume` needs.
    """

    def __init__(self, stepper: _native.Stepper) -> None:
        self._stepper = stepper
        self._turn = threading.RLock()

    def take_ready(self) -> list[Task]:
        """The tasks that have become ready and are not yet taken. They are independent of each other.

        If this raises, no task has been taken. A list or dict that would be costly to copy for each of the tasks is
        one read-only object in all their `params`; `copy.deepcopy` gives a plain one.
        """
        with self._turn:
            return self._stepper.take_ready()

    def finish(self, task_id: str, output: object = None) -> None:
        """Take a copy of a task's output, and go on as far as that allows."""
        with self._turn:
            self._stepper.finish(task_id, output)

    def fail(self, task_id: str, reason: str) -> None:
        """Take the reason why a task failed, and go on as far as that allows."""
        with self._turn:
            self._stepper.fail(task_id, reason)

    def cancel(self) -> bool:
        """End the run if it is still running, and say whether it was. No task is then open."""
        with self._turn:
            return self._stepper.cancel()

    def take_journal(self) -> str:
        """The text that the journal has gained since this was last called.

        Append it to what you have stored, as it is, before you start the tasks that have become ready.
        """
        with self._turn:
            return self._stepper.take_journal()

    @property
    def cut_short_line(self) -> int | None:
        """The line of the resumed journal's last entry, if that was cut short. Its task is open again."""
        with self._turn:
            return self._stepper.cut_short_line()

    @property
    def status(self) -> Literal["running", "completed", "failed", "cancelled", "skipped"]:
        """Where the run stands. Only a `github` run is ever skipped, if its event does not start it."""
        with self._turn:
            return self._stepper.status()

    @property
    def output(self) -> Any:
        """The output of a completed run. Nothing in it is masked."""
        with self._turn:
            return self._stepper.output()

    @property
    def error(self) -> dict[str, str] | None:
        """Why the run failed, with secrets masked: `code`, `message`, and where they apply `step` and `path`."""
        with self._turn:
            return self._stepper.error()

    def context(self) -> _native.Context:
        """What the workflow's expressions see now. Nothing in it is masked."""
        with self._turn:
            return self._stepper.context()

    def report(self) -> dict[str, Any]:
        """`status`, `steps`, `output`, `error` and `warnings` so far, with secrets masked, as data that `json.dumps` takes.

        Raises `LimitError` for a report that is larger than the limit `result_bytes`.
        """
        with self._turn:
            return self._stepper.report()


class Workflow:
    """A checked and compiled workflow file, which can start any number of runs.

    Raises `WorkflowError` for a file with errors. The arguments are those of `check` and `compile`.
    """

    def __init__(
        self,
        text: str | bytes,
        dialect: Dialect | None = None,
        host: Host = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
        *,
        default: Default | None = None,
        files: Files = None,
    ) -> None:
        self._plan = _native.Plan(_content(text), dialect, (_profile(host), files), functions or {}, limits, default)

    @property
    def dialect(self) -> Dialect:
        """The file's format."""
        return self._plan.dialect()

    @property
    def hash(self) -> str | None:
        """`sha256:` and the digest of the file's content, in which layout and comments do not count.

        For `lwir` it is the canonical hash, which a file with a number beyond the range of a double lacks.
        """
        return self._plan.hash()

    @property
    def version_id(self) -> str | None:
        """The short id that `lwir` makes of the hash."""
        return self._plan.version_id()

    def start(
        self,
        inputs: object = None,
        *,
        roots: Mapping[str, object] | None = None,
        secrets: Sequence[str] = (),
        explain: bool = False,
        limits: Limits | None = None,
        journal: bool = False,
        changed: Sequence[str] | None = None,
    ) -> Run:
        """Begin a run, and take it as far as it goes without the host.

        `roots` are others that the host supplies, such as `env`. The report masks the paths in `secrets` besides the
        roots `secrets` and `env`, and with `explain` tells why each condition held or did not. `limits` replaces
        some of the workflow's for this run: `fuel`, `run_fuel`, `run_bytes`, `tasks` and `result_bytes`. With `journal`
        the run keeps one, for `Run.take_journal`. `changed` lists the files that the event of a `github` run has changed.
        """
        if not isinstance(journal, bool):
            raise TypeError("`journal` must be True or False; to go on from a journal, call `resume`")
        return self._begin(b"" if journal else None, inputs, roots, changed, secrets, explain, limits)

    def resume(
        self,
        journal: str | bytes | bytearray | memoryview,
        inputs: object = None,
        *,
        roots: Mapping[str, object] | None = None,
        secrets: Sequence[str] = (),
        explain: bool = False,
        limits: Limits | None = None,
        changed: Sequence[str] | None = None,
    ) -> Run:
        """Rebuild a run from its journal, which it goes on to keep. An empty one gives a new run.

        Pass again what `start` was given; secrets may have been rotated. Raises `Error` for a damaged journal, and for
        one with a result whose task this run does not have with the same parameters.
        """
        # Database drivers give a binary column in these forms.
        if isinstance(journal, bytearray | memoryview):
            journal = bytes(journal)
        if not isinstance(journal, str | bytes):
            raise TypeError(
                f"`journal` must be the content of a journal, as str or bytes, not {type(journal).__name__}"
            )
        return self._begin(_content(journal), inputs, roots, changed, secrets, explain, limits)

    def _begin(
        self,
        journal: bytes | None,
        inputs: object,
        roots: Mapping[str, object] | None,
        changed: Sequence[str] | None,
        secrets: Sequence[str],
        explain: bool,
        limits: Limits | None,
    ) -> Run:
        inputs = {} if inputs is None else inputs
        given = (inputs, list((roots or {}).items()), changed)
        return Run(self._plan.start(given, secrets, explain, limits, journal))
