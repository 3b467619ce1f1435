"""The lists and dicts that several tasks, or several parts of a report, have in common."""

from typing import Any, NoReturn


def _refuse(self: object, *args: object, **kwargs: object) -> NoReturn:
    raise TypeError(
        "this large value is shared with other tasks or steps, so it is read-only; change a `copy.deepcopy` of it"
    )


class SharedList(list[Any]):
    """A read-only list. Its copies and pickles are plain lists."""

    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)


class SharedDict(dict[str, Any]):
    """A read-only dict. Its copies and pickles are plain dicts."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())
