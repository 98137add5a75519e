import gc
from collections import Counter

import numpy as np
import pytest

from auctions import (
    CCA,
    MLCCA,
    MLHCA,
    Clock,
    Increment,
    Instance,
    MainEconomy,
    Market,
    NextPrice,
    Prediction,
    Recipe,
    Reports,
    RotatingEconomies,
    SampledEconomies,
    ValueQuery,
    domains,
    presets,
    sats,
    simulate,
)
from auctions.mechanisms.economies import MAIN
from auctions.mechanisms.phase import Turn
from bridges import MultiScaleClock


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_default_mlhca_is_nearly_efficient_within_its_budget(domain):
    instance = sats.load(domain, 301)
    result = simulate(MLHCA(MultiScaleClock()), instance, seed=0)
    assert result.efficiency > 0.99
    assert result.queries <= 100
    assert (result.allocation.sum(axis=0) <= instance.market.capacities).all()
    for index, (bidder, bundle) in enumerate(zip(instance.bidders, result.allocation, strict=True)):
        instance.market.check_bundle(index, bundle)
        assert 0 <= result.payments[index] <= bidder.value(bundle) * (1 + 1e-12)
        valued = result.auction.reports.value_reports(index)[0]
        assert len(valued) == result.auction.reports.value_queries[index], "a query was repeated"
        assert valued.any(axis=1).all(), "a query was spent on the empty bundle"


def test_the_paper_preset_asks_in_blocks_of_four_after_the_bridge_bid():
    instance = sats.load("lsvm", 1)
    result = simulate(presets.paper("mlhca", instance), instance, seed=0)
    asked = [event.query for event in result.auction.events if isinstance(event.query, ValueQuery)]
    assert result.demand_queries == 40
    assert [{len(each) for each in query.bundles.values()} for query in asked] == [
        {1},
        *[{4}] * 14,
        {3},
    ]
    assert result.efficiency > 0.95


def test_an_auction_holds_no_bidder():
    instance = sats.load("srvm", 1)
    mechanism = MLHCA(MultiScaleClock(), clock_rounds=8, ml_rounds=1, value_rounds=2)
    unseen, seen = [simulate(mechanism, instance, seed=0).auction], {}
    while unseen:
        each = unseen.pop()
        if id(each) not in seen and not callable(each):
            seen[id(each)] = each
            unseen += gc.get_referents(each)
    assert id(instance.market) in seen
    assert not {id(each) for each in (instance, *instance.bidders)} & seen.keys()


def test_with_the_papers_stop_a_market_that_clears_is_asked_once_for_values():
    # Some seeds clear in the clock. Which clear in the ML rounds depends on the processor.
    cleared = 0
    mechanism = MLCCA(MultiScaleClock(), clock_rounds=50, ml_rounds=15, stop_when_cleared=True)
    for seed in range(1, 13):
        instance = domains.load("blocks", seed)
        result = simulate(mechanism, instance, seed)
        assert result.value_queries == result.cleared
        if result.cleared:
            cleared += 1
            assert result.efficiency == pytest.approx(1)
            assert (result.payments <= result.auction.outcome.values).all()
    assert cleared


def test_rounds_that_the_clock_leaves_unused_go_to_the_ml_rounds():
    result = simulate(MLCCA(Increment(1e3), ml_rounds=2), sats.load("lsvm", 1), seed=0)
    assert not (result.excess_demand[1] > 0).any()
    assert result.demand_queries == 22


def test_no_price_and_no_payment_is_below_the_reserve():
    instance = sats.load("srvm", 1)
    reserves = np.array([400.0, 10.0, 90.0])
    reserved = Instance(instance.market.replace(reserves=reserves), instance.bidders)
    result = simulate(MLHCA(MultiScaleClock(), ml_rounds=3, value_rounds=5), reserved, seed=0)
    assert (result.prices >= reserves).all()
    assert result.allocation.any()
    assert (result.payments >= result.allocation @ reserves - 1e-9).all()


def test_nextprice_finds_clearing_prices_of_a_known_demand():
    worth, market = np.array([[10.0, 4.0], [8.0, 5.0]]), Market([1, 1], 2)

    def predict(prices):
        bundles = (worth > prices).astype(int)
        return Prediction(bundles, (worth * bundles).sum(axis=1))

    history = np.array([[5.0, 7.0]]), np.zeros((1, 2, 2), int), np.zeros((1, 2), int)
    clock = Clock(market, 0, 1, *history, np.random.default_rng(0), predict)
    prices = NextPrice().next_prices({}, clock)
    assert 8 <= prices[0] < 10
    assert 4 <= prices[1] < 5


def plan_of(economies, block):
    turn = Turn(Reports(Market([1], 5)), 0, {}, None, np.random.default_rng(0), 1)
    return np.concatenate(
        [economies.plan(turn, range(q, q + block), 60) for q in range(0, 60, block)]
    )


def test_three_queries_in_four_serve_marginal_economies():
    rotating, sampled = plan_of(RotatingEconomies(), 1), plan_of(SampledEconomies(), 4)
    assert (plan_of(MainEconomy(), 4) == MAIN).all()
    assert ((rotating == MAIN).sum(axis=0) == 15).all()
    assert (rotating[-1] == MAIN).all()
    assert (rotating != np.arange(5)).all()
    left_out = Counter(Counter(row).most_common(1)[0][0] for row in rotating.tolist())
    assert left_out == {MAIN: 15, 0: 9, 1: 9, 2: 9, 3: 9, 4: 9}
    assert (sampled[::4] == MAIN).all()
    assert (sampled == sampled[:, :1]).all()
    assert all(len(set(block)) == 4 for block in sampled[:, 0].reshape(-1, 4))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: CCA(Increment(1.0), clock_rounds=0), "clock_rounds must be a whole number from 1"),
        (lambda: MLHCA(Increment(1.0), value_rounds=2.5), "value_rounds must be a whole number"),
        (lambda: CCA(Increment), "price_rule must be an object"),
        (lambda: CCA(Increment(1.0), payments="first"), "a payment rule is one of 'vcg'"),
        (lambda: Increment([1.0, 0.0]), "above 0"),
        (lambda: Increment(1.0, rate=float("nan")), "rate must be a finite number"),
        (lambda: Recipe(loss="huber"), "loss must be"),
        (lambda: CCA(Increment(1.0)).start(Market([1], 1), seed=-1), "seed must be"),
        (lambda: CCA(Increment([1, 2])).start(Market([1], 1), 0).ask(), "must have 1 entries"),
        (lambda: CCA(NextPrice()).start(Market([1], 1), 0).ask(), "needs earlier clock rounds"),
        (lambda: Market([1, 0], 2), "capacities must hold whole numbers from 1"),
        (lambda: Market([1], ["ann", "ann"]), "'ann' is used 2 times"),
        (lambda: Market([1], 10**9), "1 to 100,000 bidders"),
        (lambda: Market([1], 1, groups=[[3]]), "unknown item 3"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
