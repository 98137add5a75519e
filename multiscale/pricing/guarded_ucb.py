"""The default learner for posted prices: a fast heuristic under a multi-scale guard."""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import Floats, Indices, Seed, distribution
from multiscale.learners import anytime
from multiscale.learners.anytime import bandit_draw, bandit_learn
from multiscale.learners.base import Bandit
from multiscale.learners.sampling import draw
from multiscale.pricing.demand import Records
from multiscale.pricing.monotone import new_state, record, review

EXPLORE = 0.1  # round t explores with probability EXPLORE / t^(1/3)
DEVIATIONS = 4.0  # by how many a price must be ahead of the revenue to trip the guard

EXPLORATION, ESTIMATE, VARIANCE, STATUS = range(4)  # rows of the guard's table
REVENUE, TRIPPED = range(2)  # entries of STATUS; the latter counts the rounds before the switch


class GuardedUCB(Bandit):
    """Monotone UCB, which hands over to `AnytimeBandit` if some price is clearly doing better.

    The actions are prices, and any positive reward is a sale. A little exploration gives an
    unbiased estimate of what each price would have earned. Should one pass the revenue by four
    deviations, on that price's own scale, the guard trips for good. So the expected regret
    against price i is of order c_i sqrt(k) T^(2/3), whatever the heuristic does.

    Parameters
    ----------
    ranges
        The margins, rising.
    prior
        Weights with which to explore; uniform by default.
    seed
        Drives the exploration.

    Examples
    --------
    >>> learner = GuardedUCB([1, 2, 4, 8], seed=0)
    >>> _ = learner.run([[1, 2, 4, 0]] * 200)
    >>> int(learner.probabilities.argmax()), learner.tripped
    (2, False)
    """

    def __init__(self, ranges: ArrayLike, *, prior: ArrayLike | None = None, seed: Seed = None):
        super().__init__(ranges, False, seed)
        if (np.diff(self.ranges) <= 0).any():
            raise ValueError("the ranges of GuardedUCB are margins, and must rise")
        k = self.ranges.size
        self._guard = np.zeros((STATUS + 1, max(k, TRIPPED + 1)))
        self._guard[EXPLORATION, :k] = distribution(prior, "prior", k)
        self._tally, self._memory = new_state(self.ranges)
        self._fallback = anytime.new_table(self.ranges, prior)

    @property
    def tripped(self) -> bool:
        """Whether the guard has handed over to the anytime bandit."""
        return bool(self._guard[STATUS, TRIPPED])

    @property
    def probabilities(self) -> Floats:
        """The distribution of the next choice, exploration included."""
        if self.tripped:
            clock = self.rounds + 1 - int(self._guard[STATUS, TRIPPED])
            return anytime.bandit_probabilities(self._fallback, clock)
        gamma = _gamma(self.rounds + 1)
        p = gamma * self._guard[EXPLORATION, : self.ranges.size]
        p[self._memory["favourite"]] += 1 - gamma
        return p

    def warm_start(self, offers: Floats, sales: Floats) -> None:
        """Add counts from elsewhere, one of each per price. The guard does not rely on them."""
        self._tally["offers"] += offers * self._memory["weight"]
        self._tally["sales"] += sales * self._memory["weight"]
        review(self._tally, self._memory)

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return _draw(self._guard, self._memory, self._fallback, self.rounds, self._rng.random())

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        state = self._guard, self._tally, self._memory, self._fallback
        _learn(*state, self.rounds, round_, arm, probability, reward > 0)

    def sell(self, reach: Indices) -> Indices:
        arms = np.empty_like(reach)
        state = self._guard, self._tally, self._memory, self._fallback
        _sell(*state, self.rounds, reach, self._rng.random(reach.size), arms)
        self.rounds += arms.size
        return arms

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        """Return the bound on the expected regret, for values that are fixed in advance."""
        c, rounds = self.ranges, max(self.rounds, 1)
        rarity = 1 / self._guard[EXPLORATION, : c.size]
        variance = rarity * 0.75 * (rounds + 1) ** (4 / 3) / EXPLORE  # at least sum(1 / q)
        guard = c * (DEVIATIONS * np.sqrt(variance) + rarity / _gamma(rounds))
        return guard + anytime.bandit_bound(self._fallback, rounds, totals)


@kernel(allocates=False)
def _gamma(t: int) -> float:
    return EXPLORE * t ** (-1 / 3)


@kernel(inline=True, allocates=False)
def _draw(
    guard: Floats, memory: Records, fallback: Floats, t: int, uniform: float
) -> tuple[int, float]:
    if guard[STATUS, TRIPPED]:
        return bandit_draw(fallback, t - int(guard[STATUS, TRIPPED]), uniform)
    gamma, favourite = _gamma(t), memory[0].favourite
    arm = draw(guard[EXPLORATION], uniform / gamma) if uniform < gamma else favourite
    return arm, (1 - gamma) * (arm == favourite) + gamma * guard[EXPLORATION, arm]


@kernel(inline=True, allocates=False)
def _learn(
    guard: Floats,
    tally: Records,
    memory: Records,
    fallback: Floats,
    rounds: int,
    round_: int,
    arm: int,
    probability: float,
    sold: bool,
) -> None:
    margin, tripped = tally[arm].margin, int(guard[STATUS, TRIPPED])
    if tripped:
        if round_ >= tripped:  # the fallback learns from its own draws only
            bandit_learn(fallback, round_ + 1 - tripped, arm, probability, margin * sold)
        return
    record(tally, memory, round_, arm, sold)
    if sold:
        guard[STATUS, REVENUE] += margin
        guard[ESTIMATE, arm] += margin / probability
        guard[VARIANCE, arm] += (margin / probability) ** 2
        lead = guard[ESTIMATE, arm] - guard[STATUS, REVENUE]
        if lead > DEVIATIONS * math.sqrt(guard[VARIANCE, arm]):
            guard[STATUS, TRIPPED] = rounds


@kernel(allocates=False)
def _sell(
    guard: Floats,
    tally: Records,
    memory: Records,
    fallback: Floats,
    rounds: int,
    reach: Indices,
    uniforms: Floats,
    arms: Indices,
) -> None:
    for n in range(arms.size):
        t = rounds + n + 1
        arm, probability = _draw(guard, memory, fallback, t, uniforms[n])
        _learn(guard, tally, memory, fallback, t, t - 1, arm, probability, arm < reach[n])
        arms[n] = arm
