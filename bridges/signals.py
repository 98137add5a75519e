"""What a round's demand tells each item's learner, and how fast that learns."""

import numpy as np
from numpy.typing import NDArray

from auctions import Clock
from multiscale.checks import Floats

Units = NDArray[np.int64]

USUAL_ROUNDS = 100  # for which the settings are stated; a shorter clock must hurry
_SPARE = 0.75  # of a unit: left unsold, it is no sign of too high a price
_FEW_UNITS = 2  # an item of more has a rate that is lower in proportion
_LEAST_SHARE = 0.3  # of the rate, at which prices cross the range in two thirds of the usual rounds


def haste(rounds: int) -> float:
    """Return the factor by which a clock is shorter than usual, or 1."""
    return max(USUAL_ROUNDS / rounds, 1)


def item_rates(rate: float, capacities: Units, rounds: int) -> Floats:
    """Return each item's rate: less for many units, where too high a bid displaces more."""
    return rate * np.minimum(np.maximum(_FEW_UNITS / capacities, _LEAST_SHARE * haste(rounds)), 1)


def contested_units(clock: Clock) -> Units:
    """Return the excess demand that counts in full: the capacity, or the first round's if less.

    It is at least a tenth of the capacity, lest an item that began in balance move at every unit.
    """
    capacities = clock.market.capacities
    return np.minimum(np.maximum(np.abs(clock.excess_demand[0]), -(-capacities // 10)), capacities)


def signals(excess: Units, units: Units, under_demand: float, sold_out: Floats | float) -> Floats:
    """Return the excess demand as a share of `units`, within [-1, 1]; `sold_out` where it is 0.

    Bids fit together only if prices err on the high side, so under-demand has a lower weight.
    """
    under = under_demand * np.maximum((excess + _SPARE) / (units - _SPARE), -1)
    return np.where(excess > 0, np.minimum(excess / units, 1), np.where(excess, under, sold_out))


def ascending_signals(clock: Clock, round_: int) -> Floats:
    """Return signals that are never negative, and that fade with the first round's over-demand."""
    first, excess = clock.excess_demand[[0, round_]]
    if nobody_reacted(clock, round_):
        return np.ones(excess.size)
    return np.sqrt(np.clip(excess / np.maximum(first, 1), 0, 1))


def nobody_reacted(clock: Clock, round_: int) -> bool:
    """Tell whether all demand is as it first was. Then all prices are negligible: none may lag."""
    return bool((clock.demands[round_] == clock.demands[0]).all())
