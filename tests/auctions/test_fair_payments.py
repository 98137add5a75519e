"""A market that clears is still paid for, bids bind, and ties are drawn by lot."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from auctions import (
    CCA,
    MLCCA,
    MLHCA,
    BestBundlesQuery,
    DemandQuery,
    Increment,
    Market,
    ProfitMaxBids,
    RaisedBids,
    Reports,
    domains,
    simulate,
)
from auctions.mechanisms.candidates import between
from auctions.values import AdditiveBidder, FunctionBidder, make_instance
from bidlab.files import read_instance
from bridges import MultiScaleClock

CLOCKS = pytest.mark.parametrize("kind", [CCA, MLCCA, MLHCA])


def one_licence(**values):
    market = Market([1], values, items=["licence"])
    return make_instance([AdditiveBidder(market, n, {"licence": v}) for n, v in values.items()])


@CLOCKS
@pytest.mark.parametrize(("first", "second"), [(1100, 900), (100, 70), (5e8, 2)])
def test_one_licence_goes_for_the_second_value(kind, first, second):
    result = simulate(kind(MultiScaleClock()), one_licence(ann=first, bob=second), seed=0)
    assert result.allocation.tolist() == [[1], [0]]
    assert result.payments.tolist() == [second, 0]


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_small_market_is_paid_for_exactly_after_an_ascending_clock(seed):
    market, rng = Market([1, 2, 1], 3), np.random.default_rng(seed)
    bidders = [
        FunctionBidder(market, name, lambda x, w=weights: 10 * np.sqrt(w @ x))
        for name, weights in zip(market.bidders, rng.uniform(1, 5, (3, 3)), strict=True)
    ]
    result = simulate(CCA(MultiScaleClock(1, 100, ascending=True)), make_instance(bidders), seed)
    assert result.revenue == pytest.approx(result.true_vcg_revenue)


@pytest.mark.parametrize("kind", [CCA, MLHCA])
def test_the_spectrum_sale_earns_its_vcg_revenue(kind):
    sale = read_instance(Path(__file__).parents[2] / "examples" / "spectrum_sale.toml")
    assert simulate(kind(MultiScaleClock()), sale, seed=1).revenue == pytest.approx(130)


@pytest.mark.parametrize("kind", [CCA, MLHCA])
@pytest.mark.parametrize("seed", range(101, 106))
def test_like_blocks_go_for_the_marginal_values_that_they_displace(kind, seed):
    instance = domains.load("blocks", seed)
    values = np.array([bidder.values(np.arange(13)[:, None]) for bidder in instance.bidders])
    marginals = np.diff(values)
    wins = marginals >= np.sort(marginals, axis=None)[-12]
    displaced = [np.sort(np.delete(marginals * ~wins, i, 0), axis=None)[::-1] for i in range(4)]
    vickrey = [each[:won].sum() for each, won in zip(displaced, wins.sum(axis=1), strict=True)]
    assert simulate(kind(MultiScaleClock()), instance, seed).payments == pytest.approx(vickrey)


@pytest.mark.parametrize("stop", [False, True])
def test_a_supplementary_round_is_held_though_the_market_clears(stop):
    mechanism = CCA(Increment(8.0), supplementary=ProfitMaxBids(3), stop_when_cleared=stop)
    result = simulate(mechanism, one_licence(ann=10, bob=7), seed=0)
    assert result.cleared
    assert any(isinstance(event.query, BestBundlesQuery) for event in result.auction.events)
    assert result.revenue == 7


@pytest.mark.parametrize(("binding", "bids"), [(True, [80, 95]), (False, [0, 1])])
def test_a_bid_falls_only_under_the_papers_rule(binding, bids):
    mechanism = CCA(Increment(80.0), clock_rounds=2, supplementary=RaisedBids(), binding=binding)
    auction = mechanism.start(Market([1], ["ann", "bob"]), seed=0)
    while isinstance(auction.ask(), DemandQuery):
        auction.tell({"ann": [1], "bob": [1]})
    auction.push("bob", [1], 95)
    auction.tell({"ann": [0], "bob": [1]})
    assert auction.reports.bids().values.tolist() == bids
    assert [auction.reports.bid(bidder, np.array([1])) for bidder in (0, 1)] == bids
    assert auction.outcome.payments.tolist() == [0, bids[0]]


def test_a_later_demand_raises_a_pushed_bid():
    auction = CCA(Increment(80.0), clock_rounds=2).start(Market([1], ["ann", "bob"]), seed=0)
    auction.push("ann", [1], 1)
    while auction.ask() is not None:
        auction.tell({"ann": [1], "bob": [1]})
    assert auction.outcome.revenue == 80


def test_ties_are_drawn_evenly_and_not_by_the_order_of_the_list():
    def winner(names, seed):
        auction = CCA(Increment(5.0), clock_rounds=2).start(Market([1], names), seed)
        while auction.ask() is not None:
            auction.tell({name: [1] for name in names})
        return names[auction.outcome.allocation.argmax()]

    winners = [winner(["ann", "bob", "cy"], seed) for seed in range(90)]
    assert winners == [winner(["cy", "ann", "bob"], seed) for seed in range(90)]
    assert min(Counter(winners)[name] for name in ("ann", "bob", "cy")) >= 18  # 30, less 2.7 sigma


@pytest.mark.parametrize(
    ("most", "expected"), [(9, [(2, 1), (6, 3), (8, 4), (10, 5)]), (2, [(6, 3), (10, 5)]), (0, [])]
)
def test_bundles_between_demands_lie_on_their_lines(most, expected):
    reports = Reports(Market([12, 12], 1))
    for demand in ([12, 6], [5, 0], [4, 2]):
        reports.add_demands(np.ones(2), np.array([demand]))
    assert sorted(map(tuple, between(reports, 0, np.array([4, 2]), most))) == expected
