"""A clock in which each item has a posted pricer, which learns only whether the item sold out."""

from dataclasses import replace

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices
from bridges.clock import LOWEST, MultiScaleClock
from multiscale import PostedPricer
from multiscale.pricing.algorithms import Algorithm

_SHARE = 0.5
_UNDER = 1.0, 1.0
_MENU = 0.9, 1.5
_COST = 0.8
_PRICES = 8


@part
class BanditClock:
    """A `PostedPricer` for each item, to which a round is a sale if the item sells out."""

    low: float = MultiScaleClock.low
    high: float = MultiScaleClock.high
    algorithm: Algorithm | None = None

    def __post_init__(self) -> None:
        self._search()

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        market, sold = clock.market, clock.excess_demand >= 0
        if "pricers" in state:
            pricers = state["pricers"]
            if isinstance(pricers[0], dict):  # as a resumed auction has them
                pricers = [PostedPricer.from_dict(each) for each in state["pricers"]]
            for pricer, outcome in zip(pricers, sold[-1], strict=True):
                pricer.observe(pricer.open_offers[0], sold=outcome)
        else:
            rounds = max(round(_SHARE * clock.rounds), clock.round + ("since" not in state), 1)
            bits = np.where(sold, market.capacities, -market.capacities)
            heard = replace(clock, rounds=rounds + 1, excess_demand=bits)
            prices = self._search().next_prices(state, heard)
            if clock.round < rounds or prices is None or clock.ascending:
                return prices
            state.clear()
            markups, seeds = (
                np.maximum(prices - market.reserves, LOWEST * 100),
                clock.rng.spawn(prices.size),
            )
            pricers = [
                self._pricer(*each, clock.rounds - rounds)
                for each in zip(markups, seeds, strict=True)
            ]
        state["pricers"] = pricers
        return market.reserves + np.array([pricer.offer().price for pricer in pricers])

    def _search(self) -> MultiScaleClock:
        return MultiScaleClock(self.low, self.high, under_demand=_UNDER, scatter=0)

    def _pricer(self, markup: float, seed: np.random.Generator, rounds: int) -> PostedPricer:
        chosen = {} if self.algorithm is None else {"algorithm": self.algorithm}
        menu = markup * np.geomspace(*_MENU, _PRICES)
        return PostedPricer(prices=menu, cost=_COST * markup, horizon=rounds, seed=seed, **chosen)
