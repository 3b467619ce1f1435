"""Measurements, and their layout as Markdown tables."""

import json
import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Race:
    """Times for the same work."""

    table: str
    name: str
    ours: float
    peers: dict[str, float]

    @property
    def ratio(self) -> float:
        return min(self.peers.values(), default=math.inf) / self.ours


@dataclass(frozen=True)
class Comparison(Race):
    """flowexpr should be `target` times as fast as the best peer; references are only shown."""

    target: float | None
    references: dict[str, float] = field(default_factory=dict)
    unit: str = "ns"

    def figures(self) -> dict[str, float]:
        return {"flowexpr": self.ours, **self.peers, **self.references}

    def verdict(self) -> dict[str, str]:
        ratio = f"{number(self.ratio)}×"
        if self.target is None:
            return {"ratio": ratio, "target": "", "met": ""}
        return {"ratio": ratio, "target": f"{self.target:g}×", "met": yes_or_no(self.ratio >= self.target)}


@dataclass(frozen=True)
class Budget:
    """A figure that should stay under a fixed limit."""

    table: str
    name: str
    ours: float
    limit: float | None
    unit: str

    def figures(self) -> dict[str, float]:
        return {"flowexpr": self.ours}

    def verdict(self) -> dict[str, str]:
        if self.limit is None:
            return {"target": "", "met": ""}
        return {"target": f"under {self.limit:g}", "met": yes_or_no(self.ours < self.limit)}


@dataclass(frozen=True)
class Ranking(Race):
    """One of many times, shown beside the best peer's alone. Its table is in the order of the ratios."""

    unit: str = "ns"

    def figures(self) -> dict[str, float]:
        return {"flowexpr": self.ours} | ({"best peer": min(self.peers.values())} if self.peers else {})

    def verdict(self) -> dict[str, str]:
        if not self.peers:
            return {"which": "", "ratio": ""}
        return {"which": min(self.peers, key=self.peers.__getitem__), "ratio": f"{number(self.ratio)}×"}


Row = Comparison | Budget | Ranking


def parse(line: str) -> Row:
    """A row that another program has printed as JSON."""
    row = json.loads(line)
    return Comparison(**row) if "peers" in row else Budget(**row)


def selected(words: list[str], table: str, name: str) -> bool:
    """Whether the words on the command line pick this row."""
    return all(word.lower() in f"{table} {name}".lower() for word in words)


def tables(rows: Iterable[Row]) -> str:
    by_title: dict[str, list[Row]] = {}
    for row in rows:
        by_title.setdefault(f"{row.table} ({row.unit})", []).append(row)
    return "\n".join(table(title, ranked(members)) + summary(members) for title, members in by_title.items())


def ranked(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.ratio if isinstance(row, Ranking) else 0)


def summary(rows: list[Row]) -> str:
    ratios = [row.ratio for row in rows if isinstance(row, Ranking) and row.peers]
    if not ratios:
        return ""
    losses = sum(ratio < 1 for ratio in ratios)
    mean, median = number(statistics.geometric_mean(ratios)), number(statistics.median(ratios))
    return f"\nGeometric mean {mean}×, median {median}×; slower in {losses} of {len(ratios)}.\n"


def table(title: str, rows: list[Row]) -> str:
    engines = list(dict.fromkeys(engine for row in rows for engine in row.figures()))
    lines = [[title, *engines, *rows[0].verdict()]]
    for row in rows:
        figures = {engine: number(figure) for engine, figure in row.figures().items()}
        lines.append([row.name, *(figures.get(engine, "") for engine in engines), *row.verdict().values()])

    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    padded = ([name.ljust(first), *map(str.rjust, cells, others)] for name, *cells in lines)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in padded)


def number(value: float) -> str:
    decimals = 2 if value < 10 else 1 if value < 100 else 0
    return f"{value:,.{decimals}f}"


def yes_or_no(met: bool) -> str:
    return "yes" if met else "NO"
