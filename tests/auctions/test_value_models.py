"""The ready value models against their definitions, tried on every bundle."""

from itertools import product

import numpy as np
import pytest

from auctions.values import (
    AdditiveBidder,
    FunctionBidder,
    UnitDemandBidder,
    XorBidder,
    make_instance,
)
from auctions.vocabulary.market import Limit, Market


def xor(market, name, rng):
    bundles = rng.integers(0, market.capacities + 1, size=(rng.integers(6), market.n_items))
    bids = [(bundle, int(rng.integers(20)) * bundle.any()) for bundle in bundles]
    return XorBidder(market, name, bids), lambda x: max(
        (value for bundle, value in bids if (bundle <= x).all()), default=0
    )


def additive(market, name, rng):
    units = [-np.sort(-rng.integers(8, size=rng.integers(c + 1))) for c in market.capacities]
    flat = int(rng.integers(8))
    return (
        AdditiveBidder(market, name, [flat, *units[1:]]),
        lambda x: (
            flat * x[0]
            + sum(each[:count].sum() for each, count in zip(units[1:], x[1:], strict=True))
        ),
    )


def unit_demand(market, name, rng):
    values = rng.integers(9, size=market.n_items)
    return UnitDemandBidder(market, name, values), lambda x: values[x > 0].max(initial=0)


def function(market, name, rng):
    table = rng.integers(15, size=market.capacities + 1)
    table.flat[0] = 0
    return FunctionBidder(market, name, lambda x: table[tuple(x)]), lambda x: table[tuple(x)]


MODELS = [xor, additive, unit_demand, function]


def random_market(rng, n_bidders, n_items):
    limits = {
        str(bidder): Limit(
            units=int(rng.integers(5)) if rng.random() < 0.5 else None,
            per_item=rng.integers(4, size=n_items) if rng.random() < 0.3 else None,
        )
        for bidder in range(n_bidders)
    }
    reserves = rng.integers(3, size=n_items) * (rng.random() < 0.3)
    return Market(rng.integers(1, 4, size=n_items), n_bidders, limits=limits, reserves=reserves)


def allowed_bundles(market, bidder):
    bundles = np.array(list(product(*map(range, market.ceilings[bidder] + 1))))
    return bundles[bundles.sum(axis=1) <= market.max_units[bidder]]


@pytest.mark.parametrize("model", MODELS)
def test_answers_match_enumeration(model):
    for seed in range(80):
        rng = np.random.default_rng(seed)
        market = random_market(rng, 1, 4)
        bidder, value = model(market, "0", rng)
        everything = np.array(list(product(*map(range, market.capacities + 1))))
        assert bidder.values(everything).tolist() == list(map(value, everything))

        prices = rng.integers(6, size=4)
        utility = {tuple(x): value(x) - x @ prices for x in allowed_bundles(market, 0)}
        ranked = sorted(utility.values(), reverse=True)
        demand = bidder.demand(prices)
        assert utility[tuple(demand)] == ranked[0]
        for fewer in (demand - np.eye(4, dtype=int))[demand > 0]:
            assert utility[tuple(fewer)] < ranked[0]
        for k in (0, 1, 2, 7, 40):
            best = list(map(tuple, bidder.best_bundles(prices, k)))
            assert len(set(best)) == len(best)
            assert [utility[x] for x in best] == ranked[:k]


@pytest.mark.parametrize("seed", range(40))
def test_the_optimum_of_mixed_models_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    market = random_market(rng, 3, 3)
    pairs = [MODELS[rng.integers(4)](market, name, rng) for name in market.bidders]
    best = {(0, 0, 0): 0}
    for index, (_, value) in enumerate(pairs):
        before, best = best, {}
        for (sold, gain), x in product(before.items(), allowed_bundles(market, index)):
            if (x + sold <= market.capacities).all():
                total = gain + value(x) - x @ market.reserves
                best[tuple(x + sold)] = max(total, best.get(tuple(x + sold), total))

    optimum = make_instance(bidder for bidder, _ in reversed(pairs)).optimum()
    sold = optimum.allocation.sum(axis=0)
    assert (sold <= market.capacities).all()
    for index, bundle in enumerate(optimum.allocation):
        market.check_bundle(index, bundle)
    assert optimum.welfare - sold @ market.reserves == max(best.values())


def test_additive_bidders_share_a_million_units():
    market = Market([10**6, 500], 2, limits={"0": Limit(units=123_457)})
    bidders = [AdditiveBidder(market, "0", [3, 4]), AdditiveBidder(market, "1", [1, 3])]
    assert bidders[0].demand([0, 0]).tolist() == [122_957, 500]
    assert make_instance(bidders).optimum().allocation.tolist() == [[123_457, 0], [876_543, 500]]


def test_a_function_on_too_many_bundles_gives_values_but_refuses_demand():
    bidder = FunctionBidder(Market([1] * 60, 1), "0", sum)
    assert bidder.value(np.ones(60)) == 60
    with pytest.raises(ValueError, match="more than 262,144; give her a Limit"):
        bidder.demand(0.5)
    limited = FunctionBidder(Market([1] * 60, 1, limits={"0": Limit(units=2)}), "0", sum)
    assert limited.demand(0.5).sum() == 2


MARKET = Market([2, 1], ["ann", "bob"], items=["low", "high"])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: XorBidder(MARKET, "cy", []), "unknown bidder 'cy'"),
        (lambda: XorBidder(MARKET, "ann", [({"mid": 1}, 1)]), "'ann': unknown item 'mid'"),
        (lambda: XorBidder(MARKET, "ann", [({"high": 2}, 1)]), "2 units of item 'high'"),
        (lambda: XorBidder(MARKET, "ann", [({}, 1)]), "empty bundle"),
        (lambda: XorBidder(MARKET, "ann", [([1, 0], -1)]), "bids of 'ann' must lie between"),
        (lambda: XorBidder(MARKET, "ann", {(1, 0): 5}), "pairs"),
        (lambda: AdditiveBidder(MARKET, "ann", {"low": [1, 2]}), "does not rise"),
        (lambda: AdditiveBidder(MARKET, "ann", [1]), "2 entries"),
        (lambda: FunctionBidder(MARKET, "ann", lambda x: 1), "empty bundle"),
        (lambda: FunctionBidder(MARKET, "ann", lambda x: -x[0]).demand(0), "must lie between"),
        (lambda: FunctionBidder(MARKET, "ann", lambda x: x), "one number"),
        (lambda: UnitDemandBidder(MARKET, "ann", [1, 2]).value([0.5, 0]), "whole number"),
        (lambda: make_instance([XorBidder(MARKET, "ann", [])]), "'bob' needs one value model"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
