"""The default clock: its efficiency, and its conduct on awkward markets."""

import numpy as np
import pytest

from auctions import CCA, Points, domains, sats, simulate
from bridges import BanditClock, MultiScaleClock, mlhca

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

VALUES = np.random.default_rng(0).uniform(1, 2, (4, 3))
FALLING = -np.sort(-np.random.default_rng(0).uniform(0, 100, (4, 2, 500)))
MARKETS = {
    "one bidder": ([2, 1], [[3, 0]]),
    "one item": ([1], [[5], [5.5], [2]]),
    "no values": ([1, 2], [[0, 0], [0, 0]]),
    "500 units": ([500, 500], FALLING.tolist()),
    "an unwanted item": ([1, 1, 1], VALUES * [1, 1, 0]),
    "bidders far apart": ([1, 2, 3], VALUES * [[1], [1], [1e6], [1e6]]),
    "a crowd of small bidders": ([1, 1, 1], np.vstack([*[VALUES] * 3, 1e6 * VALUES[:2]])),
    "items far apart": ([1, 2, 3], VALUES * [1, 1e3, 1e6]),
    "one dear item": ([30, 2, 1], VALUES * [1, 1, 1e6]),
    "reserves": ([1, 2, 3], VALUES + 1000, [1000, 1001.5, 2000]),
    **{f"values of {unit:g}": ([1, 2, 3], unit * VALUES) for unit in (1e-12, 1e-3, 1e11, 1e20)},
}


@pytest.mark.parametrize(("rounds", "least"), [(20, 0.97), (100, 0.995)])
@pytest.mark.parametrize("name", MARKETS)
def test_awkward_markets_end_efficiently(additive, name, rounds, least):
    instance = additive(*MARKETS[name])
    result = simulate(CCA(MultiScaleClock(), clock_rounds=rounds), instance, seed=0)
    assert result.efficiency >= least


@pytest.mark.parametrize(
    ("domain", "published"), [("gsvm", 1.77), ("lsvm", 8.36), ("srvm", 0.41), ("mrvm", 6.94)]
)
def test_it_loses_less_than_the_calibrated_ml_cca(domain, published):
    runs = (simulate(CCA(MultiScaleClock()), sats.load(domain, s), s) for s in range(1, 31))
    assert 100 * np.mean([1 - run.efficiency for run in runs]) <= published


def test_twenty_rounds_end_near_each_items_clearing_price(additive):
    worth = np.linspace(0, 2, 21)[::-1, None] * [1e5, 1e6, 1e7]
    instance = additive([10] * 3, [worth[:10].T.tolist()] * 2)
    result = simulate(CCA(MultiScaleClock(), clock_rounds=20), instance, seed=0)
    assert result.prices[-1] == pytest.approx(worth[5], rel=0.25)


@pytest.mark.parametrize("leaving", [1, 3, 6, 12])
def test_a_withdrawal_does_not_mislead_it(additive, leaving):
    instance = additive([1, 2, 3], 1e6 * np.vstack([VALUES, 5 + VALUES]))

    def withdraw(auction):
        if len(auction.reports.prices) == leaving and len(auction.reports.active) == 8:
            for name in "34567":
                auction.withdraw(name)

    result = simulate(CCA(MultiScaleClock()), instance, seed=0, watch=withdraw)
    assert result.welfare == pytest.approx(1e6 * VALUES[:3].max(axis=0) @ [1, 2, 3], rel=0.005)


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_an_ascending_clock_never_falls_and_ends_without_over_demand(domain):
    result = simulate(CCA(MultiScaleClock(ascending=True)), sats.load(domain, 1), seed=0)
    assert (np.diff(result.prices, axis=0) >= 0).all()
    assert result.excess_demand[-1].max() <= 0
    assert result.efficiency > 0.6


@pytest.mark.parametrize(
    ("rule", "unit", "rounds"),
    [
        (MultiScaleClock(), 1e25, 3),
        (MultiScaleClock(1, 10), np.array([1, 1, 1e26]), 14),
        (MultiScaleClock(ascending=True), 1e-9, 100),
        (MultiScaleClock(1, 10, ascending=True), 1e9, 100),
        (MultiScaleClock(1e11, 1e12), 1e-9, 10),
        (BanditClock(1, 10), np.array([1, 1, 1e26]), 30),
    ],
)
def test_missing_the_clearing_prices_is_never_silent(additive, rule, unit, rounds):
    with pytest.warns(RuntimeWarning, match="the allocation may be poor"):
        simulate(CCA(rule, clock_rounds=rounds), additive([9, 9, 1], unit * VALUES), seed=0)


def test_each_world_is_priced_on_its_own_scale_within_twenty_rounds():
    mechanism = CCA(MultiScaleClock(), clock_rounds=20)
    runs = [simulate(mechanism, domains.load("three-scales", seed), seed) for seed in range(1, 6)]
    assert np.mean([run.efficiency_by_world for run in runs], axis=0).min() > 0.93


def test_an_item_that_nobody_wants_returns_to_its_reserve_and_the_market_clears(additive):
    instance = additive([2, 1], [[[9, 8], 0], [[5, 4], 0]], reserves=[1, 3])
    result = simulate(CCA(MultiScaleClock()), instance, seed=0)
    assert result.cleared
    assert result.prices[-1, 1] == 3


@pytest.mark.parametrize("unit", [1, 1e3, 1e9])
def test_under_an_eligibility_rule_prices_only_rise(additive, unit):
    """Demand that an overshoot drives away may not come back, so no step may be a long one."""
    worth = -np.sort(-np.random.default_rng(0).uniform(0, 100, (4, 2, 6)))
    mechanism = CCA(MultiScaleClock(), activity_rules=[Points()])
    result = simulate(mechanism, additive([6, 6], (unit * worth).tolist()), seed=0)
    assert (np.diff(result.prices, axis=0) >= 0).all()
    assert not any(result.curbed)
    assert (result.excess_demand[-1] >= -2).all()
    assert result.efficiency > 0.85


@pytest.mark.parametrize("reserve", np.geomspace(2e5, 1e6, 6))
def test_a_short_clock_does_not_strip_everybodys_points(additive, reserve):
    worth = -np.sort(-np.random.default_rng(0).uniform(1e6, 6e6, (4, 2, 3)))
    instance = additive([3, 3], worth.tolist(), reserves=reserve)
    mechanism = CCA(MultiScaleClock(), clock_rounds=20, activity_rules=[Points()])
    reports = simulate(mechanism, instance, seed=0).auction.reports
    assert (reports.prices[2:] - reserve < 2.01 * (reports.prices[1:-1] - reserve)).all()
    assert reports.demands[-1].any()
    assert reports.excess_demand[-1].max() <= 0


def test_the_default_auction_sells_efficiently_under_an_eligibility_rule():
    result = simulate(mlhca(activity_rules=[Points()]), domains.load("blocks", 1), seed=0)
    assert result.efficiency > 0.99


def test_the_bandit_clock_hears_only_whether_an_item_sold_out(additive):
    values = np.array([[5.0, 70.0], [3.0, 90.0]])
    few, many = (additive([1, 1], np.tile(values, (n, 1))) for n in (2, 5))
    runs = [simulate(CCA(BanditClock(), clock_rounds=40), each, seed=0) for each in (few, many)]
    assert not np.array_equal(runs[0].excess_demand, runs[1].excess_demand)
    assert np.array_equal(runs[0].prices, runs[1].prices)
    assert runs[0].efficiency == runs[1].efficiency == 1


def test_the_bandit_clock_refuses_what_cannot_work(additive):
    with pytest.raises(ValueError, match="unknown algorithm 'msmw'"):
        BanditClock(algorithm="msmw")
    with pytest.raises(ValueError, match="eligibility rule"):
        simulate(CCA(BanditClock(), activity_rules=[Points()]), additive([1], [[1], [2]]), seed=0)
