"""The flags of a command, derived from its settings."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, get_args, get_origin

from cyclopts import Parameter

from bidlab.settings import SettingError, Settings, Spec

_OWN_PART = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")  # MODULE:NAME


@Parameter(name="*", group="Runs")
@dataclass(frozen=True, kw_only=True)
class Running:
    """How often and where to run, and what to do with the results.

    Parameters
    ----------
    seeds
        One run of each setting for each, like 101-150 or 1,2,7.
    jobs
        Processes on this machine; -1 for one on each core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    out
        Store each run in this folder as it finishes, and skip those that it has.
    json
        Print one JSON object per run.
    plot
        Draw the runs in this PNG, SVG or PDF file.
    """

    seeds: Annotated[str | None, Parameter(alias="--seed")] = None
    jobs: int = 1
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    out: Annotated[Path | None, Parameter(metavar="DIR")] = None
    json: bool = False
    plot: Annotated[Path | None, Parameter(metavar="FILE")] = None


def command(kind: type[Settings], act: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function for cyclopts, with a flag for each setting and each keyword of `act`.

    `act` is first given the settings that were typed, unchecked, each as a list of its values.
    """
    (first, *others), specs = fields(kind), kind.specs()

    def run(*arguments: str, **flags: Any) -> Any:
        typed = {first.name: arguments} | {key: flags.pop(key) for key in specs if key in flags}
        own: list[str] = []
        try:
            given = {k: [*_values(v, specs[k], own)] for k, v in typed.items() if v != ()}
            return act(given, **flags)
        except SettingError as error:
            negated = "no-" * (getattr(kind, error.setting, None) is True)
            flag = f"--{negated}{error.setting.replace('_', '-')}"
            raise ValueError(error.naming("" if error.setting == first.name else flag)) from None
        except Exception as error:
            if not own or isinstance(error, ValueError | OSError | MemoryError):
                raise
            raise ValueError(f"with {', '.join(own)}: {_fault(error, own)}") from None

    argument = Annotated[str, Parameter(help=specs[first.name].help)]
    parameters = [
        inspect.Parameter(first.name, inspect.Parameter.VAR_POSITIONAL, annotation=argument),
        *map(_flag, others),
        *list(inspect.signature(act).parameters.values())[1:],
    ]
    run.__signature__, run.__doc__ = inspect.Signature(parameters), kind.__doc__  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _flag(field: Any) -> inspect.Parameter:
    """Return a setting's flag. Values stay text, for the settings to check as a file's."""
    spec, kinds = field.metadata["spec"], get_args(field.type) or [field.type]
    how: dict[str, Any] = {"help": spec.help, "alias": spec.alias and f"--{spec.alias}"}
    flag = partial(inspect.Parameter, field.name, inspect.Parameter.KEYWORD_ONLY, default=None)
    if bool in kinds:
        how["negative"] = () if field.default is False else None
        return flag(annotation=Annotated[bool | None, Parameter(**how)])
    names = [name for it in kinds if get_origin(it) is Literal for name in get_args(it)]
    for table in spec.slot.tables if spec.slot else ():
        names += ["see `bidlab names`"] if isinstance(table, str) else table
    if names:
        how["help"] += f" [choices: {(' ' if ',' in names else ', ').join(dict.fromkeys(names))}]"
    how["help"] += f" [default: {field.default}]" if field.default else ""
    how |= {"metavar": "NAME" if names else "VALUE", "converter": _as_typed}
    keyed = any(get_origin(each) is dict for each in kinds)  # as in --bidders.national 5
    hint = dict[str, str] | list[str] | None if keyed else list[str] | None
    return flag(annotation=Annotated[hint, Parameter(**how)])


def _as_typed(_: Any, tokens: Any) -> Any:
    if isinstance(tokens, dict):
        return {key: each[-1].value for key, each in tokens.items()}
    return [token.value for token in tokens]


def _values(typed: Any, spec: Spec, own: list[str]) -> Iterator[Any]:
    """Yield the values in a flag. Here alone does MODULE:NAME load a part, which joins `own`."""
    for word in typed if isinstance(typed, list | tuple) else [typed]:
        if not isinstance(word, str) or (spec.file and Path(word).exists()):
            yield word
            continue
        for value in map(str.strip, word.split(",")) if spec.several else [word]:
            if spec.slot and _OWN_PART.fullmatch(value):
                own.append(value)
                value = _load(value)
            yield value


def _load(place: str) -> Any:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(place)
    except Exception as error:  # importing runs the user's code
        raise ValueError(f"cannot load {place}: {_fault(error, [place])}") from None


def _fault(error: Exception, own: list[str]) -> str:
    """Describe an error in one line, with the last place where it passed the user's modules."""
    modules, where = {each.partition(":")[0] for each in own}, ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") in modules:
            where = f" ({Path(frame.f_code.co_filename).name}, line {line})"
    return f"{type(error).__name__}: {error}{where}"
