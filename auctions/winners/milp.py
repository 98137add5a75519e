"""What is left to HiGHS: parts with very many rows, and those that need cutting planes."""

from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from auctions.highs import Program, SolverError, watch
from auctions.vocabulary.arrays import Values
from auctions.winners.incumbent import Incumbent
from auctions.winners.matrix import Rows
from auctions.winners.parts import Part

_TOP_GAIN = 1e6  # the largest that HiGHS takes without a warning; its tolerances are absolute
_OPTIONS: dict[str, Any] = {
    "presolve": "off",  # on these programs it costs more than it saves
    "mip_heuristic_run_feasibility_jump": False,  # the incumbent is a better start
    "mip_feasibility_tolerance": 1e-8,  # times the largest capacity, far less than a unit
}


def relaxed(part: Part, best: Incumbent) -> Generator[float, None, tuple[Values, Values]]:
    """Return the relaxation's prices and shares, and offer `best` the bids that win in full."""
    bids = np.flatnonzero(best.gains > 0)
    program, scale = _program(part, bids, best.gains, integer=False)
    for solution in watch(program, presolve="off"):
        if solution is None:
            yield np.inf
    assert solution is not None
    shares = np.zeros(part.bids.size)
    shares[bids] = solution.x
    if part.fits(whole := np.flatnonzero(shares > 1 - 1e-9)):
        best.offer(whole)
    return np.maximum(solution.row_duals, 0) / scale, shares


def finish(part: Part, best: Incumbent, prices: Values) -> Iterator[float]:
    """Raise `best` to the optimum among the bids that the prices leave open, and yield bounds."""
    start = best.bids[best.gains[best.bids] > 0]
    bids = np.union1d(np.concatenate(part.open_bids(best.gains, prices, best.gain)), start)
    program, scale = _program(part, bids, best.gains, integer=True)
    for solution in watch(program, start=np.isin(bids, start).astype(float), **_OPTIONS):
        if solution is None:
            yield np.inf
            continue
        fits = part.fits(won := bids[solution.x > 0.5])
        if solution.optimal:
            if not fits:
                raise SolverError("HiGHS allocated more units than there are")
            best.reset(start)  # which interim solutions were seen depends on timing
        if fits:
            best.offer(won)
        yield solution.bound / scale


def _program(part: Part, bids: Rows, gains: Values, integer: bool) -> tuple[Program, float]:
    """Return the program for some of the bids, and the factor by which it scales the gains."""
    scale, matrix, limits = _TOP_GAIN / gains[bids].max(), part.needs[bids].T, part.matrix.supply
    return Program(gains[bids] * scale, matrix, row_upper=limits, upper=1, integer=integer), scale
