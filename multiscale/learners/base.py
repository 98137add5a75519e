"""The verbs that all learners share: `probabilities`, `choose`, `update`, `run`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import (
    SLACK,
    Floats,
    Indices,
    Seed,
    check_arm,
    check_ranges,
    check_rewards,
    floats,
    number,
)
from multiscale.learners.sampling import draw, draw_each
from multiscale.ledger import Ledger
from multiscale.state import Stateful

_CELLS = 1 << 15  # rounds times actions in one compiled call: small enough to stay in cache


class Choice(NamedTuple):
    """An action, the round in which it was drawn, and its probability (NaN if unknown).

    Examples
    --------
    >>> from multiscale import AnytimeBandit
    >>> AnytimeBandit([5.0], seed=0).choose()
    Choice(id=0, arm=0, probability=1.0)
    """

    id: int
    arm: int
    probability: float


def stretches(rounds: int, width: int) -> Iterator[slice]:
    """Cut the rounds into slices, so that working memory does not grow with their number."""
    step = max(1, _CELLS // width)
    return (slice(start, min(start + step, rounds)) for start in range(0, rounds, step))


class Learner(Stateful, ABC):
    """What full-information and bandit learners have in common.

    Attributes
    ----------
    ranges : ndarray
        Action i's rewards lie in [0, ranges[i]], or in [-ranges[i], ranges[i]] if `signed`.
    rounds : int
        Rounds played so far.
    """

    def __init__(self, ranges: ArrayLike, signed: bool = False, seed: Seed = None) -> None:
        self.ranges = check_ranges(ranges)
        self.signed = bool(signed)
        self.rounds = 0
        if isinstance(seed, np.random.Generator):  # a shared stream could not be resumed
            seed = int(seed.integers(2**63))
        self._rng = np.random.Generator(np.random.PCG64(seed))

    @property
    @abstractmethod
    def probabilities(self) -> Floats:
        """The distribution over actions for the next round."""

    @abstractmethod
    def draw(self) -> tuple[int, float]:
        """Return an action and its probability, and keep no record of it."""

    @abstractmethod
    def play(self, rewards: Floats) -> Indices:
        """Draw an action and learn in each row of checked `rewards`; return the actions."""

    def sell(self, reach: Indices) -> Indices:
        """Like `play`, where in round t the first reach[t] actions earn their range, the rest 0."""
        arms = np.empty_like(reach)
        actions = np.arange(self.ranges.size)
        for rows in stretches(reach.size, actions.size):
            arms[rows] = self.play(np.where(actions < reach[rows, None], self.ranges, 0.0))
        return arms

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats | None:
        """Return the proven bound on the regret so far against each action, if there is one.

        Parameters
        ----------
        totals, squares
            Each action's sum of rewards, and of squared rewards, over the rounds played.
        """
        return None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} over {self.ranges.size} actions, {self.rounds} rounds>"


class FullInformation(Learner):
    """A learner that is told every action's reward, whichever it chose.

    A subclass provides `probabilities` and `advance`.

    Examples
    --------
    >>> from multiscale import FollowTheLeader
    >>> learner = FollowTheLeader([1, 100])
    >>> learner.update([1, 30])
    >>> learner.probabilities
    array([0., 1.])
    """

    @abstractmethod
    def advance(self, rewards: Floats, played: Floats) -> None:
        """Learn from each row of checked `rewards`, first writing the distribution to `played`."""

    def choose(self) -> Choice:
        """Draw an action from `probabilities`."""
        return Choice(self.rounds, *self.draw())

    def update(self, rewards: ArrayLike) -> None:
        """Learn from one round's rewards, one per action."""
        row = floats(rewards, "rewards")
        if row.shape != self.ranges.shape:
            raise ValueError(f"expected {self.ranges.size} rewards, got shape {row.shape}")
        self.play_mixed(check_rewards(row[None], self.ranges, self.signed))

    def run(self, rewards: ArrayLike) -> Floats:
        """Learn from a (rounds, actions) matrix, and return each round's expected reward."""
        matrix = check_rewards(rewards, self.ranges, self.signed)
        earned = np.empty(len(matrix))
        for rows in stretches(*matrix.shape):
            earned[rows] = np.vecdot(self.play_mixed(matrix[rows]), matrix[rows])
        return earned

    def play_mixed(self, rewards: Floats) -> Floats:
        """Learn from each row of checked `rewards`, and return the distributions played."""
        played = np.empty(rewards.shape)
        self.advance(rewards, played)
        self.rounds += len(rewards)
        return played

    def draw(self) -> tuple[int, float]:
        p = self.probabilities
        arm = draw(p, self._rng.random())
        return arm, p.item(arm)

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        draw_each(self.play_mixed(rewards), self._rng.random(arms.size), arms)
        return arms


class Bandit(Learner):
    """A learner that is told the reward of the chosen action only.

    Feedback may come late, in any order, or never. A subclass provides `probabilities`, `draw`,
    which counts the round, and `learn`. It overrides `play` to compile the loop over the last two.

    Examples
    --------
    >>> from multiscale import AnytimeBandit
    >>> bandit = AnytimeBandit([1, 100], seed=0)
    >>> first, second = bandit.choose(), bandit.choose()
    >>> bandit.update(second, 1.0)
    >>> bandit.update(first.id, 0.0)
    """

    def __init__(self, ranges: ArrayLike, signed: bool = False, seed: Seed = None) -> None:
        super().__init__(ranges, signed, seed)
        self._ledger = Ledger("choice")

    @abstractmethod
    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        """Learn from the checked reward of the action drawn in an earlier round."""

    def choose(self) -> Choice:
        """Draw an action. Pass the choice, or its id, to `update` once the reward is known."""
        round_ = self.rounds
        arm, probability = self.draw()
        arm = check_arm(arm, self.ranges.size)
        choice = tuple.__new__(Choice, (round_, arm, probability))  # half the cost of Choice()
        self._ledger.add(choice)
        return choice

    def update(self, choice: Choice | int, reward: float) -> None:
        """Learn from the reward of an open choice."""
        round_, arm, probability = self._ledger.find(choice)
        most = self.ranges.item(arm) * SLACK
        least = -most if self.signed else 0.0
        if not (isinstance(reward, (float, int)) and least <= reward <= most):
            reward = number(reward, f"the reward of action {arm}", least, most)
        self.learn(round_, arm, probability, float(reward))
        del self._ledger.open[round_]

    def run(self, rewards: ArrayLike) -> Floats:
        """Play a (rounds, actions) matrix, seeing one entry a row; return those entries."""
        matrix = check_rewards(rewards, self.ranges, self.signed)
        return matrix[np.arange(len(matrix)), self.play(matrix)]

    def play(self, rewards: Floats) -> Indices:
        arms = np.empty(len(rewards), dtype=np.int64)
        for t, row in enumerate(rewards):
            arm, probability = self.draw()
            arm = check_arm(arm, row.size)
            self.learn(self.rounds - 1, arm, probability, row[arm])
            arms[t] = arm
        return arms
