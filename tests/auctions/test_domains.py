"""Every domain against slow oracles, and the CATS domains against the program's own output."""

import csv
import pickle
from itertools import product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from auctions import CCA, Increment, Limit, Market, domains, sats, simulate
from auctions.values import AdditiveBidder, XorBidder, make_instance

XOR_DOMAINS = [name for name in domains.DOMAINS if name not in {*sats.DOMAINS, "three-scales"}]
XOR_DOMAINS.remove("blocks")

# Mean bidders, goods in a bid and optimum, over 50 instances each that CATS 2.1 wrote for Lahaie
# and Lubin, "Adaptive Pricing in Combinatorial Auctions" (2025).
CATS_MEANS = {
    "arbitrary": (32.84, 10.329, 2127.013),
    "regions": (34.94, 11.059, 2115.355),
    "paths": (65.2, 2.112, 15.637),
}


def bids_of(bidder):
    """Return an XOR bidder's bundles and values, without the empty bundle."""
    return bidder.lots().units.toarray()[1:], bidder.lots().values[1:]


def best_gain(bidders, market):
    """Return the most that XOR bidders can gain over the reserves, by scipy's integer program."""
    bundles, values = map(np.concatenate, zip(*map(bids_of, bidders), strict=True))
    owners = np.repeat(np.eye(len(bidders)), [len(bids_of(each)[1]) for each in bidders], axis=1)
    limits = LinearConstraint(bundles.T, ub=market.capacities), LinearConstraint(owners, ub=1)
    gains = values - bundles @ market.reserves
    return -milp(
        -gains, constraints=limits, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0}
    ).fun


@pytest.mark.parametrize("name", domains.DOMAINS)
def test_a_seed_gives_one_instance_whose_optimum_is_feasible(name):
    instance = domains.load(name, seed=5)
    optimum, market = instance.optimum(), instance.market
    assert (optimum.allocation.sum(axis=0) <= market.capacities).all()
    for index, bundle in enumerate(optimum.allocation):
        market.check_bundle(index, bundle)
    assert instance.values(optimum.allocation) == pytest.approx(optimum.values)
    again = pickle.loads(pickle.dumps(domains.load(name.upper(), seed=5)))
    assert again.optimum().welfare == optimum.welfare
    assert domains.load(name, seed=6).optimum().welfare != optimum.welfare


@pytest.mark.parametrize("name", XOR_DOMAINS)
def test_the_optimum_and_a_vcg_payment_match_an_integer_program(name):
    size = {"bids": 40, "goods": 12} if name.startswith("cats") else {}
    instance = domains.load(name, seed=2, reserves=0.1, **size)
    optimum, market = instance.optimum(), instance.market
    gains = optimum.values - optimum.allocation @ market.reserves
    assert gains.sum() == pytest.approx(best_gain(instance.bidders, market))
    top = gains.argmax()
    without = best_gain(instance.bidders[:top] + instance.bidders[top + 1 :], market)
    assert optimum.values[top] - instance.vcg_payments()[top] == pytest.approx(
        gains.sum() - without
    )


@pytest.mark.parametrize("seed", range(5))
def test_in_blocks_a_winner_pays_the_best_losing_values_of_her_rivals(seed):
    instance = domains.load("blocks", seed)
    margins = np.array([np.diff(each.values(np.arange(7)[:, None])) for each in instance.bidders])
    wins = margins >= np.sort(margins, axis=None)[-12]
    assert instance.optimum().welfare == pytest.approx(margins[wins].sum())
    for bidder, payment in enumerate(instance.vcg_payments()):
        losing = np.sort(np.delete(margins * ~wins, bidder, axis=0), axis=None)[::-1]
        assert payment == pytest.approx(losing[: wins[bidder].sum()].sum())


@pytest.mark.parametrize("name", ["gsvm", "srvm", "mrvm"])
def test_a_sats_bidder_gains_under_vcg_what_she_adds_to_the_optimum(name):
    instance = domains.load(name, seed=4)
    last = instance.types[-1]
    without = sats.load(name, 4, bidders={last: instance.types.count(last) - 1}).optimum().welfare
    utility = instance.optimum().values[-1] - instance.vcg_payments()[-1]
    assert utility == pytest.approx(instance.optimum().welfare - without, abs=1e-12 * without)


def test_three_scales_are_three_gsvm_worlds_that_are_scored_apart():
    instance, prices = domains.load("three-scales", seed=1), np.repeat([9, 9e3, 9e6], 18)
    for world, scale in zip(instance.worlds, [1, 1e3, 1e6], strict=True):
        members = instance.bidders[world.bidders]
        gsvm = sats.gsvm.MODEL.solve([each.bidder for each in members], np.zeros(18))
        assert instance.optimum().values[world.bidders] == pytest.approx(scale * gsvm.values)
        demand = members[-1].demand(prices)
        assert (demand[world.items] == members[-1].bidder.demand(9)).all()
        assert demand.sum() == demand[world.items].sum()
    result = simulate(CCA(Increment(5e6, rate=0.1), clock_rounds=30), instance, seed=0)
    assert result.efficiency > 0.8
    assert result.efficiency_by_world == pytest.approx([0, 0, result.efficiency], abs=0.01)


def test_two_unequal_bidders_are_a_thousand_times_richer():
    rich = domains.load("unequal", seed=1).bidders
    plain = domains.load("xor", seed=1, items=20, bidders=8, bundles=6).bidders
    ratios = [bids_of(a)[1].sum() / bids_of(b)[1].sum() for a, b in zip(rich, plain, strict=True)]
    assert ratios == pytest.approx([1000, 1000, 1, 1, 1, 1, 1, 1])


@pytest.mark.parametrize("name", CATS_MEANS)
def test_cats_domains_are_within_a_tenth_of_the_program(name):
    def measure(instance):
        sizes = np.concatenate([bids_of(each)[0].sum(axis=1) for each in instance.bidders])
        assert instance.market.n_items == 30
        assert 150 <= sizes.size < 156
        return len(instance.bidders), sizes.mean(), instance.optimum().welfare

    means = np.mean([measure(domains.load(f"cats-{name}", seed)) for seed in range(101, 151)], 0)
    assert means == pytest.approx(CATS_MEANS[name], rel=0.1)


@pytest.mark.parametrize("name", CATS_MEANS)
def test_the_reference_means_are_those_of_the_files(name, shared):
    folder, rows = shared / "cats" / "g30b150", []
    optima = dict(csv.reader((folder / "optima.csv").read_text().splitlines()))
    for path in folder.glob(f"{name}-*.cats"):
        bids = [line.split() for line in path.read_text().splitlines() if line.endswith("#")]
        goods = [[int(good) for good in bid[2:-1]] for bid in bids]
        bidders = {max(each) if max(each) >= 30 else -1 - row for row, each in enumerate(goods)}
        size = np.mean([sum(good < 30 for good in each) for each in goods])
        rows.append((len(bidders), size, float(optima[path.name])))
    assert np.mean(rows, axis=0) == pytest.approx(CATS_MEANS[name], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "seed", "options", "message"),
    [
        ("cats", 1, {}, "unknown domain 'cats'; choose one of gsvm, .*three-scales"),
        ("xor", -1, {}, "seed must be a whole number"),
        ("blocks", 1.5, {}, "seed must be a whole number"),
        (
            "xor",
            1,
            {"legacy": True},
            "no option 'legacy'; it has items, bidders, bundles, reserves",
        ),
        ("lumpy", 1, {"bidders": {"local": 3}}, "bidders must be a whole number from 1 to 1,000"),
        ("cats-regions", 1, {"goods": 10**9}, "goods must be a whole number from 10 to 1,000"),
        ("cats-paths", 1, {"bids": 3}, "3 bids are too few to use 30 goods"),
        ("blocks", 1, {"reserves": {"lot": 1}}, "unknown item 'lot'"),
    ],
)
def test_bad_requests_are_named(name, seed, options, message):
    with pytest.raises(ValueError, match=message):
        domains.load(name, seed, **options)


def test_other_reserves_leave_the_first_instance_as_it_was():
    market = Market([1, 1], ["ann"], items=["low", "high"], reserves=[0, 2])
    first = make_instance([AdditiveBidder(market, "ann", [5, 8])])
    assert first.vcg_payments().tolist() == [2]
    second = first.with_reserves({"low": 6})
    assert (second.market.reserves.tolist(), second.optimum().welfare) == ([6, 2], 8)
    assert (first.market.reserves.tolist(), first.optimum().welfare) == ([0, 2], 13)


class Pairs:
    """A user's bidder, with nothing but a value."""

    def __init__(self, worth):
        self.worth = worth

    def value(self, bundle):
        return self.worth * min(bundle) ** 0.5


def test_own_bidders_get_exact_demand_and_an_exact_optimum():
    market = Market([4, 3], ["ann", "bob", "cy"], limits={"ann": Limit(units=2)})
    instance = make_instance([Pairs(30), Pairs(10), XorBidder(market, "cy", [([2, 0], 6)])])
    assert instance.bidders[1].demand([2, 2]).tolist() == [2, 2]
    best = max(
        30 * a**0.5 + 10 * b**0.5 + 3 * c
        for a, b, c in product(range(2), range(4), (0, 2))
        if a + b <= 3 and a + b + c <= 4
    )
    assert instance.optimum().welfare == pytest.approx(best) == 46


def test_an_own_bidder_is_placed_by_her_name_and_keeps_her_own_methods():
    class Stubborn(Pairs):
        name = "ann"

        def demand(self, prices):
            return [1, 0]

    bob = Pairs(3)
    bob.name = "bob"
    instance = make_instance([bob, Stubborn(5)], Market([1, 1], ["ann", "bob"]))
    assert instance.bidders[0].demand([0, 0]).tolist() == [1, 0]
    assert instance.optimum().values.tolist() == [5, 0]


@pytest.mark.parametrize(
    ("bidders", "market", "message"),
    [
        ([Pairs(1)], None, "pass it as market="),
        ([Pairs], Market([1], 1), "must be an object with a value method"),
        ([Pairs(1), Pairs(2)], Market([1], 1), "names only 1 bidders"),
        ([Pairs(1)], Market([1] * 19, 1), "more than 262,144"),
    ],
)
def test_own_bidders_that_cannot_be_used_are_refused_at_once(bidders, market, message):
    with pytest.raises(ValueError, match=message):
        make_instance(bidders, market)
