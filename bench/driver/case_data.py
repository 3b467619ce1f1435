"""The roots that the cases in `cases/` may read."""

import base64
import json
from collections.abc import Callable
from random import Random
from typing import Any

from .data import SEED, Object

SYLLABLES = ["a", "ba", "ce", "dee", "fo", "gu", "hi", "ka", "lo", "mer", "no", "pa", "ri", "sta", "tu", "ver"]


def word(random: Random) -> str:
    return "".join(random.choices(SYLLABLES, k=random.randint(1, 5)))


def sentence(random: Random, words: int) -> str:
    return " ".join(word(random) for _ in range(words)).capitalize()


def fraction(random: Random) -> float:
    """Four digits after the point, so that no engine's way with halves matters."""
    return float(f"{random.choice('+-')}{random.randint(1, 999)}.{random.randrange(1000):03}{random.randint(1, 9)}")


def of_a_run() -> Object:
    """What a support desk's workflow might know."""
    random = Random(SEED)
    customer = {"name": "Grace", "email": "grace.h@example.org", "tier": "team", "country": "DE", "seats": 120}
    ticket = {"id": 90412, "title": "Refund for a double charge ", "body": sentence(random, 60), "priority": "high"}
    ticket |= {"tags": ["web", "eu", "billing"], "votes": 14, "created": "2027-02-11T08:15:00Z", "customer": customer}
    lines = [
        {
            "sku": f"SKU-{random.randrange(10_000):04}",
            "qty": random.randint(1, 9),
            "price": random.randint(4, 400) / 4,
            "category": random.choice(["books", "tools", "garden", "toys"]),
            "in_stock": True,
        }
        for _ in range(8)
    ]
    hits = [
        {"id": at, "title": sentence(random, 4), "score": (95 - 3 * at) / 100, "source": random.choice(["docs", "web"])}
        for at in range(20)
    ]
    results = [{"name": f"test_{word(random)}", "ok": at % 7 > 0, "ms": at * 37 % 101} for at in range(32)]
    outputs = {
        "fetch": {"code": 503, "ms": 1840, "headers": {"content-type": "text/html", "retry-after": "30"}},
        "classify": {"label": "Billing", "confidence": 0.875, "others": ["sales", "abuse"]},
        "search": {"hits": hits},
        "test": {"results": results},
    }
    files = [f"src/{word(random)}/{word(random)}.rs" for _ in range(11)] + ["db/0042.sql"]
    settings = {"now": "2027-02-11T14:00:00Z", "penalty": 0.125, "delay_ms": 750, "threshold": 0.55, "os": "linux"}
    return {
        "ticket": ticket,
        "order": {"id": "A-1009", "currency": "EUR", "lines": lines, "shipping": {"country": "DE", "cost": 4.5}},
        "steps": {name: {"status": "completed", "attempt": 2, "output": output} for name, output in outputs.items()},
        "git": {"ref": "refs/tags/v2.4.0", "sha": random.randbytes(20).hex(), "message": "Release", "files": files},
        "input": settings | {"model": "small-8b", "page_size": 25, "rates": {"USD": 1.0, "GBP": 1.25, "EUR": 1.125}},
        "ctx": {"document": sentence(random, 30), "draft": None, "language": "de", "pages": [1, 2, 3, 4]},
    }


def of_size(size: int) -> Object:
    """Lists and maps of `size` elements, and texts of about `size` bytes."""
    random = Random(SEED)

    def each(make: Callable[[int], Any]) -> list[Any]:
        return [make(at) for at in range(size)]

    def between(low: int, high: int) -> str:
        return f"{random.randint(low, high):02}"

    text = f" {sentence(random, size)[: size - 5]} <> "
    ints = each(lambda _: random.randrange(1_000_000))
    rows = each(lambda at: {"id": size - 1 - at, "kind": random.choice("abcd"), "score": fraction(random)})
    table = {f"k{at:06}": value for at, value in enumerate(ints)}
    document = json.dumps(rows)
    return {
        "text": text,
        "encoded": base64.b64encode(text.encode()).decode(),
        "document": document,
        "ints": ints,
        "floats": each(lambda _: fraction(random)),
        "words": each(lambda _: word(random)),
        "rows": rows,
        "twins": json.loads(document),
        "lists": [ints[at : at + 4] for at in range(0, size, 4)],
        "table": table,
        "pairs": [{"key": key, "value": value} for key, value in table.items()],
        "numerals": list(map(str, ints)),
        "decimals": each(lambda _: str(fraction(random))),
        "flags": each(lambda _: random.choice(["true", "false"])),
        "versions": each(lambda _: ".".join(str(random.randrange(12)) for _ in range(3))),
        "spans": each(lambda _: f"{random.randint(1, 59)}m"),
        "dates": each(lambda _: f"{between(1, 28)}/{between(1, 12)}/20{between(20, 30)}"),
        "stamps": each(lambda _: f"20{between(20, 30)}-{between(1, 12)}-{between(1, 28)}T{between(0, 23)}:30:00Z"),
        "input": {"text": text, "day": "2027-02-11"},
        "item": rows,
        "ctx": {"table": table},
    }
