"""Conducts, obedience to activity rules, and the scores of a result."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auctions import (
    CCA,
    GARP,
    MLCA,
    FinalCap,
    Increment,
    Instance,
    IntermediateCap,
    Market,
    Optimum,
    Points,
    ProfitMaxBids,
    RaisedBids,
    RelativeCap,
    Reports,
    RevealedPreference,
    domains,
    simulate,
)
from auctions.conduct import (
    CONDUCTS,
    Conduct,
    DemandReducing,
    Inflating,
    Noisy,
    Seat,
    Shading,
    Truthful,
)
from auctions.values import AdditiveBidder, FunctionBidder, XorBidder, make_instance
from auctions.values.second_best import second_best

MARKET = Market([4], ["ann", "bob"], items=["lot"])
ANN = AdditiveBidder(MARKET, "ann", [[10, 8, 6, 4]])
BOB = AdditiveBidder(MARKET, "bob", [[9, 7, 1]])
SALE = make_instance([ANN, BOB])


class Scripted:
    """Posts the given prices."""

    def __init__(self, *prices):
        self.prices = prices

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        return self.prices[clock.round] if clock.round < len(self.prices) else None


def seat(bidder=ANN):
    return Seat(bidder, 0, Reports(MARKET), seed=0)


def values_of(result, bidder):
    bundles, values = result.auction.reports.value_reports(bidder)
    return dict(zip(bundles[:, 0].tolist(), values.tolist(), strict=True))


@pytest.mark.parametrize(
    ("conduct", "units", "value"),
    [
        (Truthful(), 3, 18),
        (Noisy(0.0), 3, 18),
        (Shading(0.6), 1, 10.8),
        (Inflating(1.5), 4, 18),
        (Inflating(1.5, values_too=True), 4, 27),
        (DemandReducing(0.5), 2, 18),
    ],
    ids=repr,
)
def test_demand_at_a_price_of_five_and_the_value_of_two_units(conduct, units, value):
    assert conduct.demand(seat(), conduct.perceive(seat(), np.array([5.0]))) == [units]
    assert conduct.report(seat(), np.array([[2]])) == pytest.approx([value])


def test_a_bidder_who_needs_all_her_units_does_not_reduce_demand():
    needy = seat(XorBidder(MARKET, "ann", [([4], 30), ([2], 9)]))
    assert DemandReducing().demand(needy, np.array([5.0])) == [4]
    assert DemandReducing().demand(needy, np.array([4.0])) == [2]


def test_noise_is_lognormal_in_each_price_and_each_value():
    hers, pairs = seat(), np.full((4000, 1), 2)
    prices = Noisy(0.1).perceive(hers, np.full(4000, 5.0))
    for errors in np.log(prices / 5), np.log(Noisy(0.1).report(hers, pairs) / 18):
        assert (errors.mean(), errors.std()) == pytest.approx((0, 0.1), abs=0.005)
    assert (Noisy(0.1, value_noise=0).report(hers, pairs) == 18).all()


def test_a_bidders_errors_depend_on_the_seed_and_not_on_her_rivals():
    def demands(conduct, seed):
        mechanism = CCA(Scripted(*[[3.9]] * 30))
        return simulate(mechanism, SALE, seed, conduct=conduct).auction.reports.demands[:, 0, 0]

    assert (demands(Noisy(), 1) == demands({"ann": "noisy"}, 1)).all()
    assert (demands(Noisy(), 1) != demands({0: Noisy()}, 2)).any()


def test_an_own_conduct_sees_the_public_history_and_her_own():
    seen = []

    class Watching(Conduct):
        def demand(self, seat, prices):
            seat.memory["rounds"] = seat.memory.get("rounds", 0) + 1
            history = seat.prices, seat.excess_demand, seat.demands, *seat.bids
            seen.append([seat.memory["rounds"], *(each.ravel().tolist() for each in history)])
            return super().demand(seat, prices)

    simulate(CCA(Scripted([0.5], [5.0], [5.5])), SALE, seed=0, conduct={"bob": Watching()})
    assert seen[2] == [3, [0.5, 5.0], [3, 1], [3, 2], [3, 2], [1.5, 10.0]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Shading(1.2), "factor must be at most 1"),
        (lambda: Shading(0), "factor must be a finite number above 0"),
        (lambda: Inflating(0.9), "factor must be at least 1"),
        (lambda: Noisy(np.nan), "noise must be a finite number"),
        (lambda: Noisy(0.1, -1), "value_noise must be"),
        (lambda: DemandReducing(2), "share must be at most 1"),
        (lambda: "lying", "must be one of truthful, noisy"),
        (lambda: Noisy, "an instance of a subclass"),
        (lambda: {"cy": Noisy()}, "unknown bidder 'cy'"),
        (lambda: {2: Noisy()}, "unknown bidder 2"),
    ],
)
def test_bad_conducts_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        simulate(CCA(Increment(1.0)), SALE, seed=0, conduct=make())


def test_a_malformed_answer_is_an_error_and_not_a_breach_to_repair():
    class Greedy(Conduct):
        def demand(self, seat, prices):
            return [5]

    with pytest.raises(ValueError, match="'ann' has 5 units"):
        simulate(CCA(Increment(1.0), activity_rules=[Points()]), SALE, seed=0, conduct=Greedy())


def test_under_the_points_rule_she_keeps_to_her_eligibility():
    mechanism = CCA(Scripted([5.0], [0.5]), activity_rules=[Points()])
    result = simulate(mechanism, SALE, seed=0)
    assert result.auction.reports.demands[:, :, 0].tolist() == [[3, 2], [3, 2]]
    assert result.curbed == (1, 1)


def test_a_capped_value_is_lowered_to_its_cap():
    # Her last demand is one unit, worth 10, at a price of 5.
    class Hiding(Conduct):
        def demand(self, seat, prices):
            return [[4], [3], [1]][len(seat.prices)]

    rule = Scripted([1.0], [2.0], [5.0])
    mechanism = CCA(rule, supplementary=RaisedBids(), activity_rules=[FinalCap()])
    result = simulate(mechanism, SALE, seed=0, conduct={"ann": Hiding()})
    assert values_of(result, 0) == pytest.approx({1: 10, 3: 10 + 2 * 5, 4: 10 + 3 * 5})


def test_under_a_cap_a_truthful_bidder_first_raises_her_bid_for_her_demand():
    class AskForAll:
        def next_query(self, turn):
            return None if turn.step else turn.value_query({0: [np.array([4])]})

    # She demands two units at 6.5 each, and that bid of 13 caps her bid for four at 26.
    mechanism = CCA(Scripted([6.5]), supplementary=AskForAll(), activity_rules=[FinalCap()])
    result = simulate(mechanism, SALE, seed=0)
    assert values_of(result, 0).items() >= {2: 18, 4: 28}.items()
    assert result.curbed == (0, 0)


def test_a_bidder_with_no_allowed_answer_leaves_and_her_bids_stand():
    class OneRoundForAnn(Points):
        def check_demand(self, reports, bidder, prices, bundle):
            if bidder == 0 and len(reports.prices):
                raise ValueError("no")

    mechanism = CCA(Scripted([3.0], [3.0], [8.0]), activity_rules=[OneRoundForAnn()])
    result = simulate(mechanism, SALE, seed=0)
    assert result.auction.reports.active == [1]
    assert result.auction.reports.bid(0, np.array([4])) == 12


@pytest.mark.parametrize("conduct", CONDUCTS)
@pytest.mark.parametrize("domain", ["gsvm", "lumpy"])
@pytest.mark.parametrize(
    "rules",
    [[Points(), RelativeCap(), FinalCap()], [GARP(), RevealedPreference(), IntermediateCap()]],
    ids=["points", "garp"],
)
def test_every_conduct_finishes_under_the_rules_while_prices_wander(conduct, domain, rules):
    instance = domains.load(domain, seed=3)
    prices = Scripted(*np.random.default_rng(0).uniform(2, 14, (8, instance.market.n_items)))
    mechanism = CCA(prices, supplementary=ProfitMaxBids(3), activity_rules=rules)
    result = simulate(mechanism, instance, seed=0, conduct=conduct)
    assert len(result.auction.reports.active) == instance.market.n_bidders
    assert result.welfare == pytest.approx(result.utilities.sum() + result.revenue)


@given(st.integers(0, 10_000), st.integers(0, 6), st.booleans())
def test_within_a_number_of_units_additive_and_xor_bidders_find_their_best(seed, most, additive):
    rng, market = np.random.default_rng(seed), Market([3, 2, 3], ["ann"])
    bundles = np.array([*product(range(4), range(3), range(4))])
    if additive:
        ann = AdditiveBidder(market, "ann", [-np.sort(-rng.random(n)) for n in (3, 2, 3)])
    else:
        ann = XorBidder(market, "ann", [(x, 4 * rng.random()) for x in rng.choice(bundles[1:], 9)])
    prices = rng.uniform(0, 0.5, 3)
    found = second_best(ann, prices, ann.demand(prices), lambda bundle: bundle.sum() <= most)
    best = (ann.values(bundles) - bundles @ prices)[bundles.sum(axis=1) <= most].max()
    assert found.sum() <= most
    assert ann.value(found) - found @ prices == pytest.approx(best)


def test_results_are_scored_by_true_values():
    market = Market([1], ["ann", "bob"])
    instance = make_instance(
        [XorBidder(market, "ann", [([1], 11)]), XorBidder(market, "bob", [([1], 9)])]
    )
    mechanism = CCA(Scripted([1.0]), supplementary=RaisedBids())
    result = simulate(mechanism, instance, seed=0, conduct={"ann": Shading(0.5)})
    assert (result.revenue, result.true_vcg_revenue, result.efficiency) == (5.5, 9, 9 / 11)
    assert result.utilities.tolist() == [0, 3.5]
    assert (result.networks, result.prediction_errors) == (None, None)


def test_an_optimum_that_is_beaten_beyond_its_gap_is_an_error():
    def result(gap):
        poor = Optimum(np.array([[3], [1]]), np.array([24.0, 9.0]), gap)
        mechanism = CCA(Scripted([6.5]), supplementary=RaisedBids())
        return simulate(mechanism, Instance(MARKET, [ANN, BOB], lambda: poor), seed=0)

    assert result(gap=0.05).efficiency == 34 / 33
    assert result(gap=0.05).true_vcg_revenue is None
    with pytest.raises(ValueError, match=r"optimum is wrong: it is worth 33, .* worth 34"):
        result(gap=0.01).efficiency  # noqa: B018


def test_prediction_errors_compare_the_networks_with_true_values():
    market = Market([5, 5], ["ann", "bob"])
    pairs = FunctionBidder(market, "ann", lambda bundle: 10.0 * min(bundle))
    instance = make_instance([pairs, AdditiveBidder(market, "bob", [3, 4])])
    mechanism = MLCA(random_rounds=12, value_rounds=16)
    result = simulate(mechanism, instance, seed=0, conduct={"bob": Shading(0.5)})
    assert len(result.networks) == 2
    assert result.prediction_errors[0] < 0.3
    assert result.prediction_errors[1] == pytest.approx(0.5, abs=0.05)
