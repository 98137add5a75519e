"""The efficient allocation of MRVM.

Only the national bidders' discounts tie regions together. Once it is known in which *role* each
of them enters each region, the regions are divided one by one. Roles come from a dynamic program
where national bidders are few, and from a MILP otherwise.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import sparse

from auctions.optimisation.highs import Program, maximise
from auctions.sats.lattice import Codes, Table
from auctions.sats.regions import MAX_GAPS, N_REGIONS, REGION, RegionBidder
from auctions.values.instance import Optimum
from auctions.vocabulary.market import Values

MAX_EXACT_NATIONALS = 6  # the dynamic program has 5 ** nationals moves
MILP_GAP = 1e-6
MILP_SECONDS = 600.0

_LOTS = np.arange(REGION.size)

# Roles: she holds something here and everywhere; holds something here and may have a gap
# elsewhere; has her only gap here; may have any gaps. The first two match her number of gaps.
_ROLES = _EVERYWHERE, _ALL_BUT_ONE, _ANYWHERE, _GAP = range(4)

# One national bidder's (state before, state after, role) in a region. Her states are 0: no gap
# allowed, 1: one gap to come, 2: that gap used, 3: any gaps allowed.
_MOVES = np.array([
    (0, 0, _EVERYWHERE),
    (1, 1, _ALL_BUT_ONE), (1, 2, _GAP), (2, 2, _ALL_BUT_ONE),
    (3, 3, _ANYWHERE),
])  # fmt: skip


def solve(bidders: Sequence[RegionBidder], max_exact: int = MAX_EXACT_NATIONALS) -> Optimum:
    """Return the optimum: exact up to `max_exact` national bidders, else with a proven gap."""
    national = np.array([bidder.minds_gaps for bidder in bidders])
    nationals = [bidder for bidder in bidders if bidder.minds_gaps]
    others = [bidder for bidder in bidders if not bidder.minds_gaps]
    rest = np.array([_joint_welfare(others, region) for region in range(N_REGIONS)])

    roles, bound = np.full((N_REGIONS, len(bidders)), _ANYWHERE), 0.0
    if len(nationals) <= max_exact:
        roles[:, national] = _exact_roles(nationals, rest)
    else:
        roles[:, national], bound = _milp_roles(nationals, rest)

    allocation = np.hstack(
        [
            REGION.divide(
                [_table(bidder, region, role) for bidder, role in zip(bidders, row, strict=True)]
            )
            for region, row in enumerate(roles)
        ]
    )
    values = np.array([bidder.value(x) for bidder, x in zip(bidders, allocation, strict=True)])
    return Optimum(allocation, values, gap=max(float(bound / values.sum()) - 1, 0.0))


def _table(bidder: RegionBidder, region: int, role: int) -> Table:
    if role == _GAP:
        return Table(_LOTS[:1], np.zeros(1))
    lots = _LOTS if role == _ANYWHERE else _LOTS[1:]
    return Table(lots, bidder.discounts[role] * bidder.lot_values[region, lots])


def _joint_welfare(bidders: Sequence[RegionBidder], region: int) -> Values:
    """Return the best welfare from each lot of a region, for bidders who do not mind gaps."""
    tables = (_table(bidder, region, _ANYWHERE) for bidder in bidders)
    return reduce(lambda sofar, table: REGION.merge(sofar, table)[0], tables, np.zeros(REGION.size))


def _exact_roles(nationals: Sequence[RegionBidder], rest: Values) -> Codes:
    """Find the best path through the regions. Joint states and roles are numbers in base 4."""
    moves = np.zeros((1, 3), dtype=np.int64)
    for _ in nationals:
        moves = (len(_ROLES) * moves[:, None] + _MOVES).reshape(-1, 3)
    before, after, roles = moves.T

    welfare = np.zeros(len(_ROLES) ** len(nationals))
    reached = []
    for region in range(N_REGIONS):
        reached.append(welfare[before] + _welfare_by_roles(nationals, region, rest[region])[roles])
        welfare = np.full(welfare.size, -np.inf)
        np.maximum.at(welfare, after, reached[-1])

    state, path = welfare.argmax(), []
    for by_move in reversed(reached):
        move = np.where(after == state, by_move, -np.inf).argmax()
        state = before[move]
        path.append(roles[move])
    return (
        np.array(path[::-1])[:, None]
        // len(_ROLES) ** np.arange(len(nationals))[::-1]
        % len(_ROLES)
    )


def _welfare_by_roles(nationals: Sequence[RegionBidder], region: int, rest: Values) -> Values:
    """Return a region's best welfare for every combination of roles."""
    coalitions = [rest]
    for bidder in nationals:
        tables = [_table(bidder, region, role) for role in _ROLES]
        coalitions = [REGION.merge(each, table)[0] for each in coalitions for table in tables]
    return np.array(coalitions)[:, -1]


def _milp_roles(nationals: Sequence[RegionBidder], rest: Values) -> tuple[Codes, float]:
    """Return near-optimal roles, and a bound on the optimal welfare.

    A *case* is a national bidder with a number of gaps; the other bidders together form one
    more. There is a binary for each case, and one for each of its non-empty lots in each region.
    """
    cases = [discount * b.lot_values for b in nationals for discount in b.discounts] + [rest]
    gains = np.array(cases)[:, :, 1:]
    n_cases, n_lots = len(cases), REGION.size - 1
    covered = np.append(np.tile([N_REGIONS, N_REGIONS - 1, 0], len(nationals)), 0)
    eye, kron = sparse.eye_array, sparse.kron

    supply = kron(np.ones((1, n_cases)), kron(eye(N_REGIONS), REGION.decode(_LOTS[1:]).T))
    lots_in_region = kron(eye(n_cases * N_REGIONS), np.ones((1, n_lots)))
    in_case = kron(eye(n_cases), np.ones((N_REGIONS, 1)))
    cases_of_bidder = kron(eye(len(nationals) + 1), np.ones((1, MAX_GAPS + 1))).tocsc()[:, :n_cases]
    rows = [
        ([supply, None], RegionBidder.capacities),
        ([lots_in_region, -in_case], np.zeros(n_cases * N_REGIONS)),
        ([-in_case.T @ lots_in_region, sparse.diags_array(covered * 1.0)], np.zeros(n_cases)),
        ([None, cases_of_bidder], np.ones(len(nationals) + 1)),
    ]
    blocks, uppers = zip(*rows, strict=True)
    scale = 1e3 / gains.max()
    program = Program(
        np.append(scale * gains, np.zeros(n_cases)),
        sparse.block_array(blocks),
        row_upper=np.concatenate(uppers),
        upper=1,
        integer=True,
    )
    solution = maximise(program, gap=MILP_GAP, time_limit=MILP_SECONDS)

    holds = solution.x[: gains.size].reshape(gains.shape)[:-1].any(axis=2)
    holds = holds.reshape(len(nationals), -1, N_REGIONS).any(axis=1).T
    gaps = np.minimum((~holds).sum(axis=0), MAX_GAPS)
    return np.where(holds | (gaps == MAX_GAPS), gaps, _GAP), solution.bound / scale
