"""The work that is timed: a context, the same expression in each engine's language, and the right answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Workload:
    context: str
    answer: bool | int | str
    target: float
    flow: str
    json_logic: dict[str, Any]
    zen: str
    jinja: str
    python: str
    cel: str
    function: Callable[[Any], object]
    compiles: bool = False
    """Whether compiling is timed too."""


def var(path: str) -> dict[str, str]:
    return {"var": path}


FLAT = '(origin == "MOW" or country == "RU") and (value >= 100 or adults == 1)'
NESTED = 'steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 and input.backend == "vulkan"'
TEXT = "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}"

NESTED_GUARD = Workload(
    "run.json",
    True,
    target=8,
    flow=NESTED,
    json_logic={
        "and": [
            {">": [{"/": [var("steps.run_a.output.timings.tps"), var("steps.run_b.output.timings.tps")]}, 1.05]},
            {"===": [var("input.backend"), "vulkan"]},
        ]
    },
    zen=NESTED,
    jinja=NESTED,
    python=NESTED,
    cel=NESTED.replace(" and ", " && "),
    function=lambda c: (
        c["steps"]["run_a"]["output"]["timings"]["tps"] / c["steps"]["run_b"]["output"]["timings"]["tps"] > 1.05
        and c["input"]["backend"] == "vulkan"
    ),
)

WORKLOADS = {
    "flat guard": Workload(
        "booking.json",
        True,
        target=3,
        flow=FLAT,
        json_logic={
            "and": [
                {"or": [{"===": [var("origin"), "MOW"]}, {"===": [var("country"), "RU"]}]},
                {"or": [{">=": [var("value"), 100]}, {"===": [var("adults"), 1]}]},
            ]
        },
        zen=FLAT,
        jinja=FLAT,
        python=FLAT,
        cel=FLAT.replace(" and ", " && ").replace(" or ", " || "),
        function=lambda c: (c["origin"] == "MOW" or c["country"] == "RU") and (c["value"] >= 100 or c["adults"] == 1),
    ),
    "nested guard": NESTED_GUARD,
    "template": Workload(
        "run.json",
        "Ticket 48213 for ada.lovelace at 0.85",
        target=8,
        flow=TEXT,
        json_logic={"cat": ["Ticket ", var("input.id"), " for ", var("input.user"), " at ", var("input.threshold")]},
        zen="`Ticket ${input.id} for ${input.user} at ${input.threshold}`",
        jinja=TEXT,
        python='f"Ticket {input.id} for {input.user} at {input.threshold}"',
        cel='"Ticket " + string(input.id) + " for " + input.user + " at " + string(input.threshold)',
        function=lambda c: f"Ticket {c['input']['id']} for {c['input']['user']} at {c['input']['threshold']}",
    ),
    "1,000 objects": Workload(
        "items.json",
        265_376,
        target=3,
        flow="items | where(it.score > 0.5) | map(it.amount) | sum",
        json_logic={
            "reduce": [
                {"filter": [var("items"), {">": [var("score"), 0.5]}]},
                {"+": [var("accumulator"), var("current.amount")]},
                0,
            ]
        },
        zen="sum(map(items, #.score > 0.5 ? #.amount : 0))",
        jinja="items | selectattr('score', 'gt', 0.5) | map(attribute='amount') | sum",
        python="sum([it['amount'] for it in items if it['score'] > 0.5])",
        cel="sum(items.map(it, it.score > 0.5, it.amount))",
        function=lambda c: sum([it["amount"] for it in c["items"] if it["score"] > 0.5]),
    ),
    "1 MB context": replace(NESTED_GUARD, context="large-run.json"),
    "compile and run": replace(NESTED_GUARD, target=3, compiles=True),
}
