"""One multi-scale learner per item, whose experts are price levels.

A level is a markup on the item's reserve price. The posted markup is the learner's mean level.
"""

import numpy as np

from auctions.prices.rule import State
from auctions.vocabulary.arrays import MAX_AMOUNT, Prices, Values
from multiscale import prod_step

# Prod's regret does not grow with the top of its grid, so the grid may cover every amount.
HIGHEST = MAX_AMOUNT / 100
LOWEST = 1 / MAX_AMOUNT
_RATIO = 4.0  # the mean level moves smoothly even on so coarse a grid
_NEGLIGIBLE = 1e-9  # of the first markups; a longer fall would use up the log-weights' digits
_ETA = 0.5
_LARGEST_GAIN = 0.4  # in log-weight, within the ln(1 + eta) that one Prod step allows


def start_learners(markups: Prices) -> State:
    """Return a learner for each item, whose mean level is the item's (positive) markup.

    Under rewards in proportion to the levels q, Prod keeps its weights in the form
    exp(-cutoff / q) / q. That is also the start here, with the cutoff that gives the mean.
    """
    floor = _NEGLIGIBLE * markups.min()
    levels = HIGHEST / _RATIO ** np.arange(np.log(1e3 * HIGHEST / floor) // np.log(_RATIO), -1, -1)
    cutoffs = markups / np.log1p(HIGHEST / markups)
    for _ in range(3):
        log_weights = -np.log(levels) - cutoffs[:, None] / levels
        log_weights -= np.log(np.exp(log_weights).sum(axis=1, keepdims=True))
        means = np.exp(log_weights) @ levels
        cutoffs *= markups / means
    return {"levels": levels, "log_weights": log_weights, "means": means, "floor": float(floor)}


def learn(learners: State, steps: Values) -> Prices:
    """Reward each level in proportion to itself, and return the new markups.

    The rewards are sized so that a markup grows by about exp(step); a long step is fed to Prod as
    several equal rounds. A negligible markup is returned as 0, which lets the market clear.
    """
    levels, floor, means = learners["levels"], learners["floor"], learners["means"]
    steps = np.maximum(steps, np.minimum(np.log(floor / 2 / means), 0))
    repeats = int(np.abs(steps).max() / _LARGEST_GAIN) + 1
    rewards = np.expm1(steps / repeats)[:, None] / _ETA * levels
    for _ in range(repeats):
        weights = prod_step(learners["log_weights"], levels, rewards, _ETA)
    learners["means"] = means = weights @ levels
    return np.where(means > floor, means, 0.0)
