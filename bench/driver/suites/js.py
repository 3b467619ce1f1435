"""The JavaScript package beside its peers under Node and Bun, on objects, and its memory and size."""

import json
from collections.abc import Iterator

from .. import runners, tools
from ..cases import EVERYDAY, LONGER, UNSEEN
from ..report import Budget, Row, parse, selected

RUNTIMES = {"Node": runners.node, "Bun": runners.bun}
# `js/engines.js` has the engines of each interface.
INTERFACES = {
    "default options": "default",
    "plainData, beside generated code": "plain",
    "without generated code": "module",
}


def run(words: list[str]) -> Iterator[Row]:
    for cases in [EVERYDAY, LONGER, UNSEEN]:
        for case in cases.cases():
            for runtime, runner in RUNTIMES.items():
                for title, interface in INTERFACES.items():
                    table = f"{runtime}, {title}: {cases.title}"
                    if selected(words, table, case.name):
                        yield runners.ranking(table, case, runner(), interface=interface)
    folder = tools.javascript()
    for program, script in [("node", "measure.js"), (str(tools.BUN), "measure.js"), ("node", "github.js")]:
        yield from map(parse, tools.output_of(program, folder / script, *words).splitlines())
    for entry in map(json.loads, tools.output_of("node", tools.JS_PACKAGE / "scripts/sizes.js").splitlines()):
        if selected(words, "Size, gzipped", entry["name"]):
            yield Budget("Size, gzipped", entry["name"], entry["bundled"], entry["limit"], "KB")
            yield Budget("Size, gzipped", entry["name"] + ", bare", entry["bare"], None, "KB")
