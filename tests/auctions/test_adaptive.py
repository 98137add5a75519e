"""MLHCA's default: one budget, spent as the bidders' answers suggest."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auctions import (
    MLHCA,
    Clock,
    DemandQuery,
    Market,
    MixedTraining,
    Points,
    PredictedClearing,
    Prediction,
    Reports,
    Scatter,
    ValueQuery,
    answer,
    domains,
    resume,
    simulate,
)
from auctions.learning.interpolation import interpolate
from auctions.values import AdditiveBidder, FunctionBidder, XorBidder, make_instance
from bidlab.files import read_instance
from bridges import MultiScaleClock, mlhca


@pytest.mark.parametrize("domain", ["xor", "lumpy", "complements", "cats-regions", "cats-paths"])
def test_markets_beyond_sats_are_nearly_efficient_and_earn_their_vcg_revenue(domain):
    results = [simulate(mlhca(), domains.load(domain, seed), seed) for seed in range(301, 305)]
    assert np.mean([each.efficiency for each in results]) > 0.99
    shares = [each.revenue / each.true_vcg_revenue for each in results]
    assert np.mean(shares) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("file", ["xor-bidders.csv", "unequal-bidders.csv"])
def test_bidders_of_a_few_bundles_lose_next_to_nothing(file):
    result = simulate(mlhca(), read_instance(Path(__file__).parents[1] / "cases" / file), seed=1)
    assert result.efficiency > 0.9999  # the small bidders beside the two large ones are worth 0.1%


@settings(max_examples=25)
@pytest.mark.filterwarnings("ignore:the allocation may be poor")
@given(st.integers(2, 40), st.integers(0, 10**6), st.booleans())
def test_nobody_is_asked_more_than_the_budget_whatever_she_answers(queries, seed, bridge_bid):
    rng = np.random.default_rng(seed)
    market = Market(rng.integers(1, 9, size=3), 3, reserves=rng.choice([0, 0.5]))
    auction = mlhca(queries=queries, bridge_bid=bridge_bid).start(market, seed)
    habits = rng.integers(0, market.capacities + 1, size=(rng.integers(1, 9), 3))
    while (query := auction.ask()) is not None:
        for name in auction.waiting_for:
            if isinstance(query, DemandQuery):
                auction.tell({name: rng.choice(habits)})
            else:
                size = len(query.bundles[name])
                auction.tell({name: 10 ** rng.uniform(-3, 9, size) * rng.integers(0, 2, size)})
    assert auction.reports.queries.max() <= queries
    assert (auction.outcome.payments <= auction.outcome.values).all()


@pytest.mark.filterwarnings("ignore:the allocation may be poor")
def test_a_market_that_clears_in_an_ml_round_stays_within_the_budget():
    market = Market([9, 9], ["ann", "bob"])
    auction, rng = mlhca(queries=12).start(market, seed=0), np.random.default_rng(0)
    while (query := auction.ask()) is not None:
        if isinstance(query, ValueQuery):
            auction.tell({n: [x @ [5, 7] for x in query.bundles[n]] for n in auction.waiting_for})
        elif auction.reports.value_queries.any():
            auction.tell({"ann": [1, 4], "bob": [8, 5]})
            assert np.ravel([*auction.ask().bundles.values()]).tolist() == [1, 4, 8, 5]
        else:
            auction.tell({name: rng.integers(5, 10, 2) for name in market.bidders})
    assert auction.reports.has_valued(0, np.array([1, 4]))
    assert auction.reports.queries.max() <= 12


def test_it_stops_once_the_outcome_stands():
    result = simulate(mlhca(queries=1000), domains.load("srvm", 301), seed=0)
    assert result.queries < 150
    assert result.efficiency == pytest.approx(1)


def test_no_later_query_undoes_what_the_bridge_bid_secured():
    result = simulate(mlhca(queries=40), domains.load("lsvm", 301), seed=0)
    kinds = [type(event.query) for event in result.auction.events]
    path = result.efficiency_path()[kinds.index(ValueQuery) - 1 :]
    assert (path >= path[0] - 1e-12).all()


def mixed(seed):
    """Three bidders of a few exact bundles beside two whose values are smooth."""
    rng, market = np.random.default_rng(seed), Market([2] * 6, 5)
    few = [
        XorBidder(market, name, [(x, x.sum() * rng.uniform(8, 14)) for x in bundles if x.any()])
        for name, bundles in zip("012", rng.binomial(2, 0.3, (3, 4, 6)), strict=True)
    ]
    smooth = [
        FunctionBidder(market, name, lambda x, w=weights: 4 * (x @ w) ** 0.8)
        for name, weights in zip("34", rng.uniform(2, 8, (2, 6)), strict=True)
    ]
    return make_instance([*few, *smooth])


def test_both_kinds_of_bidder_are_served_in_one_auction():
    assert np.mean([simulate(mlhca(), mixed(seed), seed).efficiency for seed in range(5)]) > 0.995


@pytest.mark.parametrize("instance", [mixed(1), domains.load("xor", 1)])
def test_resuming_after_every_round_changes_nothing(tmp_path, instance):
    mechanism, path = mlhca(queries=45), tmp_path / "sale.json"
    auction = mechanism.start(instance.market, seed=2)
    bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
    while (query := auction.ask()) is not None:
        auction.tell({name: answer(query, name, bidders[name]) for name in auction.waiting_for})
        auction.save(path)
        auction = resume(path)
    assert auction.digest == simulate(mechanism, instance, seed=2).auction.digest


@pytest.mark.parametrize("after", [3, 13, 16, 25])
def test_a_bidder_may_leave_at_any_time(after):
    instance = mixed(2)

    def leave(auction):
        if len(auction.events) == after:
            auction.withdraw("3")
            auction.withdraw("0")

    result = simulate(mlhca(queries=36), instance, seed=0, watch=leave)
    assert not result.allocation[[0, 3]].any()
    assert result.welfare > 0


@pytest.mark.filterwarnings("ignore:the allocation may be poor")
@pytest.mark.parametrize(
    "mechanism", [mlhca(activity_rules=[Points()]), MLHCA(MultiScaleClock(ascending=True))]
)
def test_no_price_falls_in_an_ascending_auction(mechanism):
    market = Market([1], ["ann", "bob"])
    licence = [AdditiveBidder(market, n, {"0": v}) for n, v in (("ann", 1100), ("bob", 900))]
    assert simulate(mechanism, make_instance(licence), seed=0).payments.tolist() == [900, 0]
    assert (np.diff(simulate(mechanism, mixed(3), seed=0).prices, axis=0) >= 0).all()


def clock_at(prices, market, predict=None):
    history = np.array([prices]), np.zeros((1, market.n_bidders, 2), int), np.zeros((1, 2), int)
    return Clock(market, 0, 1, *history, np.random.default_rng(0), predict)


def test_predicted_clearing_finds_the_prices_of_a_known_demand():
    def predict(prices):  # so 10 units go at 3 and at 40
        return Prediction(np.rint([[30, 400]] / prices).astype(int), np.zeros(1))

    clock = clock_at([9.0, 10.0], Market([10, 10], 1), predict)
    assert PredictedClearing().next_prices({}, clock) == pytest.approx([3, 40], rel=0.15)


def test_scattered_prices_respect_the_reserves_and_are_even_between_items():
    clock = clock_at([7.0, 5.0], Market([1, 1], 1, reserves=[3, 1]))
    markups = np.array([Scatter().next_prices({}, clock) for _ in range(2000)]) - [3, 1]
    assert markups.min() >= 0
    # With a uniform level u, P(u * odds < 1) is the integral of 1 / (1 + u), which is ln 2.
    assert (markups < 4).mean(axis=0) == pytest.approx(np.log(2), abs=0.03)


def test_interpolation_removes_small_errors_and_keeps_the_network_monotone():
    rng, reports = np.random.default_rng(0), Reports(Market([3] * 8, 1))
    for bundle in rng.integers(0, 4, (20, 8)):
        reports.add_value(0, bundle, np.sqrt(bundle @ np.arange(1, 9)))
    [network] = MixedTraining().fit(reports, None, rng)
    bundles = reports.value_reports(0)[0]
    targets = network.values(bundles) * rng.uniform(0.995, 1.005, len(bundles))
    before = np.abs(network.values(bundles) - targets).mean()
    interpolate(network, bundles, targets, np.ones_like(network.parameters))
    assert np.abs(network.values(bundles) - targets).mean() < before / 3
    assert network.parameters.min() >= 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"queries": 1}, "queries must be a whole number from 2"),
        ({"queries": 30, "value_rounds": 10}, "either queries, or"),
        ({"queries": 30, "clock_rounds": 30}, "clock_rounds must be below"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        mlhca(**changes)
