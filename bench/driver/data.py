"""The workloads' data. It is drawn from one seeded sequence, so the order of the draws is part of its definition."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from .tools import WORK

FOLDER = WORK / "data"
SEED = 1
HISTORY_BYTES = 300_000_000

Object = dict[str, object]


def write_contexts() -> None:
    """Write the contexts that do not rotate."""
    for name, context in contexts(Random(SEED)).items():
        save(FOLDER / name, [compact(context)])


def history() -> Path:
    """A JSON Lines file of runs, written unless it is newer than this module."""
    path = FOLDER / "history.jsonl"
    if not path.exists() or path.stat().st_mtime < Path(__file__).stat().st_mtime:
        print(f"Writing {path}", file=sys.stderr)
        random = Random(SEED)
        contexts(random)  # The history continues the sequence.
        save(path, history_lines(random))
    return path


def contexts(random: Random) -> dict[str, Object]:
    steps = benchmark_steps(random, 112.5, 98.25)
    items = [item(random, index) for index in range(1000)]
    fetches = {f"fetch_{index}": fetch_step(random) for index in range(8)}
    return {
        "booking.json": {"origin": "MOW", "country": "RU", "adults": 1, "value": 100},
        "run.json": workflow_run(0, steps, "vulkan"),
        "items.json": {"items": items},
        "large-run.json": workflow_run(0, fetches | steps, "vulkan"),
    }


def history_lines(random: Random) -> Iterator[str]:
    written = index = 0
    while written < HISTORY_BYTES:
        speeds = [round(random.uniform(80, 120), 2) for _ in range(2)]
        backend = random.choice(["vulkan", "cuda", "rocm", "cpu"])
        line = compact(workflow_run(index, benchmark_steps(random, *speeds), backend)) + "\n"
        yield line
        written += len(line)
        index += 1


def workflow_run(index: int, steps: Object, backend: str) -> Object:
    return {
        "run": {
            "id": f"run-{index:08}",
            "workflow": "bench-compare",
            "attempt": 1,
            "labels": ["nightly", "gpu", "perf"],
        },
        "steps": steps,
        "input": {
            "id": 48213 + index,
            "user": "ada.lovelace",
            "tier": "gold",
            "threshold": 0.85,
            "gpu": "rx7900xtx",
            "backend": backend,
        },
    }


def benchmark_steps(random: Random, tps_a: float, tps_b: float) -> Object:
    """Check out, build, and run a language model twice."""
    sha = random.getrandbits(160).to_bytes(20).hex()
    size = random.randint(1_000_000, 100_000_000)
    return {
        "checkout": step({"sha": sha, "branch": "main"}),
        "build": step({"artifact": "s3://artifacts/llama/build.tar.gz", "size": size, "cached": False}),
        "run_a": model_step(random, tps_a),
        "run_b": model_step(random, tps_b),
    }


def model_step(random: Random, tps: float) -> Object:
    load, prompt, evaluation = (round(random.uniform(10, 9000), 1) for _ in range(3))
    second = random.randrange(60)
    output: Object = {
        "model": "llama-3.1-8b-q4_k_m",
        "text": "The quick brown fox jumps over the lazy dog near the river bank at dawn.",
        "tokens": random.randint(100, 999),
        "score": score(random),
        "timings": {"load_ms": load, "prompt_ms": prompt, "eval_ms": evaluation, "tps": tps},
    }
    return step(output, started_at=f"2026-03-01T12:00:{second:02}Z")


def step(output: Object, **details: str) -> Object:
    return {"status": "succeeded", "attempt": 1, **details, "output": output}


def fetch_step(random: Random) -> Object:
    """About 128 KB of rows that no expression reads."""
    return {"status": "succeeded", "output": {"rows": [fetched_row(random, index) for index in range(1350)]}}


def fetched_row(random: Random, index: int) -> Object:
    title = f"Row {index} of the fetched result set"
    return {"id": index, "title": title, "score": score(random), "tags": ["a", "b"], "ok": True}


def item(random: Random, index: int) -> Object:
    return {
        "id": index,
        "name": f"item-{index}",
        "score": score(random),
        "amount": random.randint(1, 1000),
        "active": random.random() < 0.5,
    }


def score(random: Random) -> float:
    return round(random.random(), 3)


def compact(value: Object) -> str:
    return json.dumps(value, separators=(",", ":"))


def save(path: Path, parts: Iterable[str]) -> None:
    """Write under another name first, so that an interrupted run leaves no short file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(parts)
    partial.replace(path)
