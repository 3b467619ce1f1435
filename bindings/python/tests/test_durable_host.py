"""The example host, which is killed and restarted while a server on loopback notes what it is asked."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import durable_host
import pytest
from durable_host import Store

PATIENCE_SECONDS = 60


class Bank:
    """A server that fails amy's first attempt, and kills the host at the first request for each key in `fatal`."""

    def __init__(self, database: Path) -> None:
        self.database = database
        self.address = ""
        self.fatal: set[str] = set()
        self.requests: list[str] = []
        self.repeated_though_recorded: list[str] = []
        self.host: subprocess.Popen[str] | None = None

    def recorded(self) -> list[str]:
        entries = map(json.loads, Store(self.database, "june").read_journal().splitlines())
        return [entry["task"] for entry in entries if "task" in entry]

    def respond(self, path: str, task: str) -> tuple[int, object]:
        self.requests.append(task)
        if task in self.recorded():
            self.repeated_though_recorded.append(task)
        if task in self.fatal and self.host:
            self.fatal.remove(task)
            self.host.kill()
        if task == "pay[1]@1":
            return 503, None
        return 200, {"amount": 5} if path == "/quote" else path

    def command(self, *arguments: str) -> list[str]:
        return [sys.executable, durable_host.__file__, str(self.database), *arguments]

    def start_host(self, payees: tuple[str, ...] = ("zed", "amy")) -> subprocess.Popen[str]:
        command = self.command("run", "june", "--server", self.address, "--inputs", json.dumps({"payees": payees}))
        self.host = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        return self.host


@pytest.fixture
def bank(tmp_path: Path) -> Iterator[Bank]:
    bank = Bank(tmp_path / "runs.db")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = bank.respond(self.path, self.headers["Idempotency-Key"].removeprefix("june/"))
            with suppress(ConnectionError):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        bank.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield bank
        server.shutdown()
    if bank.host:
        bank.host.kill()


def wait_for_question(host: subprocess.Popen[str]) -> None:
    assert host.stderr and host.stderr.readline() == "approve waits for an answer: Pay 5 each to zed and amy?\n"


def test_no_recorded_step_is_done_twice(bank: Bank) -> None:
    bank.fatal = {"quote"}
    assert bank.start_host().wait(PATIENCE_SECONDS) != 0 and bank.recorded() == []

    host = bank.start_host()
    wait_for_question(host)
    host.kill()
    host.wait()
    subprocess.run(bank.command("answer", "june", "approve", "yes"), check=True)

    # The next kills come during a payment, once a failure is recorded, and during the retry.
    bank.fatal = {"pay[0]@1", "pay[1]@2"}
    assert bank.start_host().wait(PATIENCE_SECONDS) != 0
    host = bank.start_host()
    while "pay[1]@1" not in bank.recorded() and host.poll() is None:
        time.sleep(0.01)
    host.kill()
    host.wait()
    while bank.fatal:
        assert bank.start_host().wait(PATIENCE_SECONDS) != 0

    for _ in range(2):
        printed, _ = bank.start_host().communicate(timeout=PATIENCE_SECONDS)
        assert json.loads(printed)["output"] == {"receipts": ["/pay/zed", "/pay/amy"]}
    assert sorted(bank.recorded()) == ["approve", "pay[0]@1", "pay[1]@1", "pay[1]@2", "quote"]
    assert (bank.requests.count("quote"), bank.repeated_though_recorded) == (2, [])

    _, complaint = bank.start_host(("amy", "zed")).communicate(timeout=PATIENCE_SECONDS)
    assert "has a result for `approve`, whose parameters are now different" in complaint


def test_a_waiting_run_can_be_cancelled(bank: Bank) -> None:
    host = bank.start_host()
    wait_for_question(host)
    subprocess.run(bank.command("cancel", "june"), check=True)
    assert json.loads(host.communicate(timeout=PATIENCE_SECONDS)[0])["status"] == "cancelled"
    assert bank.requests == ["quote"]
