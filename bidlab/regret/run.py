"""One learner against one adversary, or against a user's matrix of rewards."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bidlab.catalogue import DecimalMark
from bidlab.files.rewards import read_rewards
from bidlab.runs.inputs import read_once
from bidlab.runs.own_parts import part_name
from multiscale import Menu, adversaries, measure_regret
from multiscale.adversaries import Adversary
from multiscale.checks import Floats
from multiscale.pricing.algorithms import BANDIT, FULL_INFORMATION, Algorithm, Problem, build
from multiscale.values import STREAMS

LEARNERS = {**FULL_INFORMATION, **BANDIT}
SHOWN_ACTIONS = 200  # a record lists at most this many, spread evenly


class Settings(BaseModel):
    """What `bidlab regret` takes. A `file` of rewards replaces the adversary."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    learner: Algorithm = "msmw"  # from Python, also what makes one from the ranges
    adversary: str = "lognormal"
    file: Path | None = None
    rounds: int | None = Field(None, ge=1, le=100_000_000)
    actions: int = Field(16, ge=1, le=100_000)
    high: float | None = Field(None, ge=1, le=1e30)
    signed: bool = False
    epsilon: float | None = None
    ranges: tuple[float, ...] | None = None
    columns: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    decimal: DecimalMark | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_after_file(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"adversary": Path(str(given["file"])).name} if given.get("file") else given

    def horizon(self) -> int:
        return self.rounds or 10_000

    def top(self) -> float:
        return self.high or 1e6

    def scales(self) -> Floats:
        return np.array(self.ranges or np.geomspace(1, self.top(), self.actions))


ADVERSARIES: dict[str, Callable[[Settings, Generator], Adversary]] = {
    "coin-flips": lambda it, rng: adversaries.coin_flips(it.scales(), it.horizon(), rng, it.signed),
    "anti-leader": lambda it, _: adversaries.anti_leader(it.scales(), it.horizon(), it.signed),
    "revival": lambda it, _: adversaries.revival(it.scales(), it.horizon()),
    "oscillator": lambda it, _: adversaries.oscillator(it.top(), it.horizon()),
    "ambush": lambda it, _: adversaries.ambush(it.high or 2.0**40),
    "losing-coin": lambda it, rng: adversaries.biased_coin(
        it.high or 1e3, it.horizon(), rng, False
    ),
    "winning-coin": lambda it, rng: adversaries.biased_coin(
        it.high or 1e3, it.horizon(), rng, True
    ),
}


def make_adversary(settings: Settings, rng: Generator) -> tuple[Adversary, str]:
    """Return the adversary, and one line that says what it is."""
    name = settings.adversary
    if settings.file is not None:
        how = settings.model_dump(include={"columns", "ignore", "ranges", "decimal"})
        rewards, description = read_once(read_rewards, settings.file, **how)
        return adversaries.from_matrix(rewards[: settings.rounds], settings.ranges), description
    if name in ADVERSARIES:
        return ADVERSARIES[name](settings, rng), name
    if name not in STREAMS:
        raise ValueError(
            f"{name!r} is neither a file nor an adversary; choose from "
            + ", ".join([*ADVERSARIES, *STREAMS])
        )
    menu = Menu(prices=settings.ranges) if settings.ranges else Menu(1, settings.top())
    values = STREAMS[name].draw(settings.horizon(), rng)
    return adversaries.from_values(values, menu), f"prices against {name} values"


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, without playing."""
    _prepare(settings, seed)


def _prepare(settings: Settings, seed: int) -> tuple[Any, Adversary, str]:
    theirs, ours = np.random.SeedSequence(seed).spawn(2)
    adversary, description = make_adversary(settings, np.random.default_rng(theirs))
    horizon = adversary.rounds if settings.epsilon is None else None
    problem = Problem(adversary.ranges, ours, horizon, settings.epsilon, signed=adversary.signed)
    return build(settings.learner, LEARNERS, problem), adversary, description


def run(settings: Settings, seed: int) -> dict[str, Any]:
    """Play one run. Under one seed, all learners meet the same random rewards."""
    learner, adversary, description = _prepare(settings, seed)
    study = measure_regret(learner, adversary)
    k, regret = adversary.ranges.size, study.regret[-1]
    bound = None if study.bound is None else study.bound[-1]
    shown, best = np.linspace(0, k - 1, min(k, SHOWN_ACTIONS)).round().astype(int), regret.argmax()
    return {
        "learner": part_name(settings.learner),
        "adversary": description,
        "seed": seed,
        "rounds": adversary.rounds,
        "actions": k,
        "earned": study.earned.item(-1),
        "best_action": int(best),
        "best_total": regret.item(best) + study.earned.item(-1),
        "best_regret": regret.item(best),
        "regret_over_bound": None if bound is None else float(_share(regret, bound).max()),
        "ranges": adversary.ranges[shown].tolist(),
        "regret": regret[shown].tolist(),
        "bound": None if bound is None else bound[shown].tolist(),
        "path": {"round": study.rounds.tolist(), "regret": study.regret.max(axis=1).tolist()},
    }


def _share(regret: Floats, bound: Floats) -> Floats:
    return np.divide(regret, bound, out=np.zeros_like(regret), where=bound > 0)
