"""The value models against numbers from SATS itself and from the authors of MLHCA."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from auctions import sats
from auctions.sats.java import JavaRandom
from auctions.sats.mrvm import reference_order


@pytest.fixture(params=sats.DOMAINS)
def domain(request):
    return request.param


@pytest.fixture
def truth(shared, domain):
    return json.loads((shared / "sats" / f"{domain}.json").read_text())


def published(shared, name, domain):
    return json.loads((shared / "published" / f"{name}.json").read_text())[domain.upper()]


def test_values_match_sats(domain, truth):
    for expected in truth["instances"]:
        instance = sats.load(domain, expected["seed"])
        assert instance.market.capacities.tolist() == truth["capacities"]
        assert list(instance.types) == [bidder["type"] for bidder in expected["bidders"]]
        for bidder, known in zip(instance.bidders, expected["bidders"], strict=True):
            assert_allclose(bidder.values(known["bundles"]), known["values"], rtol=1e-9)
            assert_allclose([bidder.value(x) for x in known["bundles"]], known["values"], rtol=1e-9)


@pytest.mark.parametrize("domain", ["gsvm", "lsvm"])
def test_legacy_values_match_sats(domain, truth):
    for expected in truth["instances"]:
        instance = sats.load(domain, expected["seed"], legacy=True)
        for bidder, known in zip(instance.bidders, expected["bidders"], strict=True):
            assert_allclose(bidder.values(known["bundles"]), known["values_legacy"], rtol=1e-9)


def test_demands_match_the_ground_truth(domain, truth):
    for expected in truth["instances"]:
        bidders = sats.load(domain, expected["seed"]).bidders
        for query in expected["demand"]:
            prices = np.array(query["prices"])
            demands = [(bidder, bidder.demand(prices)) for bidder in bidders]
            utilities = [bidder.value(x) - prices @ x for bidder, x in demands]
            assert_allclose(utilities, query["utilities"], rtol=1e-9)


def test_optima_match_the_ground_truth(domain, truth):
    for expected in truth["instances"]:
        optimum = sats.load(domain, expected["seed"]).optimum()
        assert optimum.welfare == pytest.approx(expected["optimum"]["welfare"], rel=1e-9)
        assert optimum.gap == 0


@pytest.mark.parametrize("domain", ["mrvm"])
def test_reference_item_values_follow_the_authors_band_order(shared, domain, truth):
    theirs = published(shared, "average_item_values", domain)
    for expected in truth["instances"]:
        order = [3 * r + band for r in range(14) for band in expected["reference_band_order"]]
        assert reference_order(expected["seed"]).tolist() == order
        ours = sats.reference_item_values(sats.load(domain, expected["seed"]))
        assert_allclose(ours[order], theirs, rtol=1e-9)


@pytest.mark.parametrize("domain", ["gsvm", "lsvm", "srvm"])
def test_average_item_values_match_the_published_ones(shared, domain):
    theirs = published(shared, "average_item_values", domain)
    assert_allclose(sats.average_item_values(domain), theirs, rtol=1e-9)
    assert_allclose(sats.reference_item_values(sats.load(domain, 7)), theirs, rtol=1e-9)


def test_bidder_scales_match_the_published_ones(shared, domain):
    theirs = published(shared, "bidder_scales", domain)
    assert_allclose(sats.bidder_scales(domain), theirs, rtol=1e-9)


@pytest.mark.parametrize(
    ("domain", "seed", "welfare"),
    [("gsvm", 10, 473.6037836412886), ("lsvm", 2, 450.3156300745202), ("mrvm", 10, 9289249145.44)],
)
def test_optimal_welfare_of_the_pysats_examples(domain, seed, welfare):
    assert sats.load(domain, seed).optimum().welfare == pytest.approx(welfare, rel=1e-9)


@pytest.mark.parametrize(
    ("domain", "first"),
    [
        ("gsvm", [3.62, 3.59, 3.50]),
        ("lsvm", [4.48, 5.58, 6.23]),
        ("srvm", [142.94, 50.23, 13.05]),
    ],
)
def test_first_average_item_values(domain, first):
    assert_allclose(sats.average_item_values(domain)[:3], first, atol=0.005)


def test_mrvm_averages_by_band_and_mixed_agree_on_each_region():
    by_band = sats.average_item_values("mrvm").reshape(14, 3)
    mixed = sats.reference_item_values(sats.load("mrvm", 101)).reshape(14, 3)
    assert_allclose(np.sort(mixed[0]), [8017008.55, 8051319.33, 8188754.83], atol=0.005)
    assert_allclose(by_band.sum(axis=1), mixed.sum(axis=1), rtol=1e-12)
    unpaired, low, high = by_band.T
    assert (unpaired < high).all()
    assert (high < low).all()


def test_changing_a_prior_leaves_the_next_one_alone():
    for prior in (sats.average_item_values, sats.bidder_scales):
        prior("srvm")[:] = 0
        assert prior("srvm").all()


def test_generator_repeats_java():
    assert JavaRandom(1).uniform(0, 1) == 0.7308781907032909
    assert JavaRandom(1).below(14) == 11
    assert JavaRandom(1).below(8) == 5
    master = JavaRandom(1)
    for next_long in (-4964420948893066024, 7564655870752979346):
        assert master.child().uniform(0, 1) == JavaRandom(next_long).uniform(0, 1)


def test_generator_rejects_draws_that_would_bias_it():
    random = JavaRandom(1)
    draws = np.array([random.below(3 * 2**29) for _ in range(3000)])
    assert (draws < 2**29).mean() == pytest.approx(1 / 3, abs=0.03)  # 1/2 without rejection
