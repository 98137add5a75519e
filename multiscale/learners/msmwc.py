"""Multi-scale multiplicative weights with a correction term, which can use hints.

Chen, Luo and Wei, "Impossible Tuning Made Possible", COLT 2021, Algorithm 1 with fixed rates,
written for rewards.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import (
    MIN_RATE,
    Floats,
    Seed,
    check_rewards,
    count,
    distribution,
    floats,
    number,
    one_of,
)
from multiscale.learners.base import FullInformation, stretches
from multiscale.learners.msmw import step, step_each
from multiscale.priors import complexities, divergences, log, scaled_prior

_CORRECTION = 32
LOG_P, P, RATE, ERRORS, HINT = range(5)  # rows of the table, which has one column per action


class MsMwC(FullInformation):
    """A learner whose regret grows with the errors of its hints, not with the rewards.

    For every action, Reg_i <= 32 eta sum((g_i - hint_i)^2) / c_i + c_i L_i / eta. Without good
    hints, `Prod` learns much faster.

    Parameters
    ----------
    ranges, prior, signed, seed
        As for `MSMW`.
    eta, epsilon, horizon
        Exactly one: the learning rate, at most 1/32 (1/64 if signed); 32 times that rate; or the
        number of rounds.

    Examples
    --------
    >>> learner = MsMwC([1, 10], eta=1 / 32)
    >>> before = learner.probabilities
    >>> learner.hint([0, 10])
    >>> bool(learner.probabilities[1] > before[1])
    True
    >>> learner.update([0, 9])
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        eta: float | None = None,
        epsilon: float | None = None,
        horizon: int | None = None,
        prior: ArrayLike | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(eta=eta, epsilon=epsilon, horizon=horizon)
        most = 1 / _CORRECTION / (2 if signed else 1)  # a signed hint can be two ranges off
        if horizon is not None:
            worst = complexities(self.ranges, distribution(prior, "prior", self.ranges.size)).max()
            eta = min(most, math.sqrt(worst / _CORRECTION / count(horizon, "horizon")))
        elif epsilon is not None:
            eta = min(most, number(epsilon, "epsilon", _CORRECTION * MIN_RATE, 1) / _CORRECTION)
        self.eta = number(eta, "eta", MIN_RATE, most)
        self._start = scaled_prior(self.ranges, prior)
        self._table = np.zeros((HINT + 1, self.ranges.size))
        self._table[:ERRORS] = log(self._start), self._start, self.eta / self.ranges

    @property
    def probabilities(self) -> Floats:
        played = np.empty_like(self.ranges)
        _lean(self._table, np.empty_like(played), played)
        return played

    def hint(self, rewards: ArrayLike) -> None:
        """Predict the next round's rewards. A round without a hint predicts zero."""
        row = floats(rewards, "hint")[None]
        self._table[HINT] = check_rewards(row, self.ranges, self.signed, "hint")[0]

    def run(self, rewards: ArrayLike, hints: ArrayLike | None = None) -> Floats:
        """Learn from a (rounds, actions) matrix, with a row of `hints` before each round."""
        if hints is None:
            return super().run(rewards)
        matrix = check_rewards(rewards, self.ranges, self.signed)
        hints = check_rewards(hints, self.ranges, self.signed, "hints")
        if len(hints) != len(matrix):
            raise ValueError(f"{len(matrix)} rounds of rewards have {len(hints)} of hints")
        earned = np.empty(len(matrix))
        for rows in stretches(*matrix.shape):
            played = np.empty_like(matrix[rows])
            _advance(self._table, matrix[rows], hints[rows], played)
            earned[rows] = np.vecdot(played, matrix[rows])
            self.rounds += len(played)
        return earned

    def advance(self, rewards: Floats, played: Floats) -> None:
        _advance(self._table, rewards, rewards[:0], played)

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        errors = _CORRECTION * self._table[RATE] * self._table[ERRORS]
        return errors + divergences(self.ranges, self._start) / self.eta

    @staticmethod
    def step_many(
        log_weights: Floats,
        ranges: ArrayLike,
        rewards: ArrayLike,
        eta: ArrayLike,
        correction: float = 1.0,
    ) -> Floats:
        """Step many learners at once, without hints. See `Prod.step_many`.

        A gain x = eta g / c counts as x - correction x^2. The class uses the paper's 32. Without
        hints 1 is enough for rates up to 1/2, since x - x^2 <= ln(1 + x) there.
        """
        checked = number(correction, "correction", 0, _CORRECTION)
        return step_each(log_weights, ranges, rewards, eta, correction=checked)


@kernel(allocates=False)
def _lean(table: Floats, scratch: Floats, played: Floats) -> None:
    """Write the distribution to play: one step from the state, along the hint."""
    for i in range(played.size):
        scratch[i], played[i] = table[LOG_P, i], table[P, i]
    step(scratch, played, table[RATE], False, table[HINT])


@kernel()
def _advance(table: Floats, rewards: Floats, hints: Floats, played: Floats) -> None:
    scratch = np.empty(table.shape[1])
    for t in range(rewards.shape[0]):
        for i in range(scratch.size if hints.size else 0):
            table[HINT, i] = hints[t, i]
        _lean(table, scratch, played[t])
        for i in range(scratch.size):
            error = (rewards[t, i] - table[HINT, i]) ** 2
            scratch[i] = rewards[t, i] - _CORRECTION * table[RATE, i] * error
            table[ERRORS, i] += error
            table[HINT, i] = 0.0
        step(table[LOG_P], table[P], table[RATE], False, scratch)
