"""The model of demand, against enumeration and quadrature, and the pricer built on it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from multiscale import DiscountedThompson, DiscountedUCB, GuardedDemand, Menu, PostedPricer
from multiscale.pricing import guard
from multiscale.pricing.model import filters, staircase
from multiscale.pricing.model.belief import Belief
from multiscale.pricing.model.curve import CEILING, LEVEL, SIZE, SLOPE
from multiscale.scenarios import SCENARIOS, SHOP, Beta, Lognormal, Steps, Weibull


def share(name, seeds=3, **changes):
    return np.mean([replace(SCENARIOS[name], **changes).play(s).share for s in range(seeds)])


@pytest.mark.parametrize(
    ("deviation", "visitors", "sales"), [(0.3, 1, 1), (10, 1, 0), (0.2, 50, 20), (3, 2000, 300)]
)
def test_a_filter_matches_quadrature(deviation, visitors, sales):
    means, covs = np.zeros((1, SIZE)), 1e-14 * np.eye(SIZE)[None]
    means[0, [CEILING, SLOPE, LEVEL]], covs[0, LEVEL, LEVEL] = (30, 2, 0.5), deviation**2
    state = means, covs, np.ones(1), np.arange(SIZE), np.zeros((SIZE, 3))
    evidence = filters.learn(*state, np.array([[1.0, visitors, sales]]), 0.0, 1.0)[0]

    z = 0.5 + deviation * np.linspace(-7, 7, 200_001)
    logs = sales * np.log(expit(z)) + (visitors - sales) * np.log(expit(-z))
    weights = stats.norm.pdf(z, 0.5, deviation) * np.exp(logs - logs.max())
    mean = np.average(z, weights=weights)
    spread = np.average((z - mean) ** 2, weights=weights) ** 0.5
    assert means[0, LEVEL] == pytest.approx(mean, abs=0.2 * spread)
    assert covs[0, LEVEL, LEVEL] ** 0.5 == pytest.approx(spread, rel=0.1)
    exact = logs.max() + np.log(weights.sum() * (z[1] - z[0]))
    assert evidence == pytest.approx(exact, abs=0.03 if visitors == 1 else 1)


def test_drift_keeps_the_weights_and_the_mean():
    belief = Belief(0.0, 1.0)
    belief.learn(np.array([[1.0, 40, 10], [2.0, 40, 2]]), 80, 12)
    before = belief.weights @ belief.means
    belief.wait(500.0)
    assert belief.weights.sum() == pytest.approx(1)
    assert belief.weights @ belief.means == pytest.approx(before)
    assert (np.linalg.eigvalsh(belief.covs) > 0).all()


def test_the_staircase_matches_enumeration():
    menu, counts = Menu(prices=[1, 3, 20]), np.array([[1.0, 9, 8], [3, 12, 3], [20, 5, 0]])
    steps = staircase.Staircase(menu)
    steps.learn(counts, 26, 0.0)
    heights, prior = staircase.HEIGHTS, staircase._PRIOR
    stays = np.exp(-staircase.DROPS * np.diff(np.log(menu.prices)))
    total, mean = 0.0, np.zeros(3)
    for path in itertools.combinations_with_replacement(range(heights.size), 3):
        weight, q = prior[path[0]], heights[list(path)]
        for stay, (a, b) in zip(stays, itertools.pairwise(path), strict=True):
            if a + 1 < heights.size:
                weight *= stay if a == b else (1 - stay) * prior[b] / prior[a + 1 :].sum()
        weight *= (q ** counts[:, 2] * (1 - q) ** (counts[:, 1] - counts[:, 2])).prod()
        total, mean = total + weight, mean + weight * q
    assert staircase._backward(steps.counts, steps._stays)[1] == pytest.approx(np.log(total))
    assert steps.paths(20_000).mean(axis=0) == pytest.approx(mean / total, abs=0.005)


@pytest.mark.parametrize("law", [Lognormal(), Weibull(3), Beta(2, 5), Steps((0.2, 1), (0.7, 0.1))])
def test_a_law_draws_from_its_survival_function(law):
    prices, drawn = np.array([0.1, 0.2, 0.6, 1, 1.4]), law.draw(40_000, np.random.default_rng(0))
    assert (drawn[:, None] >= prices).mean(axis=0) == pytest.approx(law.survival(prices), abs=0.01)


@pytest.mark.parametrize("name", ["fall", "drop", "season", "beta-2-9-100", "beta-9-2-100"])
def test_it_follows_the_market(name):
    assert share(name, 10 if "beta" in name else 3) > 0.96


def test_it_follows_a_thin_market_of_another_family():
    assert share("thin-season", 2, law=Weibull(3)) > 0.9


@pytest.mark.parametrize("value", [3e-5, 12, 7e8])
def test_it_finds_the_edge_of_a_cliff_at_any_scale(value):
    pricer = PostedPricer(seed=0)
    edge = pricer.prices[pricer.prices <= value].max()
    assert pricer.run(np.full(3000, value)).revenue > 0.85 * 3000 * edge
    assert pricer.best_price == edge


def test_exploration_is_spread_out():
    trial = replace(SCENARIOS["flat"], menu={"low": 1, "high": 1e6}, visitors=300_000).play(0)
    assert np.diff(np.flatnonzero(trial.sold)).max() < 50


def test_the_intervals_cover_the_demand():
    hits, widths = [], []
    for seed, name in enumerate(["flat", "fall", "rise", "season"] * 10):
        scenario = replace(SCENARIOS[name], visitors=2000)
        trial = scenario.play(seed)
        curve = trial.pricer.demand(trial.prices[-1])
        hits.append(curve.low < scenario.demand(curve.prices, trial.buyers.scales[-1]) < curve.high)
        widths.append(curve.high - curve.low)
    assert np.mean(hits) >= 0.8
    assert np.mean(widths) < 0.25


def test_one_price_a_day_finds_the_best():
    shop, rng, pricer = SCENARIOS["flat"], np.random.default_rng(0), PostedPricer(**SHOP, seed=0)
    revenue = 0
    for _ in range(30):
        price = pricer.estimate().next_price
        sales = rng.binomial(300, shop.demand(price, 30.0))
        pricer.record(price, 300, sales)
        revenue += price * sales
    assert pricer.best_price in (23.99, 26.99)
    assert (pricer.rounds, pricer.revenue) == (9000, pytest.approx(revenue))
    assert pricer.profit > 0.9 * 9000 * 10.8


def test_an_old_log_fades():
    shop, pricer = SCENARIOS["flat"], PostedPricer(**SHOP, seed=0)
    prices = np.tile(pricer.prices, 10)
    pricer.record(prices, 10_000, np.round(10_000 * shop.demand(prices, 50.0)))
    assert pricer.best_price in (38.99, 41.99)
    assert pricer.run(shop.buyers(0).values[:2000]).profit > 0.9 * 2000 * 10.8
    assert pricer.best_price in (23.99, 26.99)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ((20, 10, 11), "11 sales to 10 visitors"),
        ((0, 10, 1), "price is 0"),
        ((20, np.nan, 1), "visitors is nan"),
        ((20, 10, 0.5), "whole numbers"),
        (([20, 30], [10, 10, 10], 1), "one length"),
    ],
)
def test_bad_counts_change_nothing(counts, message):
    pricer = PostedPricer(**SHOP, seed=0)
    before = pricer.to_dict()
    with pytest.raises(ValueError, match=message):
        pricer.record(*counts)
    assert pricer.to_dict() == before


def test_the_guard_trips_within_its_bound_if_the_model_is_useless(monkeypatch):
    review = GuardedDemand._review

    def cheapest(learner):
        review(learner)
        gamma = guard.Guard.gamma(learner.rounds)
        learner._arms = (learner._uniforms < gamma / 2).astype(int)
        learner._probabilities = np.array([1 - gamma / 2, gamma / 2])

    monkeypatch.setattr(GuardedDemand, "_review", cheapest)
    pricer, rounds = PostedPricer(prices=[1, 2], seed=0), 400_000
    regret = 2 * rounds - pricer.run(np.full(rounds, 2.0)).revenue
    assert pricer.learner.tripped
    assert regret < pricer.learner.regret_bound(rounds * np.array([1.0, 2]), None)[1] < 1.5 * rounds
    late, twin = pricer.offer(), PostedPricer.from_dict(pricer.to_dict())
    assert pricer.run([2] * 1000) == twin.run([2] * 1000)
    assert twin.run([2] * 1000).revenue > 1900
    pricer.observe(late, True)


def test_offers_follow_their_probabilities():
    pricer = SCENARIOS["flat"].play(0).pricer
    offers, expected = [], np.zeros(15)
    for _ in range(1500):
        expected += (chances := pricer.probabilities)
        offers.append(offer := pricer.offer())
        assert offer.probability == chances[offer.arm]
    seen = np.bincount([offer.arm for offer in offers], minlength=15)
    assert (abs(seen - expected) < 4 * np.sqrt(expected) + 2).all()


@pytest.mark.parametrize("kind", [DiscountedUCB, DiscountedThompson])
def test_discounted_counts_are_weighted_sums(kind):
    learner, rewards = kind([1, 2], forgetting=0.1, seed=0), np.tile([1.0, 0.5], (50, 1))
    chosen = learner.play(rewards)[:, None] == [0, 1]
    pulls = 0.9 ** np.arange(49, -1, -1) @ chosen
    assert learner._table[1:] == pytest.approx(np.array([pulls, pulls * [1, 0.25]]))


def test_the_learner_may_be_passed_as_a_class():
    pricer = SCENARIOS["flat"].play(0, algorithm=GuardedDemand).pricer
    assert pricer.demand(26.99).mean == pytest.approx(0.64, abs=0.08)
