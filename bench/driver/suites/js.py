"""The JavaScript package beside its peers under Node and Bun, on objects, and its memory and size."""

import json
import subprocess
from collections.abc import Iterator

from .. import data, tools
from ..report import Budget, Row, parse, selected

PACKAGE = tools.BENCH.parent / "bindings/js"
FOLDER = tools.BENCH / "js"


def build() -> None:
    tools.output_of(PACKAGE / "scripts/build")
    subprocess.run(tools.BENCH.parent / "scripts/node-modules", cwd=FOLDER, check=True)


def run(words: list[str]) -> Iterator[Row]:
    data.write_contexts()
    build()
    for runtime in ["node", str(PACKAGE / "node_modules/.bin/bun")]:
        yield from map(parse, tools.output_of(runtime, FOLDER / "measure.js", data.FOLDER, *words).splitlines())
    yield from map(parse, tools.output_of("node", FOLDER / "github.js", *words).splitlines())
    for entry in map(json.loads, tools.output_of("node", PACKAGE / "scripts/sizes.js").splitlines()):
        if selected(words, "Size, gzipped", entry["name"]):
            yield Budget("Size, gzipped", entry["name"], entry["bundled"], entry["limit"], "KB")
            yield Budget("Size, gzipped", entry["name"] + ", bare", entry["bare"], None, "KB")
