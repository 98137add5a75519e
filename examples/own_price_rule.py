"""Your own price rule: climb tenfold, then nudge each price towards its excess demand."""

import numpy as np

from auctions import CCA, sats, simulate


class Nudge:
    def start(self, market, rounds, rng):
        return {"step": np.log(10)}  # whatever the rule must remember; it is saved with the auction

    def next_prices(self, state, clock):
        if clock.round == 0:
            return 0.01
        signs = np.sign(clock.excess_demand[-1])
        state["step"] = state["step"] if signs.sum() > 0 else 0.8 * min(state["step"], 1)
        return clock.prices[-1] * np.exp(state["step"] * signs)


result = simulate(CCA(price_rule=Nudge()), sats.load("gsvm", seed=1), seed=0)
print(f"{result.efficiency:.1%} efficient after {result.demand_queries} rounds")
