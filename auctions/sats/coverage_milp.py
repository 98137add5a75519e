"""Which regions each of many national MRVM bidders covers in the optimum, by a MILP.

The linear relaxation is nearly always tight. So bidders are added to a shortlist only while
they demand something at its dual prices, and all enter the MILP only if a gap then remains.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from auctions.highs import Program, Solution, maximise
from auctions.optimisers.lattice import best_first
from auctions.sats.regions import MAX_GAPS, N_REGIONS, REGION, RegionBidder, lot_costs
from auctions.vocabulary.arrays import Prices, Values

GAP = 1e-6  # to which SATS solves too
SECONDS = 600.0  # after which the optimum comes with the gap that is proven by then
_BATCH = 8  # bidders added to the shortlist at a time
_MONEY = 1e6  # the unit of the program's gains, in which no lot exceeds about 1e3
_CASES = MAX_GAPS + 1


def cover(
    nationals: Sequence[RegionBidder], rest: Values, reserves: Prices
) -> tuple[NDArray[np.bool_], float]:
    """Return who holds something in each region, and a bound on the welfare net of reserves.

    `rest` is the other bidders' joint welfare from each lot of each region.
    """
    chosen, bound = _shortlist(nationals, rest, reserves)
    solution, welfare = _solve([nationals[i] for i in chosen], rest, reserves)
    if bound > welfare * (1 + GAP):
        chosen = list(range(len(nationals)))
        solution, _ = _solve(nationals, rest, reserves)
        bound = min(bound, solution.bound)

    shape = (len(chosen), _CASES, N_REGIONS, REGION.size - 1)
    holds = np.zeros((N_REGIONS, len(nationals)), dtype=bool)
    holds[:, chosen] = solution.x[: np.prod(shape)].reshape(shape).any(axis=(1, 3)).T
    return holds, _MONEY * bound


def _solve(
    nationals: Sequence[RegionBidder], rest: Values, reserves: Prices
) -> tuple[Solution, float]:
    program = _program(nationals, rest, reserves)
    # Presolving takes several times as long as solving.
    solution = maximise(program, gap=GAP, time_limit=SECONDS, presolve="off")
    return solution, np.dot(program.gains, solution.x)


def _shortlist(
    nationals: Sequence[RegionBidder], rest: Values, reserves: Prices
) -> tuple[list[int], float]:
    """Return bidders enough for the optimum of the relaxation, and that optimum."""
    chosen: list[int] = []
    while True:
        program = _program([nationals[i] for i in chosen], rest, reserves)
        relaxed = maximise(replace(program, integer=False), presolve="off")
        prices = _MONEY * relaxed.row_duals[: RegionBidder.capacities.size].clip(min=0)
        prices += reserves
        demands = ((bidder, bidder.demand(prices)) for bidder in nationals)
        utilities = np.array([bidder.value(x) - prices @ x for bidder, x in demands])
        utilities[chosen] = 0
        if not (utilities > 0).any():
            return chosen, relaxed.bound
        chosen += best_first(np.where(utilities > 0, utilities, -np.inf), _BATCH).tolist()


def _program(nationals: Sequence[RegionBidder], rest: Values, reserves: Prices) -> Program:
    """State the MILP. Its first rows are the items' capacities.

    A *case* is a national bidder with a number of gaps; the other bidders together form the
    last. Binaries stand for each case's non-empty lots in each region, and then for the cases.
    """
    costs = lot_costs(reserves)
    cases = [each * b.lot_values - costs for b in nationals for each in b.discounts] + [rest]
    gains = np.array(cases)[:, :, 1:] / _MONEY
    least_regions = np.append(np.tile([N_REGIONS, N_REGIONS - 1, 0], len(nationals)), 0.0)
    lots, n_cases = REGION.decode(np.arange(1, REGION.size)), len(cases)
    eye, kron = sparse.eye_array, sparse.kron

    units = kron(np.ones((1, n_cases)), kron(eye(N_REGIONS), lots.T))
    lots_in_region = kron(eye(n_cases * N_REGIONS), np.ones((1, len(lots))))
    case_of_region = kron(eye(n_cases), np.ones((N_REGIONS, 1)))
    lots_in_case = case_of_region.T @ lots_in_region
    cases_of_bidder = kron(eye(len(nationals) + 1), np.ones((1, _CASES))).tocsc()[:, :n_cases]
    rows = [
        ([units, None], RegionBidder.capacities),
        ([lots_in_region, -case_of_region], np.zeros(n_cases * N_REGIONS)),
        ([-lots_in_case, sparse.diags_array(least_regions)], np.zeros(n_cases)),
        ([None, cases_of_bidder], np.ones(len(nationals) + 1)),
    ]
    blocks, uppers = zip(*rows, strict=True)
    return Program(
        np.append(gains, np.zeros(n_cases)),
        sparse.block_array(blocks),
        row_upper=np.concatenate(uppers),
        upper=1,
        integer=True,
    )
