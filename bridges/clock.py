"""The default clock: it finds the scale of prices, then lets a learner price each item."""

import math
import warnings

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.market import Prices
from bridges.levels import check_range, learn, start_learners
from bridges.scale import ENOUGH, advance_search, start_search
from bridges.schedule import next_steps, start_schedule

_SHARE_OF_ROUNDS = 0.8  # in which an ascending clock can cross the range
_SHORTEST_RISE = 0.05


@part
class MultiScaleClock:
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

    low: float = 1e-3
    high: float = 1e12
    ascending: bool = False

    def __post_init__(self) -> None:
        check_range(self.low, self.high)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {} if self.ascending else {"search": start_search(self.low, self.high, rounds)}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        reserves = clock.market.reserves
        if clock.round == 0:
            return clock.prices[-1] if self.ascending and len(clock.prices) else reserves
        if self.ascending:
            return self._ascend(state, clock)
        if clock.round == 1:
            return reserves + self.low
        excess = clock.excess_demand[-1]
        if "search" in state:
            search = state["search"]
            if not advance_search(search, _over_demand_left(clock)):
                if clock.round == clock.rounds - 1 and None in (search["below"], search["above"]):
                    self._warn("the rounds ran out before prices reached the bidders' values")
                return reserves + search["markup"]
            found = reserves + state.pop("search")["markup"]
            excess = clock.excess_demand[(clock.prices == found).all(axis=1)][-1]
            state["learners"] = self._start_learners(np.full(excess.size, search["markup"]))
            state["schedule"] = start_schedule(clock)
        steps = next_steps(state["schedule"], clock, excess)
        return reserves + self._learn(state["learners"], steps)

    def _ascend(self, state: State, clock: Clock) -> Prices | None:
        reserves, last, over = clock.market.reserves, clock.prices[-1], clock.excess_demand[-1] > 0
        left = _over_demand_left(clock)
        if clock.round == 2 and left <= ENOUGH:
            self._warn("the first rise may have passed the bidders' values, and prices cannot fall")
        if not over.any():
            return None
        if clock.round == clock.rounds - 1 and left > ENOUGH:
            self._warn("the rounds ran out before prices reached the bidders' values")
        if clock.round == 1:
            markups = np.maximum(last - reserves, self.low)
            state["learners"] = self._start_learners(markups)
            return np.maximum(reserves + markups, last)
        pace = math.log(self.high / self.low) / (_SHARE_OF_ROUNDS * clock.rounds)
        # Until somebody reacts all prices are negligible, and none may be left behind.
        rising = over | (clock.demands[-1] == clock.demands[-clock.round]).all()
        steps = rising * max(pace * min(left, 1) ** 2, _SHORTEST_RISE)
        raised = np.maximum(reserves + self._learn(state["learners"], steps), last)
        return np.where(rising, raised, last)

    _start_learners = staticmethod(start_learners)
    _learn = staticmethod(learn)

    def _warn(self, cause: str) -> None:
        warnings.warn(
            f"the allocation may be poor: {cause}; "
            f"give the clock more rounds, or a better range than {self.low:g} to {self.high:g}",
            RuntimeWarning,
            stacklevel=2,
        )


def _over_demand_left(clock: Clock) -> float:
    """Return the last round's over-demand, as a share of that in the rule's first round."""
    first, last = np.maximum(clock.excess_demand[[-clock.round, -1]], 0).sum(axis=1)
    return float(last / max(first, 1))
