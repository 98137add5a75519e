"""Textbook learners, which measure every action on the largest range."""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import (
    MAX_RATE,
    MIN_RATE,
    Floats,
    Indices,
    Seed,
    count,
    distribution,
    floats,
    number,
    one_of,
)
from multiscale.learners.bandit import StochasticMirrorDescent
from multiscale.learners.base import Bandit
from multiscale.learners.msmw import MirrorDescent, step_each

RANGE, PULLS, SUCCESSES = range(3)  # rows of a table of counts; a success is a whole range


class Hedge(MirrorDescent):
    """Probabilities proportional to exp(eta G_i / h), with h the width of the widest range.

    Give `eta`, or the `horizon` for which to tune it.

    Examples
    --------
    >>> learner = Hedge([1, 100], eta=1.0)
    >>> learner.update([1, 0])  # barely noticed
    >>> learner.probabilities.round(4)
    array([0.5025, 0.4975])
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        eta: float | None = None,
        horizon: int | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(eta=eta, horizon=horizon)
        k = self.ranges.size
        if horizon is not None:
            eta = math.sqrt(8 * math.log(max(k, 2)) / count(horizon, "horizon"))
        self.eta = number(eta, "eta", MIN_RATE, MAX_RATE)
        self._width = float(self.ranges.max()) * (2 if signed else 1)
        self._begin(np.full(k, 1 / k), np.full(k, self.eta / self._width))

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        k = self.ranges.size
        return np.full(k, self._width * (math.log(k) / self.eta + self.eta * self.rounds / 8))

    @staticmethod
    def step_many(
        log_weights: Floats, ranges: ArrayLike, rewards: ArrayLike, eta: ArrayLike
    ) -> Floats:
        """Step many learners at once, each on its widest range. See `Prod.step_many`."""
        widest = np.atleast_1d(floats(ranges, "ranges")).max(axis=-1, keepdims=True)
        return step_each(log_weights, widest, rewards, eta)


class Exp3(StochasticMirrorDescent):
    """Hedge on importance-weighted rewards, exploring with probability `gamma`.

    Give `gamma`, or the `horizon` for which to tune it. With `exploration` proportional to the
    ranges, this is Blum and Hartline's learner for posted prices.

    Examples
    --------
    >>> bandit = Exp3([1, 1], gamma=0.1, seed=0)
    >>> _ = bandit.run([[0, 1]] * 500)
    >>> bandit.probabilities.round(2)
    array([0.05, 0.95])
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        gamma: float | None = None,
        horizon: int | None = None,
        exploration: ArrayLike | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(gamma=gamma, horizon=horizon)
        k = self.ranges.size
        explore = distribution(exploration, "exploration", k)
        spread = float((self.ranges / explore).max())  # the largest estimate, times gamma
        if horizon is not None:
            effective = spread / self.ranges.max() * math.log(max(k, 2))
            gamma = min(1, math.sqrt(effective / (math.e - 1) / count(horizon, "horizon")))
        gamma = number(gamma, "gamma", MIN_RATE, 1)
        self._begin(np.full(k, 1 / k), np.full(k, gamma / spread), explore, gamma)


class Counting(Bandit):
    """A bandit that keeps each action's pulls, and its rewards in units of its range."""

    def __init__(self, ranges: ArrayLike, *, seed: Seed = None) -> None:
        super().__init__(ranges, False, seed)
        self._table = np.zeros((SUCCESSES + 1, self.ranges.size))
        self._table[RANGE] = self.ranges

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        count_reward(self._table, arm, reward)


class UCB1(Counting):
    """Choose the highest mean reward plus h sqrt(2 ln t / pulls), with h the largest range.

    Examples
    --------
    >>> UCB1([1, 1]).run([[0, 1]] * 5)
    array([0., 1., 1., 1., 1.])
    """

    @property
    def probabilities(self) -> Floats:
        return (np.arange(self.ranges.size) == _highest_bound(self._table, self.rounds)) * 1.0

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return _highest_bound(self._table, self.rounds - 1), 1.0

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play_ucb(self._table, self.rounds, rewards, arms)
        self.rounds += arms.size
        return arms


class Thompson(Counting):
    """Choose the highest range times a draw from Beta(1 + successes, 1 + failures).

    Its distribution has no closed form, so a choice's `probability` is NaN, for unknown.

    Examples
    --------
    >>> float(Thompson([1, 2], seed=0).run([[1, 0]] * 200)[100:].mean()) > 0.9
    True
    """

    @property
    def probabilities(self) -> Floats:
        """An estimate from 1,000 draws, which leave the learner's own generator alone."""
        rng = np.random.default_rng(self.rounds)
        arms = [best_sample(self._table, rng) for _ in range(1000)]
        return np.bincount(arms, minlength=self.ranges.size) / len(arms)

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return best_sample(self._table, self._rng), math.nan

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play_thompson(self._table, self._rng, rewards, arms)
        self.rounds += arms.size
        return arms


@kernel(allocates=False)
def count_reward(table: Floats, arm: int, reward: float) -> None:
    """Add a pull of `arm` to the table."""
    table[PULLS, arm] += 1
    table[SUCCESSES, arm] += min(reward / table[RANGE, arm], 1.0)


@kernel(allocates=False)
def _highest_bound(table: Floats, rounds: int) -> int:
    k, top = table.shape[1], 0.0
    for i in range(k):
        top = max(top, table[RANGE, i])
    best, highest, width = 0, -1.0, top * math.sqrt(2 * math.log(rounds + 1))
    for offset in range(k):  # from a moving start, so that open choices try different actions
        i = (rounds + offset) % k
        if table[PULLS, i] == 0:
            return i
        bound = table[RANGE, i] * table[SUCCESSES, i] / table[PULLS, i]
        bound += width / math.sqrt(table[PULLS, i])
        if bound > highest:
            best, highest = i, bound
    return best


@kernel(allocates=False)
def _play_ucb(table: Floats, rounds: int, rewards: Floats, arms: Indices) -> None:
    for t in range(arms.size):
        arms[t] = _highest_bound(table, rounds + t)
        count_reward(table, arms[t], rewards[t, arms[t]])


@kernel()
def best_sample(table: Floats, rng: np.random.Generator) -> int:
    """Return the action with the highest draw."""
    best, highest = 0, -1.0
    for i in range(table.shape[1] - 1, -1, -1):
        if table[RANGE, i] > highest:  # otherwise no draw could win
            successes = table[SUCCESSES, i]
            sample = table[RANGE, i] * rng.beta(1 + successes, 1 + table[PULLS, i] - successes)
            if sample > highest:
                best, highest = i, sample
    return best


@kernel()
def _play_thompson(table: Floats, rng: np.random.Generator, rewards: Floats, arms: Indices) -> None:
    for t in range(arms.size):
        arms[t] = best_sample(table, rng)
        count_reward(table, arms[t], rewards[t, arms[t]])
