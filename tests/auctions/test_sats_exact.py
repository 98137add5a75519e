"""Demands, best bundles and optima against enumeration and an integer program."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import LinearConstraint, milp

from auctions import sats
from auctions.optimisers.lattice import Lattice, Table
from auctions.sats import coverage, coverage_milp

VARIANTS = [(domain, False) for domain in sats.DOMAINS] + [("gsvm", True), ("lsvm", True)]
PROHIBITIVE = 1e12


@cache
def load(domain, seed, legacy=False):
    return sats.load(domain, seed, legacy=legacy)


def all_bundles(ceilings):
    return np.indices(np.add(ceilings, 1)).reshape(len(ceilings), -1).T


def candidates(instance, index, legacy=False):
    """List the allowed bundles; unless `legacy`, GSVM and LSVM drop the worthless items."""
    market, bidder = instance.market, instance.bidders[index]
    wanted = bidder.values(np.eye(market.n_items)) > 0
    bundles = all_bundles(market.ceilings[index] * (wanted | legacy | (instance.domain == "srvm")))
    return bundles[bundles.sum(axis=1) <= market.max_units[index]]


def utilities(bidder, bundles, prices):
    return bidder.values(bundles) - bundles @ prices


def neighbours(bundle, step, capacities):
    moved = bundle + step * np.eye(bundle.size, dtype=int)
    return moved[((moved >= 0) & (moved <= capacities)).all(axis=1)]


def net_welfare(instance, optimum):
    return optimum.welfare - optimum.allocation.sum(axis=0) @ instance.market.reserves


def assert_feasible(instance, optimum):
    assert (optimum.allocation.sum(axis=0) <= instance.market.capacities).all()
    for index, bundle in enumerate(optimum.allocation):
        instance.market.check_bundle(index, bundle)
    assert instance.welfare(optimum.allocation) == pytest.approx(optimum.welfare, rel=1e-12)


@pytest.mark.parametrize(("domain", "legacy"), [v for v in VARIANTS if v[0] != "mrvm"])
def test_best_bundles_and_demand_match_enumeration(domain, legacy):
    instance, random = load(domain, 4, legacy), np.random.default_rng(0)
    typical = sats.average_item_values(domain)
    for index in (0, -1):
        bidder, bundles = instance.bidders[index], candidates(instance, index, legacy)
        values = bidder.values(bundles)
        for level in (0, 1e-3, 1, 2, 4, 1e3, 1e9):
            prices = level * typical * random.uniform(0, 2, typical.size)
            expected = np.sort(values - bundles @ prices)[::-1][:100]
            best = bidder.best_bundles(prices, 100)
            assert_allclose(utilities(bidder, best, prices), expected, rtol=1e-12, atol=1e-10)
            assert len(np.unique(best, axis=0)) == len(best)
            assert_array_equal(bidder.demand(prices), best[0])


@pytest.mark.parametrize(("domain", "index", "count"), [("gsvm", 0, 57), ("srvm", 0, 1050)])
def test_asking_for_more_bundles_than_exist_gives_them_all(domain, index, count):
    instance = load(domain, 4)
    best = instance.bidders[index].best_bundles(1.0, 10**9)
    assert len(best) == count
    assert set(map(tuple, best)) == set(map(tuple, candidates(instance, index)))


@pytest.mark.parametrize("index", [3, 7, 8])
@pytest.mark.parametrize("closed_regions", [0, 1, 2])
def test_mrvm_best_bundles_match_enumeration_where_one_band_is_affordable(index, closed_regions):
    bidder, random = load("mrvm", 4).bidders[index], np.random.default_rng([index, closed_regions])
    regions = random.permutation(14)[closed_regions:]
    prices = np.full(42, PROHIBITIVE)
    totals, costs, gaps = np.zeros(1), np.zeros(1), np.array([closed_regions], dtype=np.int8)
    for item in 3 * regions + random.integers(0, 2, regions.size):
        alone = bidder.values(np.outer([0, 1, 2], np.arange(42) == item)) / bidder.discounts[2]
        prices[item] = alone[1] * random.uniform(0.3, 1.1)
        totals = np.add.outer(totals, alone).ravel()
        costs = np.add.outer(costs, prices[item] * np.arange(3)).ravel()
        gaps = np.add.outer(gaps, np.int8([1, 0, 0])).ravel()
    expected = np.sort(bidder.discounts[gaps.clip(max=2)] * totals - costs)[::-1][:300]

    best = bidder.best_bundles(prices, 300)
    assert_allclose(utilities(bidder, best, prices), expected, rtol=1e-12)
    assert len(np.unique(best, axis=0)) == 300
    assert_array_equal(bidder.demand(prices), best[0])


@pytest.mark.parametrize("level", [0, 1e-3, 0.5, 1, 2, 4])
def test_mrvm_demand_matches_trying_every_set_of_covered_regions(level):
    instance, random = load("mrvm", 5), np.random.default_rng(1)
    lots = all_bundles([2, 2, 3])[1:]
    covers = all_bundles([1] * 14)
    gaps = np.minimum(14 - covers.sum(axis=1), 2)
    for bidder in instance.bidders:
        prices = level * bidder.values(np.eye(42)) * random.uniform(0.5, 1.5, 42)
        placed = [np.kron(np.eye(14)[region], lots) for region in range(14)]
        alone = np.array([bidder.values(bundles) for bundles in placed]) / bidder.discounts[2]
        costs = np.array([bundles @ prices for bundles in placed])
        gains = (bidder.discounts[:, None, None] * alone - costs).max(axis=2)
        expected = (gains[gaps] * covers).sum(axis=1).max()
        answers = np.array([bidder.demand(prices), bidder.best_bundles(prices, 5)[0]])
        assert_allclose(utilities(bidder, answers, prices), expected, rtol=1e-12)


def test_a_local_bidder_ranks_just_the_bundles_in_her_regions():
    bidders = sats.load("mrvm", 4, bidders={"local": 30}).bidders
    bidder = next(b for b in bidders if np.count_nonzero(b.values(np.eye(42))) == 9)
    alone = bidder.values(np.eye(42))
    bundles, prices = all_bundles(bidder.capacities * (alone > 0)), 0.7 * alone
    best = bidder.best_bundles(prices, 50_000)
    expected = np.sort(utilities(bidder, bundles, prices))[::-1]
    assert len(best) == 36**3
    assert_allclose(utilities(bidder, best, prices), expected, atol=1e-6)


@pytest.mark.parametrize(("domain", "legacy"), VARIANTS)
@given(data=st.data())
def test_demand_is_allowed_and_holds_no_idle_unit_at_any_scale(domain, legacy, data):
    instance = load(domain, 4, legacy)
    market = instance.market
    index = data.draw(st.integers(0, market.n_bidders - 1))
    levels = st.sampled_from([0, 0, 1e-3, 1, 10, 300, 1e6, 1e8, PROHIBITIVE])
    prices = np.array(data.draw(st.lists(levels, min_size=market.n_items, max_size=market.n_items)))
    bidder = instance.bidders[index]
    demand = market.check_bundle(index, bidder.demand(prices))
    utility = bidder.value(demand) - prices @ demand
    assert (utilities(bidder, neighbours(demand, -1, market.capacities), prices) < utility).all()
    if demand.sum() < market.max_units[index]:
        larger = neighbours(demand, +1, market.ceilings[index])
        assert (utilities(bidder, larger, prices) <= utility * (1 + 1e-12)).all()


@pytest.mark.parametrize(("domain", "legacy"), VARIANTS)
@given(seed=st.integers(-(2**63), 2**63 - 1))
def test_values_start_at_zero_and_never_fall(domain, legacy, seed):
    instance = sats.load(domain, seed, legacy=legacy)
    units = np.repeat(np.eye(instance.market.n_items), instance.market.capacities, axis=0)
    chain = np.random.default_rng(abs(seed)).permutation(units).cumsum(axis=0)
    for bidder in instance.bidders:
        assert bidder.value(0 * chain[0]) == 0
        assert (np.diff(bidder.values(chain), prepend=0) >= 0).all()


@pytest.mark.parametrize("seed", range(10))
def test_dividing_arbitrary_tables_matches_trying_every_allocation(seed):
    random = np.random.default_rng(seed)
    lattice = Lattice(random.integers(1, 3, size=3))
    tables = []
    for _ in range(3):
        codes = np.union1d(0, random.integers(lattice.size, size=8))
        tables.append(Table(codes, random.integers(0, 6, codes.size) * 1.0))
    offers = [dict(zip(map(tuple, lattice.decode(t.codes)), t.values, strict=True)) for t in tables]

    def welfare(bundles):
        fits = (np.sum(bundles, axis=0) <= lattice.capacities).all()
        return sum(o[tuple(x)] for o, x in zip(offers, bundles, strict=True)) if fits else -1

    assert welfare(lattice.divide(tables)) == max(map(welfare, product(*offers)))


@pytest.mark.parametrize(
    ("domain", "bidders"),
    [
        ("gsvm", {}),
        ("gsvm", {"regional": 14, "national": 0}),
        ("lsvm", {"national": 0, "regional": 3}),
        ("srvm", {"small": 1, "secondary": 0, "primary": 1}),
    ],
)
@pytest.mark.parametrize("markup", [0, 2])
def test_optimum_matches_an_integer_program_over_all_bundles(domain, bidders, markup):
    reserves = markup * sats.average_item_values(domain)
    instance = sats.load(domain, 6, bidders=bidders, reserves=reserves)
    offers = [candidates(instance, index) for index in range(len(instance.bidders))]
    values = np.concatenate([b.values(x) for b, x in zip(instance.bidders, offers, strict=True)])
    values -= np.vstack(offers) @ reserves
    owners = np.repeat(np.eye(len(offers)), list(map(len, offers)), axis=1)
    rows = [
        LinearConstraint(np.vstack(offers).T, ub=instance.market.capacities),
        LinearConstraint(owners, ub=1),
    ]
    options = {"mip_rel_gap": 0, "presolve": False}
    expected = -milp(-values, constraints=rows, integrality=1, bounds=(0, 1), options=options).fun
    assert net_welfare(instance, instance.optimum()) == pytest.approx(expected, rel=1e-9)
    assert_feasible(instance, instance.optimum())


@pytest.mark.parametrize("domain", ["gsvm", "lsvm"])
def test_legacy_optimum_of_two_bidders_matches_trying_every_split(domain):
    instance = sats.load(domain, 6, legacy=True, bidders={"national": 1, "regional": 1})
    first, second = instance.bidders
    bundles = all_bundles([1] * 18)
    expected = (first.values(bundles) + second.values(1 - bundles)).max()
    assert instance.optimum().welfare == pytest.approx(expected, rel=1e-12)
    assert_feasible(instance, instance.optimum())


@pytest.mark.parametrize("domain", sats.DOMAINS)
@pytest.mark.parametrize("markup", [0, 1, 1e6])
def test_a_lone_bidder_gets_her_demand_at_the_reserve_prices(domain, markup):
    types = dict.fromkeys(load(domain, 4).types, 0)
    reserves = markup * sats.average_item_values(domain)
    for kind in types:
        instance = sats.load(domain, 6, bidders=types | {kind: 1}, reserves=reserves)
        (bidder,) = instance.bidders
        assert_array_equal(instance.optimum().allocation, [bidder.demand(reserves)])


@pytest.mark.parametrize("markup", [0, 2])
@pytest.mark.parametrize("counts", [(3, 4, 3), (0, 0, 2), (2, 9, 5), (3, 4, 0)])
def test_mrvm_milp_agrees_with_the_dynamic_program(counts, markup):
    bidders = dict(zip(("local", "regional", "national"), counts, strict=True))
    reserves = markup * sats.average_item_values("mrvm")
    instance = sats.load("mrvm", 6, bidders=bidders, reserves=reserves)
    exact, bounded = instance.optimum(), coverage.solve(instance.bidders, reserves, max_exact=0)
    assert exact.gap == 0
    assert bounded.gap <= coverage_milp.GAP
    missed = net_welfare(instance, exact) - net_welfare(instance, bounded)
    assert -1e-12 * exact.welfare <= missed <= bounded.welfare * (bounded.gap + 1e-12)
    assert_feasible(instance, exact)
    assert_feasible(instance, bounded)


def test_mrvm_milp_falls_back_on_all_bidders_when_the_shortlist_leaves_a_gap(monkeypatch):
    instance = sats.load("mrvm", 6)
    exact = instance.optimum().welfare
    monkeypatch.setattr(coverage_milp, "_shortlist", lambda *_: ([0], np.inf))
    bounded = coverage.solve(instance.bidders, instance.market.reserves, max_exact=0)
    assert bounded.welfare == pytest.approx(exact, rel=coverage_milp.GAP)
    assert bounded.gap <= coverage_milp.GAP


def test_mrvm_with_100_bidders_is_solved_to_the_stated_gap():
    crowd = sats.load("mrvm", 1, bidders={"local": 30, "regional": 40, "national": 30})
    optimum = crowd.optimum()
    assert_feasible(crowd, optimum)
    assert optimum.gap <= coverage_milp.GAP
    assert optimum.welfare > coverage.solve(crowd.bidders[:74], crowd.market.reserves).welfare
