"""The exact search of one part. It takes steps of counted work, so no clock decides its result."""

from collections.abc import Iterator
from math import fsum, prod
from time import monotonic
from typing import NamedTuple

import numpy as np

from auctions.vocabulary.arrays import Values
from auctions.winners import milp
from auctions.winners.enumeration import enumerate_bids
from auctions.winners.incumbent import Incumbent
from auctions.winners.local import MOVES, annealed, improve
from auctions.winners.matrix import NO_BIDS, Rows
from auctions.winners.parts import Part, split
from auctions.winners.relaxation import relax, round_off, row_prices
from auctions.winners.simplex import optimise, with_gains
from auctions.winners.table import tabulate
from auctions.winners.tree import branch

MAX_ROWS = 1_500  # for our simplex method, whose dense inverse then takes 18 MB
MAX_STATES = 4_000_000  # of the table
# Work is counted in entries visited, each of which takes about a nanosecond.
FIRST_EFFORT = 2_000_000
STEP = 50_000_000  # between two reports
HEAD_START = 200_000_000  # of the exact methods: most auctions end before local search begins
LOCAL_EFFORT = 5e9  # beyond this, local search does at most a tenth of the tree's work
PATIENCE = 2e12  # times the relaxation's gap, taken as at most 3%: then HiGHS takes over

_EVEN_GAP = 0.015  # at which local search does as much work as the tree
_LONGEST = 1_000_000_000  # work that cannot be interrupted
_MOST_CELLS = 10_000_000  # bids times items, for the shortcuts
_FEW_WINNERS, _FEW_OWNERS = 5, 16  # with more of both, enumeration gets only one short try
_SMALL = 1e-6  # of the welfare: gains below this are settled again at their own scale


class Found(NamedTuple):
    """Bids that fit together, and the most by which any others gain more."""

    bids: Rows
    shortfall: float
    proven: bool


def solve(part: Part, gains: Values, start: Rows, deadline: float = np.inf) -> Found:
    """Return the last result of `search`, or the first after the `deadline` of `time.monotonic`."""
    return next(
        each for each in search(part, gains, start) if each.proven or monotonic() >= deadline
    )


def search(part: Part, gains: Values, start: Rows = NO_BIDS) -> Iterator[Found]:
    """Yield ever better results, the last of which is proven.

    Parameters
    ----------
    gains
        The part's own, or others that lower all bids of an owner by one amount, or to nothing.
    start
        Bids that fit together. Only a better allocation replaces them.
    """
    best, least = Incumbent(gains, start[gains[start] > 0]), np.inf
    for bound in _bounds(part, best) if best.gains.max() > 0 else ():
        least = min(least, part.priced(gains, np.zeros(part.n_items))[0], bound)
        yield Found(best.bids, max(least - best.gain, 0.0), False)

    won, small = best.bids[gains[best.bids] > 0], (gains > 0) & (gains < _SMALL * best.gain)
    if small.any():
        won, units = won[~small[won]], part.needs[:, : part.n_items]
        rest = np.flatnonzero(small & ~np.isin(part.owners, part.owners[won]))
        left = part.capacities - units[won].sum(axis=0)
        uncontested, pieces = split(part.owners[rest], units[rest], left, gains[rest])
        won = np.append(won, rest[uncontested])
        for piece in pieces:
            for found in search(piece, piece.gains):
                if not found.proven:
                    yield Found(best.bids, _SMALL * best.gain * rest.size, False)
            won = np.append(won, rest[piece.bids[found.bids]])
    yield Found(won, 0.0, True)


def _bounds(part: Part, best: Incumbent) -> Iterator[float]:
    """Raise `best` to the optimum, and yield bounds on that along the way."""
    if part.matrix.supply.size > MAX_ROWS:
        return (yield from _large(part, best))
    if part.root is None:
        root = relax(part.matrix, part.gains)
        for _ in range(1_000):  # lest it cycle
            bound, work = optimise(root, -np.inf, STEP)
            if work < STEP:
                break
            best.offer(round_off(root)[0])
            yield bound  # which holds for lower gains too
        part.root = root
    lp = with_gains(part.root, best.gains)
    bound, _ = optimise(lp, best.cutoff, _LONGEST)
    if bound > best.cutoff:
        best.offer(round_off(lp)[0])
    if bound <= best.cutoff:
        return

    prices, shares = row_prices(lp, part.matrix), np.fmax(lp.shares[: part.bids.size], 0)
    tree, local = branch(lp, best), improve(part, best, prices, shares)
    prices, effort, reported, spent = prices[: part.n_items], 0, 0, 0
    earned, spent_locally = 0.0, 0
    for work, ceiling in tree:
        # Methods that are quick on some auctions and hopeless on others get growing allowances.
        if (spent := spent + work) >= effort:
            effort = max(4 * effort, FIRST_EFFORT)
            if _shortcut(part, best, prices, effort):
                return
        if spent > HEAD_START:  # the wider the gap, the further off is a proof
            earned += work * min(((1 - best.gain / ceiling) / _EVEN_GAP) ** 2, 4)
        while spent_locally < min(earned, LOCAL_EFFORT + spent / 10):
            spent_locally += next(local)
            yield ceiling
        if spent >= reported + STEP:
            reported = spent
            yield ceiling
        if spent > HEAD_START + PATIENCE * min(1 - best.gain / bound, 0.03):
            break
    else:
        return
    # A small gap that branching does not close is a case for cutting planes.
    tree.close()
    if not _shortcut(part, best, prices, _LONGEST):
        yield from milp.finish(part, best, prices)


def _large(part: Part, best: Incumbent) -> Iterator[float]:
    """Search a part that has too many rows for a dense inverse, with prices from HiGHS."""
    prices, shares = yield from milp.relaxed(part, best)
    item_prices = prices[: part.n_items]
    bound = part.priced(best.gains, item_prices)[0]
    if bound > best.cutoff and not _shortcut(part, best, item_prices, STEP):
        yield bound
        best.offer(annealed(part, best.gains, prices, shares, 4 * MOVES, np.random.default_rng(0)))
        yield from milp.finish(part, best, item_prices)


def _shortcut(part: Part, best: Incumbent, prices: Values, effort: int) -> bool:
    """Try to finish within `effort`, by enumeration or by the table. Return whether that worked."""
    if effort > _LONGEST or part.bids.size * part.n_items > _MOST_CELLS:
        return False
    sure, bids = part.open_bids(best.gains, prices, best.gain)
    if ((left := part.capacities - part.bundles[sure].sum(axis=0)) < 0).any():
        return True
    bids = bids[(part.bundles[bids] <= left).all(axis=1)]
    scarce = part.bundles[bids].sum(axis=0) > left
    problem = part.owners[bids], part.bundles[bids][:, scarce], left[scarce], best.gains[bids]

    if effort == FIRST_EFFORT or best.bids.size <= _FEW_WINNERS or part.owners[-1] < _FEW_OWNERS:
        to_beat = fsum([*best.gains[best.bids].tolist(), *(-best.gains[sure]).tolist()])
        won, finished = enumerate_bids(*problem, prices[scarce], to_beat, effort // 4)
        best.offer(np.append(sure, bids[won]))
        if finished:
            return True
    states = prod((left[scarce] + 1).tolist())
    # A bid costs the table as much in Python as 10,000 states do.
    if finished := 1 < states <= MAX_STATES and bids.size * (states + 10_000) <= effort:
        best.offer(np.append(sure, bids[tabulate(*problem)]))
    return finished
