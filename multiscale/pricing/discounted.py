"""Textbook bandits for rewards that drift: each round, all counts shrink by a share."""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import Floats, Indices, Seed, count, number, one_of
from multiscale.learners.baselines import (
    PULLS,
    RANGE,
    SUCCESSES,
    Counting,
    Thompson,
    best_sample,
    count_reward,
)


class Discounting(Counting):
    """Counts that shrink by `forgetting` each round, or by 1 / (4 sqrt(horizon))."""

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        forgetting: float | None = None,
        horizon: int | None = None,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, seed=seed)
        one_of(forgetting=forgetting, horizon=horizon)
        if horizon is not None:
            forgetting = 0.25 / math.sqrt(count(horizon, "horizon"))
        self.forgetting = number(forgetting, "forgetting", 0, 1)

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        _learn(self._table, self.forgetting, arm, reward)


class DiscountedUCB(Discounting):
    """Garivier and Moulines' D-UCB: the highest mean plus c_i sqrt(`width` ln n / pulls).

    All three are discounted. Their width is 2; far smaller ones earn more.

    Examples
    --------
    >>> float(DiscountedUCB([1, 2], horizon=400).run([[1, 0]] * 200 + [[0, 2]] * 200)[-50:].mean())
    2.0
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        forgetting: float | None = None,
        horizon: int | None = None,
        width: float = 0.1,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, forgetting=forgetting, horizon=horizon, seed=seed)
        self.width = number(width, "width", 0, 1e6)

    @property
    def probabilities(self) -> Floats:
        return 1.0 * (np.arange(self.ranges.size) == _highest(self._table, self.width, self.rounds))

    def draw(self) -> tuple[int, float]:
        self.rounds += 1
        return _highest(self._table, self.width, self.rounds - 1), 1.0

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play_ucb(self._table, self.forgetting, self.width, self.rounds, rewards, arms)
        self.rounds += arms.size
        return arms


class DiscountedThompson(Discounting, Thompson):
    """`Thompson` on discounted counts."""

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        _play_thompson(self._table, self.forgetting, self._rng, rewards, arms)
        self.rounds += arms.size
        return arms


@kernel(allocates=False)
def _learn(table: Floats, forgetting: float, arm: int, reward: float) -> None:
    for i in range(table.shape[1]):
        for row in (PULLS, SUCCESSES):  # subnormal numbers are slow
            table[row, i] *= (1 - forgetting) * (table[row, i] > 1e-100)
    count_reward(table, arm, reward)


@kernel(allocates=False)
def _highest(table: Floats, width: float, rounds: int) -> int:
    k, total = table.shape[1], 1.0
    for i in range(k):
        total += table[PULLS, i]
    best, highest, doubt = 0, -1.0, width * math.log(total)
    for offset in range(k):  # from a moving start, so that open choices try different actions
        i = (rounds + offset) % k
        pulls = table[PULLS, i]
        if pulls == 0:
            return i
        bound = table[RANGE, i] * (table[SUCCESSES, i] / pulls + math.sqrt(doubt / pulls))
        if bound > highest:
            best, highest = i, bound
    return best


@kernel(allocates=False)
def _play_ucb(
    table: Floats, forgetting: float, width: float, rounds: int, rewards: Floats, arms: Indices
) -> None:
    for t in range(arms.size):
        arms[t] = _highest(table, width, rounds + t)
        _learn(table, forgetting, arms[t], rewards[t, arms[t]])


@kernel()
def _play_thompson(
    table: Floats, forgetting: float, rng: np.random.Generator, rewards: Floats, arms: Indices
) -> None:
    for t in range(arms.size):
        arms[t] = best_sample(table, rng)
        _learn(table, forgetting, arms[t], rewards[t, arms[t]])
