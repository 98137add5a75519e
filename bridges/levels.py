"""One multi-scale learner per item, whose experts are price levels."""

import numpy as np
from numpy.typing import ArrayLike

from auctions.prices.rule import State
from auctions.vocabulary.market import Prices
from multiscale import prod_step


def centred(prices: Prices, low: float, high: float) -> State:
    """Return learners over levels from `low` to `high` whose means are near `prices`."""
    levels = np.geomspace(low, high, int(np.log2(high / low)) + 2)
    cutoffs = np.clip(prices, low, high)[:, None]
    for _ in range(3):
        log_weights = -np.log(levels) - cutoffs / levels
        log_weights -= np.log(np.exp(log_weights).sum(axis=1, keepdims=True))
        cutoffs = np.minimum(cutoffs * (prices / (np.exp(log_weights) @ levels))[:, None], high)
    return {"levels": levels, "log_weights": log_weights}


def learn(learners: State, signals: ArrayLike) -> Prices:
    """Reward each level in proportion to itself and its item's signal; return the mean levels."""
    levels, signals = learners["levels"], np.asarray(signals)
    repeats = max(int(np.ceil(np.abs(signals).max() / 0.4)), 1)
    rewards = 2 * np.expm1(signals / repeats)[:, None] * levels
    for _ in range(repeats):
        weights = prod_step(learners["log_weights"], levels, rewards, 0.5)
    return weights @ levels
