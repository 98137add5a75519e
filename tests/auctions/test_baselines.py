"""Random search, MLCA and BOCA, and the published profit-max bids."""

import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from auctions import (
    BOCA,
    MLCA,
    BalancedEconomies,
    Instance,
    Limit,
    Market,
    OptimisticRecipe,
    OptimisticTraining,
    ProfitMaxBids,
    RandomSearch,
    Reports,
    answer,
    presets,
    resume,
    sats,
    simulate,
)
from auctions.mechanisms.economies import MAIN
from auctions.mechanisms.phase import Turn
from auctions.values import AdditiveBidder

QUICK_BOCA = BOCA(value_rounds=20, learner=OptimisticTraining(OptimisticRecipe(epochs=15)))


@pytest.mark.parametrize("domain", ["gsvm", "lsvm"])
def test_profit_max_bids_match_the_published_runs(shared, domain):
    with (shared / "published" / "cca_per_seed.csv").open() as file:
        rows = [
            r for r in csv.DictReader(file) if (r["domain"], r["round"]) == (domain.upper(), "100")
        ]
    assert len(rows) == 50
    for row in rows:
        instance = sats.load(domain, int(row["seed"]))
        for k in (5, 20, 100):
            mechanism = replace(presets.paper("cca", instance), supplementary=ProfitMaxBids(k))
            efficiency = simulate(mechanism, instance, seed=0).efficiency
            assert efficiency == pytest.approx(float(row[f"profit_max_{k}"]), abs=1e-6), (
                instance,
                k,
            )


def test_boca_recipes_are_the_published_ones(shared):
    srvm_types = {"local": "small", "regional": "secondary", "national": "primary"}
    names = {"layers": "depth", "units": "neurons", "lr": "rate", "pi_exp": "exploration"}
    names |= {"pi_above": "above", "c": "sharpness", "E": "mean", "V": "variance"}
    with (shared / "published" / "boca_hyperparameters.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row.pop("q") == "0.9"]
    for row in rows:
        domain, kind = row.pop("domain").lower(), row.pop("bidder_type")
        recipe = presets.boca_recipe(
            domain, srvm_types.get(kind, kind) if domain == "srvm" else kind
        )
        del row["minutes_per_fit"]
        row["head_start"] = 0
        row["smoothing"] = 1 / float(row.pop("inv_beta"))
        assert vars(recipe) == {names.get(key, key): float(each) for key, each in row.items()}


def test_the_first_queries_are_the_full_bundle_and_distinct_ones_within_the_limits():
    limits = {"2": Limit(units=3), "3": Limit(per_item=(1, 0, 2))}
    market = Market([5, 3, 6], 4, limits=limits)
    asked = {n: np.array(x).tolist() for n, x in MLCA().start(market, 0).ask().bundles.items()}
    assert asked["0"] == asked["1"]
    assert (asked["0"][0], asked["3"][0]) == ([5, 3, 6], [1, 0, 2])
    assert [len(each) for each in asked.values()] == [40, 40, 19, 5]  # all that the last two have
    for bidder, bundles in enumerate(asked.values()):
        assert len({tuple(market.check_bundle(bidder, x)) for x in bundles if any(x)}) == len(
            bundles
        )


@pytest.mark.parametrize("bidders", [1, 2, 4, 7, 10])
def test_economies_are_used_evenly_and_always_contain_the_bidder(bidders):
    turn = Turn(Reports(Market([1], bidders)), 0, {}, None, np.random.default_rng(0), 1)
    plans = np.array([BalancedEconomies().plan(turn, range(q, q + 4), 60) for q in range(0, 60, 4)])
    assert (plans[:, -1] == MAIN).all()
    assert (plans != np.arange(bidders)).all()
    for plan in plans:
        assert len(set(plan.flat) - {MAIN}) <= 4
        assert all(len(set(hers) - {MAIN}) == min(3, bidders - 1) for hers in plan.T)
    if bidders > 1:
        used = Counter(each for plan in plans for each in set(plan.flat) - {MAIN})
        assert len(used) == bidders
        assert max(used.values()) - min(used.values()) <= 2


@pytest.mark.parametrize("domain", ["gsvm", "srvm"])
def test_mlca_asks_nothing_twice_and_beats_random_search(domain):
    instance = sats.load(domain, seed=2)
    result, blind = (simulate(each, instance, seed=0) for each in (MLCA(), RandomSearch()))
    for each in (result, blind):
        assert each.demand_queries == 0
        assert {len(each.auction.reports.value_reports(i)[1]) for i in range(7)} == {100}
    assert result.efficiency > max(0.97, blind.efficiency)


@pytest.mark.parametrize(
    "mechanism", [RandomSearch(), MLCA(), QUICK_BOCA], ids=lambda m: type(m).__name__
)
def test_a_market_with_few_bundles_ends_early_and_efficient(mechanism):
    market = Market([2, 1], ["ann", "bob", "cy"], limits={"cy": Limit(units=0)})
    values = {"ann": [3, 1], "bob": [2, 5], "cy": [9, 9]}
    bidders = [AdditiveBidder(market, name, each) for name, each in values.items()]
    result = simulate(mechanism, Instance(market, bidders), seed=0)
    assert (result.welfare, result.value_queries) == (11, 5)


@pytest.mark.parametrize("mechanism", [MLCA(value_rounds=20), QUICK_BOCA], ids=["mlca", "boca"])
def test_a_resumed_auction_ends_as_the_unbroken_one(mechanism, tmp_path):
    instance, path = sats.load("srvm", seed=1), tmp_path / "sale.json"
    auction, bidders = mechanism.start(instance.market, 0, threads=2), instance.bidders
    while (query := auction.ask()) is not None:
        names = instance.market.bidders
        auction.tell({n: answer(query, n, b) for n, b in zip(names, bidders, strict=True)})
        auction.save(path)
        auction = resume(path)
    unbroken = simulate(mechanism, instance, seed=0)
    assert (
        auction.reports.bids().bundles.tolist() == unbroken.auction.reports.bids().bundles.tolist()
    )


@pytest.mark.parametrize("name", ["mlca", "boca"])
def test_the_presets_run(name):
    instance = sats.load("gsvm", seed=1)
    mechanism = presets.paper(name, instance)
    brief = tuple(replace(each, epochs=5) for each in mechanism.learner.recipe)
    mechanism = replace(mechanism, value_rounds=5, learner=replace(mechanism.learner, recipe=brief))
    assert simulate(mechanism, instance, seed=0).value_queries == 5


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="random_rounds must be a whole number from 1 to 10"):
        MLCA(value_rounds=10, random_rounds=11)
    with pytest.raises(ValueError, match="dropout"):
        OptimisticRecipe(dropout=1.0)
    with pytest.raises(ValueError, match="one of cca, ml-cca, mlhca, mlca, boca, random"):
        presets.paper("pvm", sats.load("srvm", seed=1))


@pytest.mark.parametrize(("licences", "variance"), [(False, 14 * 16 / 12), (True, 14 / 4)])
def test_random_counts_are_uniform_or_binomial(licences, variance):
    mechanism = RandomSearch(value_rounds=2000, licences=licences)
    counts = np.array(mechanism.start(Market([14] * 8, 1), seed=0).ask().bundles["0"])
    assert (counts.mean(), counts.var()) == pytest.approx((7, variance), rel=0.05)
