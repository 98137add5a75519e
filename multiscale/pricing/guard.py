"""The multi-scale guard, which checks a pricer against every fixed price on that price's scale."""

import math

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from multiscale.checks import Floats
from multiscale.pricing.backlog import PERIOD, SOLD, Batch
from multiscale.pricing.menu import Menu
from multiscale.pricing.model.staircase import rung
from multiscale.state import Stateful

EXPLORE = 0.04  # round t explores with probability EXPLORE / t^(1/3)
DEVIATIONS = 4.0  # by how many a price must be ahead to trip the guard


class Guard(Stateful):
    """Unbiased estimates of what each price would have earned, from a little exploration.

    The guard trips when some price i is ahead of the profit by four deviations of its estimate and
    c_i sqrt(k) T^(2/3) more, where c_i is its margin and 1 / k its share of the exploration. Until
    then, the expected regret against that price is of that order, whatever makes the other offers.
    """

    def __init__(self, menu: Menu, exploration: Floats) -> None:
        self.exploration, self._prices, self._margins = exploration, menu.prices, menu.margins
        self._sums = np.zeros((2, menu.prices.size))  # the estimates, and their variances
        self._profit = 0.0

    @staticmethod
    def gamma(rounds: int) -> float:
        """Return the probability of exploring after so many rounds."""
        return EXPLORE * (rounds + 1) ** (-1 / 3)

    def trips(self, batch: Batch, rounds: int) -> bool:
        """Add a batch's sales, but for those of probability 0; return whether a price is ahead."""
        state = self._prices, self._margins, self.exploration, self._sums, self._profit
        self._profit, ahead = _add(*state, batch.offers, batch.outcomes, rounds ** (2 / 3))
        return ahead

    def bound(self, rounds: int) -> Floats:
        """Return the bound on the expected regret against each price before the guard trips."""
        rarity = 1 / self.exploration
        variance = rarity * 0.75 * (rounds + 1) ** (4 / 3) / EXPLORE  # at least sum(1 / q)
        unseen = PERIOD + rarity / self.gamma(rounds)  # since the last check
        allowance = np.sqrt(rarity) * rounds ** (2 / 3)
        return self._margins * (DEVIATIONS * np.sqrt(variance) + allowance + unseen)


@kernel(allocates=False)
def _add(
    prices: Floats,
    margins: Floats,
    exploration: Floats,
    sums: Floats,
    profit: float,
    offers: Floats,
    outcomes: NDArray[np.uint8],
    allowance: float,
) -> tuple[float, bool]:
    ahead = False
    for t in range(outcomes.size):
        if outcomes[t] == SOLD and offers[t, 1] > 0:
            arm = rung(prices, offers[t, 0])
            profit += margins[arm]
            sums[0, arm] += margins[arm] / offers[t, 1]
            sums[1, arm] += (margins[arm] / offers[t, 1]) ** 2
            lead = sums[0, arm] - profit - allowance * margins[arm] / math.sqrt(exploration[arm])
            ahead |= lead > 0 and lead > DEVIATIONS * math.sqrt(sums[1, arm])
    return profit, ahead
