"""Learners that find a price for each of many items, on any scale. Their experts are price levels.

An item's signal z is positive if its price p is too low. Level q then gains z (q - p), within the
range max(q, p). The next price is the one at which the learner expects no gain, whatever z is.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import logsumexp

from _bidlab.jit import kernel
from multiscale.checks import Floats, distribution
from multiscale.learners.baselines import Hedge
from multiscale.learners.msmw import MSMW, Prod
from multiscale.learners.msmwc import MsMwC

LEARNERS: dict[str, Callable[..., Any]] = {
    "prod": Prod,
    "msmw": MSMW,
    "msmwc": MsMwC,
    "hedge": Hedge,
}
RATIO = 1.5  # of neighbouring levels; prices fall between them too, so a finer grid gains nothing


class LevelLearners:
    """The learners of all items, on the same rising `levels`, from one `log_prior` or one each.

    Attributes
    ----------
    weights : (items, levels) ndarray
        Each learner's distribution.
    prices : (items,) ndarray
        The price that each sets.
    """

    def __init__(
        self,
        learner: Callable[..., Any],
        levels: Floats,
        log_prior: Floats,
        rates: Floats,
        rounds: int,
    ) -> None:
        self.learner, self.levels, self.rates = learner, levels, rates
        log_prior = np.broadcast_to(log_prior, (rates.size, levels.size))
        self.log_prior = log_prior - logsumexp(log_prior, axis=1, keepdims=True)
        self._log_weights = self.log_prior.copy(order="C")
        batched = "step_many" in vars(learner)
        self._own = [] if batched else [self._make(each, rounds) for each in self.log_prior]
        self._set(self._own_weights() if self._own else np.exp(self._log_weights))

    def update(self, signals: Floats) -> None:
        """Learn from signals in [-1, 1], one for each item's present price."""
        ranges, gains = _gains(self.levels, self.prices, signals)
        if self._own:
            for each, scaled in zip(self._own, gains / ranges, strict=True):
                each.update(scaled)
            self._set(self._own_weights())
        else:
            self._set(vars(self.learner)["step_many"](self._log_weights, ranges, gains, self.rates))

    def to_dict(self) -> dict[str, Any]:
        """Return nothing for the record, since the weights follow from the history."""
        return {}

    def _set(self, weights: Floats) -> None:
        self.weights = weights
        single_scale = self.learner is Hedge  # with equal ranges, the mean gains nothing
        self.prices = weights @ self.levels if single_scale else _balance(weights, self.levels)

    def _make(self, log_prior: Floats, rounds: int) -> Any:
        """Make a learner that has only the usual verbs. It hears each gain over its range."""
        prior = np.maximum(np.exp(log_prior), 1e-100)
        offered = {"prior": prior, "signed": True, "horizon": rounds}
        taken = offered.keys() & inspect.signature(self.learner).parameters
        return self.learner(np.ones(prior.size), **{name: offered[name] for name in taken})

    def _own_weights(self) -> Floats:
        label, size = "the learner's probabilities", self.levels.size
        return np.array([distribution(each.probabilities, label, size, 0) for each in self._own])


@kernel()
def _gains(levels: Floats, prices: Floats, signals: Floats) -> tuple[Floats, Floats]:
    ranges, gains = np.empty((prices.size, levels.size)), np.empty((prices.size, levels.size))
    for item in range(prices.size):
        price, signal = prices[item], signals[item]
        for i in range(levels.size):
            ranges[item, i] = max(levels[i], price)
            gains[item, i] = signal * (levels[i] - price)
    return ranges, gains


@kernel(fastmath={"contract"})
def _balance(weights: Floats, levels: Floats) -> Floats:
    """Return for each row the p at which the sum of w (q - p) / max(q, p) is 0.

    The sum falls with p. Between two levels it is lead - p above + below / p, where `lead` is the
    weight above p less that below, `above` sums w / q above p, and `below` sums w q below it.
    """
    prices, inverse = np.empty(len(weights)), 1 / levels
    above = np.zeros(levels.size + 1)
    for item in range(prices.size):
        w, running = weights[item], 0.0
        for i in range(levels.size - 1, -1, -1):
            above[i] = running = running + w[i] * inverse[i]
        lead, below, i = 1.0, 0.0, 0
        while i == 0 or (i < w.size and lead - levels[i] * above[i] + below * inverse[i] > 0):
            lead, below, i = lead - 2 * w[i], below + w[i] * levels[i], i + 1
        root = math.sqrt(lead * lead + 4 * above[i] * below)
        prices[item] = (lead + root) / (2 * above[i]) if lead > 0 else 2 * below / (root - lead)
    return prices
