"""Bandit MSMW: online stochastic mirror descent under the multi-scale entropy."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import MIN_RATE, Floats, Indices, Seed, count, distribution, number, one_of
from multiscale.learners.base import Bandit
from multiscale.learners.sampling import draw_mixed
from multiscale.priors import anchored_prior, log
from multiscale.projection import normalise

LOG_P, P, RATE, EXPLORATION = range(4)  # rows of the table, which has one column per action


class StochasticMirrorDescent(Bandit):
    """Draw from (1 - gamma) p + gamma exploration; step p along reward / probability."""

    def _begin(self, start: Floats, rates: Floats, exploration: Floats, gamma: float) -> None:
        self.gamma = gamma
        self._table = np.array([log(start), start, rates, exploration])

    @property
    def probabilities(self) -> Floats:
        """The distribution of the next choice, exploration included."""
        return (1 - self.gamma) * self._table[P] + self.gamma * self._table[EXPLORATION]

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return _draw(self._table, self.gamma, self._rng.random())

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        if reward:
            _learn(self._table, arm, reward / probability)

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play(self._table, self.gamma, rewards, self._rng.random(arms.size), arms)
        self.rounds += arms.size
        return arms


class BanditMSMW(StochasticMirrorDescent):
    """MSMW that sees only the chosen action's reward (Algorithm 3 of Bubeck et al., 2019).

    Parameters
    ----------
    ranges
        The largest reward of each action.
    epsilon, horizon
        Exactly one: the share of rounds spent exploring, at most 1/2; or the number of rounds,
        from which the paper's epsilon follows.
    tuning
        The rate is epsilon / k under "best-action", and epsilon^2 / k under "all-actions". Despite
        the paper's names, the first has the better bound against every action.
    exploration
        Weights with which to explore; uniform by default. Each action's rate is proportional to
        its weight.
    signed
        Allow negative rewards (Theorem 21). Exploration shrinks by the ratio of the extreme ranges.
    seed
        Drives the choices.

    Examples
    --------
    >>> bandit = BanditMSMW([1, 10, 1000], horizon=2000, seed=0)
    >>> reward_of = [1, 10, 0]
    >>> for _ in range(2000):
    ...     choice = bandit.choose()
    ...     bandit.update(choice, reward_of[choice.arm])
    >>> int(bandit.probabilities.argmax())
    1
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        epsilon: float | None = None,
        horizon: int | None = None,
        tuning: Literal["best-action", "all-actions"] = "best-action",
        exploration: ArrayLike | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(epsilon=epsilon, horizon=horizon)
        if tuning not in ("best-action", "all-actions"):
            raise ValueError(f"tuning must be 'best-action' or 'all-actions', got {tuning!r}")
        if signed and (exploration is not None or tuning != "best-action"):
            raise ValueError("signed rewards need uniform exploration and the best-action tuning")
        c = self.ranges
        explore = distribution(exploration, "exploration", c.size, least=MIN_RATE)
        ratio = float(c.max() / c.min()) if signed else 1.0
        if horizon is not None:
            rounds = max(count(horizon, "horizon"), 2)
            base = c.size * ratio * math.log(c.size * ratio * rounds) / rounds
            epsilon = min(0.5, base ** (1 / 2 if tuning == "best-action" else 1 / 3))
        self.epsilon = number(epsilon, "epsilon", MIN_RATE, 0.5)
        gamma = max(self.epsilon / ratio, MIN_RATE)
        eta = gamma * explore * (1 if tuning == "best-action" else gamma)
        self._begin(anchored_prior(c / eta, explore, gamma), eta / c, explore, gamma)

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        """Return the bound on the expected regret, for rewards that are fixed in advance."""
        c, gamma = self.ranges, self.gamma
        learning = -np.log(gamma * self._table[EXPLORATION]) / self._table[RATE]
        if self.signed:
            return gamma * self.rounds * (2 * c + math.e * c.mean()) + learning
        return 2 * gamma * totals + learning


@kernel(allocates=False)
def _draw(table: Floats, gamma: float, uniform: float) -> tuple[int, float]:
    return draw_mixed(table[P], table[EXPLORATION], gamma, uniform)


@kernel(fastmath={"contract", "reassoc"}, allocates=False)
def _learn(table: Floats, arm: int, estimate: float) -> None:
    log_p, p, rates = table[LOG_P], table[P], table[RATE]
    gain = rates[arm] * estimate
    log_p[arm] += gain
    added = p[arm] * math.expm1(gain)
    slope = added * rates[arm]
    for i in range(p.size):
        slope += p[i] * rates[i]
    normalise(log_p, p, rates, math.log1p(added) * (1 + added) / slope)  # a free Newton step


@kernel(allocates=False)
def _play(table: Floats, gamma: float, rewards: Floats, uniforms: Floats, arms: Indices) -> None:
    for t in range(arms.size):
        arm, probability = _draw(table, gamma, uniforms[t])
        if rewards[t, arm] != 0:
            _learn(table, arm, rewards[t, arm] / probability)
        arms[t] = arm
