"""A slot is a setting that takes a name from the catalogue, or an object."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

_LONGEST_LABEL = 48  # characters that a legend has room for


class Slot:
    """The names of one kind of part, which are imported only when they are looked up.

    Each table is a dict from names to "module:object", or the "module:DICT" of a library. So
    is `renamed`, which leads from the names in older sweep files to the present ones.
    """

    def __init__(self, *tables: Mapping[str, str] | str, renamed: str | None = None) -> None:
        self.tables, self._renamed = tables, renamed

    @cached_property
    def parts(self) -> dict[str, Any]:
        """What each name stands for."""
        parts: dict[str, Any] = {}
        for table in self.tables:
            if isinstance(table, str):
                parts |= resolve_name(table)
            else:
                parts |= {name: resolve_name(place) for name, place in table.items()}
        return parts

    def check(self, value: Any) -> Any:
        """Return a name or an object in its one spelling: an object that has a name becomes it.

        A number after a class's name is its first argument, as in "shading=0.5".
        """
        if isinstance(value, str):
            name, _, number = value.lower().partition("=")
            name = resolve_name(self._renamed).get(name, name) if self._renamed else name
            if name in self.parts and not number:
                return name
            if isinstance(kind := self.parts.get(name), type):
                with suppress(TypeError):
                    return self.check(kind(int(number) if number.isdecimal() else float(number)))
        if isinstance(value, str | int | float | list | dict):
            wanted = f"none of {', '.join(self.parts)}" if self.parts else "no object of your own"
            raise ValueError(f"{value!r:.60} is {wanted}")
        for name, part in self.parts.items():
            with suppress(TypeError, ValueError):  # it needs arguments, or holds arrays
                if value is part or (type(value) is part and value == part()):
                    return name
        return value

    def find(self, value: Any) -> Any:
        """Return what a name stands for, or an object as it is."""
        return self.parts[value] if isinstance(value, str) else value

    def make(self, value: Any) -> Any:
        """Return what `find` does, but build a class."""
        try:
            return part() if isinstance(part := self.find(value), type) else part
        except TypeError as error:
            raise ValueError(f"give an object, since the class needs arguments: {error}") from None

    def label(self, part: object) -> str:
        """Return the name of a part's class, if it has one here, or else `part_name`."""
        named = (name for name, kind in self.parts.items() if type(part) is kind)
        return next(named, part_name(part))


def part_name(part: Any) -> str:
    """Return a short name for tables and legends.

    Examples
    --------
    >>> from multiscale import MSMW
    >>> part_name(partial(MSMW, epsilon=0.1)), part_name(lambda ranges: MSMW(ranges, epsilon=0.2))
    ('MSMW(epsilon=0.1)', 'lambda(MSMW, 0.2)')
    """
    if isinstance(part, str | Path):
        return part if isinstance(part, str) else part.name
    name, state = getattr(part, "__name__", None), {}
    if isinstance(part, partial):
        name, state = part_name(part.func), part.keywords
    elif name is None:
        name, state = type(part).__name__, getattr(part, "__dict__", {})
    plain = (key for key, each in state.items() if isinstance(each, str | int | float))
    words = [f"{key}={state[key]!r}" for key in plain if not key.startswith("_")]
    if name == "<lambda>":
        numbers = (str(each) for each in part.__code__.co_consts if isinstance(each, int | float))
        name, words = "lambda", [*part.__code__.co_names, *numbers]
    detailed = f"{name}({', '.join(words)})"
    return detailed if words and len(detailed) <= _LONGEST_LABEL else name


def call_with(
    function: Any, *arguments: Any, needed: Mapping[str, Any] = {}, **offered: Any
) -> Any:
    """Call a function with the offered keywords that it takes, and the `needed` that it lacks."""
    taken = inspect.signature(function).parameters
    lacking = {k: v for k, v in needed.items() if k in taken and taken[k].default is taken[k].empty}
    return function(*arguments, **lacking | {k: v for k, v in offered.items() if k in taken})


def is_stream(part: Any) -> bool:
    """Tell whether a part draws buyers' values, by its parameters `rounds` and `rng`."""
    return callable(part) and [*inspect.signature(part).parameters][:2] == ["rounds", "rng"]
