"""Short expressions on rotating contexts, and data of odd sizes, through each interface of Rust and through Python."""

from collections.abc import Iterator

from .. import runners
from ..cases import EVERYDAY, ODD_SIZES, UNSEEN
from ..report import Row, selected

# The title of each table, its runner, and the interface that the runner is asked for.
INTERFACES = [
    ("Rust, a prepared Context", runners.rust, "prepared"),
    ("Rust, a &Value", runners.rust, "value"),
    ("Rust, JSON text", runners.rust, "text"),
    ("Rust, compile and run once", runners.rust, "once"),
    ("Rust, make a Context and run once", runners.rust, "preparing"),
    ("Python, a dict", runners.cpython, "dict"),
]


def run(words: list[str]) -> Iterator[Row]:
    for cases in [EVERYDAY, UNSEEN, ODD_SIZES]:
        for case in cases.cases():
            for title, runner, interface in INTERFACES:
                table = f"{title}: {cases.title}"
                if selected(words, table, case.name):
                    yield runners.ranking(table, case, runner(), interface=interface)
