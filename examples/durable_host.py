"""A workflow engine whose runs survive a crash: HTTP steps, retries, approvals, and a journal in SQLite.

    python examples/durable_host.py runs.db run june --server http://127.0.0.1:8000 --inputs '{"payees": ["zed"]}'
    python examples/durable_host.py runs.db answer june approve yes
    python examples/durable_host.py runs.db cancel june

Kill `run` at any moment and give the same command again: it goes on from the journal, and does no recorded step twice.
A request that was under way is sent again with the same `Idempotency-Key`, so the server can tell that it is a repeat.
"""

import argparse
import asyncio
import json
import sqlite3
import sys
import time
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote

import flowexpr

POLL_SECONDS = 0.1
TIMEOUT_SECONDS = 30
# The server is reached directly, whatever proxy the environment names.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))

TABLES = """
CREATE TABLE IF NOT EXISTS journal (run TEXT, position INTEGER, text TEXT NOT NULL, PRIMARY KEY (run, position));
CREATE TABLE IF NOT EXISTS timers (run TEXT, task TEXT, due REAL NOT NULL, PRIMARY KEY (run, task));
CREATE TABLE IF NOT EXISTS questions (run TEXT, task TEXT, answer INTEGER, PRIMARY KEY (run, task));
CREATE TABLE IF NOT EXISTS cancellations (run TEXT PRIMARY KEY);
"""


class TaskFailed(Exception):
    """A task has failed in a way that the workflow may retry or handle."""


class Store:
    """All that is kept of one run. Each change is on the disk when its method returns."""

    def __init__(self, path: Path, run: str) -> None:
        self.run = run
        self._db = sqlite3.connect(path, isolation_level=None, timeout=TIMEOUT_SECONDS)
        self._db.executescript(TABLES)
        self._position = 0

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Execute a statement in which `?1` is the run, and `values` follow."""
        return self._db.execute(statement, (self.run, *values))

    def read_journal(self) -> str:
        rows = self._execute("SELECT text FROM journal WHERE run = ?1 ORDER BY position").fetchall()
        self._position = len(rows)
        return "".join(text for (text,) in rows)

    def append(self, text: str) -> None:
        """Add to the journal. If a second process works on the same run, the primary key stops one of the two."""
        if text:
            self._execute("INSERT INTO journal VALUES (?1, ?2, ?3)", self._position, text)
            self._position += 1

    def due(self, task: str, seconds: float) -> float:
        """The time at which a delayed task may start. A restart does not begin the wait again."""
        self._execute("INSERT OR IGNORE INTO timers VALUES (?1, ?2, ?3)", task, time.time() + seconds)
        return float(self._execute("SELECT due FROM timers WHERE run = ?1 AND task = ?2", task).fetchone()[0])

    def ask(self, task: str) -> None:
        self._execute("INSERT OR IGNORE INTO questions VALUES (?1, ?2, NULL)", task)

    def answer(self, task: str, is_approved: bool) -> bool:
        """Answer a question, and say whether it was open."""
        statement = "UPDATE questions SET answer = ?3 WHERE run = ?1 AND task = ?2 AND answer IS NULL"
        return self._execute(statement, task, is_approved).rowcount == 1

    def answer_to(self, task: str) -> bool | None:
        (answer,) = self._execute("SELECT answer FROM questions WHERE run = ?1 AND task = ?2", task).fetchone()
        return None if answer is None else bool(answer)

    def cancel(self) -> None:
        self._execute("INSERT OR IGNORE INTO cancellations VALUES (?1)")

    def is_cancelled(self) -> bool:
        return self._execute("SELECT 1 FROM cancellations WHERE run = ?1").fetchone() is not None


def post(url: str, body: object, key: str) -> Any:
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    request = urllib.request.Request(url, json.dumps(body, default=str).encode(), headers)
    try:
        with OPENER.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)
    except (OSError, HTTPException, ValueError) as error:
        raise TaskFailed(str(error)) from error


class Host:
    """Does the work of a run's tasks."""

    def __init__(self, store: Store, server: str) -> None:
        self._store = store
        self._server = server.rstrip("/")

    async def drive(self, run: flowexpr.Run) -> None:
        """Take a run to its end. Each result is stored before any task that follows from it starts."""
        working: dict[asyncio.Task[Any], str] = {}
        try:
            while True:
                if self._store.is_cancelled():
                    run.cancel()
                self._store.append(run.take_journal())
                if run.status != "running":
                    return
                working |= {asyncio.create_task(self._perform(task)): task.id for task in run.take_ready()}
                done, _ = await asyncio.wait(working, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                for work in done:
                    task_id = working.pop(work)
                    # A result that passes one of the run's limits ends it at once.
                    if run.status == "running":
                        self._hand_back(run, task_id, work)
        finally:
            for work in working:
                work.cancel()

    @staticmethod
    def _hand_back(run: flowexpr.Run, task_id: str, work: asyncio.Task[Any]) -> None:
        try:
            run.finish(task_id, work.result())
        except (TaskFailed, flowexpr.Error) as failure:
            run.fail(task_id, str(failure))

    async def _perform(self, task: flowexpr.Task) -> Any:
        if task.delay is not None:
            await asyncio.sleep(self._store.due(task.id, task.delay.total_seconds()) - time.time())
        match task.params:
            case {"uses": "http", "with": {"path": str(path)} as settings} if path.startswith("/"):
                key = quote(f"{self._store.run}/{task.id}", safe="/[]#@")
                return await asyncio.to_thread(post, self._server + quote(path), settings.get("body"), key)
            case {"uses": "approval", "with": {"question": str(question)}}:
                return await self._approval(task.id, question)
        raise TaskFailed("a step must use `http` with a `path` from /, or `approval` with a `question`")

    async def _approval(self, task_id: str, question: str) -> bool:
        self._store.ask(task_id)
        if self._store.answer_to(task_id) is None:
            print(f"{task_id} waits for an answer: {question}", file=sys.stderr, flush=True)
        while (answer := self._store.answer_to(task_id)) is None:
            await asyncio.sleep(POLL_SECONDS)
        return answer


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", type=Path)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="start a run, or go on with it")
    answer = commands.add_parser("answer", help="answer a step that waits for approval")
    cancel = commands.add_parser("cancel", help="cancel a run")
    for command in run, answer, cancel:
        command.add_argument("name", help="the name of the run")
    run.add_argument("--workflow", type=Path, default=Path(__file__).with_suffix(".yaml"))
    run.add_argument("--server", required=True, help="the address that HTTP steps go to")
    run.add_argument("--inputs", type=json.loads, default={}, help="a JSON object")
    answer.add_argument("task")
    answer.add_argument("answer", choices=["yes", "no"])
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    store = Store(args.database, args.name)
    if args.command == "cancel":
        store.cancel()
    elif args.command == "answer":
        if not store.answer(args.task, args.answer == "yes"):
            sys.exit(f"{args.task} does not wait for an answer")
    else:
        try:
            run = flowexpr.Workflow(args.workflow.read_bytes()).resume(store.read_journal(), args.inputs)
        except flowexpr.Error as error:
            sys.exit(error.render())
        asyncio.run(Host(store, args.server).drive(run))
        report = run.report()
        print(json.dumps({key: report[key] for key in ("status", "output", "error")}))
        sys.exit(run.status != "completed")


if __name__ == "__main__":
    main()
