"""What the native reader asks about classes other than the plain built-in ones.

Times go through the methods of `datetime` and `timedelta` themselves, so that no subclass's code is reached.
"""

import dataclasses
import sys
from collections import UserString
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from enum import Enum
from functools import lru_cache
from typing import Any, SupportsIndex

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
_MINUTE = timedelta(minutes=1)

_SHAPES: list[tuple[type | tuple[type, ...], str]] = [
    (Enum, "enum"),
    (str, "str"),
    (int, "int"),
    (float, "float"),
    (datetime, "datetime"),
    (timedelta, "timedelta"),
    # These are sequences, but nobody means them as lists.
    ((bytes, bytearray, memoryview, UserString), "opaque"),
    (Mapping, "mapping"),
    (Sequence, "sequence"),
]


@lru_cache(maxsize=1024)
def shape_of(cls: type) -> str | dict[str, None]:
    """How instances of `cls` are read: the name of a shape, or the declared fields of a record."""
    for bases, shape in _SHAPES:
        if issubclass(cls, bases):
            return shape
    if dataclasses.is_dataclass(cls):
        return dict.fromkeys(field.name for field in dataclasses.fields(cls))
    # A model can exist only once its library has been imported.
    for name in ("pydantic.main", "pydantic.v1.main"):
        if (module := sys.modules.get(name)) and issubclass(cls, module.BaseModel):
            return dict.fromkeys(
                getattr(cls, "model_fields" if hasattr(module.BaseModel, "model_fields") else "__fields__")
            )
    return "opaque"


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
    rest = moment.nanosecond if type(moment) is NanoDatetime else 0
    return datetime.__sub__(moment, _EPOCH) // _MICROSECOND * 1000 + rest, 0 if seconds else minutes


def datetime_at(nanoseconds: int, offset_minutes: int) -> datetime:
    """The inverse of `instant_of`."""
    offset = offset_minutes * _MINUTE
    microseconds, rest = divmod(nanoseconds, 1000)
    moment = (_EPOCH + (microseconds * _MICROSECOND + offset)).replace(tzinfo=timezone(offset))
    if rest:
        moment = NanoDatetime.combine(moment, moment.timetz())
        moment.nanosecond = rest
    return moment


def milliseconds_in(span: timedelta) -> int:
    """The whole milliseconds, rounded toward zero."""
    microseconds = timedelta.__floordiv__(span, _MICROSECOND)
    return microseconds // 1000 if microseconds >= 0 else -(-microseconds // 1000)


def timedelta_of(milliseconds: int) -> timedelta:
    """The inverse of `milliseconds_in`."""
    return timedelta(milliseconds=milliseconds)
