"""The efficient allocation of MRVM.

Only the national bidders' discounts tie regions together. Once it is known in which *role* each
of them enters each region, the regions are divided one by one. Roles come from a dynamic program
where national bidders are few, and from a MILP otherwise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auctions.optimisers.lattice import Codes, Table
from auctions.sats.coverage_milp import cover
from auctions.sats.regions import MAX_GAPS, N_REGIONS, REGION, RegionBidder, lot_costs
from auctions.values.instance import Optimum
from auctions.vocabulary.arrays import Allocation, Prices, Values

MAX_EXACT_NATIONALS = 6  # the dynamic program has 5 ** nationals moves

_LOTS = np.arange(REGION.size)

# Her role in a region: she holds something here and has no gap; holds something here and has at
# most one gap; is free to have any gaps; has her one gap here. The first three index `discounts`.
_ROLES = _EVERYWHERE, _ALL_BUT_ONE, _ANYWHERE, _GAP = range(4)

# One national bidder's (state before, state after, role) in a region. Her states are 0: no gap
# allowed, 1: one gap to come, 2: that gap used, 3: any gaps allowed.
_MOVES = np.array([
    (0, 0, _EVERYWHERE),
    (1, 1, _ALL_BUT_ONE), (1, 2, _GAP), (2, 2, _ALL_BUT_ONE),
    (3, 3, _ANYWHERE),
])  # fmt: skip


class _Region(NamedTuple):
    number: int
    costs: Values  # of each lot, at the reserve prices


def solve(
    bidders: Sequence[RegionBidder], reserves: Prices, max_exact: int = MAX_EXACT_NATIONALS
) -> Optimum:
    """Return the optimum: exact up to `max_exact` national bidders, else with a proven gap.

    Welfare is counted net of the reserve prices.
    """
    regions = [_Region(*pair) for pair in enumerate(lot_costs(reserves))]
    national = np.array([bidder.minds_gaps for bidder in bidders])
    nationals = [bidder for bidder in bidders if bidder.minds_gaps]
    others = [bidder for bidder in bidders if not bidder.minds_gaps]
    rest = np.array([_joint_welfare(others, region) for region in regions])

    roles, bound = np.full((N_REGIONS, len(bidders)), _ANYWHERE), 0.0
    if len(nationals) <= max_exact:
        roles[:, national] = _exact_roles(nationals, regions, rest)
    else:
        holds, bound = cover(nationals, rest, reserves)
        gaps = np.minimum((~holds).sum(axis=0), MAX_GAPS)
        roles[:, national] = np.where(holds | (gaps == MAX_GAPS), gaps, _GAP)

    allocation = np.hstack([_divide(bidders, *pair) for pair in zip(regions, roles, strict=True)])
    values = np.array([bidder.value(x) for bidder, x in zip(bidders, allocation, strict=True)])
    missed = bound - (values.sum() - allocation.sum(axis=0) @ reserves)
    return Optimum(allocation, values, gap=float(missed / values.sum()) if missed > 0 else 0.0)


def _divide(bidders: Sequence[RegionBidder], region: _Region, roles: Codes) -> Allocation:
    pairs = zip(bidders, roles, strict=True)
    return REGION.divide([_table(bidder, region, role) for bidder, role in pairs])


def _table(bidder: RegionBidder, region: _Region, role: int) -> Table:
    if role == _GAP:
        return Table(_LOTS[:1], np.zeros(1))
    lots = _LOTS if role == _ANYWHERE else _LOTS[1:]
    return Table(
        lots, (bidder.discounts[role] * bidder.lot_values[region.number] - region.costs)[lots]
    )


def _joint_welfare(bidders: Sequence[RegionBidder], region: _Region) -> Values:
    """Return the best welfare from each lot of a region, for bidders who do not mind gaps."""
    welfare = np.zeros(REGION.size)
    for bidder in bidders:
        welfare, _ = REGION.merge(welfare, _table(bidder, region, _ANYWHERE))
    return welfare


def _exact_roles(
    nationals: Sequence[RegionBidder], regions: Sequence[_Region], rest: Values
) -> Codes:
    """Find the best path through the regions. Joint states and roles are numbers in base 4."""
    moves = np.zeros((1, 3), dtype=np.int64)
    for _ in nationals:
        moves = (len(_ROLES) * moves[:, None] + _MOVES).reshape(-1, 3)
    before, after, roles = moves.T

    welfare = np.zeros(len(_ROLES) ** len(nationals))
    reached = []
    for region, others in zip(regions, rest, strict=True):
        reached.append(welfare[before] + _welfare_by_roles(nationals, region, others)[roles])
        welfare = np.full(welfare.size, -np.inf)
        np.maximum.at(welfare, after, reached[-1])

    state, path = welfare.argmax(), []
    for by_move in reversed(reached):
        move = np.where(after == state, by_move, -np.inf).argmax()
        state = before[move]
        path.append(roles[move])
    places = len(_ROLES) ** np.arange(len(nationals))[::-1]
    return np.array(path[::-1])[:, None] // places % len(_ROLES)


def _welfare_by_roles(nationals: Sequence[RegionBidder], region: _Region, rest: Values) -> Values:
    """Return a region's best welfare for every combination of roles."""
    coalitions = [rest]
    for bidder in nationals:
        tables = [_table(bidder, region, role) for role in _ROLES]
        coalitions = [REGION.merge(each, table)[0] for each in coalitions for table in tables]
    return np.array(coalitions)[:, -1]
