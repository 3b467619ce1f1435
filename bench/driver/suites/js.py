"""The JavaScript package beside its peers under Node and Bun, on objects, and its memory, size and start."""

import json
from collections.abc import Iterator

from .. import runners, tools
from ..cases import EVERYDAY, LONGER, UNSEEN
from ..report import Budget, Row, parse, selected

RUNTIMES = {"Node": runners.node, "Bun": runners.bun}
PROGRAMS = {"Node": "node", "Bun": str(tools.BUN)}
LOADERS = {"Node": ("Node", "node.js"), "Bun": ("Bun", "node.js"), "a browser's script in Node": ("Node", "web.js")}
# `js/engines.js` has the engines of each interface.
INTERFACES = {
    "default options": "default",
    "plainData, beside generated code": "plain",
    "without generated code": "module",
}


def run(words: list[str]) -> Iterator[Row]:
    yield from rankings(words)
    for script in ["measure.js", "github.js"]:
        for program in PROGRAMS.values():
            yield from map(parse, tools.output_of(program, tools.javascript() / script, *words).splitlines())
    yield from sizes(words)
    yield from first_calls(words)


def rankings(words: list[str]) -> Iterator[Row]:
    for cases in [EVERYDAY, LONGER, UNSEEN]:
        for case in cases.cases():
            for runtime, runner in RUNTIMES.items():
                for title, interface in INTERFACES.items():
                    table = f"{runtime}, {title}: {cases.title}"
                    if selected(words, table, case.name):
                        yield runners.ranking(table, case, runner(), interface=interface)


def sizes(words: list[str]) -> Iterator[Row]:
    for entry in map(json.loads, tools.output_of("node", tools.JS_PACKAGE / "scripts/sizes.js").splitlines()):
        if selected(words, "Size, gzipped", entry["name"]):
            yield Budget("Size, gzipped", entry["name"], entry["bundled"], entry["limit"], "KB")
            yield Budget("Size, gzipped", entry["name"] + ", bare", entry["bare"], None, "KB")


def first_calls(words: list[str]) -> Iterator[Row]:
    """The fastest of five new processes, from the import to the first result."""
    script = tools.javascript() / "first-call.js"
    for title, (runtime, loader) in LOADERS.items():
        table = f"Import and first call, {title}"
        for entry in ["full", "lite", "flow", "lwir", "algal"]:
            name = "flowexpr" if entry == "full" else f"flowexpr/{entry}"
            if selected(words, table, name):
                times = [float(tools.output_of(PROGRAMS[runtime], script, f"{entry}/{loader}")) for _ in range(5)]
                yield Budget(table, name, min(times), None, "ms")
