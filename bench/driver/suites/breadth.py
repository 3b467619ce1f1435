"""The longer expressions and every function through Rust, Python, Node and the command line."""

from collections.abc import Callable, Iterator

from .. import runners, tools
from ..cases import LONGER, SIZES, functions
from ..chart import chart
from ..report import Budget, Ranking, Row, selected

# A peer that is this slow on 1,000 elements is not tried on more: some take quadratic time.
SLOWEST_NS = 3_000_000
GROWTH_TABLE = "The largest growth of the time for an element, from 1,000 to 100,000"
_, MEDIUM, LARGE = SIZES

RUNNERS = {"Rust": runners.rust, "Python": runners.cpython, "Node": runners.node, "Command line": runners.command_line}


def run(words: list[str]) -> Iterator[Row]:
    ranked: list[Ranking] = []
    for interface, start in RUNNERS.items():
        rows = {(size, row.name): row for size, row in rankings(interface, start, words)}
        ranked += rows.values()
        yield from rows.values()
        growth = {
            name: row.ours / rows[MEDIUM, name].ours
            for (size, name), row in rows.items()
            if size == LARGE and (MEDIUM, name) in rows
        }
        for name in sorted(growth, key=growth.__getitem__)[-1:]:
            yield Budget(GROWTH_TABLE, f"{interface}: {name}", growth[name] * MEDIUM / LARGE, limit=10, unit="times")
    (tools.WORK / "breadth.svg").write_text(chart(ranked), encoding="utf-8")


def rankings(
    interface: str, runner: Callable[[], runners.Runner], words: list[str]
) -> Iterator[tuple[int | None, Ranking]]:
    resting: dict[str, list[str]] = {}
    for cases in [LONGER, *map(functions, SIZES)]:
        table = f"{interface}, {cases.title}"
        for case in cases.cases():
            if not selected(words, table, case.name):
                continue
            row = runners.ranking(table, case, runner(), resting=resting.get(case.name, []))
            if cases.size == MEDIUM:
                slowest = min(SLOWEST_NS, 3 * min(row.peers.values(), default=0))
                resting[case.name] = [name for name, time in row.peers.items() if time > slowest]
            yield cases.size, row
