"""The default clock: it finds the scale of prices, then lets a learner price each item."""

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices
from bridges.levels import learn, start_learners
from bridges.scale import ENOUGH, RangedRule, next_probe, over_demand_left, start_search
from bridges.schedule import is_galloping, next_steps, start_schedule

_SHARE_OF_ROUNDS = 0.8  # in which an ascending clock can cross the range


@part
class MultiScaleClock(RangedRule):
    """A clock that needs no start prices: a multi-scale learner sets each item's price.

    The first round is at the reserve prices. A few more find the scale. Then each learner is
    rewarded by its item's excess demand, on a schedule that is paced by the number of rounds.
    That schedule is a heuristic; `PlainMultiScaleClock` is the form with a proved bound.

    Parameters
    ----------
    low, high
        Where to look for the markups of unit prices on the reserves. The clock goes beyond them
        if the bidders do, and warns if it cannot.
    ascending
        Never lower a price, and stop once nothing is over-demanded. Such a clock cannot take back
        too long a step, so it gains much from a narrow range.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> result = simulate(CCA(MultiScaleClock()), sats.load("gsvm", seed=1), seed=0)
    >>> result.cleared, round(result.efficiency, 3)
    (True, 1.0)
    """

    ascending: bool = False

    # What turns steps into prices. The study puts plain multiplication in its place.
    _start_learners = staticmethod(start_learners)
    _learn = staticmethod(learn)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {} if self.ascending else {"search": start_search(self, rounds)}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        if self.ascending:
            return self._ascend(state, clock)
        reserves, latest = clock.market.reserves, -1
        if "search" in state:
            if (probe := next_probe(self, state["search"], clock)) is not None:
                return probe
            markups = np.full(reserves.size, state.pop("search")["markup"])
            state.update(learners=self._start_learners(markups), schedule=start_schedule(clock))
            latest = np.flatnonzero((clock.prices == reserves + markups).all(axis=1))[-1]
        steps = next_steps(state["schedule"], clock, clock.excess_demand[latest])
        if clock.round == clock.rounds - 1 and is_galloping(state["schedule"]):
            self.warn()
        return reserves + self._learn(state["learners"], steps)

    def _ascend(self, state: State, clock: Clock) -> Prices | None:
        reserves = clock.market.reserves
        last = clock.prices[-1] if len(clock.prices) else reserves
        if clock.round == 0:
            return last
        first, excess = clock.excess_demand[[-clock.round, -1]]
        if clock.round == 2 and over_demand_left(clock) <= ENOUGH:
            self.warn("the first rise may have passed the values, and prices may not fall")
        if excess.max() <= 0:
            return None
        if clock.round == clock.rounds - 1:
            self.warn()
        if clock.round == 1:
            markups = np.maximum(last - reserves, self.low)
            state["learners"] = self._start_learners(markups)
            return np.maximum(reserves + markups, last)
        left = np.clip(excess / np.maximum(first, 1), 0, 1)
        if (clock.demands[-1] == clock.demands[-clock.round]).all():
            left[:] = 1  # until somebody reacts all prices are negligible, and none may lag
        to_go = np.log(self.high / state["learners"]["means"]) / (clock.rounds - clock.round)
        pace = np.maximum(to_go, self.span / (_SHARE_OF_ROUNDS * clock.rounds))
        markups = self._learn(state["learners"], pace * np.sqrt(left))
        return np.where(left > 0, np.maximum(reserves + markups, last), last)
