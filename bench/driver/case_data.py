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


def of_a_run(seed: int) -> Object:
    """What a support desk's workflow might know."""
    random = Random(seed)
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


def some_of(random: Random, **members: object) -> Object:
    """Each member with an even chance, so that the contexts of a set differ in their keys and in where those lie."""
    return {key: value for key, value in members.items() if random.random() < 0.5}


def step(random: Random, **output: object) -> Object:
    status = "completed" if random.random() < 0.85 else "failed"
    return {"status": status, "attempt": random.randint(1, 2), "output": output}


def of_a_release(seed: int) -> Object:
    """About 1 KB that a release workflow might know."""
    random = Random(seed)
    login = word(random)
    event = {
        "repository": f"acme/{word(random)}",
        "branch": random.choice(["main", "main", "release/2.4", f"fix/{word(random)}"]),
        "title": sentence(random, 5),
        "draft": random.random() < 0.2,
        "author": {"login": login, "id": random.randrange(10**7)} | some_of(random, email=f"{login}@example.org"),
        "labels": random.sample(["bug", "hotfix", "backend", "needs-review", "ui"], 3),
        "files": [f"{random.choice(['src', 'src', 'docs'])}/{word(random)}/{word(random)}.md" for _ in range(3)],
    }
    inputs = {"environment": random.choice(["dev", "staging", "production"]), "replicas": random.randint(1, 12)}
    inputs |= some_of(random, region="us-east-2", timeout=random.randint(30, 900), dry_run=random.random() < 0.5)
    inputs |= {"contact": "release@example.org"} | some_of(random, channel="#ops")
    suites = [{"name": name, "seconds": random.randint(5, 900) / 10} for name in ["unit", "api", "browser"]]
    coverage = {"lines": random.randint(601, 999) / 1000, "branches": random.randint(401, 899) / 1000}
    failed = random.choice([0, 0, 0, 2, 11])
    steps = {
        "checkout": step(random, sha=random.randbytes(20).hex(), depth=1),
        "build": step(random, artifact=f"s3://builds/{word(random)}.tar.gz", size=random.randint(10**6, 10**8)),
        "test": step(random, passed=random.randint(90, 4000), failed=failed, coverage=coverage, suites=suites),
    }
    run = {"id": random.randbytes(8).hex(), "number": random.randrange(10**5), "attempt": random.randint(1, 3)}
    return {"run": run | {"started": "2027-02-11T08:15:00Z"}, "event": event, "inputs": inputs, "steps": steps}


def of_an_agent(seed: int) -> Object:
    """About 1 KB that the workflow of a chat agent might know."""
    random = Random(seed)
    account = {"plan": random.choice(["free", "free", "pro", "team"]), "company": word(random).title() + " Ltd"}
    user = {"id": f"u_{random.randbytes(5).hex()}"} | some_of(random, nickname=word(random), locale="de")
    text = f"{sentence(random, 8)}{random.choice(['?', '? ', ', a human please'])}"
    message = {"sequence": random.randrange(5000), "text": text}
    sampling = {"temperature": random.randint(1, 9) / 10} | some_of(random, max_tokens=random.choice([256, 4096]))
    config = {"model": random.choice(["small-8b", "medium-32b"]), "key": random.randbytes(12).hex(), "budget": 3000}
    config |= some_of(random, stream=random.random() < 0.5) | {"stop": "###", "sampling": sampling}
    config |= {"tools": random.sample(["search", "calculator", "calendar", "mail"], 3)}
    documents = [
        {"title": sentence(random, 2), "score": random.randint(21, 99) / 100, "public": random.random() < 0.7}
        for _ in range(4)
    ]
    prompt, completion = random.randint(200, 3000), random.randint(20, 900)
    usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
    finish, seconds = random.choice(["stop", "stop", "length"]), random.randint(1, 99) / 8 + 1 / 16
    intent = random.choice(["refund", "outage", "how_to"])
    steps = {
        "moderate": step(random, flagged=random.random() < 0.1),
        "route": step(random, intent=intent, confidence=random.randint(40, 99) / 100),
        "retrieve": step(random, documents=documents),
        "answer": step(random, text=sentence(random, 10), finish_reason=finish, seconds=seconds, usage=usage),
    }
    return {"request": {"user": user | {"account": account}, "message": message}, "config": config, "steps": steps}


def of_odd_sizes(seed: int) -> Object:
    """Roots that are large or irregular."""
    random = Random(seed)
    rows = [{"id": at, "score": random.randrange(1000) / 1000, "amount": random.randint(1, 1000)} for at in range(1000)]
    members = [(f"field_{at}", word(random)) for at in range(50)]
    irregular = [*random.sample(members, random.randint(3, 30)), ("score", random.random()), ("kind", "page")]
    return {
        "items": rows,
        "irregular": dict(random.sample(irregular, len(irregular))),
        "rates": {f"k{at:05}": at for at in range(10_000)},
        "headers": {f"x-forwarded-for-the-original-{name}": word(random) for name in ["host", "user", "client"]},
        "form": dict(members),
        "document": {"title": sentence(random, 4), "text": sentence(random, 16_000)},
        "fetched": {"code": 200, "rows": [{"id": at, "title": sentence(random, 12)} for at in range(10_000)]},
    }
