"""A clock that finds its own price scale."""

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.market import Prices
from bridges.levels import centred, learn


@part
class MultiScaleClock:
    """Bisect for a common price level, then let a multi-scale learner price each item."""

    low: float = 1e-3
    high: float = 1e12

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {"below": self.low, "above": self.high, "rates": np.full(market.n_items, 0.4)}

    def next_prices(self, state: State, clock: Clock) -> Prices:
        market = clock.market
        if clock.round == 0:
            return market.reserves
        excess = clock.excess_demand[-1]
        if "learners" not in state:
            if clock.round > 1:
                over = (excess > 0).mean() > 0.5
                state["below" if over else "above"] = state["probe"]
            state["probe"] = float(np.sqrt(state["below"] * state["above"]))
            prices = np.full(market.n_items, state["probe"])
            if state["above"] < 4 * state["below"]:
                state["learners"] = centred(prices / 2, self.low / 1e3, self.high * 1e3)
                return prices / 2
            return prices
        turned = excess * clock.excess_demand[-2] < 0
        state["rates"] = np.minimum(state["rates"] * np.where(turned, 0.6, 1.1), 0.7)
        share = np.clip(excess / market.capacities, -1, 1)
        return learn(state["learners"], state["rates"] * np.where(excess > 0, share, share / 2))
