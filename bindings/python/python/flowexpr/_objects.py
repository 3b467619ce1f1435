"""What the native reader asks about classes other than the plain built-in ones.

Times go through the methods of `datetime` and `timedelta` themselves, so that no subclass's code is reached.
"""

import math
import sys
from collections import UserString, deque
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple, SupportsIndex
from uuid import UUID

from ._fields import Layout, class_of, is_subclass, layout_of

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
_MINUTE = timedelta(minutes=1)


class Unreadable(NamedTuple):
    """What an object is, where that says why it cannot be read."""

    what: str


@dataclass(frozen=True)
class Lost:
    """What a pickled `Context` keeps of an object. Stored pickles name this class."""

    description: str
    is_property: bool = False


class NamedItems(tuple[object, ...]):
    """What a pickled `Context` keeps of a named tuple. Stored pickles name this class."""

    _fields: list[str]


def named_items(items: list[object], names: list[str]) -> NamedItems:
    """A tuple whose items can also be read by `names`."""
    named = NamedItems(items)
    named._fields = names
    return named


_SHAPES: list[tuple[type | tuple[type, ...], str]] = [
    (Enum, "enum"),
    (str, "str"),
    (int, "int"),
    (float, "float"),
    (datetime, "datetime"),
    (timedelta, "timedelta"),
    ((Decimal, UUID, PurePath, date), "converted"),
    (Lost, "lost"),
    # These are sequences, but nobody means them as lists.
    ((bytes, bytearray, memoryview, UserString), "opaque"),
    (Mapping, "mapping"),
    (tuple, "tuple"),
    (deque, "deque"),
    (Sequence, "sequence"),
    (AbstractSet, "set"),
]


@lru_cache(maxsize=1024)
def shape_of(cls: type) -> str | Layout:
    """How instances of `cls` are read: the name of a shape, or the layout of a record."""
    layout = layout_of(cls)
    # A root model often defines the methods of a sequence or a mapping, but its root is what it means.
    if layout and layout.root:
        return "root"
    for bases, shape in _SHAPES:
        if issubclass(cls, bases):
            return shape
    if is_subclass(cls, "numpy", "timedelta64"):
        return "numpy time"
    if any(is_subclass(cls, "numpy", name) for name in ("bool_", "integer", "floating")):
        return "converted"
    return layout or "opaque"


def stand_in(thing: Any) -> object:
    """What is read in place of an enum member, a root model or an object whose shape is `converted`."""
    if isinstance(thing, Enum):
        return thing._value_
    if isinstance(thing, Decimal):
        return _number_in(Decimal(thing))
    if isinstance(thing, date):
        return date.isoformat(thing)
    if isinstance(thing, UUID | PurePath):
        return str(thing)
    if (layout := layout_of(class_of(thing))) and layout.root:
        return getattr(thing, layout.root)
    if is_subclass(type(thing), "numpy", "timedelta64"):
        span = thing.astype("timedelta64[us]")
        # A month has no one length, and a span without a unit has none at all.
        has_length = sys.modules["numpy"].datetime_data(thing.dtype)[0] not in ("Y", "M", "generic")
        is_exact = has_length and span.astype(thing.dtype) == thing and isinstance(span.item(), timedelta)
        return span.item() if is_exact else Unreadable("a `timedelta64` that is no whole number of milliseconds")
    if is_subclass(type(thing), "numpy", "longdouble"):
        return float(thing) if float(thing) == thing else Unreadable("a `longdouble` that no float can hold")
    return thing.item()


def by_text(mapping: Mapping[object, object]) -> dict[str, object]:
    """The entries whose keys are no strings but read as text, as a `UUID` does, each under that text."""
    keys = [key for key in mapping if isinstance(key, Enum | UUID | PurePath | date) and not isinstance(key, datetime)]
    return {text: mapping[key] for key in keys if isinstance(text := stand_in(key), str)}


def _number_in(number: Decimal) -> int | float | Unreadable:
    """An int if it is written as one. A float loses nothing if its shortest text has the same value."""
    if not number.is_finite():
        return Unreadable("a `Decimal` that is not finite")
    is_whole = -(2**63) <= number < 2**64 and number == number.to_integral_value()
    if is_whole and number.as_tuple().exponent == 0:
        return int(number)
    nearest = float(number)
    if is_whole and nearest != int(number):
        return int(number)
    if math.isfinite(nearest) and Decimal(repr(nearest)) == number:
        return nearest
    return Unreadable("a `Decimal` with more digits than a number can hold")


def replaced(hook: Callable[[Any], object], thing: object) -> object:
    """What the hook `default` gives. As for `json.dumps`, a `TypeError` says that it does not know the object."""
    try:
        return hook(thing)
    except TypeError:
        return thing


def elements_of(collection: Any) -> list[object]:
    """The elements of a deque or a set. A built-in set is sorted, since its own order differs between processes."""
    return sorted(collection, key=_rank) if isinstance(collection, set | frozenset) else list(collection)


def _rank(element: object) -> tuple[Any, ...]:
    if isinstance(element, Enum):
        return _rank(element._value_)
    if isinstance(element, Decimal) and not element.is_nan():
        return 1, element
    if isinstance(element, int | float) and not (isinstance(element, float) and math.isnan(element)):
        return 1, element
    if isinstance(element, str | UUID | PurePath):
        return 2, str(element)
    if isinstance(element, tuple):
        return 3, [_rank(part) for part in element]
    if isinstance(element, frozenset):
        return 3, sorted(_rank(part) for part in element)
    if isinstance(element, timedelta):
        return 4, element
    if isinstance(element, datetime):
        return 5, instant_of(element) or ()
    if element is None:
        return (0,)
    if (layout := layout_of(class_of(element))) is not None:
        return 6, [_rank(getattr(element, name, None)) for name in layout.fields]
    shape = shape_of(class_of(element))
    return _rank(stand_in(element)) if shape == "converted" and not isinstance(element, Decimal) else (7,)


class NanoDatetime(datetime):
    """A timestamp that is finer than a microsecond. It keeps the rest, for when it is passed to a program again."""

    nanosecond = 0

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return *super().__reduce_ex__(protocol), vars(self)


def instant_of(moment: datetime) -> tuple[int, int] | None:
    """The nanoseconds since 1970 and the offset in minutes, unless `moment` is naive."""
    offset = datetime.utcoffset(moment)
    if offset is None:
        return None
    minutes, seconds = divmod(offset, _MINUTE)
    if is_subclass(type(moment), "pandas", "Timestamp"):
        # It is finer than its base, and has more years.
        nanoseconds = _nanoseconds_in(moment)
    else:
        rest = moment.nanosecond if type(moment) is NanoDatetime else 0
        nanoseconds = datetime.__sub__(moment, _EPOCH) // _MICROSECOND * 1000 + rest
    return nanoseconds, 0 if seconds else minutes


def _nanoseconds_in(time: Any) -> int:
    """The nanoseconds in a timestamp or a span of pandas."""
    ticks = time.asm8
    unit = sys.modules["numpy"].datetime_data(ticks.dtype)[0]
    return int(ticks.view("i8")) * {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}[unit]


def datetime_at(nanoseconds: int, offset_minutes: int) -> datetime:
    """The inverse of `instant_of`."""
    offset = offset_minutes * _MINUTE
    microseconds, rest = divmod(nanoseconds, 1000)
    moment = (_EPOCH + (microseconds * _MICROSECOND + offset)).replace(tzinfo=timezone(offset))
    if rest:
        moment = NanoDatetime.combine(moment, moment.timetz())
        moment.nanosecond = rest
    return moment


def milliseconds_in(span: timedelta) -> int | None:
    """The milliseconds, if they are whole."""
    if is_subclass(type(span), "pandas", "Timedelta"):
        milliseconds, rest = divmod(_nanoseconds_in(span), 10**6)
    else:
        milliseconds, rest = divmod(timedelta.__floordiv__(span, _MICROSECOND), 1000)
    return None if rest else milliseconds


def timedelta_of(milliseconds: int) -> timedelta:
    """The inverse of `milliseconds_in`."""
    return timedelta(milliseconds=milliseconds)
