"""Time the cases that come on standard input. `driver/suites/breadth.py` describes the exchange."""

import json
import sys
from functools import partial
from timeit import Timer
from typing import Any

from engines import PEERS, ours
from timing import nanoseconds


def outcomes(case: dict[str, Any]) -> dict[str, Any]:
    ways = [("flowexpr", partial(ours, case["source"], case["dialect"], case["mode"]))]
    for name, language, engine in PEERS:
        if language in case and name not in case["resting"]:
            ways.append((name, partial(engine, case[language], case["mode"], case["context"])))
    timers, answers, failures = [], {}, {}
    for name, set_up in ways:
        try:
            way = set_up()
            names = way.names | {"context": case["context"]}
            names["program"] = eval(way.compile, names)
            answers[name] = eval(way.evaluate, names)
        except Exception as error:  # noqa: BLE001 - each peer has its own classes
            failures[name] = str(error)
        else:
            timers.append((name, Timer(way.evaluate, globals=names)))
    return failures | {name: [time, answers[name]] for name, time in nanoseconds(timers, seconds=0.1).items()}


def plain(value: Any) -> Any:
    """cel-expr-python wraps the elements of lists and maps."""
    return value.value() if hasattr(value, "value") else repr(value)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(outcomes(json.loads(line)), default=plain), flush=True)
