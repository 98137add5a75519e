"""A study with a value model and a price rule of one's own, and bidders who shade their values."""

import numpy as np

import bidlab
from auctions import Market
from auctions.conduct import Shading, Truthful
from auctions.values import FunctionBidder, make_instance


def airlines(seed):
    """Four airlines buy three slots at each of three airports. A route needs one at both ends."""
    rng, market = np.random.default_rng(seed), Market([3, 3, 3], 4)

    def routes(profits):
        return lambda slots: float(profits @ np.sqrt(np.minimum(slots, np.roll(slots, 1))))

    values = {name: routes(rng.lognormal(3, 0.5, 3)) for name in market.bidders}
    return make_instance([FunctionBidder(market, name, values[name]) for name in values])


class Tatonnement:
    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        if clock.round == 0:
            return 1.0
        return clock.prices[-1] * np.exp(0.3 * clock.excess_demand[-1] / (1 + clock.round))


rules = {"mechanism": "cca", "price_rule": ["multiscale", Tatonnement()], "clock_rounds": 20}
conducts = [Truthful(), Shading(0.7)]
bidlab.sweep("auction", rules, domain=airlines, conduct=conducts, seeds="1-10", out="airlines")
bidlab.report("airlines").show()
