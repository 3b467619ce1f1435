"""What `pyconveyor`'s operations give on objects that are not plain: what Python gives, or a refusal.

An operation is handed to Python only where the methods behind it are the standard library's. So a subclass counts as
its base unless it overrides them, and no method of the host's own classes is called.
"""

import enum
import inspect
import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import PurePath
from typing import Any, Literal, TypeAlias
from uuid import UUID

from ._fields import Layout, class_of, extras_of, is_subclass, layout_of
from ._objects import Unreadable, elements_of, shape_of, stand_in

# `plain` says that the object counts as `plain_of` it, and `field` that the attribute is a field to be read.
Verdict: TypeAlias = Literal["value", "text", "plain", "field", "fails", "refused", "overflows"]
Answer: TypeAlias = tuple[Verdict, object]

_PLAIN: Answer = ("plain", None)
_FIELD: Answer = ("field", None)
_FAILS: Answer = ("fails", None)
_REFUSED: Answer = ("refused", None)

_STANDARD = (PurePath, date, time, timedelta, UUID, Decimal)
_BASES = (str, int, float, list, tuple)
_TRUSTED = frozenset({object, *_STANDARD, datetime, *_BASES, bool, type(None), dict, set, frozenset, bytes})
_EQUALITY = ("__eq__", "__ne__")
_ORDER = ("__lt__", "__le__", "__gt__", "__ge__", *_EQUALITY)


@lru_cache(maxsize=4096)
def _owner(cls: type, name: str) -> type | None:
    """The class from which `cls` has the attribute `name`."""
    return next((base for base in cls.__mro__ if name in vars(base)), None)


def _is_standard(thing: object, *methods: str) -> bool:
    """Whether each of `methods` is the standard library's, or absent."""
    return all(_has_standard(class_of(thing), method) for method in methods)


@lru_cache(maxsize=4096)
def _has_standard(cls: type, method: str) -> bool:
    owner = _owner(cls, method)
    if owner is None or owner in _TRUSTED:
        return True
    # An enum is given copies of its bases' methods as its own.
    found = vars(owner)[method]
    return getattr(found, "__module__", None) == "enum" or getattr(found, "__objclass__", None) in _TRUSTED


def _has(thing: object, *methods: str) -> bool:
    return any(_owner(class_of(thing), method) for method in methods)


def _as_base(thing: object, *methods: str) -> Answer:
    has_base = isinstance(thing, _BASES) and type(thing) not in _BASES
    return _PLAIN if has_base and _is_standard(thing, *methods) else _REFUSED


def plain_of(thing: Any) -> object:
    """The plain value of an instance of a subclass of `str`, `int`, `float`, `list` or `tuple`, and otherwise `None`."""
    if type(thing) in _BASES:
        return None
    for base, convert in _CONVERSIONS:
        if isinstance(thing, base):
            return convert(thing)
    return None


_CONVERSIONS: list[tuple[type, Any]] = [
    (str, str.__str__),
    (int, int.__int__),
    (float, float.__float__),
    (list, list.copy),
    (tuple, lambda items: tuple(tuple.__iter__(items))),
]


def fields_of(thing: object) -> Layout | None:
    """The layout of a record or a named tuple."""
    return _layout(class_of(thing))


@lru_cache(maxsize=1024)
def _layout(cls: type) -> Layout | None:
    if issubclass(cls, tuple) and isinstance(names := getattr(cls, "_fields", None), tuple):
        return Layout(dict.fromkeys(names), {}, {}, {})
    return None if issubclass(cls, enum.Enum) else layout_of(cls)  # type: ignore[arg-type]


def snapshot_of(thing: object) -> object:
    """What a copy operates on, which later changes to `thing` leave alone."""
    is_standard_set = isinstance(thing, set) and _is_standard(thing, "__bool__", "__len__", "__contains__", *_EQUALITY)
    return frozenset(set.copy(thing)) if is_standard_set else thing  # type: ignore[arg-type]


def shown_of(thing: Any) -> object:
    """What stands in reports for an object that has neither fields nor a plain value."""
    if isinstance(thing, enum.Enum) and isinstance(thing._value_, str | int):
        return shown_of(thing._value_)
    if isinstance(thing, date | time):
        return thing.isoformat()
    if isinstance(thing, _STANDARD):
        return str(thing).encode(errors="replace").decode()
    if isinstance(thing, set | frozenset):
        return [shown_of(element) for element in elements_of(thing)]
    if shape_of(class_of(thing)) == "converted" and not isinstance(number := stand_in(thing), Unreadable):
        return shown_of(number)
    if type(thing) is str:
        return thing.encode(errors="replace").decode()
    is_number = (type(thing) is int and not _is_huge(thing)) or (type(thing) is float and math.isfinite(thing))
    return thing if is_number or thing is None or type(thing) is bool else f"<{type(thing).__name__}>"


def operate(operation: str, thing: object, operand: object) -> Answer:
    """`operand` is the other value, or the name of an attribute. An empty list or dict stands for any list or map."""
    if operation != "truth" and (_is_huge(thing) or _is_huge(operand)):
        return "overflows", None
    try:
        return _OPERATIONS[operation](thing, operand)
    except (TypeError, ArithmeticError):
        return _FAILS


def _is_huge(thing: object) -> bool:
    return type(thing) is int and not -(2**63) <= thing < 2**64


def _truth(thing: object, _: object) -> Answer:
    deciding = "__bool__" if _has(thing, "__bool__") else "__len__"
    if isinstance(thing, list) and _is_standard(thing, deciding):
        return _PLAIN
    return ("value", bool(thing)) if _is_standard(thing, deciding) else _REFUSED


def _written(thing: object, write: Any, *methods: str) -> Answer:
    if write is repr and isinstance(thing, enum.Enum) and not isinstance(thing._value_, str | int | float | None):
        # This text would hold that of the member's value, which is the host's to write.
        return _REFUSED
    if isinstance(thing, (*_STANDARD, enum.Enum, float, int)) and _is_standard(thing, *methods):
        return "text", write(thing)
    return _as_base(thing, *methods) if isinstance(thing, str | list | tuple) else _REFUSED


def _text(thing: object, _: object) -> Answer:
    # Several classes make their text of what another method gives.
    helpers = ("isoformat",) if isinstance(thing, date | time) else ()
    if _owner(class_of(thing), "__str__") is object:
        helpers = ("__repr__",)
    return _written(thing, str, "__str__", *helpers)


def _length(thing: Any, _: object) -> Answer:
    if not _has(thing, "__len__"):
        return _FAILS
    if isinstance(thing, set | frozenset | bytes) and _is_standard(thing, "__len__"):
        return "value", len(thing)
    return _as_base(thing, "__len__")


def _equals_only_its_own_kind(thing: object) -> bool:
    """Whether it is a record with the `__eq__` that pydantic or `dataclasses` gives it."""
    owner = _owner(class_of(thing), "__eq__")
    if owner is None or not _is_standard(thing, "__ne__") or layout_of(class_of(thing)) is None:
        return False
    if owner.__module__ in ("pydantic.main", "pydantic.root_model"):
        return hasattr(owner, "model_fields")
    code = getattr(vars(owner)["__eq__"], "__code__", None)
    is_generated = code is not None and getattr(code, "co_qualname", "__create_fn__").startswith("__create_fn__")
    return is_generated and code is not None and code.co_filename == "<string>"


def _equal(left: object, right: object) -> Answer:
    if _as_base(left, *_EQUALITY) is _PLAIN:
        return _PLAIN
    owner = _owner(class_of(left), "__eq__")
    if right is None and owner and owner.__module__ in ("builtins", "collections", "types"):
        return ("value", False) if _owner(class_of(left), "__ne__") in (owner, object) else _REFUSED
    # Python's answer for a `datetime` and a subclass of `date` depends on which of them it asks first.
    days = [side for side in (left, right) if isinstance(side, date)]
    if any(isinstance(day, datetime) for day in days) and any(
        type(day) is not date and not isinstance(day, datetime) for day in days
    ):
        return _REFUSED
    is_known = [_is_standard(side, *_EQUALITY) for side in (left, right)]
    if not all(is_known):
        has_record = _equals_only_its_own_kind(right if is_known[0] else left)
        return ("value", False) if any(is_known) and has_record else _REFUSED
    # These would take time in proportion to their size.
    if any(isinstance(left, large) and isinstance(right, large) for large in (set | frozenset, bytes, str)):
        return _REFUSED
    # In a list Python takes a NaN to equal itself, and elsewhere it does not.
    return ("value", left == right) if left is not right or left == right else _REFUSED


def _order(left: Any, right: Any) -> Answer:
    if _as_base(left, *_ORDER) is _PLAIN:
        return _PLAIN
    if not (_is_standard(left, *_ORDER) and _is_standard(right, *_ORDER)) or isinstance(
        left, set | frozenset | bytes | str
    ):
        return _REFUSED
    if left < right or left > right:
        return "value", -1 if left < right else 1
    return ("value", 0) if left <= right else _REFUSED


def _contains(thing: Any, item: object) -> Answer:
    is_scalar = type(item) in (str, int, float, bool, type(None)) or isinstance(item, (*_STANDARD, enum.Enum))
    if not is_scalar or not _is_standard(item, "__hash__", *_EQUALITY):
        return _as_base(thing, "__contains__")
    if isinstance(thing, set | frozenset) and _is_standard(thing, "__contains__"):
        return "value", item in thing
    iterator = _owner(class_of(thing), "__iter__")
    if iterator and iterator.__module__ == "pydantic.main" and not _has(thing, "__contains__"):
        # A model yields pairs.
        return "value", False
    return _as_base(thing, "__contains__")


def _attribute(thing: object, name: str) -> Answer:
    cls = class_of(thing)
    if name.startswith("_") or not _is_standard(thing, "__getattribute__"):
        return _REFUSED
    layout = fields_of(thing)
    if layout and (name in layout.fields or name in layout.computed):
        return _FIELD
    if inspect.getattr_static(thing, name, _FAILS) is not _FAILS:
        return _REFUSED
    fallback = _owner(cls, "__getattr__")
    if fallback and not (fallback.__module__ == "pydantic.main" and is_subclass(cls, "pydantic.main", "BaseModel")):
        return _REFUSED
    return _FIELD if layout and name in extras_of(thing) else _FAILS


def _item(thing: object, _: object) -> Answer:
    return _as_base(thing, "__getitem__") if _has(thing, "__getitem__") or isinstance(thing, type) else _FAILS


def _key(thing: object, _: object) -> Answer:
    return _REFUSED if isinstance(thing, list | tuple) else _as_base(thing, "__hash__", "__index__", *_EQUALITY)


_OPERATIONS: dict[str, Callable[[Any, Any], Answer]] = {
    "truth": _truth,
    "text": _text,
    "repr": lambda thing, _: _written(thing, repr, "__repr__"),
    "length": _length,
    "equal": _equal,
    "order": _order,
    "contains": _contains,
    "attribute": _attribute,
    "item": _item,
    "key": _key,
}
