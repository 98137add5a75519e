"""The clock in its plain form, for which a bound on the dual objective is proved."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices, Values
from bridges.scale import RangedRule
from multiscale import prod_step, scaled_prior
from multiscale.priors import complexities

_RATIO = 1.28


@part
class PlainMultiScaleClock(RangedRule):
    """Multi-scale Prod on each item's price levels, with no search and no schedule.

    Level q earns q times the item's excess demand, and the mean level is posted. It needs
    thousands of rounds where `MultiScaleClock` needs tens, but it keeps `regret_bound`.

    Parameters
    ----------
    low, high
        The ends of the grid of markups on the reserves. It warns if they were too narrow.
    eta
        The learning rate, at most 1/2.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> mechanism = CCA(PlainMultiScaleClock(), clock_rounds=500)
    >>> simulate(mechanism, sats.load("srvm", seed=1), seed=0).efficiency > 0.9
    True
    """

    eta: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.eta, Real) and 0 < self.eta <= 0.5):
            raise ValueError(f"eta must be above 0 and at most 0.5, got {self.eta!r}")

    @property
    def levels(self) -> Values:
        """The grid of markups."""
        return np.geomspace(self.low, self.high, math.ceil(self.span / math.log(_RATIO)) + 1)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        levels = self.levels
        log_weights = np.tile(np.log(scaled_prior(levels)), (market.n_items, 1))
        return {"levels": levels, "log_weights": log_weights}

    def next_prices(self, state: State, clock: Clock) -> Prices:
        market, levels, log_weights = clock.market, state["levels"], state["log_weights"]
        if clock.round == 0:
            return market.reserves + np.exp(log_weights) @ levels
        self.check_crossed(clock)
        if clock.round == clock.rounds - 1 and (clock.excess_demand[-clock.round :] <= 0).all():
            self.warn("even the lowest prices may be above the values")
        # Dividing an item's rewards and ranges alike changes nothing.
        rewards = np.outer(clock.excess_demand[-1] / _largest_excess(market), levels)
        return market.reserves + prod_step(log_weights, levels, rewards, self.eta) @ levels

    def regret_bound(self, market: Market, excess_demand: ArrayLike) -> NDArray[np.float64]:
        """Return each item's term of the bound at each level, given the rounds' excess demands.

        Let W(p) be the cost of all units plus the bidders' best utilities. If demands are truthful,
        then for prices p* that are any one level above each reserve, the sum of W(p_t) - W(p*)
        over the rounds is at most the sum of those levels' terms.

        Examples
        --------
        >>> rule = PlainMultiScaleClock(low=1, high=1.5)
        >>> rule.regret_bound(Market([1], bidders=2), [[1], [-1]]).round(1)
        array([[5.2, 6.9, 9. ]])
        """
        levels, largest = self.levels, _largest_excess(market)
        variation = ((np.asarray(excess_demand) / largest) ** 2).sum(axis=0)
        complexity = complexities(levels, np.full(levels.size, 1 / levels.size))
        return np.outer(largest, levels) * (self.eta * variation[:, None] + complexity / self.eta)


def _largest_excess(market: Market) -> NDArray[np.int64]:
    return max(market.n_bidders - 1, 1) * market.capacities
