"""Loading SATS instances, and what they say to bad input."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from auctions import sats


def full_values(instance):
    return [bidder.value(instance.market.capacities) for bidder in instance.bidders]


def test_gsvm_has_limits_that_values_ignore():
    instance = sats.load("GSVM", np.int64(1))
    market, regional = instance.market, instance.bidders[0]
    assert (instance.domain, instance.seed) == ("gsvm", 1)
    assert market.bidders == (*(f"regional-{n}" for n in range(1, 7)), "national-1")
    assert market.max_units.tolist() == [4] * 6 + [12]
    assert market.ceilings[6].tolist() == [1] * 12 + [0] * 6
    assert regional.value(market.capacities) > regional.value(regional.demand(0))
    assert not sats.load("gsvm", 1, legacy=True).market.limits


def test_only_mrvm_has_groups_and_they_are_its_regions():
    markets = {domain: sats.load(domain, 1).market for domain in sats.DOMAINS}
    assert [domain for domain, market in markets.items() if market.groups] == ["mrvm"]
    mrvm = markets["mrvm"]
    assert len(mrvm.groups) == 14
    assert [mrvm.items[j] for j in mrvm.groups[1]] == ["r2-unpaired", "r2-low", "r2-high"]


def test_other_numbers_of_bidders_keep_the_order_of_types_and_the_earlier_draws():
    instance = sats.load("mrvm", 3, bidders={"national": 5, "local": 3})
    assert instance.types == ("local",) * 3 + ("regional",) * 4 + ("national",) * 5
    assert full_values(instance)[:10] == full_values(sats.load("mrvm", 3))


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_seed_zero_is_an_ordinary_seed(domain):
    assert full_values(sats.load(domain, 0)) == full_values(sats.load(domain, 0))
    assert full_values(sats.load(domain, 0)) != full_values(sats.load(domain, 1))


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_queries_take_any_array_like_and_share_no_memory(domain):
    instance = sats.load(domain, 1)
    bidder, full = instance.bidders[-1], instance.market.capacities
    assert bidder.value(full.tolist()) == bidder.value(full.astype(np.float32))
    assert_array_equal(bidder.values(np.asfortranarray([full, 0 * full])), [bidder.value(full), 0])
    assert bidder.values([]).shape == (0,)
    assert bidder.best_bundles(0, 0).shape == (0, full.size)
    bidder.demand(0)[:] = 0
    assert bidder.demand(0).any()
    assert_array_equal(bidder.demand(instance.market.reserves), bidder.demand([0] * full.size))
    assert_array_equal(copy.deepcopy(instance).bidders[-1].demand(1), bidder.demand(1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"domain": "cats"}, "unknown domain 'cats'; choose gsvm, lsvm, srvm or mrvm"),
        ({"domain": None}, "unknown domain None"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"seed": None}, "seed must be a whole number"),
        ({"seed": True}, "seed must be a whole number"),
        ({"seed": 2**63}, "fits 64 bits"),
        ({"legacy": True}, "mrvm has no legacy variant"),
        ({"bidders": 10}, "bidders must map types to numbers"),
        ({"bidders": {"small": 1}}, "no bidder type 'small'; choose local, regional or national"),
        ({"bidders": {"local": -1}}, "number of local bidders"),
        ({"bidders": {"local": 2.5}}, "number of local bidders"),
        ({"bidders": {"local": 0, "regional": 0, "national": 0}}, "1 to 1,000 bidders, got 0"),
        ({"bidders": {"local": 10**12}}, "1 to 1,000 bidders"),
    ],
)
def test_load_refuses_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        sats.load(**{"domain": "mrvm", "seed": 1} | arguments)


@pytest.mark.parametrize(
    ("query", "arguments", "message"),
    [
        ("value", ([1, 1],), r"must be 3 counts, got shape \(2,\)"),
        ("value", ([[1, 1, 1]],), r"must be 3 counts, got shape \(1, 3\)"),
        ("value", ("all",), "must be 3 counts, got 'all'"),
        ("value", ([7, 0, 0],), "7 units of item 0; expected a whole number from 0 to 6"),
        ("value", ([0, -1, 0],), "-1 units of item 1"),
        ("value", ([0, 0, 0.5],), "0.5 units of item 2"),
        ("value", ([0, 0, np.nan],), "nan units of item 2"),
        ("values", ([1, 1, 1],), "must be rows of 3 counts"),
        ("values", ([[0, 0, 0], [0, 15, 0]],), "bundle 1 has 15 units of item 1"),
        ("demand", (np.ones(4),), "prices must have 3 entries"),
        ("demand", (np.array([1, np.nan, 1]),), "prices must lie between .* got nan"),
        ("demand", (np.array([1, np.inf, 1]),), "prices must lie between .* got inf"),
        ("demand", ([1, -2, 1],), "prices must lie between .* got -2"),
        ("best_bundles", (1, -1), "k must be a whole number"),
        ("best_bundles", (1, 2.0), "k must be a whole number"),
    ],
)
def test_bidders_refuse_bad_queries(query, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(sats.load("srvm", 1).bidders[0], query)(*arguments)


def test_mrvm_refuses_to_rank_an_absurd_number_of_bundles():
    with pytest.raises(ValueError, match="k may be at most 100,000"):
        sats.load("mrvm", 1).bidders[0].best_bundles(0, 10**9)
