"""What a round's demand tells each item's learner, and how fast that learns."""

import numpy as np
from numpy.typing import NDArray

from auctions import Clock
from multiscale.checks import Floats

Units = NDArray[np.int64]

USUAL_ROUNDS = 100  # for which the settings are stated; a shorter clock must hurry
_CROWDED = 0.15  # the share of items that are over-demanded in a typical late round
_FIT = 2.3  # the weight of under-demand falls tenfold as that share goes from 0 to 1
_SPARE = 0.95  # of one of a few units: left unsold, it is no sign of too high a price
_WARY = 0.75  # an ascending clock's greatest signal once somebody has reacted
_FEW_UNITS = 2  # an item of more has a rate that is lower in proportion
_LEAST_SHARE = 0.3  # of the rate, at which prices cross the range in two thirds of the usual rounds


def all_rounds(clock: Clock) -> int:
    """Return the number of rounds at the end of this phase, with those of earlier ones."""
    return len(clock.prices) - clock.round + clock.rounds


def haste(rounds: int) -> float:
    """Return the factor by which a clock is shorter than usual, or 1."""
    return max(USUAL_ROUNDS / rounds, 1)


def item_rates(rate: float, capacities: Units, rounds: int) -> Floats:
    """Return each item's rate: less for many units, where too high a bid displaces more."""
    return rate * np.minimum(np.maximum(_FEW_UNITS / capacities, _LEAST_SHARE * haste(rounds)), 1)


def signals(excess: Units, units: Units, under_demand: Floats | float) -> Floats:
    """Return the excess demand as a share of `units`, within [-1, 1].

    Bids fit together only if prices err on the high side, so under-demand has a lower weight.
    """
    spare = _SPARE * np.minimum((_FEW_UNITS + 1) / units, 1)
    under = under_demand * np.maximum((excess + spare) / (units - spare), -1)
    return np.where(excess < 0, under, np.minimum(excess / units, 1))


def clock_signals(clock: Clock, round_: int, under_demand: tuple[float, float]) -> Floats:
    """Return a round's signals, with a weight of under-demand that goes from the first to the last.

    One unit sells over a wide span of prices, and only the top of it draws bids near the values.
    So selling it counts as over-demand, less and less, and its under-demand weighs more in return.
    Other items' under-demand counts the less, the more items are over-demanded.
    """
    excess, capacities = clock.excess_demand[round_], clock.market.capacities
    (first, last), left, single = under_demand, 1 - round_ / all_rounds(clock), capacities == 1
    weight, crowded = last * (first / last) ** left, np.count_nonzero(excess > 0) / excess.size
    weights = np.where(single, weight**0.5, min(weight * np.exp(_FIT * (_CROWDED - crowded)), 1))
    # Where even the first round was near balance, a smaller excess must count in full.
    units = np.minimum(np.maximum(np.abs(clock.excess_demand[0]), -(-capacities // 10)), capacities)
    return signals(excess, units, weights) + left * (single & (excess == 0))


def ascending_signals(clock: Clock, round_: int) -> Floats:
    """Return signals that are never negative, and that fade with the first round's over-demand."""
    first, excess = clock.excess_demand[[0, round_]]
    if nobody_reacted(clock, round_):
        return np.ones(excess.size)
    return _WARY * np.sqrt(np.clip(excess / np.maximum(first, 1), 0, 1))


def nobody_reacted(clock: Clock, round_: int) -> bool:
    """Tell whether all demand is as it first was. Then all prices are negligible: none may lag."""
    return bool((clock.demands[round_] == clock.demands[0]).all())
