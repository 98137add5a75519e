"""A clock in which each item has a posted pricer, which learns only whether the item sold out."""

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices
from bridges.levels import HIGHEST, LOWEST
from bridges.scale import RangedRule, next_probe, start_search
from multiscale import PostedPricer

_MENU = 1 / 30, 1000  # its ends, as multiples of the scale


@part
class BanditClock(RangedRule):
    """A `PostedPricer` for each item, to which a round is a sale if the item sells out.

    Its best fixed price is then the highest at which the item does. The scale is found first, as
    in `MultiScaleClock`, whose `low` and `high` these are. One bit per item and round teaches less
    than the excess demand does, so this clock loses more welfare.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> simulate(CCA(BanditClock()), sats.load("gsvm", seed=1), seed=0).efficiency > 0.9
    True
    """

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {"search": start_search(self, rounds)}

    def next_prices(self, state: State, clock: Clock) -> Prices:
        reserves = clock.market.reserves
        if "search" in state:
            if (probe := next_probe(self, state["search"], clock)) is not None:
                return probe
            low, high = np.clip(state.pop("search")["markup"] * np.array(_MENU), LOWEST, HIGHEST)
            pricers = [PostedPricer(low, high, seed=rng) for rng in clock.rng.spawn(reserves.size)]
        else:
            self.check_crossed(clock)
            pricers = state["pricers"]
            if isinstance(pricers[0], dict):  # as a resumed auction has them
                pricers = [PostedPricer.from_dict(each) for each in state["pricers"]]
            for pricer, excess in zip(pricers, clock.excess_demand[-1], strict=True):
                pricer.observe(pricer.open_offers[0], sold=excess >= 0)
        state["pricers"] = pricers
        return reserves + np.array([pricer.offer().price for pricer in pricers])
