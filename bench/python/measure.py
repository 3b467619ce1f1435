"""Print the rows of the suite `python` as JSON Lines. Takes the folder of the data, and the words that pick rows."""

import json
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from timeit import Timer
from typing import Any

import flowexpr
from engines import PEERS, Way, ours
from pyconveyor import expr
from timing import nanoseconds
from workloads import WORKLOADS, Workload

Row = dict[str, Any]
FOLDER = Path(sys.argv[1])


def load(name: str) -> Any:
    return json.loads((FOLDER / name).read_bytes())


def timer(way: Way, context: Any, answer: object, compiles: bool = False) -> Timer:
    """A timer for `way`, once it has given the right answer."""
    names = way.names | {"context": context}
    names["program"] = eval(way.compile, names)
    if (got := eval(way.evaluate, names)) != answer:
        sys.exit(f"bench/run: `{way.evaluate}` gave {got!r}, not {answer!r}")
    return Timer(f"program = {way.compile}; {way.evaluate}" if compiles else way.evaluate, globals=names)


def beside_peers(work: Workload) -> Row:
    context = load(work.context)
    mode: flowexpr.Mode = "condition" if work.answer is True else "text" if isinstance(work.answer, str) else "expr"
    sources = {"logic": work.json_logic, "zen": work.zen, "jinja": work.jinja, "python": work.python, "cel": work.cel}
    ways = [("ours", ours(work.flow, "flow", mode))]
    ways += [(name, engine(sources[language], mode, context)) for name, language, engine in PEERS]
    if not work.compiles:
        ways.append(("lambda", Way("function", "program(context)", {"function": work.function})))
    times = nanoseconds([(name, timer(way, context, work.answer, work.compiles)) for name, way in ways])
    references = {} if work.compiles else {"lambda": times.pop("lambda")}
    return {"ours": times.pop("ours"), "peers": times, "references": references, "target": work.target}


def beside_pyconveyor(source: str, mode: flowexpr.Mode, answer: object) -> Row:
    run = load("run.json")
    steps = {name: step["output"] for name, step in run["steps"].items()}
    proxies = {"ctx": expr._NullSafeProxy(run["input"]), "steps": expr._StepsProxy(steps)}
    function = expr.resolve_value if mode == "template" else expr.evaluate_expression
    theirs = Way("function", "program(source, context)", {"function": function, "source": source})
    compiled = Way("compiled", "program.eval(context)", {"compiled": flowexpr.compile(source, "pyconveyor", mode)})
    context = {"ctx": run["input"], "steps": steps}
    times = nanoseconds([("ours", timer(compiled, context, answer)), ("pyconveyor", timer(theirs, proxies, answer))])
    return {"ours": times.pop("ours"), "peers": times, "target": 50}


def memory_growth() -> Row:
    """The growth of the peak over ten million evaluations, of which a fifth fail, after a warm-up."""
    context = load("run.json") | {"file": FOLDER}
    functions = {"my.invert": lambda number: 1 / number}
    good = ["input.id > 3", "[input, file, input.user | upper]", "run.labels | join(', ')", "input.id | my.invert"]
    bad = ["input.usr", "file + 1", "0 | my.invert", "input.id / 0"]
    programs = [flowexpr.compile(source, functions=functions) for source in good * 4 + bad]

    def peak_after(evaluations: int) -> float:
        for _ in range(evaluations // len(programs)):
            for program in programs:
                with suppress(flowexpr.EvaluationError):
                    program.eval(context)
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024 if sys.platform == "darwin" else 1)

    warm = peak_after(100_000)
    return {"ours": peak_after(10_000_000) - warm, "limit": 1024, "unit": "KiB"}


def rows() -> Iterator[tuple[str, str, Callable[[], Row]]]:
    # This comes first, since a peak that the peers have raised would hide a leak.
    yield "Growth of Python's memory", "ten million evaluations", memory_growth
    for name, work in WORKLOADS.items():
        yield "Python, from a dict", name, partial(beside_peers, work)
    guard = 'steps.run_a.timings.tps > steps.run_b.timings.tps and ctx.backend == "vulkan"'
    text = "Ticket {{ ctx.id }} for {{ ctx.user }} at {{ ctx.threshold }}"
    yield "The pyconveyor dialect", "guard", partial(beside_pyconveyor, guard, "condition", True)
    yield (
        "The pyconveyor dialect",
        "template",
        partial(beside_pyconveyor, text, "template", WORKLOADS["template"].answer),
    )


if __name__ == "__main__":
    for table, name, measure in rows():
        if all(word.lower() in f"{table} {name}".lower() for word in sys.argv[2:]):
            print(json.dumps({"table": table, "name": name} | measure()), flush=True)
