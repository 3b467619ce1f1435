"""Copy the records that match a condition out of 300 MB of JSON Lines, beside DuckDB and jq."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import duckdb

from .. import data, tools
from ..report import Budget, Comparison, Row, selected

TIME_TABLE = "Filter 300 MB of JSON Lines"
MEMORY_TABLE = "Peak memory of filter"
ROUNDS = 5


@dataclass(frozen=True)
class Condition:
    """One condition in each language. `sql` reads the values at `paths` as `fields`."""

    name: str
    flow: str
    jq: str
    paths: list[str]
    sql: str


# The engine is tuned on the first. The others are only ever reported.
CONDITIONS = [
    Condition(
        "a quotient and a string",
        'steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 and input.backend == "vulkan"',
        '.steps.run_a.output.timings.tps / .steps.run_b.output.timings.tps > 1.05 and .input.backend == "vulkan"',
        ["steps.run_a.output.timings.tps", "steps.run_b.output.timings.tps", "input.backend"],
        "fields[1]::DOUBLE / fields[2]::DOUBLE > 1.05 AND fields[3] = 'vulkan'",
    ),
    Condition(
        "unseen, a rare number",
        "steps.build.output.size > 99000000",
        ".steps.build.output.size > 99000000",
        ["steps.build.output.size"],
        "fields[1]::BIGINT > 99000000",
    ),
    Condition(
        "unseen, a prefix or two scores",
        '(steps.checkout.output.sha | starts_with("a")) or steps.run_a.output.score + steps.run_b.output.score < 0.5',
        '(.steps.checkout.output.sha | startswith("a")) or .steps.run_a.output.score + .steps.run_b.output.score < 0.5',
        ["steps.checkout.output.sha", "steps.run_a.output.score", "steps.run_b.output.score"],
        "starts_with(fields[1], 'a') OR fields[2]::DOUBLE + fields[3]::DOUBLE < 0.5",
    ),
]

# DuckDB's fastest form: it parses each line once for all paths, and writes the line as it came.
SQL = """
COPY (
    SELECT json FROM (SELECT json, json_extract_string(json, {paths}) AS fields FROM read_ndjson_objects($source))
    WHERE {condition}
) TO $output (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')
"""

# Writes the matching records to the given file.
Contender = Callable[[Path], None]


def run(words: list[str]) -> Iterator[Row]:
    source = data.history()
    flowexpr = tools.flowexpr()
    for condition, threads in product(CONDITIONS, [1, 2]):
        name = f"{condition.name}, {threads} thread{'s' * (threads > 1)}"
        command: list[str | Path] = [flowexpr, "filter", f"--threads={threads}", condition.flow, source]
        if selected(words, TIME_TABLE, name):
            times = race({"flowexpr": partial(run_command, command), **peers(condition, source, threads)})
            yield Comparison(TIME_TABLE, name, ours=times.pop("flowexpr"), peers=times, target=4, unit="ms")
        if selected(words, MEMORY_TABLE, name):
            peak = tools.output_of(sys.executable, "-I", "-S", tools.BENCH / "driver/peak_memory.py", *command)
            yield Budget(MEMORY_TABLE, name, int(peak) / 1e6, limit=100, unit="MB")


def peers(condition: Condition, source: Path, threads: int) -> dict[str, Contender]:
    # DuckDB runs in this process on an open connection, so it alone does not pay for starting.
    connection = duckdb.connect(config={"threads": threads})
    query = SQL.format(paths=[f"$.{path}" for path in condition.paths], condition=condition.sql)

    def copy(output: Path) -> None:
        connection.execute(query, {"source": str(source), "output": str(output)})

    contenders: dict[str, Contender] = {f"DuckDB {duckdb.__version__}": copy}
    if threads == 1:
        jq = tools.jq()
        command: list[str | Path] = [jq, "-c", f"select({condition.jq})", source]
        contenders[tools.output_of(jq, "--version").strip()] = partial(run_command, command)
    return contenders


def run_command(command: list[str | Path], output: Path) -> None:
    with output.open("wb") as file:
        subprocess.run(command, check=True, stdout=file)


def race(contenders: dict[str, Contender]) -> dict[str, float]:
    """Each contender's best time in milliseconds. Every run must write the same records in the same order."""
    output = tools.WORK / "matches.jsonl"
    times: dict[str, list[float]] = {name: [] for name in contenders}
    expected: list[object] = []
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            output.unlink(missing_ok=True)
            start = time.perf_counter()
            contender(output)
            times[name].append((time.perf_counter() - start) * 1000)
            # Parsed, because jq may respell a number.
            records = [json.loads(line) for line in output.read_bytes().splitlines()]
            expected = expected or records
            if not records:
                sys.exit(f"bench/run: {name} found no records")
            if records != expected:
                sys.exit(f"bench/run: the records in {output}, from {name}, differ from those of the first run")
    return {name: min(runs) for name, runs in times.items()}
