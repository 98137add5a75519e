"""From lists of settings to checked variants, each ready to run on any machine."""

import itertools
import math
import pickle
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel

from bidlab.runs import own_parts
from bidlab.runs.runs import Experiment, Identity, Run

MAX_VARIANTS = 10_000


@dataclass(frozen=True, eq=False)
class Variant:
    """One choice of settings, with all that a worker needs: code and files travel in it."""

    identity: Identity
    name: str | None
    settings: own_parts.Parcel = field(repr=False)
    files: Mapping[str, bytes] = field(repr=False)  # by the setting that names each

    def run(self, seed: int, options: Mapping[str, Any]) -> Run:
        """Run one seed. A failure is a result too."""
        try:
            if self.identity.bidlab != _version():
                raise ValueError(f"a worker has bidlab {_version()}, not {self.identity.bidlab}")
            settings = self.settings.open()
            with ExitStack() as stack:
                for key, content in self.files.items():
                    folder = Path(stack.enter_context(TemporaryDirectory(prefix="bidlab-")))
                    (copy := folder / getattr(settings, key).name).write_bytes(content)
                    settings = settings.model_copy(update={key: copy})
                record = _module(self.identity.experiment).run(settings, seed, **options)
        except Exception as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # as numba passes on Ctrl-C
                raise KeyboardInterrupt from None
            return self.failure(seed, error)
        return Run(self.identity, seed, record)

    def failure(self, seed: int, error: BaseException) -> Run:
        """Return the run that ended in `error`."""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return Run(self.identity, seed, None, cause, "".join(traceback.format_exception(error)))


@dataclass(frozen=True, eq=False)
class Plan:
    """Variants times seeds. See `make_plan`."""

    variants: Sequence[Variant]
    seeds: Sequence[int]

    def __len__(self) -> int:
        return len(self.variants) * len(self.seeds)

    def varied(self) -> set[str]:
        """Return the settings in which the variants differ."""
        first, *others = (variant.identity.settings for variant in self.variants)
        return {key for key in first if any(each[key] != first[key] for each in others)}


def make_plan(
    experiment: Experiment,
    grids: Iterable[Mapping[str, Any]],
    seeds: Sequence[int],
    folder: Path = Path(),
) -> Plan:
    """Expand and check the settings, so that a mistake is refused before anything runs.

    In a grid, a list stands for each of its values in turn, and `name` names the variants.
    Input files are looked for from `folder`.

    Examples
    --------
    >>> grid = {"domain": ["gsvm", "lsvm"], "mechanism": "cca", "clock_rounds": [20, 40, 20]}
    >>> len(make_plan("auction", [grid], seeds=range(5)))
    20
    """
    module, variants = _module(experiment), dict[str, Variant]()
    if not seeds:
        raise ValueError("a sweep needs at least one seed")
    for grid in grids:
        choices = {key: _choices(module.Settings, key, value) for key, value in grid.items()}
        if len(variants) + math.prod(map(len, choices.values())) > MAX_VARIANTS:
            raise ValueError(f"a sweep may have at most {MAX_VARIANTS:,} different settings")
        contents: dict[Path, bytes] = {}
        for values in itertools.product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            if not isinstance(name := chosen.pop("name", None), str | None):
                raise ValueError(f"a name must be text, got {name!r:.60}")
            settings = module.Settings(**chosen)
            paths = {key: folder / each for key, each in settings if isinstance(each, Path)}
            module.check(settings.model_copy(update=paths), seeds[0])
            contents |= {path: path.read_bytes() for path in paths.values() if path not in contents}
            files = {key: contents[path] for key, path in paths.items()}
            identity = _identify(experiment, settings, files)
            variant = Variant(identity, name, own_parts.Parcel(settings), files)
            variants[identity.key] = variant
    return Plan(list(variants.values()), seeds)


def _choices(settings: type[BaseModel], key: str, value: Any) -> Sequence[Any]:
    """Return the values that a setting takes in turn."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(value, list | tuple | range):
        return [value]
    if not value:
        raise ValueError(f"the list of values for {key} is empty")
    holds_list = key in settings.model_fields and _is_list(settings.model_fields[key].annotation)
    return [value] if holds_list and not isinstance(value[0], list | tuple) else value


def _is_list(annotation: Any) -> bool:
    if get_origin(annotation) in (Union, UnionType):
        return any(map(_is_list, get_args(annotation)))
    return get_origin(annotation) in (list, tuple)


def _identify(experiment: Experiment, settings: BaseModel, files: Mapping[str, bytes]) -> Identity:
    fingerprints = {key: sha256(content).hexdigest() for key, content in files.items()}

    def plain(key: str, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Path):
            return value.name
        if isinstance(value, list | tuple):
            return [plain(key, each) for each in value]
        if isinstance(value, dict):
            return {name: plain(key, each) for name, each in value.items()}
        try:
            fingerprints[key] = own_parts.fingerprint(getattr(settings, key))
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"your own {key} must be an object that pickles: {error}") from None
        return own_parts.part_name(value)

    described = {key: plain(key, value) for key, value in settings}
    return Identity(experiment, _version(), described, fingerprints)


def _module(experiment: str) -> ModuleType:
    """Return an experiment's module, which has `Settings`, `check` and `run`."""
    if experiment not in get_args(Experiment):
        names = ", ".join(get_args(Experiment))
        raise ValueError(f"unknown experiment {experiment!r:.60}; choose one of {names}")
    return import_module(f"bidlab.{experiment}.run")


@cache
def _version() -> str:
    return metadata.version("bidlab")
