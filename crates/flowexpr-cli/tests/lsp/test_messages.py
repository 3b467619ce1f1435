"""Messages that a well-behaved client library refuses to send, so they go to `flowexpr lsp` as bytes."""

import json
import random
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest

Message = dict[str, Any]

INITIALIZE = {"id": "start", "method": "initialize", "params": {"capabilities": {}}}
END = [{"id": "end", "method": "shutdown"}, {"method": "exit"}]
FILE = {"uri": "untitled:One"}


def converse(command: list[str], messages: list[Any], status: int = 0, folder: Path | None = None) -> list[Message]:
    bodies = [message if isinstance(message, bytes) else json.dumps(message).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    ended = subprocess.run(command, input=stream, capture_output=True, check=False, timeout=120, cwd=folder)
    assert ended.returncode == status, ended.stderr
    return [json.loads(body) for body in re.split(rb"Content-Length: \d+\s+", ended.stdout)[1:]]


def opening(text: str, uri: str = FILE["uri"]) -> Message:
    item = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": item}}


def changing(*edits: tuple[tuple[int, int], tuple[int, int], str]) -> Message:
    changes = [{"range": span(start, end), "text": text} for start, end, text in edits]
    return {
        "method": "textDocument/didChange",
        "params": {"textDocument": FILE | {"version": 2}, "contentChanges": changes},
    }


def span(start: tuple[int, int], end: tuple[int, int]) -> Message:
    return {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}


def last_diagnostics(server: str, messages: list[Any], uri: str = FILE["uri"]) -> list[Message]:
    """The input ends without `exit`, so that the server publishes what it has."""
    replies = converse([server, "lsp"], [INITIALIZE, *messages])
    published = [reply["params"] for reply in replies if reply.get("method") == "textDocument/publishDiagnostics"]
    return [params["diagnostics"] for params in published if params["uri"] == uri][-1]


@pytest.mark.parametrize(("last", "status"), [("shutdown", 0), ("initialize", 1)])
def test_each_bad_message_gets_its_error(server: str, last: str, status: int) -> None:
    exchanges = [
        (b"{not json", (None, -32700)),
        (b"\xff\\u", (None, -32700)),
        ({"id": 1, "method": "textDocument/hover"}, (1, -32002)),
        ({"id": 2, "method": "initialize"}, (2, None)),
        ([], (None, -32600)),
        ({"id": 1.5, "method": "shutdown"}, (1.5, -32600)),
        ({"id": None, "error": {"code": -32700, "message": "what?"}}, None),
        ({"id": 3, "method": "flowexpr/nothing"}, (3, -32601)),
        ({"id": 4, "method": "textDocument/hover", "params": {"position": -1}}, (4, -32602)),
        ({"method": "textDocument/didChange", "params": {"textDocument": None}}, None),
        ({"id": 5, "method": last}, (5, -32600 if status else None)),
        ({"method": "exit"}, None),
    ]
    replies = converse([server, "lsp", "--stdio"], [message for message, _ in exchanges], status)
    codes = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies if "id" in reply]
    assert codes == [reply for _, reply in exchanges if reply]


def test_a_response_does_not_hold_back_the_diagnostics(server: str) -> None:
    assert len(last_diagnostics(server, [opening("flow: 1\nsteps: 1"), {"id": 0, "result": None}])) == 1


@pytest.mark.parametrize("is_escaped", [True, False])
@pytest.mark.parametrize(
    ("start", "end", "text"),
    [(21, 21, "\ud83d"), (21, 21, "\ude00\ud83d"), (21, 21, "\\ud83d 😀"), (21, 22, ""), (22, 23, ""), (22, 22, "a")],
)
def test_half_of_a_surrogate_pair_keeps_the_positions(
    server: str, is_escaped: bool, start: int, end: int, text: str
) -> None:
    change = json.dumps(changing(((1, start), (1, end), text)), ensure_ascii=is_escaped).encode(errors="surrogatepass")
    [fault] = last_diagnostics(server, [opening("flow: 1\nsteps: [{id: a, to: '😀 {{ nobody }}'}]"), change])
    column = 27 + len(text.encode("utf-16-le", "surrogatepass")) // 2 - (end - start)
    assert (fault["code"], fault["range"]) == ("unknown_name", span((1, column), (1, column + 6)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_many_edits_in_one_message_apply_in_turn(server: str, line_end: str) -> None:
    """With a pass over the text for each edit, this would not end."""
    count = 20_000
    text = "flow: 1\n" + f"?é{'.' * 40}\n" * count + "steps: [{id: a, to: '{{ nobody }}'}]"
    lines = random.Random(0).sample(range(1, count + 1), count)
    edits = [((line, 0), (line, 999), "# 😀") for line in lines] + [((1, 0), (3, 0), "")]
    [fault] = last_diagnostics(server, [opening(text.replace("\n", line_end)), changing(*edits)])
    assert fault["range"] == span((count - 1, 24), (count - 1, 30))


def test_a_scenario_follows_the_unsaved_text_of_its_workflow(server: str, tmp_path: Path) -> None:
    workflow, scenario = tmp_path / "w.yaml", (tmp_path / "w.scenario.yaml").as_uri()
    workflow.write_text("flow: 1\nsteps: [{id: old}]")
    messages = [opening("workflow: w.yaml\nresults: {old: {output: 1}}", scenario)]
    assert last_diagnostics(server, messages, scenario) == []
    [fault] = last_diagnostics(server, [*messages, opening("flow: 1\nsteps: [{id: new}]", workflow.as_uri())], scenario)
    assert fault["message"].startswith("there is no step `old`")


@pytest.mark.parametrize("has_bases", [True, False])
def test_a_profile_that_is_named_is_watched(server: str, tmp_path: Path, has_bases: bool) -> None:
    folder = tmp_path.resolve() / "work"
    folder.mkdir()
    abilities = {"dynamicRegistration": True, "relativePatternSupport": has_bases}
    start = INITIALIZE | {"params": {"capabilities": {"workspace": {"didChangeWatchedFiles": abilities}}}}
    replies = converse(
        [server, "lsp", "--host", "../[a].toml"], [start, {"method": "initialized"}, *END], folder=folder
    )
    watcher = replies[1]["params"]["registrations"][0]["registerOptions"]["watchers"][0]
    based = {"baseUri": folder.parent.as_uri(), "pattern": "?a?.toml"}
    assert watcher["globPattern"] == (based if has_bases else "**/?a?.toml")
