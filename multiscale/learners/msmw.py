"""Multi-scale multiplicative weights and multi-scale Prod, at a fixed rate.

Bubeck, Devanur, Huang and Niazadeh, "Multi-scale Online Learning: Theory and Applications to
Online Auctions and Pricing", JMLR 20(62), 2019. Theorem numbers refer to that paper.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import (
    MAX_RANGE,
    MAX_RATE,
    MIN_RANGE,
    MIN_RATE,
    SLACK,
    Floats,
    Seed,
    check_rewards,
    count,
    distribution,
    floats,
    number,
    one_of,
    within,
)
from multiscale.elementary import log1p
from multiscale.learners.base import FullInformation
from multiscale.priors import anchored_prior, complexities, divergences, log, scaled_prior
from multiscale.projection import MAX_LOG_WEIGHT, normalise

_MOST_LINEAR_RATE = 0.999  # at 1, a single loss would end a weight for good


class MirrorDescent(FullInformation):
    """Reweight by exp(rate_i g_i), or by 1 + rate_i g_i if `_linear`, then project."""

    _linear = False

    def _begin(self, start: Floats, rates: Floats) -> None:
        self._start, self._rates = start, rates
        self._log_p, self._p = log(start), start.copy()
        self._second_moment = 0.0  # sum over rounds and actions of p_i rate_i g_i^2

    @property
    def probabilities(self) -> Floats:
        return self._p.copy()

    def advance(self, rewards: Floats, played: Floats) -> None:
        self._advance(rewards, played)

    def run(self, rewards: ArrayLike) -> Floats:
        # The kernel sums the earnings itself, which saves writing out every distribution.
        matrix = check_rewards(rewards, self.ranges, self.signed)
        self.rounds += len(matrix)
        return self._advance(matrix, np.empty((0, 0)))

    def _advance(self, rewards: Floats, played: Floats) -> Floats:
        earned, state = np.empty(len(rewards)), (self._log_p, self._p, self._rates, self._linear)
        self._second_moment = _advance(*state, self._second_moment, rewards, played, earned)
        return earned


class MSMW(MirrorDescent):
    """Multi-scale multiplicative weights (Algorithm 1): regret on each action's own scale.

    Parameters
    ----------
    ranges
        The largest reward of each action.
    eta, epsilon, horizon
        Exactly one: the learning rate; the share of an action's total that may be lost
        (Theorem 1); or the number of rounds, from which the paper's epsilon follows.
    prior
        Weights of the actions in the bound; uniform by default.
    initial
        The first distribution, in place of the one that the prior implies.
    signed
        Allow negative rewards (Theorem 18). The regret is then on the learner's scale, not on
        each action's; `Prod` does not have this fault.
    seed
        Drives `choose` only.

    Examples
    --------
    >>> learner = MSMW([1, 10, 100], eta=0.3, initial=[0.8, 0.1, 0.1])
    >>> learner.update([1, 10, 0])
    >>> learner.probabilities.round(4)
    array([0.7698, 0.1305, 0.0997])
    """

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        eta: float | None = None,
        epsilon: float | None = None,
        horizon: int | None = None,
        prior: ArrayLike | None = None,
        initial: ArrayLike | None = None,
        signed: bool = False,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(eta=eta, epsilon=epsilon, horizon=horizon)
        self.prior = distribution(prior, "prior", self.ranges.size)
        if horizon is not None and signed:
            epsilon = _signed_rate(self.ranges, self.prior, horizon, most=1)
        elif horizon is not None:
            rounds = max(count(horizon, "horizon"), 2)
            epsilon = min(1, math.sqrt(math.log(rounds / self.prior.min()) / rounds))
        if epsilon is not None:
            eta = number(epsilon, "epsilon", MIN_RATE, 1) / (1 if signed else 3)
        self.eta = number(eta, "eta", MIN_RATE, 1)
        self._anchored = initial is None and not signed
        if self._anchored:
            start = anchored_prior(self.ranges, self.prior, self.eta)
        else:
            start = _scaled_start(self.ranges, prior, initial)
        self._begin(start, self.eta / self.ranges)

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        if not self._anchored:
            distance = divergences(self.ranges, self._start)
            return (math.e - 2) * self._second_moment + distance / self.eta
        kappa = math.expm1(self.eta) / self.eta - 1
        distance = -self.ranges * np.log(self.eta * self.prior)
        return ((self.eta + kappa) * totals + distance / self.eta) / (1 + kappa)

    @staticmethod
    def step_many(
        log_weights: Floats, ranges: ArrayLike, rewards: ArrayLike, eta: ArrayLike
    ) -> Floats:
        """Step many learners at once, with ranges that may change. See `Prod.step_many`."""
        return step_each(log_weights, ranges, rewards, eta)


class Prod(MirrorDescent):
    """Multi-scale Prod: regret on each action's own scale, for rewards of either sign.

    It reweights by 1 + eta g_i / c_i and starts from `scaled_prior`. For every action,
    Reg_i <= eta sum(g_i^2) / c_i + c_i L_i / eta, with L_i = 1 + ln(c_i / (prior_i c_min)).

    Parameters
    ----------
    ranges
        The largest absolute reward of each action.
    eta, epsilon, horizon
        Exactly one: the learning rate, at most 1/2; its synonym; or the number of rounds.
    prior, initial, seed
        As for `MSMW`.

    Examples
    --------
    >>> learner = Prod([1, 100], eta=0.5)
    >>> _ = learner.run([[-1, 100]] * 20)
    >>> int(learner.probabilities.argmax())
    1
    """

    _linear = True

    def __init__(
        self,
        ranges: ArrayLike,
        *,
        eta: float | None = None,
        epsilon: float | None = None,
        horizon: int | None = None,
        prior: ArrayLike | None = None,
        initial: ArrayLike | None = None,
        signed: bool = True,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges, signed, seed)
        one_of(eta=eta, epsilon=epsilon, horizon=horizon)
        self.prior = distribution(prior, "prior", self.ranges.size)
        if horizon is not None:
            eta = _signed_rate(self.ranges, self.prior, horizon, most=0.5)
        elif epsilon is not None:
            eta = number(epsilon, "epsilon", MIN_RATE, 0.5)
        self.eta = number(eta, "eta", MIN_RATE, 0.5)
        self._begin(_scaled_start(self.ranges, prior, initial), self.eta / self.ranges)

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        return self.eta * squares / self.ranges + divergences(self.ranges, self._start) / self.eta

    @staticmethod
    def step_many(
        log_weights: Floats, ranges: ArrayLike, rewards: ArrayLike, eta: ArrayLike
    ) -> Floats:
        """Step many independent learners at once, on a state that the caller owns.

        The ranges and rates may change from call to call. `regret_bound` covers constant ones only,
        with rates of at most 1/2.

        Parameters
        ----------
        log_weights : (learners, actions) ndarray of float64
            Each row's log-probabilities, **changed in place**.
        ranges, rewards
            Broadcast to (learners, actions). No reward may exceed its range in size.
        eta
            One rate, or one per learner, below 1.

        Returns
        -------
        (learners, actions) ndarray
            The new probabilities.

        Examples
        --------
        >>> levels = np.array([1.0, 2.0, 4.0])
        >>> log_weights = np.log(np.tile(scaled_prior(levels), (2, 1)))
        >>> excess = np.array([[1.0], [-1.0]])
        >>> (Prod.step_many(log_weights, levels, excess * levels, eta=[0.5, 0.1]) @ levels).round(2)
        array([1.53, 1.39])
        """
        return step_each(log_weights, ranges, rewards, eta, linear=True)


prod_step = Prod.step_many


def step_each(
    log_weights: Floats,
    ranges: ArrayLike,
    rewards: ArrayLike,
    eta: ArrayLike,
    linear: bool = False,
    correction: float = 0.0,
) -> Floats:
    """Check and take a `step_many`, in which a gain x counts as x - correction x^2."""
    if not (
        isinstance(log_weights, np.ndarray)
        and log_weights.ndim == 2
        and log_weights.dtype == np.float64
        and log_weights.flags.carray
    ):
        raise ValueError("log_weights must be a writable, contiguous 2-D array of float64")
    etas = _fitted(eta, "eta", log_weights.shape[:1])
    scales = _fitted(ranges, "ranges", log_weights.shape)
    gains = _fitted(rewards, "rewards", log_weights.shape)
    most = _MOST_LINEAR_RATE if linear else MAX_RATE
    if not _all_valid(log_weights, scales, gains, etas, most):  # then find the words for it
        within(etas, "eta", MIN_RATE, most)
        within(scales, "ranges", MIN_RANGE, MAX_RANGE)
        within(gains / scales, "rewards / ranges", -SLACK, SLACK)
        within(log_weights.max(axis=1), "the largest log-weight", -MAX_LOG_WEIGHT, MAX_LOG_WEIGHT)
    p = np.zeros(log_weights.shape)
    _step_each(log_weights, p, scales, gains, etas, linear, correction)
    return p


def _fitted(numbers: ArrayLike, label: str, shape: tuple[int, ...]) -> Floats:
    array = floats(numbers, label)
    try:
        return array if array.shape == shape else np.broadcast_to(array, shape).copy()
    except ValueError:
        raise ValueError(f"{label} must fit the shape {shape}, got {array.shape}") from None


def _signed_rate(ranges: Floats, prior: Floats, horizon: int, most: float) -> float:
    return min(most, math.sqrt(complexities(ranges, prior).max() / count(horizon, "horizon")))


def _scaled_start(ranges: Floats, prior: ArrayLike | None, initial: ArrayLike | None) -> Floats:
    if initial is None:
        return scaled_prior(ranges, prior)
    if prior is not None:
        raise ValueError("give prior or initial, not both")
    return distribution(initial, "initial", ranges.size, least=0)


@kernel(fastmath={"contract", "reassoc"}, allocates=False)
def step(
    log_p: Floats, p: Floats, rates: Floats, linear: bool, rewards: Floats
) -> tuple[float, float]:
    """Reweight and project `log_p` and `p` in place; return sum(p g) and sum(p rate g^2)."""
    drift = slope = earned = second_moment = 0.0
    for i in range(p.size):
        gain = rates[i] * rewards[i]
        log_p[i] += gain
        drift += p[i] * gain
        slope += p[i] * rates[i]
        earned += p[i] * rewards[i]
        second_moment += p[i] * gain * rewards[i]
    if linear:  # a loop of its own, or the vectorised one above would always pay for it
        for i in range(p.size):
            log_p[i] += log1p(rates[i] * rewards[i]) - rates[i] * rewards[i]
    normalise(log_p, p, rates, drift / slope if slope > 0 else 0.0)
    return earned, second_moment


@kernel(allocates=False)
def _advance(
    log_p: Floats,
    p: Floats,
    rates: Floats,
    linear: bool,
    second_moment: float,
    rewards: Floats,
    played: Floats,
    earned: Floats,
) -> float:
    for t in range(rewards.shape[0]):
        for i in range(played.shape[1]):
            played[t, i] = p[i]
        earned[t], moment = step(log_p, p, rates, linear, rewards[t])
        second_moment += moment
    return second_moment


@kernel(allocates=False)
def _all_valid(log_p: Floats, ranges: Floats, rewards: Floats, etas: Floats, most: float) -> bool:
    for row in range(log_p.shape[0]):
        good = alive = 0
        for i in range(log_p.shape[1]):
            c, weight = ranges[row, i], log_p[row, i]
            fits = (c >= MIN_RANGE) & (c <= MAX_RANGE) & (abs(rewards[row, i]) <= SLACK * c)
            good += fits & (weight <= MAX_LOG_WEIGHT)
            alive += weight >= -MAX_LOG_WEIGHT
        if good < log_p.shape[1] or not alive or not MIN_RATE <= etas[row] <= most:
            return False
    return True


@kernel()
def _step_each(
    log_p: Floats,
    p: Floats,
    ranges: Floats,
    rewards: Floats,
    etas: Floats,
    linear: bool,
    correction: float,
) -> None:
    rates, gains = np.empty(log_p.shape[1]), np.empty(log_p.shape[1])
    for row in range(log_p.shape[0]):
        eta = etas[row]
        for i in range(rates.size):
            rates[i] = eta / ranges[row, i]
            gains[i] = rewards[row, i] * (1 - correction * rates[i] * rewards[row, i])
        step(log_p[row], p[row], rates, linear, gains)
