"""Demand queries at scattered prices, which make bidders name the bundles that they want."""

import numpy as np

from auctions.prices.rule import Clock, State
from auctions.vocabulary.arrays import MAX_AMOUNT, Prices
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import part

_RECENT_ROUNDS = 5  # whose mean evens out the clock's last steps


@part
class Scatter:
    """Post prices at random around those at which the earlier rounds ended.

    A bidder names a further bundle only when her favourites are dear and the rest is cheap. So the
    round's level is uniform between nothing and the clock's, and each item's markup is multiplied
    by the odds u / (1 - u) of a uniform u, which are even at 1 and have long tails on both sides.
    """

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        if clock.ascending:
            return None
        centre = recent_prices(clock.prices[: len(clock.prices) - clock.round], "Scatter")
        return scattered(centre, clock.market, clock.rng)


def recent_prices(prices: np.ndarray, rule: str) -> Prices:
    """Return the prices at which a history of rounds ended, for a `rule` to start from."""
    if not len(prices):
        raise ValueError(f"{rule} needs earlier clock rounds, whose prices it starts from")
    return np.median(prices[-_RECENT_ROUNDS:], axis=0)


def scattered(centre: Prices, market: Market, rng: np.random.Generator) -> Prices:
    """Draw one round's prices, as `Scatter` describes."""
    factors = rng.random() * np.exp(rng.logistic(size=centre.size))
    return np.minimum(market.reserves + (centre - market.reserves) * factors, MAX_AMOUNT)
