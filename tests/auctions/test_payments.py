"""Winners and payments against their definitions, worked out in exact fractions."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, sparse

from auctions.payments import PAYMENT_RULES, settle, vcg_nearest
from auctions.vocabulary.bids import Bids
from auctions.vocabulary.market import Limit, Market
from auctions.winners import search, tree
from auctions.winners.determination import determine_winners
from auctions.winners.packing import Packing
from auctions.winners.simplex import optimise

SCALES = {
    "1e-6": [1e-6],
    "1": [1.0],
    "1e10": [1e10],
    "millionfold": [1.0, 1e6],
    "billionth": [1e-3, 1e6],
}


def random_auction(seed, scales, n_bidders=5):
    """Small bidders and large ones overlap on one item, so that both have something to win."""
    rng = np.random.default_rng(seed)
    capacities = rng.integers(1, 2 + seed % 2, size=5)
    owners = np.repeat(np.arange(n_bidders), 2)
    bundles = rng.integers(1, capacities + 1, size=(owners.size, 5))
    bundles *= rng.random(bundles.shape) < rng.choice([0.3, 0.8], size=n_bidders)[owners, None]
    kind = owners % len(scales)
    if len(scales) > 1:
        bundles[kind == 1, :2] = 0
    values = bundles.sum(axis=1) * rng.uniform(1, 2, owners.size)
    if seed % 3 == 0:
        values = np.round(values)  # ties
    reserves = rng.random(5) * min(scales) * (seed % 5 == 0)
    bids = Bids(owners, bundles, values * np.take(scales, kind))
    return Market(capacities, n_bidders, reserves=reserves), bids


def exact(numbers):
    return np.array([Fraction(number) for number in numbers.tolist()], dtype=object)


def coalition_worths(market, bids):
    """Return the most that each set of bidders offers above the reserves."""
    gains = exact(bids.values) - bids.bundles.astype(object) @ exact(market.reserves)
    choices = [[None, *np.flatnonzero(bids.bidders == i)] for i in range(market.n_bidders)]
    worths = {}
    for choice in product(*choices):
        rows = [row for row in choice if row is not None]
        if (bids.bundles[rows].sum(axis=0) <= market.capacities).all():
            members = frozenset(bids.bidders[rows].tolist())
            worths[members] = max(sum(gains[rows]), worths.get(members, 0))
    return worths


def solve_exactly(matrix, sides):
    rows = [[*map(Fraction, row), side] for row, side in zip(matrix, sides, strict=True)]
    for j in range(len(rows)):
        pivot = next((i for i in range(j, len(rows)) if rows[i][j]), None)
        if pivot is None:
            return None
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [entry / rows[j][j] for entry in rows[j]]
        for i, row in enumerate(rows):
            if i != j:
                rows[i] = [a - row[j] * b for a, b in zip(row, rows[j], strict=True)]
    return np.array([row[-1] for row in rows], dtype=object)


def nearest_core_point(demands, room):
    """Project 0 onto every face of the core; keep the least sum, and then the least norm."""
    size = len(room)
    unit = np.eye(size, dtype=int).tolist()
    rows = [(row, demand) for row, demand in demands.items() if demand > 0]
    rows += [(row, 0) for row in unit] + [([-a for a in unit[j]], -room[j]) for j in range(size)]
    matrix = np.array([row for row, _ in rows], dtype=object)
    sides = np.array([side for _, side in rows], dtype=object)
    points = []
    for count in range(1, size + 1):
        for active in map(list, combinations(range(len(rows)), count)):
            weights = solve_exactly(matrix[active] @ matrix[active].T, sides[active])
            if (
                weights is not None
                and (matrix @ (point := weights @ matrix[active]) >= sides).all()
            ):
                points.append(point)
    return min(points, key=lambda point: (sum(point), point @ point))


def expected_payments(market, bids, winners):
    worths = coalition_worths(market, bids)
    reserves = winners.allocation.astype(object) @ exact(market.reserves)
    gains = exact(winners.values) - reserves
    best = max(worths.values())
    assert abs(sum(gains) - best) <= best * 1e-14
    without = [max(w for c, w in worths.items() if i not in c) for i in range(market.n_bidders)]
    floor = np.clip(np.array(without, dtype=object) - (sum(gains) - gains), 0, gains)

    payers, demands = np.flatnonzero(gains > 0), {}
    for members, worth in worths.items():
        outside = tuple(int(i not in members) for i in payers)
        demand = worth - sum(gains[list(members)]) - sum(floor[payers] * outside)
        demand = min(demand, sum((gains - floor)[payers] * outside))
        demands[outside] = max(demand, demands.get(outside, 0))
    nearest = floor.copy()
    if max(demands.values()) > 0:
        nearest[payers] += nearest_core_point(demands, (gains - floor)[payers])
    return (reserves + floor).astype(float), (reserves + nearest).astype(float)


@pytest.fixture(params=["all", "enumeration", "tree", "bad prices", "local search", "highs"])
def solver(request, monkeypatch):
    """Leave the work to one of the methods."""
    if request.param == "enumeration":
        monkeypatch.setattr(search, "MAX_STATES", 0)
    elif request.param != "all":
        monkeypatch.setattr(search, "_shortcut", lambda *_: False)
    if request.param == "bad prices":  # as if the simplex method had failed outright
        for module in search, tree:
            monkeypatch.setattr(module, "optimise", lambda lp, *_: optimise(lp, 0.0, 0))
    if request.param == "local search":
        monkeypatch.setattr(search, "HEAD_START", 0)
    if request.param == "highs":
        monkeypatch.setattr(search, "MAX_ROWS", 0)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("scale", SCALES)
def test_winners_and_payments_match_enumeration(scale):
    above_vcg = 0
    for seed in range(30):
        market, bids = random_auction(seed, SCALES[scale])
        outcome = settle(market, bids)
        assert (outcome.allocation.sum(axis=0) <= market.capacities).all()
        vcg, nearest = expected_payments(market, bids, outcome)
        close = {"rtol": 1e-9, "atol": 1e-14 * outcome.welfare, "err_msg": f"seed {seed}"}
        np.testing.assert_allclose(outcome.payments, vcg, **close)
        np.testing.assert_allclose(vcg_nearest(market, bids, outcome), nearest, **close)
        above_vcg += nearest.sum() > vcg.sum()
    assert above_vcg


def local_and_global(*values):
    bundles = {3: [[1, 0], [0, 1], [1, 1]], 5: [[1, 0], [0, 1], [1, 1], [1, 0], [0, 1]]}
    return Bids(np.arange(len(values)), np.array(bundles[len(values)]), np.array(values, float))


@pytest.mark.parametrize(
    ("values", "rule", "payments"),
    [
        ((28, 20, 32, 14, 12), "vcg", [14, 12]),
        ((28, 20, 32, 14, 12), "vcg-nearest", [17, 15]),
        ((90, 20, 100), "vcg", [80, 10]),
        ((90, 20, 100), "vcg-nearest", [85, 15]),
        ((90, 20, 100), "pay-as-bid", [90, 20]),
    ],
)
def test_textbook_examples(values, rule, payments):
    outcome = settle(Market([1, 1], len(values)), local_and_global(*values), PAYMENT_RULES[rule])
    assert outcome.payments[:2] == pytest.approx(payments, abs=1e-9)
    assert not outcome.payments[2:].any()


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("ratio", [1e6, 1e9, 1e12])
def test_a_small_contest_is_settled_beside_a_large_one(ratio):
    small = local_and_global(90, 20, 100)
    bundles = np.kron(np.eye(2, dtype=int), small.bundles)
    bids = Bids(np.arange(6), bundles, np.append(small.values, small.values * ratio))
    payments = settle(Market([1] * 4, 6), bids, vcg_nearest).payments
    assert payments == pytest.approx([85, 15, 0, 85 * ratio, 15 * ratio, 0], rel=1e-15 * ratio)


@pytest.mark.parametrize("rule", PAYMENT_RULES.values())
def test_reserves_and_limits(rule):
    market = Market([1, 1, 1], 4, reserves=[0.1, 0.2, 5], limits={"3": Limit(units=1)})
    bundles = np.array([[1, 1, 0], [0, 0, 1], [0, 0, 2], [1, 1, 0]])
    outcome = settle(market, Bids(np.arange(4), bundles, np.array([0.3, 4.9, 99, 99])), rule)
    assert outcome.winning_bids.tolist() == [0]
    assert outcome.payments.tolist() == [0.3, 0, 0, 0]


@pytest.mark.parametrize("rule", PAYMENT_RULES.values())
@pytest.mark.parametrize("n_bids", [0, 2])
def test_nothing_is_sold_without_a_positive_bid(rule, n_bids):
    bids = Bids(np.arange(n_bids), np.ones((n_bids, 1), dtype=int), np.zeros(n_bids))
    outcome = settle(Market([1], 2), bids, rule)
    assert not outcome.allocation.any()
    assert outcome.revenue == 0


@pytest.mark.parametrize(
    ("owner", "bundle", "value", "message"),
    [
        (0, [1], np.nan, "bids must lie between"),
        (2, [1], 1.0, "numbered 0 to 1"),
        (0, [-1], 1.0, "negative count"),
        (0, [0.5], 1.0, "integer array"),
        (0, [1, 1], 1.0, "bundles of 1 items"),
    ],
)
def test_malformed_bids_are_refused(owner, bundle, value, message):
    with pytest.raises(ValueError, match=message):
        settle(Market([1], 2), Bids(np.array([owner]), np.array([bundle]), np.array([value])))


def plain_milp(owners, bundles, capacities, values):
    owned = owners == np.unique(owners)[:, None]
    limits = np.append(capacities, np.ones(len(owned)))
    constraints = optimize.LinearConstraint(np.vstack([bundles.T, owned]), ub=limits)
    options = {"mip_rel_gap": 0}
    return -optimize.milp(-values, integrality=1, constraints=constraints, options=options).fun


@pytest.mark.parametrize(("n_items", "capacity"), [(3, 500), (18, 1), (42, 3), (70, 1), (7, 10**6)])
@pytest.mark.parametrize("solver", ["all", "tree"], indirect=True)
def test_larger_auctions_match_a_plain_milp(n_items, capacity, solver):
    rng = np.random.default_rng(n_items)
    owners = np.repeat(np.arange(10), 12)
    bundles = rng.integers(1, capacity + 1, (120, n_items))
    bundles *= rng.random(bundles.shape) < max(0.08, 2 / n_items)
    bids = Bids(owners, bundles, bundles.sum(axis=1) / capacity * rng.uniform(10, 15, 120))
    market = Market([capacity] * n_items, 10)
    best = plain_milp(owners, bundles, market.capacities, bids.values)
    winners = determine_winners(market, bids)
    assert (winners.allocation.sum(axis=0) <= capacity).all()
    assert winners.welfare == pytest.approx(best, rel=1e-8)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("solver", ["tree", "local search"], indirect=True)
def test_the_tree_proves_the_optimum_of_a_plain_milp(seed, solver):
    rng = np.random.default_rng(seed)
    capacities, owners = rng.integers(1, 4, 12), np.repeat(np.arange(20), 4)
    bundles = rng.integers(1, capacities + 1, (80, 12)) * (rng.random((80, 12)) < 0.25)
    gains = np.round((1 + bundles.sum(axis=1)) * rng.uniform(10, 15, 80), seed % 3)
    order = np.lexsort((-gains, owners))
    bundles, gains = bundles[order], gains[order]
    *_, (rows, _, proven) = Packing(owners, sparse.csr_array(bundles), capacities, gains).search()

    assert proven
    assert (bundles[rows].sum(axis=0) <= capacities).all()
    assert len(set(owners[rows])) == rows.size
    assert gains[rows].sum() == pytest.approx(plain_milp(owners, bundles, capacities, gains), 1e-9)


def test_many_equal_bidders_pay_their_bids_and_win_the_same_way_twice():
    market = Market([7], 30)
    bids = Bids(np.arange(30), np.full((30, 1), 2), np.full(30, 0.1))
    first, second = (settle(market, bids, vcg_nearest) for _ in range(2))
    assert first.winning_bids.tolist() == second.winning_bids.tolist()
    assert sorted(first.payments[first.payments > 0]) == pytest.approx([0.1] * 3)


def test_a_rule_is_a_name_or_a_function():
    market, bids = Market([1, 1], 3), local_and_global(90, 20, 100)
    for name, rule in PAYMENT_RULES.items():
        assert settle(market, bids, name).revenue == settle(market, bids, rule).revenue
    with pytest.raises(ValueError, match=r"one of 'vcg', .* got 'core'"):
        settle(market, bids, "core")
