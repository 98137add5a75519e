import itertools

import numpy as np
import pytest

from multiscale import MultiBuyerAuction, online_to_offline
from multiscale.pricing.experts import MyersonType, ReserveAndCap, count_myerson

PRICES = np.array([1.0, 2, 4])
BIDS = [0, 1, 1.5, 2, 4, 7]
FAMILIES = [
    (ReserveAndCap(PRICES), 3),
    (MyersonType(PRICES, 2), 2),
    (MyersonType(PRICES[:2], 3), 3),
]


@pytest.mark.parametrize(("experts", "buyers"), FAMILIES)
def test_every_auction_is_truthful_and_has_its_stated_range(experts, buyers):
    profiles = list(itertools.product(BIDS, repeat=buyers))
    payments = experts.payments(np.array(profiles))
    for expert, top in enumerate(experts.tops):
        awards = {bids: experts.winner(expert, np.array(bids, float)) for bids in profiles}
        assert [paid for _, paid in awards.values()] == payments[:, expert].tolist()
        assert payments[:, expert].max() in (0, PRICES[top])
        for bids, buyer in itertools.product(profiles, range(buyers)):
            lies = [awards[(*bids[:buyer], lie, *bids[buyer + 1 :])] for lie in BIDS]
            gains = [(bids[buyer] - paid) * (winner == buyer) for winner, paid in lies]
            assert gains[BIDS.index(bids[buyer])] == max(gains) >= 0


@pytest.mark.parametrize(("buyers", "levels", "count"), [(2, 4, 251), (2, 8, 48_619), (3, 3, 5248)])
def test_the_enumeration_is_complete(buyers, levels, count):
    ranks = MyersonType(np.arange(1.0, levels + 1), buyers).ranks
    assert len(np.unique(ranks, axis=0)) == len(ranks) == count == count_myerson(buyers, levels)


def test_too_many_auctions_are_refused_with_their_count():
    with pytest.raises(ValueError, match="2,704,155 Myerson-type"):
        MultiBuyerAuction(prices=range(1, 12), experts="myerson", buyers=2)
    with pytest.raises(ValueError, match=r"over 10\^\d+ Myerson-type"):
        MultiBuyerAuction(1, 1e6, experts="myerson", buyers=5000)


def unequal_bids(rounds):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.choice([1, 2], rounds), rng.choice([4, 8], rounds, p=[0.7, 0.3])])


def test_myerson_type_auctions_reach_the_optimum_for_unequal_buyers():
    rng = np.random.default_rng(0)
    bids = np.column_stack([np.full(4000, 2), rng.choice([2, 8], 4000)])
    auction = MultiBuyerAuction(prices=[2, 4, 8], experts="myerson", buyers=2, seed=0)
    optimum = bids.max(axis=1).sum()  # ask 8 of the second buyer, else sell to the first at 2
    assert auction.best_in_hindsight(bids).revenue == optimum
    assert auction.run(bids).revenue > 0.99 * optimum
    assert MultiBuyerAuction(prices=[2, 4, 8]).best_in_hindsight(bids).revenue < 0.85 * optimum


@pytest.mark.parametrize("experts", ["reserve-and-cap", "myerson"])
@pytest.mark.parametrize("algorithm", ["guarded-leader", "msmw"])
def test_run_is_rounds_one_by_one_across_a_restart(experts, algorithm, tmp_path):
    options = {"experts": experts, "buyers": 2, "algorithm": algorithm, "horizon": 300}
    batch, single = (MultiBuyerAuction(1, 8, ratio=2, cost=0.5, seed=0, **options) for _ in "ab")
    bids = unequal_bids(300)
    sales = batch.run(bids, trace=True)
    for t, row in enumerate(bids):
        offer = single.offer()
        if t == 100:
            single.save(tmp_path / "auction.json")
            single = MultiBuyerAuction.load(tmp_path / "auction.json")
        award = single.observe(offer, row)
        assert award.payment == sales.prices[t]
        assert (award.winner is None) == (award.payment == 0)
    assert single.profit == pytest.approx(sales.profit)


@pytest.mark.parametrize("high", [1e4, None])
def test_many_buyers(high):
    bids = np.random.default_rng(0).lognormal(3, 1, (1500, 6))
    auction = MultiBuyerAuction(1, high, ratio=1.5, seed=0)
    best = auction.best_in_hindsight(bids)
    assert best.revenue >= np.sort(bids)[:, -2].sum()
    assert auction.run(bids).revenue > 0.95 * best.revenue
    assert online_to_offline(auction, bids[:50]).sum() == pytest.approx(1)


def test_the_guarded_benchmark_ignores_rare_high_bids():
    auction, bids = MultiBuyerAuction(prices=[1, 1000]), [[1, 1]] * 99 + [[1000, 1000]]
    assert auction.best_in_hindsight(bids).revenue == 1099
    assert auction.best_in_hindsight(bids, delta=0.02).revenue == 100


@pytest.mark.parametrize("buyers", [1, 2, 5])
@pytest.mark.parametrize("seed", range(5))
def test_totals_are_those_of_running_each_auction_in_each_round(buyers, seed):
    experts, bids = ReserveAndCap(PRICES), np.random.default_rng(seed).choice(BIDS, (20, buyers))
    paid = np.array([[experts.winner(each, row)[1] for each in range(6)] for row in bids])
    revenue, sales = experts.totals(bids)
    assert revenue.tolist() == paid.sum(axis=0).tolist()
    assert sales.tolist() == (paid > 0).sum(axis=0).tolist()


def test_a_cap_that_never_binds_is_the_highest():
    bids = np.random.default_rng(0).lognormal(3, 1, (1000, 3))
    auction = MultiBuyerAuction(1e-6, 1e12, ratio=1.2)
    assert auction.experts.caps[auction.best_in_hindsight(bids).expert] == auction.menu.prices[-1]


@pytest.mark.parametrize("seed", range(10))
def test_reserves_that_never_bind_tie_exactly(seed):
    bids = np.random.default_rng(seed).lognormal(3, 1, (50, 30))
    experts = MultiBuyerAuction(1, 1e4, ratio=1.02).experts
    idle = (experts.reserves < np.sort(bids)[:, -2].min()) & (experts.caps > bids.max())
    assert np.ptp(experts.totals(bids)[0][idle]) == 0
