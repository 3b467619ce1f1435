"""The time and memory that a unit of fuel buys, on the worst input of every function and operator."""

from collections.abc import Iterator

from .. import report, tools
from ..report import Row


def run(words: list[str]) -> Iterator[Row]:
    program = tools.build(tools.BENCH / "fuel", "fuel")
    return map(report.parse, tools.output_of(program, *words).splitlines())
