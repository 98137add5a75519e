"""Activity rules, against their definitions and with truthful bidders."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from auctions import (
    CCA,
    GARP,
    FinalCap,
    Increment,
    IntermediateCap,
    Market,
    Points,
    ProfitMaxBids,
    RaisedBids,
    RelativeCap,
    Reports,
    RevealedPreference,
    resume,
    sats,
    simulate,
)

CAPS = FinalCap(), RelativeCap(), IntermediateCap()


def first_breach(rule, prices, demands):
    """Return the first round that the rule refuses and its message, or None."""
    reports = Reports(Market(np.max(demands, axis=0) + 1, ["ann"]))
    for index, (posted, bundle) in enumerate(zip(prices, demands, strict=True)):
        try:
            rule.check_demand(reports, 0, np.array(posted, dtype=float), np.array(bundle))
        except ValueError as error:
            return index, str(error)
        reports.add_demands(np.array(posted, dtype=float), np.array([bundle]))
    return None


def explicable(prices, demands):
    """Afriat's inequalities: are there values at which each demand was best in its round?"""
    eye, pairs = np.eye(len(prices)), [*itertools.product(range(len(prices)), repeat=2)]
    rows = [eye[t] - eye[s] for s, t in pairs]
    limits = [prices[s] @ (demands[t] - demands[s]) for s, t in pairs]
    return linprog(np.zeros(len(prices)), rows, limits, bounds=(None, None)).status == 0


@pytest.mark.parametrize("seed", range(40))
def test_garp_refuses_just_what_no_values_explain(seed):
    rng = np.random.default_rng(seed)
    prices, demands = np.zeros((0, 4), int), np.zeros((0, 4), int)
    while len(prices) < 12:  # demands that pass in pairs, so that only longer cycles can fail
        longer = np.vstack([prices, rng.integers(9, size=4)])
        trial = np.vstack([demands, rng.integers(4, size=4)])
        if ((longer - longer[-1]) * (trial - trial[-1])).sum(axis=1).max() <= 0:
            prices, demands = longer, trial
    assert first_breach(RevealedPreference(), prices, demands) is None
    breach = first_breach(GARP(), prices, demands)
    passed = len(prices) if breach is None else breach[0]
    assert explicable(prices[:passed], demands[:passed])
    if breach is not None:
        named = [int(each) - 1 for each in re.findall(r"\d+", breach[1])]
        assert named[-1] == passed
        assert not explicable(prices[named], demands[named])


def test_garp_names_a_cycle_that_no_pair_of_rounds_shows():
    prices, demands = [[2, 1, 4], [4, 2, 1], [1, 4, 2]], np.eye(3, dtype=int)
    assert first_breach(RevealedPreference(), prices, demands) is None
    assert first_breach(GARP(), prices, demands) == (
        2,
        "bidder 'ann' breaks GARP: no values explain her demands in rounds 1, 2 and 3",
    )


@given(st.integers(0, 2**32), st.integers(-6, 10))
def test_truthful_bidders_pass_at_any_scale_even_with_ties(seed, exponent):
    rng, scale = np.random.default_rng(seed), 0.1 * 10.0**exponent
    bundles = np.array([*itertools.product(range(3), repeat=3)])
    values, prices = rng.integers(12, size=len(bundles)), rng.integers(5, size=(15, 3))
    utilities = values - prices @ bundles.T + 0.5 * rng.random((15, len(bundles)))
    demands = bundles[utilities.argmax(axis=1)]
    for rule in (GARP(), RevealedPreference()):
        assert first_breach(rule, scale * prices, demands) is None


class Wandering:
    """Prices that rise and fall, as in the ML rounds."""

    def __init__(self, typical):
        self.typical = typical

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        return self.typical * clock.rng.uniform(0, 3, self.typical.size)


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_truthful_sats_bidders_pass_garp_and_every_cap(domain):
    instance, rules = sats.load(domain, seed=7), [GARP(), RevealedPreference(), *CAPS]
    prices = Wandering(sats.average_item_values(domain))
    mechanism = CCA(prices, clock_rounds=25, supplementary=ProfitMaxBids(5), activity_rules=rules)
    result = simulate(mechanism, instance, seed=0)
    assert result.demand_queries == 25
    assert result.value_queries > 5
    assert not any(result.curbed)


def test_truthful_bidders_are_curbed_by_the_points_rule_when_prices_fall():
    mechanism = CCA(Wandering(sats.average_item_values("srvm")), activity_rules=[Points()])
    assert any(simulate(mechanism, sats.load("srvm", seed=7), seed=0).curbed)


def test_points_weigh_the_items():
    demands, prices = [[1, 0], [0, 3], [1, 1]], [[1, 1]] * 3
    assert first_breach(Points(), prices, demands)[0] == 1
    assert (
        "4 points in round 3, but had 3 in round 2"
        in (first_breach(Points([3, 1]), prices, demands)[1])
    )
    assert "points must have 2 entries" in first_breach(Points([1, 1, 1]), prices, demands)[1]
    with pytest.raises(ValueError, match="points must lie"):
        Points(-1)


def after_the_clock(rule, **settings):
    """Ann demands 4, 3, 3, 1 and 1 lots at 0, 10, 20, 40 and 80, and may now raise her bids."""
    settings |= {"clock_rounds": 5, "supplementary": RaisedBids(), "activity_rules": [rule]}
    mechanism = CCA(Increment(10.0, rate=1.0), **settings)
    auction = mechanism.start(Market([4], ["ann", "bob"], items=["lot"]), seed=0)
    for units in (4, 3, 3, 1, 1):
        auction.ask()
        auction.tell({"ann": [units], "bob": [4]})
    assert [x.tolist() for x in auction.ask().bundles["ann"]] == [[4], [3], [1]]
    return auction


@pytest.mark.parametrize(
    ("rule", "at_the_cap", "above_it", "conflict"),
    [
        (FinalCap(), [340, 260, 100], [341, 260, 100], "round 5, .* at most 340"),
        (RelativeCap(), [190, 180, 100], [191, 180, 100], "round 2, .* at most 190"),
        (RelativeCap(), [190, 180, 100], [190, 181, 100], "round 4, .* at most 180"),
        (IntermediateCap(), [190, 180, 100], [221, 300, 100], "4 x lot.* round 4, .* most 220"),
    ],
)
def test_caps_follow_the_bids_of_the_same_answer(rule, at_the_cap, above_it, conflict):
    auction = after_the_clock(rule)
    bids = auction.reports.bids().values
    with pytest.raises(ValueError, match=f"'ann' breaks {rule.name}: .*{conflict}"):
        auction.tell({"ann": above_it})
    assert auction.reports.bids().values.tolist() == bids.tolist()
    auction.tell({"ann": at_the_cap})
    assert auction.waiting_for == ["bob"]


@pytest.mark.parametrize("binding", [True, False])
def test_a_push_lifts_the_cap_and_a_lower_bid_cannot_undo_it(tmp_path, binding):
    after_the_clock(FinalCap(), binding=binding).save(tmp_path / "sale.json")
    auction = resume(tmp_path / "sale.json")
    with pytest.raises(ValueError, match="at most 160"):
        auction.push("ann", [2], 200)
    auction.push("ann", [1], 120)
    auction.push("ann", [2], 200)
    if binding:
        auction.tell({"ann": [100, 100, 100]})
        assert auction.reports.bid(0, np.array([1])) == 120
    else:
        with pytest.raises(ValueError, match="200 for 2 x lot"):
            auction.tell({"ann": [100, 100, 100]})
