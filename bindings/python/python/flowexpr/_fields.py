"""The fields of records: dataclasses, attrs classes and pydantic models."""

import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple


class NoField(Enum):
    """What a name that is no field reads."""

    ABSENT = "absent"
    # The object has a value under this name, which would take its own code to get or is no part of its data.
    UNREAD = "is a property or attribute"
    # Only the class's own `__getattr__` could tell whether there is a value.
    UNKNOWN = "is left to the `__getattr__`"


class Layout(NamedTuple):
    """What the class of a record declares. The native reader takes `fields` by its position."""

    # The names of the stored fields, in order.
    fields: dict[str, None]
    computed: dict[str, None]
    # Says for a field whether its value is left out of every dump.
    excluded: dict[str, Callable[[Any], object]]
    aliases: dict[str, str]
    # The field of a root model.
    root: str | None = None


class Copied:
    """What a pickled `Context` keeps of a record. Stored pickles name this class and its attributes."""

    def __init__(
        self, listed: dict[str, object], unlisted: dict[str, object], aliases: list[tuple[str, str]], serialized: object
    ) -> None:
        self.listed, self.unlisted, self.aliases, self.serialized = listed, unlisted, dict(aliases), serialized


def class_of(thing: object) -> type:
    """`type(thing)`, in a form that type checkers take as the key of a cache."""
    return type(thing)


def is_subclass(cls: type, module: str, name: str) -> bool:
    """Whether `cls` derives from a class of a library, which it can only if that has been imported."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(cls, base)


@lru_cache(maxsize=1024)
def layout_of(cls: Any) -> Layout | None:
    """The layout of `cls`, if its instances are records."""
    if cls is Copied:
        return Layout({}, {}, {}, {})
    if is_subclass(cls, "pydantic.main", "BaseModel") and hasattr(cls, "model_fields"):
        root = "root" if cls.__pydantic_root_model__ else None
        return _pydantic_layout(cls.model_fields, cls, root)
    if is_subclass(cls, "pydantic.main", "BaseModel") or is_subclass(cls, "pydantic.v1.main", "BaseModel"):
        excluded: dict[str, Any] = {
            name: _always for name, field in cls.__fields__.items() if field.field_info.exclude is True
        }
        aliases = {field.alias: name for name, field in cls.__fields__.items() if field.alias not in cls.__fields__}
        return Layout(
            dict.fromkeys(cls.__fields__), {}, excluded, aliases, "__root__" if cls.__custom_root_type__ else None
        )
    if dataclasses.is_dataclass(cls):
        declared = getattr(cls, "__pydantic_fields__", {})
        fields = {field.name: declared.get(field.name, field.default) for field in dataclasses.fields(cls)}
        return _pydantic_layout(fields, cls, None)
    if (attributes := getattr(cls, "__attrs_attrs__", None)) is not None:
        return Layout({attribute.name: None for attribute in attributes}, {}, {}, {})
    return None


def _always(_value: object) -> bool:
    return True


def _pydantic_layout(fields: Mapping[str, Any], cls: object, root: str | None) -> Layout:
    """`fields` has pydantic's description of each field that has one."""
    decorators = getattr(cls, "__pydantic_decorators__", None)
    computed = {name: found.info for name, found in decorators.computed_fields.items()} if decorators else {}
    described = {name: info for name, info in fields.items() if is_subclass(type(info), "pydantic.fields", "FieldInfo")}
    layout = Layout(dict.fromkeys(fields), dict.fromkeys(computed), {}, {}, root)
    for name, info in (described | computed).items():
        if test := _always if getattr(info, "exclude", None) else getattr(info, "exclude_if", None):
            layout.excluded[name] = test
        for alias in _aliases(info):
            if alias not in fields and alias not in computed:
                layout.aliases.setdefault(alias, name)
    return layout


def _aliases(info: object) -> Iterator[str]:
    accepted = getattr(info, "validation_alias", None)
    names = [getattr(info, "serialization_alias", None), getattr(info, "alias", None)]
    return (name for name in [*names, *getattr(accepted, "choices", [accepted])] if isinstance(name, str))


def _stored(record: object, name: str) -> Any:
    """An attribute, without asking the class's `__getattr__` or `__getattribute__`."""
    try:
        return object.__getattribute__(record, name)
    except AttributeError:
        return NoField.ABSENT


def _is_data(attribute: object) -> bool:
    return not (inspect.isfunction(attribute) or isinstance(attribute, classmethod | staticmethod))


@lru_cache(maxsize=1024)
def _class_attributes(cls: Any) -> dict[str, NoField]:
    """The public properties and attributes of `cls` that are no fields. `*` stands for what its `__getattr__` gives."""
    own = [base for base in cls.__mro__[:-1] if not base.__module__.startswith("pydantic.")]
    attributes = {name: attribute for base in reversed(own) for name, attribute in vars(base).items()}
    layout = layout_of(cls)
    fields = layout.fields | layout.computed if layout else {}
    names = [name for name, found in attributes.items() if not name.startswith("_") and _is_data(found)]
    unread = {name: NoField.UNREAD for name in names if name not in fields}
    is_dynamic = "__getattr__" in attributes or "__getattribute__" in attributes
    return unread | {"*": NoField.UNKNOWN} if is_dynamic else unread


def extras_of(record: object) -> Mapping[str, object]:
    """The fields that a model has besides those of its class."""
    if isinstance(record, Copied):
        return record.listed | record.unlisted
    if hasattr(type(record), "__pydantic_extra__"):
        extras = _stored(record, "__pydantic_extra__")
        return extras if isinstance(extras, dict) else {}
    return vars(record) if hasattr(type(record), "__custom_root_type__") else {}


class Fields:
    """The fields of one record, for the length of one evaluation. A computed field is worked out once."""

    def __init__(self, record: Any, layout: Layout) -> None:
        self._record, self._layout, self._extras = record, layout, extras_of(record)
        self._aliases = record.aliases if isinstance(record, Copied) else layout.aliases
        self._computed: dict[str, object] = {}

    def find(self, name: str, by_alias: bool = False) -> object:
        """The field `name`, or a `NoField`."""
        if name in self._layout.fields:
            return _stored(self._record, name)
        if name in self._layout.computed:
            if name not in self._computed:
                self._computed[name] = object.__getattribute__(self._record, name)
            return self._computed[name]
        if name in self._extras:
            return self._extras[name]
        if by_alias and name in self._aliases:
            return self.find(self._aliases[name])
        if name.startswith("_"):
            return NoField.ABSENT
        return self.unread.get(name) or self.unread.get("*", NoField.ABSENT)

    @cached_property
    def unread(self) -> dict[str, NoField]:
        """The public names that the record answers to, but that are no fields."""
        if isinstance(self._record, Copied):
            return {}
        unread, stored = _class_attributes(class_of(self._record)), _stored(self._record, "__dict__")
        if isinstance(stored, dict) and (others := stored.keys() - self._layout.fields - self._layout.computed.keys()):
            unread = unread | {name: NoField.UNREAD for name in sorted(others) if not name.startswith("_")}
        return {name: why for name, why in unread.items() if name not in self._extras and name not in self._aliases}

    @cached_property
    def unlisted(self) -> list[str]:
        """The names of the fields that are left out of every dump."""
        if isinstance(self._record, Copied):
            return list(self._record.unlisted)
        values = {name: self.find(name) for name in self._layout.excluded}
        return [
            name
            for name, test in self._layout.excluded.items()
            if values[name] is not NoField.ABSENT and test(values[name])
        ]

    @cached_property
    def listed(self) -> list[str]:
        """The names of the other fields, in the order of a dump."""
        stored = [name for name in self._layout.fields if _stored(self._record, name) is not NoField.ABSENT]
        unlisted = set(self.unlisted)
        return [
            name for name in dict.fromkeys([*stored, *self._extras, *self._layout.computed]) if name not in unlisted
        ]

    @cached_property
    def aliases(self) -> list[tuple[str, str]]:
        """Each alias, with the name of its field."""
        return [(alias, name) for alias, name in self._aliases.items() if alias not in self._extras]

    @cached_property
    def serialized(self) -> object:
        """The JSON dump by alias, if pydantic can make one, and otherwise `None`."""
        if isinstance(self._record, Copied):
            return self._record.serialized
        if (serializer := getattr(type(self._record), "__pydantic_serializer__", None)) is not None:
            # A model may hold objects that have no JSON. Its fields then speak for it.
            with suppress(ValueError, TypeError):
                return serializer.to_python(self._record, mode="json", by_alias=True, warnings=False)
        return None
