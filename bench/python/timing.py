"""The timer."""

import time
from timeit import Timer

ROUNDS = 200
BURST_SECONDS = 0.0005


def nanoseconds(timers: list[tuple[str, Timer]], seconds: float = 10) -> dict[str, float]:
    """The fastest of many short bursts for each name. They take turns, so that a busy spell slows all alike."""
    counts = [max(1, int(BURST_SECONDS / min(each.repeat(3, 1)))) for _, each in timers]
    best: dict[str, float] = {}
    end = time.process_time() + seconds
    for turn in range(ROUNDS):
        for (name, each), count in zip(timers, counts, strict=True):
            best[name] = min(best.get(name, float("inf")), each.timeit(count) / count * 1e9)
        if turn >= 2 and time.process_time() > end:
            break
    return best
