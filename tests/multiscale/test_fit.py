"""The demand fit, on records whose true best price is known."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from multiscale import PostedPricer, fit_demand
from multiscale.scenarios import SCENARIOS

CASES = Path(__file__).parents[1] / "cases"


def read(name):
    return pd.read_csv(CASES / f"{name}.csv")


def finds(fit, truth, tolerance, features=None):
    estimate = fit.estimate(features)
    low, high = estimate.best_price_interval
    assert fit.prices_vary
    assert low <= truth <= high
    assert estimate.best_price == pytest.approx(truth, rel=tolerance)
    assert estimate.next_price == pytest.approx(truth, rel=2 * tolerance)


def test_a_survey():
    log = read("log-survey")
    finds(fit_demand(log.bid, log.accepted == "y", 1), 45, 0.15)


def test_one_lucky_sale():
    log = read("log-one-lucky-sale")
    finds(fit_demand(log.price, log.sold, 1), 94, 0.07)


def test_two_products_apart_and_together():
    log = read("log-two-products")
    together = fit_demand(log.price, log.sold, 1, features=log[["sku"]])
    for sku, truth in ("pen", 2.25), ("desk", 150):
        finds(fit_demand(log.price[log.sku == sku], log.sold[log.sku == sku], 1), truth, 0.05)
        finds(together, truth, 0.05, {"sku": sku})
    (effect,) = together.effects()
    assert effect.low < 150 / 2.25 < effect.high
    log = log.sort_values("sku")
    assert fit_demand(log.price, log.sold, 1, features=log[["sku"]]).effects()[0].base == "pen"


def test_dates_count_and_the_order_of_rows_does_not():
    log = read("log-demand-falls")
    fit, back = (fit_demand(it.price, it.sold, 1, dates=it.date) for it in (log, log[::-1]))
    finds(fit, 18, 0.07)
    assert fit.estimate().demand(20).mean == pytest.approx(back.estimate().demand(20).mean)


@pytest.mark.parametrize(("counted", "unit"), [(True, 1), (False, 1), (False, 0.0137)])
def test_daily_totals(counted, unit):
    days = read("sales-daily")
    fit = fit_demand(
        days.price, days.units * unit, days.visitors if counted else None, dates=days.date
    )
    finds(fit, 22.45, 0.1)
    at = days[days.price == 24.99]
    seen = at.units.sum() / at.visitors.sum() if counted else at.units.mean() * unit
    assert fit.estimate().demand(24.99).mean == pytest.approx(seen, rel=0.15)


def test_orange_juice(shared):
    for _, brand in pd.read_csv(shared / "values" / "orange_juice.csv").groupby("brand"):
        estimate = fit_demand(brand.price, brand.sales, cost=1).estimate()
        prices = np.quantile(brand.price, [0.1, 0.5, 0.9])
        curve = estimate.demand(prices)
        near = [brand.sales[abs(brand.price / price - 1) < 0.1].mean() for price in prices]
        assert curve.mean == pytest.approx(near, rel=0.35)
        assert (np.diff(estimate.demand().mean) < 0).all()
        assert 1.3 < estimate.best_price < 1.9  # the elasticity is about 3


def test_intervals_allow_for_days_that_differ():
    rng, shop, hits = np.random.default_rng(0), SCENARIOS["thin-flat"], 0
    for _ in range(20):
        prices = rng.choice([20.0, 25, 30, 35], 60)
        sales = rng.poisson(20_000 * shop.demand(prices, 30.0) * rng.gamma(25, 1 / 25, 60))
        fit = fit_demand(prices, sales, 20_000, cost=10)
        low, high = fit.estimate().best_price_interval
        hits += low <= 25.5 <= high
    assert fit.dispersion > 10
    assert hits >= 15


def test_one_price_cannot_tell():
    fit = fit_demand([19.99, 20] * 15, np.random.default_rng(0).binomial(100, 0.1, 30), 100)
    assert not fit.prices_vary
    assert fit.estimate().at_edge


def test_a_stock_raises_the_best_price():
    prices = np.arange(20.0, 50)
    fit = fit_demand(prices, np.round(1000 * SCENARIOS["flat"].demand(prices, 30.0)), 1000)
    assert fit.estimate(stock=100, horizon=1000).best_price == pytest.approx(44.07, rel=0.02)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ({"prices": [], "sales": []}, "no visitors"),
        ({"sales": [0, 0]}, "nothing was sold"),
        ({"visitors": [9, 1]}, "2 sales to 1 visitors in row 1"),
        ({"prices": [1, -2]}, r"price\[1\] is -2"),
        ({"dates": ["2026-01-01", "soon"]}, "dates must be"),
        ({"dates": ["2026-01-01", None]}, r"dates\[1\] is missing"),
        ({"features": {"age": [1, np.nan]}}, "feature age of buyer 1 is nan"),
    ],
)
def test_bad_records_are_named(records, message):
    with pytest.raises(ValueError, match=message):
        fit_demand(**{"prices": [1, 2], "sales": [3, 2]} | records)


def test_the_next_price_stays_near_what_was_paid():
    assert fit_demand([10] * 50, [0] * 50, 1).estimate().next_price < 10
    assert 10 < fit_demand([10] * 50, [1] * 50, 1).estimate().next_price <= 12
    pricer = PostedPricer(1, 1e6)
    pricer.record(100, 300, 0)
    assert pricer.estimate().next_price < 100


def test_bounds_replace_the_range():
    log = read("log-one-lucky-sale")
    fit = partial(fit_demand, log.price, log.sold, 1)
    assert fit(high=49.99).estimate().best_price == 49.99
    assert fit(low=300).estimate().best_price == 300
    with pytest.raises(ValueError, match="above high"):
        fit(low=9, high=8)


def test_exponential_demand_is_not_taken_for_constant_elasticity():
    rng, shares = np.random.default_rng(0), []
    for _ in range(10):
        prices = rng.choice([12.0, 16, 20, 24, 30], 90)
        sales = rng.binomial(200, np.exp(-prices / 20) / 2)
        best = fit_demand(prices, sales, 200, cost=5).estimate().best_price
        shares.append((best - 5) / 20 * np.exp((25 - best) / 20))
    assert np.mean(shares) > 0.96
