"""Search against enumeration, on networks that an auction trained."""

import itertools

import numpy as np
import pytest

from auctions import MLHCA, Limit, Market, Panel, Search, sats, simulate
from auctions.learning.initialisation import initial_network
from auctions.networks.wiring import lay_out
from bridges import MultiScaleClock


def all_bundles(market, bidder):
    bundles = np.indices(market.ceilings[bidder] + 1).reshape(market.n_items, -1).T
    return bundles[bundles.sum(axis=1) <= market.max_units[bidder]]


@pytest.mark.parametrize("domain", ["gsvm", "lsvm", "srvm"])
def test_demand_nearly_always_equals_enumeration(domain):
    mechanism, rng = (
        MLHCA(MultiScaleClock(), ml_rounds=0, value_rounds=10),
        np.random.default_rng(0),
    )
    reports = simulate(mechanism, sats.load(domain, 4), seed=0).auction.reports
    market, networks = reports.market, mechanism.learner.fit(reports, None, rng)
    prices = reports.prices[-1] * rng.uniform(0.5, 1.3, size=(25, market.n_items))
    found = [Search().demand(Panel(market, networks), each, rng) for each in prices]

    shortfalls = []
    for bidder, network in enumerate(networks):
        bundles = all_bundles(market, bidder)
        best = (network.values(bundles)[:, None] - bundles @ prices.T).max(axis=0)
        ours = np.array([market.check_bundle(bidder, each.bundles[bidder]) for each in found])
        stated = [each.values[bidder] for each in found]
        np.testing.assert_allclose(stated, network.values(ours), atol=1e-5 * network.scale)
        shortfalls += list(
            (best - network.values(ours) + (ours * prices).sum(axis=1)) / network.scale
        )
    assert np.mean(np.array(shortfalls) < 1e-5) >= 0.97


def small_panel(rng):
    capacities = rng.integers(1, 4, size=3)
    limits = {"0": Limit(units=2), "1": Limit(per_item=[0, 3, 3])}
    market = Market(capacities, 3, limits=limits, reserves=rng.choice([0, 0.05]))
    layout = lay_out(capacities, 16, [[0, 1]], segments=rng.integers(1, 3))
    depths, scales = rng.integers(1, 3, size=3), rng.uniform(0.5, 2, size=3)
    return Panel(
        market,
        [initial_network(layout, d, 16, s, rng) for d, s in zip(depths, scales, strict=True)],
    )


@pytest.mark.parametrize("seed", range(40))
def test_allocations_equal_enumeration_with_limits_reserves_and_forbidden_bundles(seed):
    rng = np.random.default_rng(seed)
    panel, economy = small_panel(rng), [[0, 1, 2], [0, 2]][seed % 2]
    market, options, forbidden = panel.market, [], {}
    for bidder in economy:
        bundles = rng.permutation(all_bundles(market, bidder))
        forbidden[bidder], allowed = np.split(bundles, [len(bundles) // 3 * (seed % 3 > 0)])
        surplus = panel.networks[bidder].values(allowed) - allowed @ market.reserves
        options.append(list(zip(allowed, surplus, strict=True)))
    feasible = [
        sum(surplus for _, surplus in choice)
        for choice in itertools.product(*options)
        if (sum(bundle for bundle, _ in choice) <= market.capacities).all()
    ]

    found = Search().allocate(panel, economy, forbidden, rng)
    assert (found.bundles.sum(axis=0) <= market.capacities).all()
    assert not np.delete(found.bundles, economy, axis=0).any()
    for bidder in economy:
        bundle = market.check_bundle(bidder, found.bundles[bidder])
        assert not (forbidden[bidder] == bundle).all(axis=1).any()
    surplus = found.values.sum() - found.bundles.sum(axis=0) @ market.reserves
    assert surplus == pytest.approx(max(feasible), abs=1e-5)


def test_no_allocation_is_found_when_every_bundle_is_forbidden():
    rng = np.random.default_rng(0)
    panel = small_panel(rng)
    everything = all_bundles(panel.market, 2)
    assert Search().allocate(panel, [0, 1, 2], {2: everything}, rng) is None
    found = Search().allocate(panel, [0, 1, 2], {2: everything[:-1]}, rng)
    assert found.bundles[2].tolist() == panel.market.capacities.tolist()
