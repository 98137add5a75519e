"""Features, stock and a seller's limits."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from multiscale import OutOfStock, PostedPricer
from multiscale.scenarios import SCENARIOS, SHOP

VALUES = SCENARIOS["flat"].buyers(0).values


def people(size, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, size),
            "income": rng.normal(60_000, 20_000, size),
            "product": rng.choice(["pen", "desk"], size),
            "useless": rng.normal(1e9, 1e-3, size),
        }
    )
    medians = np.where(table["product"] == "pen", 2, 2000) * np.exp(table.income / 100_000 - 0.6)
    return table, medians.to_numpy() * rng.lognormal(0, 0.3, size), medians.to_numpy()


def test_features_come_as_people_have_them():
    table, values, medians = people(6000)
    pricer = PostedPricer(0.1, 1e6, features=list(table), seed=0)
    prices = pricer.run(values, trace=True, features=table).prices
    earned = prices / medians * SCENARIOS["flat"].demand(prices, medians) / 0.622  # the most
    assert earned.mean() > 0.95
    found = {effect.feature: effect for effect in pricer.effects()}
    truth = {"age": 1, "income": np.exp(0.2), "useless": 1}
    truth["product"] = 1000 if found["product"].value == "desk" else 1 / 1000
    for name, effect in found.items():
        assert effect.low / 1.02 < truth[name] < effect.high * 1.02
        assert effect.high / effect.low < 1.25
    pen = {"age": 30, "income": 60_000, "product": "pen", "useless": 1e9}
    assert pricer.demand(2, features=pen).mean == pytest.approx(0.5, abs=0.1)
    assert pricer.estimate(pen).best_price == pytest.approx(1.55, rel=0.15)


def test_run_with_features_is_offers_one_by_one_and_survives_a_restart():
    table, values, _ = people(300)
    table["product"] = "pen"
    batch, single = (PostedPricer(1, 1e4, features=list(table), seed=0) for _ in range(2))
    prices = batch.run(values, trace=True, features=table).prices
    for t, buyer in enumerate(table.to_dict("records")):
        offer = single.offer(buyer if t % 2 else list(buyer.values()))
        if t % 100 == 50:
            single = PostedPricer.from_dict(json.loads(json.dumps(single.to_dict())))
        assert offer.price == prices[t]
        single.observe(offer.id, values[t] >= offer.price)


@pytest.mark.parametrize(("name", "least"), [("features-5", 0.965), ("features-bent", 0.78)])
def test_features_earn(name, least):
    assert SCENARIOS[name].play(0).share > least


def test_the_item_of_a_bid_is_worth_knowing(shared):
    bids = pd.read_csv(shared / "values" / "ebay_bids.csv").sample(frac=1, random_state=0)
    pricers = (PostedPricer(1, 1e6, features=["item"], seed=seed) for seed in range(3))
    assert np.mean([each.run(bids.value, features=bids).revenue for each in pricers]) > 450_000


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (None, "features are missing"),
        ([30], "expected 2 features, got 1"),
        ([np.nan, "new"], "feature age is nan"),
        ([None, "pen"], "feature age is None"),
        (["30", "pen"], "expected a finite number"),
        ([30, np.nan], "feature product is nan"),
        ([30, ""], "expected the name of a category"),
        ({"age": 30}, "feature product is missing"),
        (np.array([30, "pen"]), "numbers as text"),
    ],
)
def test_a_bad_feature_changes_nothing(row, message):
    pricer = PostedPricer(**SHOP, features=["age", "product"], stock=9, horizon=99, seed=0)
    pricer.offer([40, "pen"])
    before = pricer.to_dict()
    for act in pricer.offer, pricer.estimate, lambda it: pricer.record(20, 5, 1, it):
        with pytest.raises(ValueError, match=message):
            act(row)
    with pytest.raises(ValueError, match="feature"):
        pricer.run([1, 2], features=[[30, "desk"], row])
    assert pricer.to_dict() == before


def test_bad_numbers_in_arrays_are_named():
    pricer = PostedPricer(features=2, seed=0)
    pricer.offer(np.ones(2))
    with pytest.raises(ValueError, match="feature 1 is inf"):
        pricer.offer(np.array([1, np.inf]))
    with pytest.raises(ValueError, match="feature 0 of buyer 1 is nan"):
        pricer.run([1, 2], features=np.array([[1, 1], [np.nan, 1]]))
    with pytest.raises(ValueError, match="no features here"):
        PostedPricer().offer([1])


def test_the_bound_under_a_stock_is_the_linear_programs():
    scenario = replace(SCENARIOS["stock-drop"], visitors=1000)
    prices = scenario.prices().prices
    demand = 500 * scenario.demand(prices, np.array([[40.0], [24.0]]))
    rows = [demand.ravel(), *np.eye(2).repeat(prices.size, axis=1)]
    bound = -linprog(-(demand * prices).ravel(), rows, [300, 1, 1]).fun
    assert scenario.play(0).best_profits.sum() == pytest.approx(bound)


@pytest.mark.parametrize("name", ["stock-scarce", "stock-flat", "stock-quarter"])
def test_a_stock_lasts_the_season(name):
    trial = SCENARIOS[name].play(0)
    assert trial.share > 0.98
    assert 0 <= trial.pricer.stock == round(SCENARIOS[name].stock * 10_000) - trial.sold.sum()


def test_a_stock_goes_to_the_buyers_who_value_it():
    assert replace(SCENARIOS["features-5"], stock=0.1).play(0).share > 0.93


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from("ooosrcub"), max_size=60), st.sampled_from(["guarded-demand", "ucb1"])
)
def test_it_never_sells_more_than_it_has(acts, algorithm):
    pricer, units, refused = PostedPricer(**SHOP, stock=3, horizon=20, algorithm=algorithm), 3, []
    for act in acts:
        free = units - pricer.sales - len(pricer.open_offers)
        try:
            if act == "o":
                pricer.offer()
            elif act in "sr" and pricer.open_offers:
                refused += pricer.open_offers[:1] * (act == "r")
                pricer.observe(pricer.open_offers[0], act == "s")
            elif act == "c" and refused:
                pricer.observe(refused.pop(), True)
            elif act == "u":
                pricer.restock(2)
                units += 2
            elif act == "b":
                assert pricer.run([100] * 4).sales == min(4, free)
        except OutOfStock:
            assert free == 0
        assert pricer.stock == units - pricer.sales >= len(pricer.open_offers)


def test_restocking_lowers_the_price():
    pricer = PostedPricer(**SHOP, stock=300, horizon=6000, seed=0)
    pricer.run(VALUES[:3000])
    scarce = pricer.best_price
    pricer.restock(5000)
    assert pricer.run(VALUES[3000:6000]).profit > 0.95 * 10.8 * 3000
    assert pricer.best_price < 30 < 44 < scarce


def test_allowed_prices_and_steps_are_kept():
    pricer = PostedPricer(1, 1e6, max_step=0.25, seed=0)
    sales = pricer.run(VALUES[:2000], trace=True)
    assert abs(sales.prices[1:] / sales.prices[:-1] - 1).max() <= 0.25
    assert sales.revenue > 0.92 * 18.6 * 2000
    with pytest.raises(ValueError, match="no allowed price is within max_step"):
        pricer.offer(allowed=[1])

    pricer = SCENARIOS["flat"].play(0).pricer
    prices = [pricer.offer(allowed=[17.99, 29.99, 59.99]).price for _ in range(100)]
    assert set(prices) <= {17.99, 29.99, 59.99}
    assert prices.count(29.99) > 90
    with pytest.raises(ValueError, match="25 is not on the menu"):
        pricer.offer(allowed=[25])
    with pytest.raises(ValueError, match=r"could never get from 17\.99 to 20\.99"):
        PostedPricer(**SHOP, max_step=0.1)


def test_a_new_menu_or_cost_keeps_what_was_learned():
    pricer = SCENARIOS["flat"].play(0).pricer
    offer, profit = pricer.offer(), pricer.profit
    pricer.change_menu(prices=np.arange(5.0, 100), cost=20)
    assert pricer.profit == pytest.approx(profit)
    assert pricer.best_price == pytest.approx(32, abs=3)
    pricer.observe(offer, True)
    assert pricer.profit == pytest.approx(profit + offer.price - 20)
    assert np.median(pricer.run(VALUES[:100], trace=True).prices) == pytest.approx(32, abs=3)
    pricer.change_menu(cost=0)
    assert pricer.prices[0] == 5
    assert pricer.best_price == pytest.approx(23, abs=3)
