"""ML rounds at the prices that balance the networks' demand and the supply."""

import numpy as np

from auctions.prices.rule import Clock, State
from auctions.vocabulary.arrays import MAX_AMOUNT, Prices
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import check_counts, part

_FIRST_STEP, _LAST_STEP = 0.5, 0.03  # in log prices: from a short clock's error to a network's
_JITTER = 0.05  # of the posted prices, about the last step, so that no round repeats another
_RESTART = 1e-3  # of the mean markup: where an item starts that was at its reserve


@part
class PredictedClearing:
    """Post the prices at which the networks' excess demand is zero on average.

    `NextPrice` errs high so that the bids fit together. Where value queries follow, demand queries
    only have to teach the networks, and they teach most at the margin of the efficient allocation.
    It lowers prices, so it posts none in an auction whose prices only ascend.

    Parameters
    ----------
    steps
        Steps of a tâtonnement against the networks, whose second half is averaged.
    """

    steps: int = 30

    def __post_init__(self) -> None:
        check_counts(self, "steps", least=1)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        if not len(clock.prices):
            raise ValueError("PredictedClearing needs earlier clock rounds to start from")
        if clock.ascending:
            return None
        market, path = clock.market, []
        markups = clock.prices[-1] - market.reserves
        markups[markups == 0] = _RESTART * markups.mean()
        for step in np.geomspace(_FIRST_STEP, _LAST_STEP, self.steps):
            path.append(markups)
            demand = clock.predict(_posted(market, markups)).bundles.sum(axis=0)
            markups = markups * np.exp(step * np.minimum(demand / market.capacities - 1, 1))
        mean = np.mean(path[self.steps // 2 :], axis=0)
        return _posted(market, mean * clock.rng.lognormal(0, _JITTER, mean.size))


def _posted(market: Market, markups: Prices) -> Prices:
    return np.minimum(market.reserves + markups, MAX_AMOUNT)
