"""From lists of settings to checked variants."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bidlab import catalogue
from bidlab.files.text import read_bytes
from bidlab.runs.records import Identity
from bidlab.runs.seeds import Seeds, parse_seeds
from bidlab.runs.variant import Variant
from bidlab.settings import SettingError, Settings

MAX_VARIANTS = 10_000


@dataclass(frozen=True, eq=False)
class Plan:
    """An experiment's variants, by the keys of their identities, times seeds."""

    experiment: str
    variants: dict[str, Variant]
    seeds: Sequence[int]

    def __len__(self) -> int:
        return len(self.variants) * len(self.seeds)

    def name(self, identity: Identity) -> str | None:
        """Return the name that the user gave to a variant."""
        return self.variants[identity.key].name

    def varied(self) -> set[str]:
        """Return the settings in which the variants differ."""
        facts = [
            (each.identity.settings, each.identity.fingerprints) for each in self.variants.values()
        ]
        return {k for k in facts[0][0] if len({repr((s[k], f.get(k))) for s, f in facts}) > 1}


def make_plan(
    experiment: str,
    grids: Iterable[Mapping[str, Any]],
    seeds: Seeds | None = None,
    folder: Path = Path(),
) -> Plan:
    """Expand and check the settings, so that a mistake is refused before anything runs.

    In a grid, a list stands for each of its values in turn, and `name` names the variants.
    Input files are looked for from `folder`.
    """
    module, read = catalogue.experiment(experiment), cache(read_bytes)
    kind: type[Settings] = module.Settings
    plan = Plan(experiment, {}, parse_seeds(kind.seeds if seeds is None else seeds))
    for grid in grids:
        if not isinstance(name := grid.get("name"), str | None):
            raise SettingError("name", f"should be text, got {name!r:.60}")
        given = {kind.key(key): value for key, value in grid.items() if key != "name"}
        choices = {key: _choices(kind, key, value) for key, value in given.items()}
        if len(plan.variants) + math.prod(map(len, choices.values())) > MAX_VARIANTS:
            raise ValueError(f"a sweep may have at most {MAX_VARIANTS:,} different settings")
        checked = ([kind.check(key, each, folder) for each in choices[key]] for key in choices)
        for values in itertools.product(*checked):
            for settings in module.expand(kind(**dict(zip(choices, values, strict=True)))):
                variant = Variant(experiment, settings, name, read)
                module.check(variant.settings.open(), plan.seeds[0])
                plan.variants[variant.identity.key] = variant
    return plan


def _choices(kind: type[Settings], key: str, value: Any) -> Sequence[Any]:
    """Return the values that a setting takes in turn. An array in a slot is one object."""
    if isinstance(value, np.ndarray) and kind.specs()[key].slot is None:
        value = value.tolist()
    if type(value) not in (list, tuple, range):
        return [value]
    if not value:
        raise SettingError(key, "the list of values is empty")
    if kind.specs()[key].file and isinstance(value[0], int | float | list):
        raise SettingError(key, "a list stands for several runs; give data as a file or an array")
    return [value] if kind.holds_list(key) and not isinstance(value[0], list | tuple) else value
