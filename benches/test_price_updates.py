"""Speed of a price update for 42 items: ``pytest benches/test_price_updates.py``.

The baseline is the CCA's increment rule. The figures leave out the bidders' time.
"""

import copy
import time

import numpy as np
import pytest

from auctions import Clock, Increment, sats
from bridges import BanditClock, MultiScaleClock

ROUNDS = 100
RULES = {
    "increment": Increment(1e3),
    "multiscale": MultiScaleClock(),
    "msmw": MultiScaleClock(learner="msmw"),
    "bandit": BanditClock(),
}


def clocks(rule, instance, state):
    """Run a clock, and return what the rule saw in each round."""
    market, seen = instance.market, []
    prices = np.zeros((ROUNDS, market.n_items))
    demands = np.zeros((ROUNDS, *market.ceilings.shape), dtype=np.int64)
    for t in range(ROUNDS):
        history = prices[:t], demands[:t], demands[:t].sum(axis=1) - market.capacities
        seen.append(Clock(market, t, ROUNDS, *history, np.random.default_rng(t), None))
        prices[t] = rule.next_prices(state, copy.deepcopy(seen[-1]))
        demands[t] = [bidder.demand(prices[t]) for bidder in instance.bidders]
    return seen


@pytest.mark.filterwarnings("ignore:the allocation may be poor")
@pytest.mark.benchmark(timer=time.process_time)
@pytest.mark.parametrize("name", RULES)
def test_a_hundred_updates(benchmark, name):
    rule, instance = RULES[name], sats.load("mrvm", 101)
    seen = clocks(rule, instance, rule.start(instance.market, ROUNDS, None))

    def replay():
        state = rule.start(instance.market, ROUNDS, None)
        return [rule.next_prices(state, clock) for clock in seen]

    benchmark.pedantic(replay, rounds=3)
