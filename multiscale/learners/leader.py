"""Following the leader: plain, perturbed, and under a multi-scale guard."""

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import MIN_RATE, Floats, Indices, Seed, number
from multiscale.learners import anytime
from multiscale.learners.anytime import COMPLEXITY, RANGE, P, prod_learn
from multiscale.learners.base import FullInformation
from multiscale.learners.sampling import draw

_ALPHA, _NO_CAP = 2.0, 1e30  # of the fallback's rates
TOTAL, SQUARES, LED = range(3)  # rows of the guard's table; LED sums the leader's rounds only
LEADER, EARNED, GUARDING, GUARDED_ROUNDS, WIDTH = range(5)  # entries of its status


class FollowTheLeader(FullInformation):
    """Play the action with the highest total so far; ties go to the first.

    It is hard to beat on independent rounds, and has no guarantee on others.

    Examples
    --------
    >>> FollowTheLeader([1, 10]).run([[1, 10], [1, 10], [1, 0]])
    array([ 1., 10.,  0.])
    """

    def __init__(self, ranges: ArrayLike, *, signed: bool = False, seed: Seed = None) -> None:
        super().__init__(ranges, signed, seed)
        self._totals = np.zeros_like(self.ranges)

    @property
    def probabilities(self) -> Floats:
        return _certain(int(self._totals.argmax()), self.ranges.size)

    def advance(self, rewards: Floats, played: Floats) -> None:
        _follow(self._totals, rewards, played)


class BlumHartline(FollowTheLeader):
    """Follow the leader, after giving action i an imaginary total of c_i Geometric(epsilon).

    Examples
    --------
    >>> learner = BlumHartline([1, 10], epsilon=0.1, seed=0)
    >>> float(learner.run([[1, 0]] * 1000)[-1])
    1.0
    """

    def __init__(self, ranges: ArrayLike, *, epsilon: float, seed: Seed = None) -> None:
        super().__init__(ranges, seed=seed)
        self.epsilon = number(epsilon, "epsilon", MIN_RATE, 1)
        self._totals += self.ranges * (self._rng.geometric(self.epsilon, self.ranges.size) - 1)


class GuardedLeader(FullInformation):
    """Follow the leader while that is safe, and `AnytimeProd` while it is not.

    The leader plays as long as its regret against every action i is at most
    c_i sqrt(L_i (1 + V_i)), where V_i sums (g_i / c_i)^2. So it earns what the leader earns on
    independent rounds, and has a multi-scale bound on any.

    Parameters
    ----------
    ranges, prior, seed
        As for `MSMW`. Rewards are non-negative.

    Examples
    --------
    >>> learner = GuardedLeader([1, 1])
    >>> _ = learner.run([[0.5, 0]] + [[0, 1], [1, 0]] * 500)  # the leader always loses
    >>> learner.guarded_rounds > 500
    True
    """

    def __init__(self, ranges: ArrayLike, *, prior: ArrayLike | None = None, seed: Seed = None):
        super().__init__(ranges, False, seed)
        self._table = np.zeros((LED + 1, self.ranges.size))
        self._status = np.zeros(WIDTH + 1)
        self._fallback = anytime.new_table(self.ranges, prior)
        self._fallback[anytime.ETA] = _ALPHA * np.sqrt(self._fallback[COMPLEXITY])

    @property
    def guarded_rounds(self) -> int:
        """The rounds that the fallback has played."""
        return int(self._status[GUARDED_ROUNDS])

    @property
    def probabilities(self) -> Floats:
        if self._status[GUARDING]:
            return self._fallback[P].copy()
        return _certain(int(self._status[LEADER]), self.ranges.size)

    def advance(self, rewards: Floats, played: Floats) -> None:
        _advance(self._table, self._status, self._fallback, rewards, played)

    def sell(self, reach: Indices) -> Indices:
        arms = np.empty_like(reach)
        _sell(self._table, self._status, self._fallback, reach, self._rng.random(reach.size), arms)
        self.rounds += arms.size
        return arms

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        c = self.ranges
        allowance = c * np.sqrt(self._fallback[COMPLEXITY] * (1 + squares / c**2))
        fallback = anytime.prod_bound(self._fallback, _ALPHA, False, self.guarded_rounds)
        return c + allowance + fallback


def _certain(arm: int, size: int) -> Floats:
    p = np.zeros(size)
    p[arm] = 1
    return p


@kernel(allocates=False)
def _follow(totals: Floats, rewards: Floats, played: Floats) -> None:
    for t in range(rewards.shape[0]):
        leader = totals.argmax()
        for i in range(totals.size):
            played[t, i] = i == leader
            totals[i] += rewards[t, i]


@kernel(inline=True, allocates=False)
def _learn(table: Floats, status: Floats, fallback: Floats, rewards: Floats, width: int) -> None:
    """Take one round, in which only the first `width` rewards are not zero."""
    leader, leading = int(status[LEADER]), not status[GUARDING]
    if leading:
        status[EARNED] += rewards[leader]
    else:
        status[GUARDED_ROUNDS] += 1
        prod_learn(fallback, _ALPHA, _NO_CAP, rewards)
    for i in range(width):
        table[TOTAL, i] += rewards[i]
        table[SQUARES, i] += rewards[i] * rewards[i]
        table[LED, i] += rewards[i] * leading
    status[WIDTH] = max(status[WIDTH], width)
    earned, best, ahead, unsafe = status[EARNED], table[TOTAL, leader], 0, 0
    for i in range(int(status[WIDTH])):  # counts vectorise; searches do not
        regret, scale = max(table[LED, i] - earned, 0.0), fallback[RANGE, i]
        unsafe += regret * regret > fallback[COMPLEXITY, i] * (scale * scale + table[SQUARES, i])
        ahead += table[TOTAL, i] > best
    if ahead:
        status[LEADER] = table[TOTAL].argmax()
    status[GUARDING] = unsafe > 0


@kernel(allocates=False)
def _advance(
    table: Floats, status: Floats, fallback: Floats, rewards: Floats, played: Floats
) -> None:
    for t in range(rewards.shape[0]):
        for i in range(rewards.shape[1]):
            played[t, i] = fallback[P, i] if status[GUARDING] else i == status[LEADER]
        width = rewards.shape[1]
        while width and rewards[t, width - 1] == 0:
            width -= 1
        _learn(table, status, fallback, rewards[t], width)


@kernel()
def _sell(
    table: Floats, status: Floats, fallback: Floats, reach: Indices, uniforms: Floats, arms: Indices
) -> None:
    rewards, width = np.zeros(table.shape[1]), 0
    for t in range(arms.size):
        arms[t] = draw(fallback[P], uniforms[t]) if status[GUARDING] else int(status[LEADER])
        for i in range(max(width, reach[t])):
            rewards[i] = fallback[RANGE, i] * (i < reach[t])
        width = reach[t]
        _learn(table, status, fallback, rewards, width)
