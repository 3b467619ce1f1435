"""The JavaScript package beside its peers under Node and Bun, on objects, and its memory and size."""

import gzip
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
    for name, folder, limit in [("flowexpr/lite", "lite", 250), ("flowexpr", "full", None)]:
        files = [PACKAGE / "dist" / folder / file for file in ["flowexpr.wasm", "web.js"]]
        if selected(words, "Size, gzipped", name):
            size = sum(len(gzip.compress(file.read_bytes())) for file in files) / 1000
            yield Budget("Size, gzipped", name, size, limit, "KB")
