"""Time flowexpr beside its peers, and say which targets are met."""

import argparse
import importlib
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator

from . import data, report, tools
from .report import Comparison, Row

RUST_SUITES = sorted(path.stem for path in (tools.BENCH / "src/bin").glob("*.rs"))
PYTHON_SUITES = sorted(path.stem for path in (tools.BENCH / "driver/suites").glob("[!_]*.py"))


def rust_suite(name: str, words: list[str]) -> Iterator[Row]:
    data.write_contexts()
    program = tools.build(tools.BENCH, name)
    for line in tools.output_of(program, *words).splitlines():
        row = json.loads(line)
        yield Comparison(**row | {"peers": dict(row["peers"]), "references": dict(row["references"])})


def run_suite(name: str, words: list[str]) -> list[Row]:
    if name in RUST_SUITES:
        return list(rust_suite(name, words))
    return list(importlib.import_module(f"{__package__}.suites.{name}").run(words))


def main() -> None:
    suites = RUST_SUITES + PYTHON_SUITES
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("suite", nargs="?", choices=suites, help="the suite to run (default: all)")
    parser.add_argument("words", nargs="*", help="keep the rows whose table and name contain all of these")
    args = parser.parse_intermixed_args()

    for name in [args.suite] if args.suite else suites:
        try:
            rows = run_suite(name, args.words)
        except subprocess.CalledProcessError as error:
            sys.exit(f"bench/run: `{shlex.join(map(str, error.cmd))}` exited with {error.returncode}")
        if not rows:
            parser.error(f"no row of {name} matches {shlex.join(args.words)}")
        print(report.tables(rows), flush=True)


if __name__ == "__main__":
    main()
