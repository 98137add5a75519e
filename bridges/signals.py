"""What a round's demand tells each item's learner, and how fast that learns."""

import numpy as np
from numpy.typing import NDArray

from auctions import Clock
from multiscale.checks import Floats

Units = NDArray[np.int64]

USUAL_ROUNDS = 100  # for which the rates and the scatter are stated
_FULL_SIGNAL = 4  # units of excess demand, beyond which only its sign matters
_FEW_UNITS, _MANY_UNITS = 2, 8  # between these, the rate falls in proportion


def signals(excess: Units, capacities: Units, under_demand: float, sold_out: float = 0.0) -> Floats:
    """Return the excess demand per unit on sale, within [-1, 1].

    Bids fit together only if prices err on the high side. So under-demand counts `under_demand`
    times, and its first unit half; and an item of one unit that just sells signals `sold_out`.
    """
    units = np.minimum(capacities, _FULL_SIGNAL)
    under = under_demand * np.maximum((excess + 0.5) / (units - 0.5), -1)
    rest = np.where(excess < 0, under, sold_out * (capacities == 1))
    return np.where(excess > 0, np.minimum(excess / units, 1), rest)


def ascending_signals(clock: Clock, round_: int) -> Floats:
    """Return signals that are never negative, and that fade with the first round's over-demand."""
    first, excess = clock.excess_demand[[0, round_]]
    if nobody_reacted(clock, round_):
        return np.ones(excess.size)
    return np.sqrt(np.clip(excess / np.maximum(first, 1), 0, 1))


def nobody_reacted(clock: Clock, round_: int) -> bool:
    """Tell whether all demand is as it first was. Then all prices are negligible: none may lag."""
    return bool((clock.demands[round_] == clock.demands[0]).all())


def item_rates(rate: float, capacities: Units, rounds: int) -> Floats:
    """Return each item's rate: less for many units, where a bid that is too high displaces more.

    Like any learner's rate for a known horizon, it falls with the root of the number of rounds.
    """
    share = _FEW_UNITS / np.minimum(capacities, _MANY_UNITS) * (USUAL_ROUNDS / rounds) ** 0.5
    return rate * np.minimum(share, 1)
