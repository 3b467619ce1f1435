"""Derive each target's seeds and dictionary from the conformance cases, the examples and the manual."""

import hashlib
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

FUZZ = Path(__file__).resolve().parent
ROOT = FUZZ.parent
DIALECTS = ["flow", "lemonade", "algal", "lwir", "pyconveyor", "github"]
MODES = ["expr", "condition", "template", "text"]
LONGEST_SEED = 4096
MOST_WORDS = 600
# What readers and counters stumble on, and no case need hold.
HAZARDS = [
    *["é", "😀", "\u2028", "\u0085", "\ufeff", "\u0301", "İ", "ß", "\r\n", "\t", "\\u0000", "\\ud83d", "\\ude00"],
    *["9223372036854775807", "-9223372036854775808", "18446744073709551616", "9007199254740993", "4294967296"],
    *["1e308", "5e-324", "-0.0", "9999-12-31T23:59:59.999999999-23:59", "0000-01-01T00:00:00+23:59"],
    *["/*", "*/", " not in ", "r'", "=>", "lambda x:", " for x in ", " is not ", "?.", "`${", "{%", "%}", "[1:]"],
    *["${{ insert }}", ".*", "[*]", "''", "0xffffffff", "-Infinity", "NaN", "ⱥ", "ſ", "{0:}"],
]
YAML = ["&a ", "*a", "<<: *a", "!!str ", "!!int ", ": |\n", ": >-\n", "? ", "---\n", " # flowexpr: allow "]

Seed = tuple[str, bytes]


def joined(*texts: str) -> bytes:
    return b"\xff".join(text.encode(errors="replace") for text in texts).rstrip(b"\xff")


def compact(value: object) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_cases() -> Iterator[Seed]:
    for file in sorted(ROOT.glob("crates/flowexpr-testkit/conformance/**/*.jsonl")):
        for case in map(json.loads, file.read_bytes().splitlines()):
            dialect, mode, source = case["dialect"].removesuffix("-core"), case["mode"], case["source"]
            if mode == "document":
                yield f"workflow_{dialect}", joined(source if isinstance(source, str) else compact(source))
                continue
            if mode == "run":
                scenario = {key: case[key] for key in ["inputs", "results"] if key in case}
                yield f"workflow_{dialect}", joined(source, compact(scenario))
                continue
            text = source if isinstance(source, str) and dialect != "algal" else compact(source)
            context, types, returns = (compact(case.get(key)) for key in ["context", "types", "returns"])
            yield f"source_{dialect}", joined(str(MODES.index(mode)), text, context, types, returns)
            if dialect == "flow" and mode == "expr" and context:
                yield "json", joined(context, text)


def from_github_runs() -> Iterator[Seed]:
    for case in json.loads((ROOT / "crates/flowexpr-testkit/conformance/github-dry-runs.json").read_bytes()):
        scenario = compact(case["scenario"] | {"expect": case["expect"]})
        yield "workflow_github", joined(case["workflow"], scenario, *case.get("files", {}).values())
    for file in sorted(ROOT.glob("crates/flowexpr-workflow/tests/it/github_runs/*.yaml")):
        for case in file.read_text("utf-8").split("\n- ")[1:]:
            # The first block scalar is the workflow, and the others are its local files.
            workflow, *files = (block for _, block in re.findall(r": \|\n(?=( +))((?:\1.*\n)+)", case))
            for local in files or [""]:
                yield "workflow_github", joined(dedent(workflow), "", dedent(local))


def from_examples() -> Iterator[Seed]:
    for file in sorted(ROOT.glob("examples/host/**/*.yaml")):
        yield "workflow_flow", joined(file.read_text("utf-8"))
    for dialect in DIALECTS:
        files = sorted(file for file in (ROOT / "examples" / dialect).rglob("*") if file.is_file())
        scenarios = [file for file in files if ".scenario." in file.name]
        for workflow in set(files) - set(scenarios):
            for scenario in scenarios:
                yield f"workflow_{dialect}", joined(workflow.read_text("utf-8"), scenario.read_text("utf-8"))


def from_manual() -> Iterator[Seed]:
    for page in sorted(ROOT.glob("docs/**/*.md")):
        for block in re.findall(r"```(?:yaml|json)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            yield "json", joined(block)
            for dialect in [page.stem] if page.stem in DIALECTS else DIALECTS:
                yield f"workflow_{dialect}", joined(block)


def choices() -> Iterator[Seed]:
    generator = random.Random(0)
    for _ in range(1000):
        yield "evaluation", generator.randbytes(generator.randrange(8, 64))


def dictionary(target: str, seeds: set[bytes]) -> str:
    """The words and signs that most seeds have, in libFuzzer's format."""
    token = re.compile(rb"[A-Za-z_][\w.-]{1,30}|[!-/:-@\[-`{-~]{2,3}")
    counts = Counter(word for seed in sorted(seeds) for word in sorted(set(token.findall(seed))))
    hazards = HAZARDS + YAML if target.startswith("workflow") else HAZARDS
    words = [word for word, _ in counts.most_common(MOST_WORDS)] + [hazard.encode() for hazard in hazards]
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in words)


def main() -> None:
    seeds: defaultdict[str, set[bytes]] = defaultdict(set)
    for target, seed in [*from_cases(), *from_github_runs(), *from_examples(), *from_manual(), *choices()]:
        if len(seed) <= LONGEST_SEED:
            seeds[target].add(seed)
    for target, inputs in seeds.items():
        folder = FUZZ / "seeds" / target
        folder.mkdir(parents=True, exist_ok=True)
        for seed in inputs:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        folder.with_suffix(".dict").write_text(dictionary(target, inputs))


if __name__ == "__main__":
    main()
