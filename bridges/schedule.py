"""How hard each round's excess demand pushes on each price. Steps are logarithms."""

import numpy as np
from numpy.typing import NDArray

from auctions import Clock
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Values

_RATES = 0.8, 0.05  # the first and the last: long steps draw varied bundles, short ones converge
_LAST_WEIGHT = 3.5  # of over-demand against under-demand, so that late bids fit together
_LONGEST_STEP = 1.5  # for an item of one unit
_CLIMB = 20.0  # what the shortest cap on rises adds up to, over all rounds
_PATIENCE = 0.35  # the share of the rounds after which a one-sided item starts to gallop
_LONGEST_STRIDE = 4.0  # of a gallop
_MEMORY = 8  # rounds within which a repeated excess demand is noticed
_NUDGES = -0.015, 0.045  # mostly up, so that the bundles that fit get the highest bids


def start_schedule(clock: Clock) -> State:
    """Return the schedule for the rounds that are left."""
    streaks, strides = np.zeros((2, clock.market.n_items))
    return {"first_round": clock.round, "streaks": streaks, "strides": strides}


def next_steps(schedule: State, clock: Clock, excess: NDArray[np.int64]) -> Values:
    """Return each item's step, given its excess demand at the present prices."""
    capacities, first = clock.market.capacities, schedule["first_round"]
    progress = (clock.round - first) / (clock.rounds - first)
    rate = _RATES[0] * (_RATES[1] / _RATES[0]) ** progress
    steps = rate * pressure(excess / capacities, _LAST_WEIGHT**progress)
    # The more units an item has, the more a bid above its clearing price can displace.
    caps = np.maximum(_LONGEST_STEP / capacities, min(_CLIMB / clock.rounds, _LONGEST_STEP))
    # When two steps in a row have changed nothing, the over-demanded items gallop at once.
    ignored = clock.round > first + 1 and (clock.excess_demand[-3:] == excess).all()
    patience = np.where(ignored & (excess > 0), 0, _PATIENCE * clock.rounds)
    steps = _gallop(schedule, np.minimum(steps, caps), patience)
    if (clock.excess_demand[-1 - _MEMORY : -1] == excess).all(axis=1).any():
        # The clock is going in circles, and drawing no new bids.
        nudges = clock.rng.uniform(*_NUDGES, excess.size)
        steps += np.where(excess < 0, nudges - np.mean(_NUDGES), nudges)
    return steps


def is_galloping(schedule: State) -> bool:
    """Return whether some price is rising by the longest strides, and so is far from clearing."""
    return bool(((schedule["strides"] == _LONGEST_STRIDE) & (schedule["streaks"] > 0)).any())


def pressure(relative_excess: Values, weight: float) -> Values:
    """Return the push on each price, in which over-demand counts `weight` times as much."""
    return np.where(relative_excess > 0, np.minimum(relative_excess, 3), relative_excess / weight)


def _gallop(schedule: State, steps: Values, patience: Values) -> Values:
    """Double the steps of an item that has long been on one side; halve them once it turns."""
    signs, sizes = np.sign(steps), abs(steps)
    streaks, strides = schedule["streaks"], schedule["strides"]
    schedule["streaks"] = streaks = np.where(streaks * signs > 0, streaks + signs, signs)
    longer = np.minimum(2 * np.maximum(strides, sizes), _LONGEST_STRIDE)
    schedule["strides"] = np.where(abs(streaks) > patience, longer, strides / 2)
    return signs * np.maximum(sizes, schedule["strides"])
