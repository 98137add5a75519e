"""The price rule of the combinatorial clock auction (Ausubel, Cramton and Milgrom 2006)."""

import numpy as np
from numpy.typing import ArrayLike

from auctions.prices.rule import Clock, State
from auctions.vocabulary.arrays import Prices, check_amounts
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import check_positive, part


@part
class Increment:
    """Raise the price of each over-demanded item by the share `rate`, until none is.

    The first round is at the reserve prices, and the second at `start_prices`, which must be of the
    right size: `bridges.MultiScaleClock` needs none.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> result = simulate(CCA(Increment(start_prices=5.0)), sats.load("gsvm", seed=1), seed=0)
    >>> result.prices[:3, 0]
    array([0.  , 5.  , 5.25])
    """

    start_prices: ArrayLike
    rate: float = 0.05

    def __post_init__(self) -> None:
        check_positive(self, "rate")
        if not check_amounts(self.start_prices, "start_prices").all():
            raise ValueError("start_prices must be above 0: a price of 0 could never rise")

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        market.check_prices(self.start_prices, "start_prices")
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        if len(clock.prices) == 0:
            return clock.market.reserves
        last = clock.prices[-1]
        if len(clock.prices) == 1:
            return clock.market.check_prices(self.start_prices)
        over = clock.excess_demand[-1] > 0
        return np.where(over, last * (1 + self.rate), last) if over.any() else None
