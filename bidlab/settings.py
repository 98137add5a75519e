"""A setting is written once, as a field: its flag, its help and its checks all follow from that.

Nothing heavy is imported until a value is checked, so that `--help` is quick.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

from bidlab.slots import Slot

FOR_TABLES = "sheet", "ignore", "decimal"  # the settings that every reader of tables takes


class SettingError(ValueError):
    """A refusal of one setting, which a flag and a sweep file each spell in their own way."""

    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(setting, problem)
        self.setting, self.problem = setting, problem

    def naming(self, spelling: str) -> str:
        """Return the message, with the setting spelt like this, or left out."""
        return f"{spelling}: {self.problem}" if spelling else self.problem

    def __str__(self) -> str:
        return self.naming(self.setting)


class UnusedError(SettingError):
    """A setting was given to a part, which `problem` names, that has no use for it."""

    def naming(self, spelling: str) -> str:
        return f"{self.problem} has no use for {spelling or 'it'}"


@dataclass(frozen=True)
class Spec:
    """What a field says of its setting, besides its type and default.

    Attributes
    ----------
    role
        Reports compare the "method" of runs that face the same "problem". A "detail" only records
        more of the same run, and "speed" is no part of a run's identity.
    slot
        Its names. Such a setting also takes an object, and with `file` a file's path.
    to
        The fields that it sets in the experiment's object, as dotted paths with spaces between.
    several
        Whether commas in its flag stand between values, or else belong to its one value.
    parse
        Checks a value, in place of the slot or the type.
    """

    help: str
    role: Literal["problem", "method", "detail", "speed"] = "method"
    slot: Slot | None = None
    file: bool = False
    to: str = ""
    several: bool = True
    alias: str | None = None
    parse: Callable[[Any], Any] | None = None
    limits: dict[str, float] = field(default_factory=dict)  # keywords of pydantic's `Field`


def setting(help: str, default: Any = None, **spec: Any) -> Any:
    """Declare a field of a `Settings` class. Its default leaves the choice to the library."""
    limits: dict[str, float] = {key: spec.pop(key) for key in ("gt", "ge", "le") if key in spec}
    return field(default=default, metadata={"spec": Spec(help, limits=limits, **spec)})


@dataclass(frozen=True)
class Settings:
    """The settings of a command. The first field is its argument, and the docstring its help."""

    seeds: ClassVar[str] = "1"  # of a request that gives none
    for_people: ClassVar[dict[str, Any]] = {}  # defaults of the command without --json
    for_plots: ClassVar[dict[str, Any]] = {}  # what figures need to be recorded

    def __post_init__(self) -> None:
        if (first := next(iter(self)))[1] is None:
            raise ValueError(f"give the {first[0]}. {self.specs()[first[0]].help}")

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Return the declaration of each setting."""
        return {each.name: each.metadata["spec"] for each in fields(cls)}

    @classmethod
    def key(cls, spelling: str) -> str:
        """Return the setting that a name, a flag's name or an alias means."""
        for key, spec in cls.specs().items():
            if spelling.replace("-", "_") in (key, spec.alias):
                return key
        raise SettingError(spelling, "there is no such setting")

    @classmethod
    def holds_list(cls, key: str) -> bool:
        """Tell whether one value of a setting is itself a list."""
        return any(get_origin(it) is tuple for it in get_args(cls.__dataclass_fields__[key].type))

    @classmethod
    def check(cls, key: str, value: Any, folder: Path = Path()) -> Any:
        """Return a value in its one spelling, or refuse it. Files are looked for from `folder`."""
        spec, declared = cls.specs()[key], cls.__dataclass_fields__[key]
        try:
            if value is None:
                return declared.default
            if spec.file and isinstance(value, str | Path):
                return _name_or_file(value, spec.slot or Slot(), folder)
            if spec.parse is not None:
                return spec.parse(value)
            if spec.slot is not None:
                return spec.slot.check(value)
            if isinstance(value, str) and cls.holds_list(key):
                value = [each.strip() for each in value.split(",")]
            return typed(value, declared.type, **spec.limits)
        except ValueError as error:
            raise SettingError(key, str(error)) from None

    def given(self, *keys: str) -> dict[str, Any]:
        """Return those of these settings, or of all, that differ from their defaults."""
        defaults = {each.name: each.default for each in fields(self)}
        return {k: v for k, v in self if k in (keys or defaults) and not _same(v, defaults[k])}

    def refuse(self, who: str, *keys: str) -> None:
        """Refuse those of these settings that were given, since `who` has no use for them."""
        if keys and (unused := self.given(*keys)):
            raise UnusedError(min(unused), who)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(vars(self).items())


def typed(value: Any, kind: Any, **limits: Any) -> Any:
    """Return a value as one of this type, within pydantic's `limits`, or refuse it."""
    from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

    from bidlab.refusals import first_refusal

    adapter = TypeAdapter(Annotated[kind, Field(**limits)], config=ConfigDict(allow_inf_nan=False))
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        raise ValueError(first_refusal(error)[1]) from None


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _name_or_file(value: str | Path, slot: Slot, folder: Path) -> str | Path:
    if isinstance(value, str) and value.lower() in slot.parts:
        return value.lower()
    if not (folder / value).exists():
        if not slot.parts or Path(value).suffix:  # no name has an extension
            raise ValueError(f"there is no file {str(folder / value)!r:.200}")
        raise ValueError(
            f"{str(value)!r:.200} is neither a file nor one of {', '.join(slot.parts)}"
        )
    return folder / value


def _per_item(amounts: Any) -> Any:
    from bidlab.files.listing import parse_per_item

    if isinstance(amounts, str):
        return parse_per_item(amounts)
    return typed(amounts, float | dict[str, float])


def file_setting(name: str) -> Any:
    """Declare one of the settings that say how to read a file, which several commands share."""
    help, parse = {
        "capacities": ("A bid file's units on sale: one number, or like low=6,high=14.", _per_item),
        "reserves": ("The least price of a unit: one number, or like low=6,high=14.", _per_item),
        "sheet": ("The sheet of a workbook that has several.", None),
        "ignore": ("Columns of a table to leave out, like notes,date.", None),
        "decimal": ("The decimal mark of a table that leaves it open.", None),
    }[name]
    return setting(help, role="problem", several=name == "ignore", parse=parse)
