"""Time the cases that come on standard input. `driver/runners.py` describes the exchange."""

import json
import sys
from functools import partial
from timeit import Timer
from typing import Any

from engines import PEERS, ours
from timing import nanoseconds


def outcomes(case: dict[str, Any]) -> dict[str, Any]:
    contexts = list(map(json.loads, case["contexts"]))
    ways = [("flowexpr", partial(ours, case["source"], case["dialect"], case["mode"]))]
    for name, language, engine in PEERS:
        if language in case and name not in case["resting"]:
            ways.append((name, partial(engine, case[language], case["mode"], contexts[0])))
    timers, answers, failures = [], {}, {}
    for name, set_up in ways:
        try:
            way = set_up()
            names = way.names | {"contexts": contexts}
            names["program"] = eval(way.compile, names)
            answers[name] = eval(f"[{way.evaluate} for context in contexts]", names)
        except Exception as error:  # noqa: BLE001 - each peer has its own classes
            failures[name] = str(error)
        else:
            timers.append((name, Timer(f"for context in contexts: {way.evaluate}", globals=names)))
    times = nanoseconds(timers, seconds=0.1)
    return failures | {name: [time / len(contexts), answers[name]] for name, time in times.items()}


def plain(value: Any) -> Any:
    """cel-expr-python wraps the elements of lists and maps."""
    return value.value() if hasattr(value, "value") else repr(value)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(outcomes(json.loads(line)), default=plain), flush=True)
