"""The examples of the MLHCA paper's Lemmas 2 to 4 and Theorem 1."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

from auctions import (
    CCA,
    MLHCA,
    Increment,
    Instance,
    Market,
    Mechanism,
    Optimum,
    RaisedBids,
    sats,
    simulate,
)
from auctions.mechanisms.single_rounds import BridgeBid


class Enumerated:
    def __init__(self, function, capacities):
        self.value = function
        self.bundles = np.array(list(itertools.product(*(range(c + 1) for c in capacities))))

    def values(self, bundles):
        return np.array([self.value(x) for x in bundles], dtype=float)

    def demand(self, prices):
        return self.bundles[np.argmax(self.values(self.bundles) - self.bundles @ prices)]


def instance_of(capacities, functions, efficient):
    values = np.array([value(x) for value, x in zip(functions, efficient, strict=True)])
    bidders = [Enumerated(function, capacities) for function in functions]
    return Instance(Market(capacities, 2), bidders, lambda: Optimum(np.array(efficient), values))


LEMMAS = instance_of(
    [1, 1], [lambda x: max(400 * x[0], 2 * x[1]), lambda x: 1.1 * x[0]], [[1, 0], [0, 0]]
)
THEOREM = instance_of(
    [10], [lambda x: 100 * (x[0] > 0), lambda x: 9 * x[0] + x[0] ** 2 / 25], [[1], [9]]
)


@dataclass(frozen=True)
class Posted:
    prices: tuple

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        return self.prices[clock.round] if clock.round < len(self.prices) else None


class Swapped:
    def next_query(self, turn):
        bundles = {0: [np.array([0, 1])], 1: [np.array([1, 0])]}
        return None if turn.step else turn.value_query(bundles)


@dataclass(frozen=True)
class Script(Mechanism):
    prices: tuple
    then: tuple = ()

    def phases(self):
        return [*CCA(Posted(self.prices)).phases(), *self.then]


TWO = ((1, 1), (1.2, 1))


@pytest.mark.parametrize(
    ("script", "allocation", "inferred", "true", "payments"),
    [
        (Script(TWO), [[1, 0], [0, 0]], 1.2, 400, [1, 0]),
        (Script((*TWO, (401, 1))), [[0, 1], [1, 0]], 2, 3.1, [0, 0.2]),
        (Script(TWO, (Swapped(),)), [[0, 1], [1, 0]], 3.1, 3.1, [0, 0]),
        (Script(TWO, (BridgeBid(idle=True), Swapped())), [[1, 0], [0, 0]], 400, 400, [1.1, 0]),
    ],
    ids=["two demands", "one more demand hurts", "a value query hurts", "the bridge bid saves it"],
)
def test_lemmas(script, allocation, inferred, true, payments):
    result = simulate(script, LEMMAS, seed=0)
    assert result.allocation.tolist() == allocation
    assert result.auction.outcome.welfare == pytest.approx(inferred)
    assert result.efficiency == pytest.approx(true / 400)
    assert result.payments == pytest.approx(payments)


@pytest.mark.parametrize(
    ("top_price", "supplementary", "efficiency"),
    [(120, None, 0.54277), (120, RaisedBids(), 0.54277), (50, None, 0.51020)],
)
def test_no_demand_queries_reach_55_percent(top_price, supplementary, efficiency):
    prices = tuple(np.arange(0.05, top_price, 0.1))
    mechanism = CCA(Posted(prices), clock_rounds=len(prices), supplementary=supplementary)
    result = simulate(mechanism, THEOREM, seed=0)
    assert THEOREM.optimum().welfare == pytest.approx(184.24)
    assert not result.cleared
    assert result.efficiency == pytest.approx(efficiency, abs=1e-5)


def test_the_first_value_query_after_the_bridge_bid_repairs_that():
    rule = Posted(tuple(np.geomspace(0.1, 120, 40)))
    mechanism = MLHCA(rule, clock_rounds=40, ml_rounds=0, value_rounds=2)
    assert simulate(mechanism, THEOREM, seed=0).efficiency == 1


@pytest.mark.parametrize(("domain", "start"), [("gsvm", 5.0), ("lsvm", 4.0), ("mrvm", 5e6)])
@pytest.mark.parametrize("seed", [1, 2])
def test_the_bridge_bid_is_a_floor_on_efficiency(domain, start, seed):
    mechanism = MLHCA(Increment(start, 0.3), clock_rounds=12, ml_rounds=0, value_rounds=6)
    result = simulate(mechanism, sats.load(domain, seed), seed)
    path = result.efficiency_path()
    assert len(path) == result.demand_queries + 6
    assert path[result.demand_queries :].min() >= path[result.demand_queries - 1] - 1e-12
