"""The learners that a seller can ask for by name."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from multiscale.checks import Floats, Seed, count, one_of
from multiscale.learners.anytime import AnytimeBandit, AnytimeProd
from multiscale.learners.bandit import BanditMSMW
from multiscale.learners.base import Learner
from multiscale.learners.baselines import UCB1, Exp3, Hedge, Thompson
from multiscale.learners.leader import BlumHartline, FollowTheLeader, GuardedLeader
from multiscale.learners.msmw import MSMW, Prod
from multiscale.learners.msmwc import MsMwC
from multiscale.pricing.discounted import DiscountedThompson, DiscountedUCB
from multiscale.pricing.guarded_demand import GuardedDemand
from multiscale.pricing.menu import Menu


@dataclass(frozen=True)
class Problem:
    """What a learner is built from. `prior` is None unless the ranges have no known bound."""

    ranges: Floats
    seed: Seed = None
    horizon: int | None = None
    epsilon: float | None = None
    prior: Floats | None = None
    signed: bool = False

    def tuning(self, rate: str = "epsilon") -> dict[str, Any]:
        """Return the keywords of a learner that takes the horizon, or epsilon as its `rate`."""
        one_of(epsilon=self.epsilon, horizon=self.horizon)
        return {rate: self.epsilon, "horizon": self.horizon, **self.untuned()}

    def untuned(self) -> dict[str, Any]:
        """Return the keywords of a learner that needs no tuning."""
        return {"seed": self.seed, **({"signed": True} if self.signed else {})}


def _blum_hartline(it: Problem) -> Learner:
    one_of(epsilon=it.epsilon, horizon=it.horizon)
    epsilon = count(it.horizon, "horizon") ** -0.5 if it.epsilon is None else it.epsilon
    return BlumHartline(it.ranges, epsilon=epsilon, seed=it.seed)


Builders = Mapping[str, Callable[[Problem], Learner]]

FULL_INFORMATION: Builders = {
    "guarded-leader": lambda it: GuardedLeader(it.ranges, prior=it.prior, seed=it.seed),
    "msmw": lambda it: MSMW(it.ranges, prior=it.prior, **it.tuning()),
    "prod": lambda it: Prod(it.ranges, prior=it.prior, **it.tuning()),
    "anytime-prod": lambda it: AnytimeProd(it.ranges, prior=it.prior, **it.untuned()),
    "msmwc": lambda it: MsMwC(it.ranges, prior=it.prior, **it.tuning()),
    "hedge": lambda it: Hedge(it.ranges, **it.tuning("eta")),
    "leader": lambda it: FollowTheLeader(it.ranges, **it.untuned()),
    "blum-hartline": _blum_hartline,
}
DEFAULT_POSTED = "guarded-demand"
RENAMED = {"guarded-ucb": DEFAULT_POSTED}  # sweep files of 0.2.0 may name its default
BANDIT: Builders = {
    DEFAULT_POSTED: lambda it: GuardedDemand(it.ranges, prior=it.prior, seed=it.seed),
    "bandit-msmw": lambda it: BanditMSMW(it.ranges, exploration=it.prior, **it.tuning()),
    "bandit-msmw-all": lambda it: BanditMSMW(
        it.ranges, tuning="all-actions", exploration=it.prior, **it.tuning()
    ),
    "anytime-bandit": lambda it: AnytimeBandit(it.ranges, prior=it.prior, seed=it.seed),
    "exp3": lambda it: Exp3(it.ranges, **it.tuning("gamma")),
    "ucb1": lambda it: UCB1(it.ranges, seed=it.seed),
    "thompson": lambda it: Thompson(it.ranges, seed=it.seed),
    "discounted-ucb": lambda it: DiscountedUCB(it.ranges, **it.tuning("forgetting")),
    "discounted-thompson": lambda it: DiscountedThompson(it.ranges, **it.tuning("forgetting")),
    "blum-hartline-exp3": lambda it: Exp3(it.ranges, exploration=it.ranges, **it.tuning("gamma")),
}
# Kleinberg and Leighton's pricers are a bandit on an even grid of (T / ln T)^power prices.
EVEN_GRIDS = {"kleinberg-leighton": ("ucb1", 1 / 4), "kleinberg-leighton-exp3": ("exp3", 1 / 3)}
POSTED: Builders = {**BANDIT, **{name: BANDIT[base] for name, (base, _) in EVEN_GRIDS.items()}}

# These work on the scale of the highest price, so they must be told it.
SINGLE_SCALE = {"hedge", "blum-hartline", "exp3", "ucb1", "thompson", "blum-hartline-exp3"}
SINGLE_SCALE |= {"discounted-ucb", "discounted-thompson", *EVEN_GRIDS}
Algorithm = str | Callable[..., Learner]


def build(algorithm: Algorithm, builders: Builders, problem: Problem) -> Any:
    """Return the learner of that name, or the one that a function makes from the ranges.

    A function or class is given the problem's `seed`, `horizon`, `epsilon`, `prior` and `signed`,
    where it has such a parameter and no value of its own. One with its own tuning gets no other.
    """
    if callable(algorithm):
        return algorithm(problem.ranges, **_keywords(algorithm, problem))
    algorithm = RENAMED.get(algorithm, algorithm)
    if algorithm not in builders:
        raise ValueError(f"unknown algorithm {algorithm!r}; choose from {', '.join(builders)}")
    if algorithm in SINGLE_SCALE and problem.prior is not None:
        raise ValueError(f"{algorithm} needs an upper bound on the values: give high")
    try:
        learner = builders[algorithm](problem)
    except ValueError as error:
        raise ValueError(f"{algorithm}: {error}") from None
    if problem.signed and not learner.signed:
        raise ValueError(f"{algorithm} needs rewards that are not negative")
    return learner


def _keywords(algorithm: Callable[..., Learner], problem: Problem) -> dict[str, Any]:
    taken = inspect.signature(algorithm).parameters
    own = {
        key for key, it in taken.items() if it.default is not None and it.default is not it.empty
    }
    told = problem.untuned() | {"prior": problem.prior}
    if own.isdisjoint({"horizon", "epsilon", "eta", "gamma", "forgetting"}):
        told |= {"horizon": problem.horizon, "epsilon": problem.epsilon}
    return {key: told[key] for key in told.keys() & taken.keys() - (own - {"signed"})}


def even_menu(menu: Menu, algorithm: str, horizon: int | None) -> Menu:
    """Return Kleinberg and Leighton's even grid, as the nearest prices on `menu`."""
    if horizon is None:
        raise ValueError(f"{algorithm} needs the horizon")
    rounds = max(count(horizon, "horizon"), 3)
    size = math.ceil((rounds / math.log(rounds)) ** EVEN_GRIDS[algorithm][1])
    even = menu.margins[-1] * np.arange(1, size + 1) / size
    nearest = np.searchsorted((menu.margins[1:] + menu.margins[:-1]) / 2, even)
    return Menu(prices=menu.prices[nearest], cost=menu.cost)
