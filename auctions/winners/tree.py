"""Branch and bound that solves the relaxation anew at each node."""

from collections.abc import Generator
from heapq import heappop, heappush
from itertools import count

import numpy as np

from auctions.winners.incumbent import Incumbent
from auctions.winners.matrix import NO_BIDS, Rows
from auctions.winners.relaxation import Relaxation, narrow, round_off
from auctions.winners.simplex import optimise

_OVERHEAD = 40_000  # Python's share of a node, as work: one unit takes about a nanosecond
_NODE_BUDGET = 500_000_000  # ends a simplex method that cycles; its bound holds all the same
_MEMORY = 200e6  # bytes of waiting nodes, beyond which the search goes depth first


def branch(lp: Relaxation, best: Incumbent) -> Generator[tuple[int, float], None, None]:
    """Raise `best` to the optimum of `lp`. At each node, yield its work and a bound on the optimum.

    The search takes the waiting node of the highest bound, and dives from it by accepting bids.
    It changes `lp`.
    """
    bound, work = optimise(lp, best.cutoff, _NODE_BUDGET)
    heap: list[tuple[float, int, Relaxation]] = []
    stack: list[tuple[float, Relaxation]] = [(bound, lp)]
    order, memory, ceiling = count(), 0, bound
    while stack or (heap and not -heap[0][0] <= best.cutoff):
        if not stack:
            negated, _, lp = heappop(heap)
            stack, memory, ceiling = [(-negated, lp)], memory - _bytes(lp), -negated
        bound, lp = stack.pop()
        if bound <= best.cutoff:
            continue
        bids, gain = round_off(lp)
        if gain > best.gain:
            best.offer(bids)
        yield work + _OVERHEAD, ceiling
        size, work = lp.bids.size, 0
        if bound <= best.cutoff or not lp.allowed[:size].any():
            continue

        # Of the bids that win in part, a large one with a large share moves the bound most.
        shares = lp.shares[:size]
        doubt = np.fmax(shares * (shares < 1 - 1e-6), 1e-6) * lp.gains[:size]
        column = np.where(lp.allowed[:size], doubt, -1.0).argmax(0, keepdims=True)
        leeway = bound - best.cutoff
        accepting, refusing = narrow(lp, column, NO_BIDS, leeway), _refusing(lp, column, leeway)
        for child in refusing, accepting:
            its_bound, its_work = optimise(child, best.cutoff, _NODE_BUDGET)
            work += its_work + _OVERHEAD
            if its_bound <= best.cutoff:
                continue
            if child is refusing and memory < _MEMORY:
                heappush(heap, (-min(ceiling, its_bound), next(order), child))
                memory += _bytes(child)
            else:
                stack.append((its_bound, child))


def _refusing(lp: Relaxation, column: Rows, leeway: float) -> Relaxation:
    """Bar a bid. That is done in place, until a narrower copy would save a quarter of the bids."""
    allowed = lp.allowed[: lp.bids.size]
    allowed &= lp.profits[: lp.bids.size] > -leeway
    allowed[column] = False
    return (
        lp
        if np.count_nonzero(allowed) > 0.75 * allowed.size
        else narrow(lp, NO_BIDS, NO_BIDS, leeway)
    )


def _bytes(lp: Relaxation) -> int:
    return lp.inverse.nbytes + 12 * lp.rows.size + 40 * lp.gains.size + 2_000
