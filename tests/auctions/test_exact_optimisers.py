"""The MILP and enumeration, against each other and against trying every allocation."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from auctions import (
    CCA,
    MLHCA,
    Enumeration,
    ExactTraining,
    Increment,
    Instance,
    Limit,
    Market,
    Milp,
    MixedTraining,
    Panel,
    Recipe,
    Reports,
    TimeLimitWarning,
    presets,
    resume,
    sats,
    simulate,
)
from auctions.learning.initialisation import initial_network
from auctions.networks.wiring import lay_out

COLD = Milp(incumbent=None)  # so that no search can supply the answer
EXACT = pytest.mark.parametrize("optimiser", [COLD, Milp(), Enumeration()], ids=repr)


def small_panel(seed):
    """Return three networks with groups, segments of several units, limits and reserves."""
    rng, scale = np.random.default_rng(seed), 10.0 ** (3 * seed % 17 - 6)
    limits = {"0": Limit(units=3), "1": Limit(per_item=(2, 0, 2))}
    reserves = scale * rng.random(3) * (seed % 2) / 4
    market = Market([4, 1, 2], 3, groups=[[0, 1]], limits=limits, reserves=reserves)
    layout = lay_out(market.capacities, 4, market.groups, segments=2 + seed % 3)
    networks = [initial_network(layout, depth, 4, scale, rng) for depth in (1, 2, 1)]
    for each in networks:
        each.views(0)[1][:] *= 2 * rng.random(each.views(0)[1].shape)
        each.views(0)[0][0] *= 12  # thresholds, which make complements
        each.skip[:] = 0.03 * rng.random(each.skip.size)
    return Panel(market, networks), rng


def allowed(market, bidder):
    bundles = np.array([*itertools.product(*map(range, market.ceilings[bidder] + 1))])
    return bundles[bundles.sum(axis=1) <= market.max_units[bidder]]


def best_surplus(panel, bidders, forbidden):
    market, options = panel.market, []
    for bidder in bidders:
        barred = np.asarray(forbidden.get(bidder, [])).tolist()
        bundles = np.array([x for x in allowed(market, bidder).tolist() if x not in barred])
        gains = panel.networks[bidder].values(bundles) - bundles @ market.reserves
        options.append(zip(bundles, gains, strict=True))
    return max(
        sum(gain for _, gain in choice)
        for choice in itertools.product(*options)
        if (sum(x for x, _ in choice) <= market.capacities).all()
    )


def surplus(found, prices):
    return found.values - found.bundles @ prices


@EXACT
@pytest.mark.parametrize("seed", range(6))
def test_demand_is_the_best_of_all_bundles(optimiser, seed):
    panel, rng = small_panel(seed)
    scale = panel.networks[0].scale
    prices = scale * rng.random(3) * [0.2, 0.4, 1e12 if seed == 4 else 0.3]
    found = optimiser.demand(panel, prices, rng)
    assert found.status == "optimal"
    for bidder, network in enumerate(panel.networks):
        bundles = allowed(panel.market, bidder)
        best = (network.values(bundles) - bundles @ prices).max()
        assert surplus(found, prices)[bidder] == pytest.approx(best, abs=1e-6 * scale)


@EXACT
@pytest.mark.parametrize("seed", range(6))
def test_welfare_is_the_best_of_all_allocations_without_the_forbidden(optimiser, seed):
    panel, rng = small_panel(seed)
    market, bidders = panel.market, [[0, 1, 2], [0, 2]][seed // 3]
    forbidden = {2: np.zeros((seed % 2, 3), dtype=np.int64)}
    for _ in range(3):
        found = optimiser.allocate(panel, bidders, forbidden, rng)
        best = best_surplus(panel, bidders, forbidden)
        tolerance = 1e-6 * panel.networks[0].scale
        assert surplus(found, market.reserves).sum() == pytest.approx(best, abs=tolerance)
        assert (found.bundles.sum(axis=0) <= market.capacities).all()
        assert found.bundles[2].tolist() not in forbidden[2].tolist()
        forbidden[2] = np.vstack([forbidden[2], found.bundles[2]])


@EXACT
def test_no_allocation_when_every_bundle_is_forbidden(optimiser):
    panel, rng = small_panel(0)
    assert optimiser.allocate(panel, [0, 1], {1: allowed(panel.market, 1)}, rng) is None


@EXACT
def test_a_bidder_who_may_win_nothing(optimiser):
    panel, rng = small_panel(0)
    panel = Panel(panel.market.replace(limits={"0": Limit(units=0)}), panel.networks)
    assert not optimiser.demand(panel, np.zeros(3), rng).bundles[0].any()
    assert not optimiser.allocate(panel, [0], {}, rng).bundles.any()
    assert optimiser.allocate(panel, [0, 1], {0: np.zeros((1, 3), dtype=np.int64)}, rng) is None


@cache
def trained(domain, published):
    instance, rng = sats.load(domain, seed=3), np.random.default_rng(0)
    rule, _ = presets.calibrated_clock("mlhca", instance)
    reports = simulate(CCA(rule, clock_rounds=20), instance, seed=0).auction.reports
    for index, bidder in enumerate(instance.bidders):
        for bundle in reports.demands[::4, index]:
            reports.add_value(index, bundle, bidder.value(bundle))
    learner = presets.paper_learner(instance, values=True) if published else MixedTraining()
    return Panel(instance.market, learner.fit(reports, None, rng)), reports.prices, rng


@pytest.mark.parametrize("published", [True, False])
@pytest.mark.parametrize("domain", ["gsvm", "lsvm", "srvm"])
def test_the_milp_equals_enumeration_on_trained_networks(domain, published):
    panel, posted, rng = trained(domain, published)
    tolerance = 1e-6 * max(each.scale for each in panel.networks)
    for prices in posted[[len(posted) // 2, -1]]:
        milp, listed = (each.demand(panel, prices, rng) for each in (COLD, Enumeration()))
        assert surplus(milp, prices) == pytest.approx(surplus(listed, prices), abs=tolerance)
    pair = [1, panel.market.n_bidders - 1]
    forbidden = {1: Enumeration().allocate(panel, pair, {}, rng).bundles[[1]]}
    milp, listed = (each.allocate(panel, pair, forbidden, rng) for each in (COLD, Enumeration()))
    assert milp.values.sum() == pytest.approx(listed.values.sum(), abs=tolerance)


def test_a_time_limit_gives_a_result_that_says_so():
    panel, posted, rng = trained("gsvm", True)
    with pytest.warns(TimeLimitWarning, match="time limit of 1e-06 s"):
        found = Milp(time_limit=1e-6).allocate(panel, range(7), {}, rng)
    assert found.status == "time limit"
    assert found.values.sum() > 0
    with pytest.warns(TimeLimitWarning):
        assert replace(COLD, time_limit=1e-6).demand(panel, posted[1], rng).status == "time limit"


@pytest.mark.parametrize(("capacities", "cause"), [([1] * 21, "bundles, and"), ([5000], "halves")])
def test_enumeration_refuses_a_large_market(capacities, cause):
    rng = np.random.default_rng(0)
    panel = Panel(Market(capacities, 1), [initial_network(lay_out(capacities, 4), 1, 4, 1.0, rng)])
    with pytest.raises(ValueError, match=cause):
        Enumeration().allocate(panel, [0], {}, rng)


def test_exact_training_asks_its_optimiser_and_explains_the_demands():
    asked = []

    class Counted(Enumeration):
        def demand(self, panel, prices, rng, start=None):
            asked.append(prices[0])
            return super().demand(panel, prices, rng)

    reports, rng = Reports(Market([3], bidders=1)), np.random.default_rng(0)
    answers = {1.0: 3, 2.0: 2, 4.0: 1, 8.0: 0}
    for price, units in answers.items():
        reports.add_demands(np.array([price]), np.array([[units]]))
    learner = ExactTraining(Recipe(epochs=301, refresh=3), optimiser=Counted())
    values = learner.fit(reports, None, rng)[0].values([[0], [1], [2], [3]])
    assert asked == pytest.approx([*answers] * 101)
    for price, units in answers.items():
        utilities = values - price * np.arange(4)
        assert utilities[units] > utilities.max() - 0.05


def test_an_exact_auction_runs_and_resumes(tmp_path):
    srvm = sats.load("srvm", seed=1)
    learner = ExactTraining(Recipe(epochs=20, warm_epochs=5), optimiser=Enumeration())
    rounds = {"clock_rounds": 6, "ml_rounds": 1, "value_rounds": 3}
    mechanism = MLHCA(Increment(10.0, 0.5), learner=learner, optimiser=Enumeration(), **rounds)
    result = simulate(mechanism, Instance(srvm.market, srvm.bidders), seed=0)
    assert (result.demand_queries, result.value_queries) == (7, 3)
    replace(mechanism, optimiser=Milp(5.0)).start(srvm.market, 0).save(tmp_path / "sale.json")
    resumed = resume(tmp_path / "sale.json").mechanism
    assert (resumed.learner, resumed.optimiser) == (learner, Milp(5.0))
