"""Learners that need no horizon.

Each keeps a score per action and recomputes its distribution from the scaled prior at the current
rates, which never rise. Unlike doubling, this forgets nothing.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import Floats, Indices, Seed, distribution, number
from multiscale.elementary import log1p
from multiscale.learners.base import Bandit, FullInformation
from multiscale.learners.sampling import draw_mixed
from multiscale.priors import complexities, log, scaled_prior
from multiscale.projection import normalise

# Rows of a learner's table, which has one column per action. One array is cheaper to pass than ten.
RANGE, LOG_PRIOR, COMPLEXITY, ETA, SCORE, SQUARES, RATE, LOG_P, P, UNIFORM, LAMBDA = range(11)


def new_table(ranges: Floats, prior: ArrayLike | None) -> Floats:
    """Return the state of a learner that has seen nothing."""
    table = np.zeros((LAMBDA + 1, ranges.size))
    table[RANGE] = ranges
    table[P] = scaled_prior(ranges, prior)
    table[LOG_PRIOR] = log(table[P])
    table[COMPLEXITY] = complexities(ranges, distribution(prior, "prior", ranges.size))
    table[UNIFORM] = 1 / ranges.size
    return table


class AnytimeProd(FullInformation):
    """Multi-scale Prod with a rate for each action that tunes itself.

    The regret against action i is of order c_i sqrt(L_i V_i), where V_i sums its (g_i / c_i)^2.

    Parameters
    ----------
    ranges, prior, signed, seed
        As for `MSMW`.
    alpha
        Scales the rates, alpha sqrt(L_i / (1 + V_i)). The bound is least at 1; 2 earns more in
        pricing.

    Examples
    --------
    >>> learner = AnytimeProd([1, 10, 1000])
    >>> _ = learner.run([[1, 10, 0]] * 100)
    >>> learner.probabilities.round(2)
    array([0., 1., 0.])
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        alpha: float = 2.0,
        prior: ArrayLike | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        self.alpha = number(alpha, "alpha", 1e-3, 1e3)
        self._most_eta = 0.5 if signed else 1e30
        self._table = new_table(self.ranges, prior)
        self._table[ETA] = np.minimum(self._most_eta, alpha * np.sqrt(self._table[COMPLEXITY]))

    @property
    def probabilities(self) -> Floats:
        return self._table[P].copy()

    def advance(self, rewards: Floats, played: Floats) -> None:
        _advance(self._table, self.alpha, self._most_eta, rewards, played)

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        return prod_bound(self._table, self.alpha, self.signed, self.rounds)


class AnytimeBandit(Bandit):
    """Bandit MSMW that explores uniformly with probability min(1/2, sqrt(k / t)) in round t.

    Parameters
    ----------
    ranges, prior, seed
        As for `MSMW`. Rewards are non-negative.

    Examples
    --------
    >>> bandit = AnytimeBandit([1, 10, 1000], seed=0)
    >>> _ = bandit.run([[1, 10, 0]] * 1000)
    >>> int(bandit.probabilities.argmax())
    1
    """

    def __init__(self, ranges: ArrayLike, *, prior: ArrayLike | None = None, seed: Seed = None):
        super().__init__(ranges, False, seed)
        self._table = new_table(self.ranges, prior)

    @property
    def probabilities(self) -> Floats:
        """The distribution of the next choice, exploration included."""
        return bandit_probabilities(self._table, self.rounds + 1)

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return bandit_draw(self._table, self.rounds, self._rng.random())

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        bandit_learn(self._table, round_ + 1, arm, probability, reward)

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play(self._table, self.rounds, rewards, self._rng.random(arms.size), arms)
        self.rounds += arms.size
        return arms

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        return bandit_bound(self._table, self.rounds, totals)


def prod_bound(table: Floats, alpha: float, signed: bool, rounds: int) -> Floats:
    """Return anytime Prod's bound on the regret against each action."""
    c, complexity = table[RANGE], table[COMPLEXITY]
    own = c * np.sqrt(complexity * (1 + table[SQUARES]))
    shared = 2 * c.min() * math.sqrt(1 + rounds) / alpha
    if signed:
        return (2 * alpha + 1 / alpha) * own + 2 * c * complexity + 4 * c.min() + shared
    return (alpha + 1 / alpha) * own + shared


def bandit_probabilities(table: Floats, t: int) -> Floats:
    """Return the anytime bandit's distribution in round `t`, leaving `table` alone."""
    table = table.copy()
    bandit_draw(table, t, 0.0)
    gamma = _gamma(table.shape[1], t)
    return (1 - gamma) * table[P] + gamma * table[UNIFORM]


def bandit_bound(table: Floats, rounds: int, totals: Floats) -> Floats:
    """Return the anytime bandit's bound, for the worst case that rewards came earliest."""
    c, k = table[RANGE], table.shape[1]
    exploring = np.minimum(totals / 2, 2 * np.sqrt(k * c * totals))
    return exploring + k * c * table[COMPLEXITY] / _gamma(k, max(rounds, 1))


@kernel(fastmath={"contract"}, allocates=False)
def _recompute(table: Floats) -> None:
    """Set P from the scores and rates. The last lambda is taken off first, to keep digits."""
    last = table[LAMBDA, 0]
    for i in range(table.shape[1]):
        rate = table[ETA, i] / table[RANGE, i]
        table[RATE, i] = rate
        table[LOG_P, i] = table[LOG_PRIOR, i] + table[ETA, i] * table[SCORE, i] - last * rate
    table[LAMBDA, 0] += normalise(table[LOG_P], table[P], table[RATE], 0.0)


@kernel(fastmath={"contract"}, allocates=False)
def prod_learn(table: Floats, alpha: float, most_eta: float, rewards: Floats) -> None:
    """Take one round of anytime Prod, in place."""
    eta, score, squares = table[ETA], table[SCORE], table[SQUARES]
    ranges, complexity = table[RANGE], table[COMPLEXITY]
    for i in range(rewards.size):
        scaled = rewards[i] / ranges[i]
        score[i] += log1p(eta[i] * scaled) / eta[i]
        squares[i] += scaled * scaled
    for i in range(rewards.size):
        eta[i] = min(most_eta, alpha * math.sqrt(complexity[i] / (1 + squares[i])))
    _recompute(table)


@kernel(allocates=False)
def _advance(table: Floats, alpha: float, most_eta: float, rewards: Floats, played: Floats) -> None:
    for t in range(rewards.shape[0]):
        for i in range(rewards.shape[1]):
            played[t, i] = table[P, i]
        prod_learn(table, alpha, most_eta, rewards[t])


@kernel(allocates=False)
def _gamma(actions: int, t: int) -> float:
    return min(0.5, math.sqrt(actions / t))


@kernel(allocates=False)
def bandit_draw(table: Floats, t: int, uniform: float) -> tuple[int, float]:
    """Bring the distribution up to round `t`, counted from 1, and draw from it."""
    gamma = _gamma(table.shape[1], t)
    for i in range(table.shape[1]):
        table[ETA, i] = gamma / table.shape[1]
    _recompute(table)
    return draw_mixed(table[P], table[UNIFORM], gamma, uniform)


@kernel(allocates=False)
def bandit_learn(table: Floats, t: int, arm: int, probability: float, reward: float) -> None:
    """Add the estimate from round `t`'s draw to the action's score."""
    table[SCORE, arm] += (1 - _gamma(table.shape[1], t)) * reward / table[RANGE, arm] / probability


@kernel(allocates=False)
def _play(table: Floats, rounds: int, rewards: Floats, uniforms: Floats, arms: Indices) -> None:
    for t in range(arms.size):
        arm, probability = bandit_draw(table, rounds + t + 1, uniforms[t])
        bandit_learn(table, rounds + t + 1, arm, probability, rewards[t, arm])
        arms[t] = arm
