"""A clock in which each item has a posted pricer, which learns only whether the item sold out."""

from dataclasses import replace

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices
from bridges.clock import MultiScaleClock
from multiscale import PostedPricer
from multiscale.checks import Seed
from multiscale.pricing.algorithms import DEFAULT_POSTED, Algorithm

_SEARCH = 1 / 3  # of the rounds: alone, no pricer settles within 100 rounds on so wide a range
_UNDER_DEMAND = 1.0, 1.0  # in those rounds; selling out is weaker news than over-demand
_MENU = np.geomspace(0.8, 1.6, 8)  # as multiples of the markup found
_COST = 0.7  # likewise; without one, a pricer is content with prices at which bids do not fit
_LEAST_MARKUP = 1e-28  # so that every margin is one that a menu allows


@part
class BanditClock:
    """A `PostedPricer` for each item, to which a round is a sale if the item sells out.

    In the first third of the rounds, the learners of `MultiScaleClock` find each item's scale from
    that same bit, and `low` and `high` are theirs. Then each pricer gets a menu on its item's
    scale. One bit teaches less than the excess demand does, so this clock loses more welfare.

    Parameters
    ----------
    algorithm
        Any that `PostedPricer` takes, such as "bandit-msmw". Its horizon is the rounds left.
    """

    low: float = MultiScaleClock.low
    high: float = MultiScaleClock.high
    algorithm: Algorithm = DEFAULT_POSTED

    def __post_init__(self) -> None:
        self._search()  # these two refuse bad settings now, and not in mid-auction
        self._pricer(1.0, 1, 0)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        market, sold = clock.market, clock.excess_demand >= 0
        if clock.ascending and clock.round == 0:
            raise ValueError("BanditClock lowers prices, which an eligibility rule makes useless")
        if "pricers" in state:
            pricers = state["pricers"]
            if isinstance(pricers[0], dict):  # as a resumed auction has them
                pricers = [PostedPricer.from_dict(each) for each in pricers]
            for pricer, outcome in zip(pricers, sold[-1], strict=True):
                pricer.observe(pricer.open_offers[0], sold=outcome)
        else:
            last = max(int(_SEARCH * clock.rounds), clock.round, 1)
            bits = np.where(sold, market.capacities, -market.capacities)
            heard = replace(clock, rounds=last + 1, excess_demand=bits, ascending=False)
            prices = self._search().next_prices(state, heard)
            if clock.round < last:
                return prices
            markups = np.maximum(state.pop("learners").prices, _LEAST_MARKUP)
            seeds = zip(markups, clock.rng.spawn(markups.size), strict=True)
            pricers = [self._pricer(markup, clock.rounds - last, seed) for markup, seed in seeds]
        state["pricers"] = pricers
        return market.reserves + np.array([pricer.offer().price for pricer in pricers])

    def _search(self) -> MultiScaleClock:
        return MultiScaleClock(self.low, self.high, under_demand=_UNDER_DEMAND, scatter=0)

    def _pricer(self, markup: float, rounds: int, seed: Seed) -> PostedPricer:
        menu, cost = markup * _MENU, markup * _COST
        return PostedPricer(
            prices=menu, cost=cost, algorithm=self.algorithm, horizon=rounds, seed=seed
        )
