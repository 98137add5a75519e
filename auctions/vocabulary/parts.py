"""Parts of a mechanism: immutable settings that an auction's record can name."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.metadata import entry_points
from numbers import Integral, Real
from typing import Any, TypeVar, dataclass_transform

import numpy as np

Part = TypeVar("Part")
_PARTS: dict[str, type] = {}


@dataclass_transform(frozen_default=True)
def part(cls: type[Part]) -> type[Part]:
    """Make a class a frozen dataclass that `resume` can rebuild from a record.

    Names must be unique. Another package's parts are found through its entry point in the group
    ``bidlab.parts``. A record only ever names a part: nothing in it is imported or run.

    Examples
    --------
    >>> @part
    ... class Doubling:
    ...     first: float = 1.0
    >>> describe(Doubling())
    {'part': 'Doubling', 'first': 1.0}
    """
    if _PARTS.get(cls.__name__, cls).__module__ != cls.__module__:
        raise ValueError(f"{_PARTS[cls.__name__].__module__} already has a part {cls.__name__}")
    _PARTS[cls.__name__] = dataclass(frozen=True)(cls)
    return cls


def describe(value: Any) -> Any:
    """Return settings as plain data. Of a user's own part, only the name is kept."""
    if type(value) in _PARTS.values():
        settings = {field.name: describe(getattr(value, field.name)) for field in fields(value)}
        return {"part": type(value).__name__, **settings}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [describe(each) for each in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return {"own": getattr(value, "__name__", type(value).__name__)}


def rebuild(data: Any, own: Mapping[str, Any], setting: str = "mechanism") -> Any:
    """Invert `describe`. `own` holds the user's parts, by the name of the setting.

    Each goes where the record has a part of the user's under that name, or else to the outermost
    part's setting of that name.
    """
    places = _own_settings(data, setting)
    outermost = {setting, *data} if isinstance(data, dict) else {setting}
    if unknown := own.keys() - places - outermost:
        raise ValueError(f"its {setting} has no setting {min(unknown)!r}")
    if setting in own:
        return own[setting]
    if changed := own.keys() - places:
        data = data | {name: {"own": name} for name in changed}
    return _rebuild(data, own, setting)


def _own_settings(data: Any, setting: str) -> set[str]:
    """Return the settings that hold a part of the user's, at any depth of what `describe` gave."""
    if _is_own(data):
        return {setting}
    if isinstance(data, dict):
        return set().union(*map(_own_settings, data.values(), data))
    return set().union(*(_own_settings(x, setting) for x in data)) if type(data) is list else set()


def _is_own(data: Any) -> bool:
    return any(map(_is_own, data)) if type(data) is list else type(data) is dict and "own" in data


def _rebuild(data: Any, own: Mapping[str, Any], setting: str) -> Any:
    if _is_own(data) and setting in own:
        return own[setting]
    if isinstance(data, list):
        return tuple(_rebuild(each, own, setting) for each in data)
    if not isinstance(data, dict):
        return data
    if "own" in data:
        raise ValueError(f"the record used your own {data['own']}; pass it again as {setting}=")
    if (name := str(data.get("part"))) not in _PARTS:
        for package in entry_points(group="bidlab.parts"):
            package.load()
    if name not in _PARTS:
        raise ValueError(f"the record's {setting} is an unknown part, {name!r:.60}")
    settings = {key: _rebuild(each, own, key) for key, each in data.items() if key != "part"}
    try:
        return _PARTS[name](**settings)
    except TypeError as error:
        raise ValueError(f"the record's {setting} does not fit a {name}: {error}") from None


def check_counts(settings: object, *names: str, least: int = 0, most: int = 1_000_000) -> None:
    """Refuse settings that are not whole numbers in a range."""
    for name in names:
        value = getattr(settings, name)
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise ValueError(f"{name} must be a whole number from {least} to {most:,}, got {value}")


def check_positive(settings: object, *names: str, or_zero: bool = False) -> None:
    """Refuse settings that are not finite, positive numbers."""
    for name in names:
        value = getattr(settings, name)
        if not (
            isinstance(value, Real) and (0 < float(value) < np.inf or (or_zero and value == 0))
        ):
            bound = "at least 0" if or_zero else "above 0"
            raise ValueError(f"{name} must be a finite number {bound}, got {value}")
