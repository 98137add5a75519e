"""Time limits, bounds, marginal economies, and large sales that are easy."""

from itertools import islice

import numpy as np
import pytest
from scipy import optimize

from auctions import Bids, Market, determine_winners, search_winners, settle
from auctions.payments import (
    UnprovenError,
    marginal,
    marginal_economies,
    pay_as_bid,
    vcg,
    vcg_nearest,
)
from auctions.vocabulary.bids import Winners
from auctions.winners import search


def triples(n_items, n_bids, seed=0):
    """Single bids on three random items, which have a weak relaxation."""
    rng = np.random.default_rng(seed)
    bundles = 1 * (rng.random((n_bids, n_items)).argsort(axis=1) < 3)
    return Market([1] * n_items, n_bids), Bids(np.arange(n_bids), bundles, rng.random(n_bids))


def optimum(market, bids):
    matrix = np.vstack([bids.bundles.T, bids.bidders == np.arange(market.n_bidders)[:, None]])
    limits = optimize.LinearConstraint(matrix, ub=[*market.capacities, *[1] * market.n_bidders])
    options = {"mip_rel_gap": 0}
    return -optimize.milp(-bids.values, integrality=1, constraints=limits, options=options).fun


@pytest.mark.parametrize(
    "settings",
    [{}, {"HEAD_START": 0}, {"HEAD_START": 0, "PATIENCE": 0}, {"MAX_ROWS": 0}],
    ids=["tree", "local search", "handed over", "large"],
)
def test_every_interim_result_fits_and_brackets_the_optimum(settings, monkeypatch):
    for name, value in {"STEP": 20_000, **settings}.items():
        monkeypatch.setattr(search, name, value)
    monkeypatch.setattr(search, "_shortcut", lambda *_: False)
    market, bids = triples(33, 160)
    best, results = optimum(market, bids), list(search_winners(market, bids))
    assert [each.proven for each in results] == [False] * (len(results) - 1) + [True]
    assert len(results) > 1
    for each in results:
        assert each.allocation.sum(axis=0).max() <= 1
        assert each.welfare - 1e-9 <= best <= each.bound + 1e-9
    assert (results[-1].welfare, results[-1].gap) == (pytest.approx(best), 0)


def test_a_search_that_is_cut_short_can_only_be_charged_as_bid():
    market, bids = triples(250, 1500)
    winners = determine_winners(market, bids, time_limit=0)
    assert not winners.proven
    assert 0 < winners.gap < 1
    assert pay_as_bid(market, bids, winners).sum() == winners.welfare
    for rule in vcg, vcg_nearest, marginal_economies:
        with pytest.raises(UnprovenError, match="only pay-as-bid"):
            rule(market, bids, winners)


def test_hard_parts_take_turns():
    _, bids = triples(150, 1000)
    twice = Bids(
        np.arange(2000), np.kron(np.eye(2, dtype=int), bids.bundles), np.tile(bids.values, 2)
    )
    *_, last = islice(search_winners(Market([1] * 300, 2000), twice), 7)
    assert last.values[:1000].sum() == pytest.approx(last.values[1000:].sum())
    assert 0 < last.gap < 0.2


@pytest.mark.parametrize("rule", [vcg, vcg_nearest])
def test_payments_that_run_out_of_time_have_true_bounds(rule, monkeypatch):
    market, bids = triples(24, 100)
    winners = determine_winners(market, bids)
    exact = rule(market, bids, winners)
    monkeypatch.setattr(search, "STEP", 100_000)
    monkeypatch.setattr(search, "_shortcut", lambda *_: False)
    monkeypatch.setattr(marginal, "solve", lambda *given: next(search.search(*given[:3])))
    for limit in 0, 60:
        with pytest.raises(UnprovenError, match="time ran out") as caught:
            rule(market, bids, winners, time_limit=limit)
        least, most = caught.value.bounds
        assert (least <= exact + 1e-12).all()
        assert (exact <= most + 1e-12).all()
        assert (most <= winners.values).all()
    assert least.any()


@pytest.mark.parametrize("limit", [-1, np.nan, "5"])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(ValueError, match="number of seconds"):
        determine_winners(*triples(5, 5), time_limit=limit)


@pytest.mark.parametrize("rule", ["vcg", "vcg-nearest"])
def test_the_highest_bids_for_like_seats_win_and_pay_the_next(rule):
    values = np.random.default_rng(0).uniform(10, 100, 2000).round(1)
    outcome = settle(
        Market([1000], 2000), Bids(np.arange(2000), np.ones((2000, 1), int), values), rule
    )
    ranked = np.sort(values)[::-1]
    assert outcome.welfare == pytest.approx(ranked[:1000].sum(), rel=1e-13)
    assert outcome.payments[outcome.winning_bids] == pytest.approx(ranked[1000], rel=1e-12)


def test_independent_lots_go_for_their_second_prices():
    values = np.random.default_rng(0).uniform(10, 100, (200, 3))
    bids = Bids(np.arange(600), np.eye(200, dtype=int).repeat(3, axis=0), values.ravel())
    paid = settle(Market([1] * 200, 600), bids).payments.reshape(200, 3)
    assert paid.sum(axis=1).tolist() == np.sort(values)[:, 1].tolist()


def most_from(units, bids):
    """The textbook recursion for one item."""
    best = np.zeros(units + 1)
    for bidder in np.unique(bids.bidders):
        hers, before = bids[bids.bidders == bidder], best.copy()
        for (count,), value in zip(hers.bundles, hers.values, strict=True):
            best[count:] = np.maximum(best[count:], before[:-count] + value)
    return best[-1]


@pytest.mark.parametrize("seed", range(12))
def test_units_of_one_item_match_a_knapsack(seed):
    """Few sizes make crowds that win the same bundle; many make a bond issue."""
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, [4, 6, 100][seed % 3], 60) * [1, 10][seed % 2]
    values = (counts * rng.uniform(99, 100, 60) + 50 * (seed % 4 == 1)).round(seed % 5)
    units, bids = counts.sum() // 3 + 1, Bids(rng.integers(40, size=60), counts[:, None], values)
    outcome = settle(Market([units], 40), bids)
    assert outcome.welfare == pytest.approx(most_from(units, bids), rel=1e-13)
    for bidder, economy in marginal_economies(Market([units], 40), bids, outcome).items():
        without = most_from(units, bids[bids.bidders != bidder])
        others = outcome.welfare - outcome.values[bidder]
        assert outcome.payments[bidder] == pytest.approx(without - others, abs=1e-7)
        stay = bids[np.setdiff1d(outcome.winning_bids, economy.leaving)]
        rest, new = stay[stay.bidders != bidder], bids[economy.entering]
        assert len({bidder, *rest.bidders, *new.bidders}) == 1 + len(rest) + len(new)
        assert rest.bundles.sum() + new.bundles.sum() <= units
        assert rest.values.sum() + new.values.sum() == pytest.approx(without, rel=1e-13)


def test_a_tied_winning_bid_that_the_solver_would_drop_is_charged_all_the_same():
    bids = Bids(np.array([0, 0, 1]), np.array([[1, 0], [1, 1], [1, 0]]), np.array([5.0, 5, 3]))
    stated = Winners(np.array([1]), np.array([[1, 1], [0, 0]]), np.array([5.0, 0]))
    assert vcg(Market([1, 1], 2), bids, stated).tolist() == [3, 0]
