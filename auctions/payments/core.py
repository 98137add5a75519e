"""Core-selecting payments, by constraint generation (Day and Raghavan 2007)."""

from math import fsum

import numpy as np
from numpy.typing import NDArray

from auctions.highs import Program, maximise
from auctions.payments.vickrey import vcg
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.determination import pack_bids, surpluses

_SLACK = 1e-14  # of a coalition's demand on the others' payments: missing it by less is meeting it
_ROUNDING = 2e-15  # of the largest such demand
_TOP = 1e4  # the largest such demand, as HiGHS sees it; its tolerances are absolute


def vcg_nearest(market: Market, bids: Bids, winners: Winners) -> Values:
    """Charge the point of the minimum-revenue core that is nearest to VCG (Day and Cramton 2012).

    In the core, no coalition of bidders has offered the seller more than he gets.

    Examples
    --------
    >>> from auctions import determine_winners
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg_nearest(market, bids, determine_winners(market, bids)).round(6)
    array([85., 15.,  0.])
    """
    payments = vcg(market, bids, winners)
    gains, won = surpluses(market, bids), winners.winning_bids
    packing, payers = pack_bids(market, bids, gains), bids.bidders[won]
    # From here on, amounts are net of reserve prices, and there is one for each winner.
    floor = np.maximum(payments[payers] - bids.bundles[won] @ market.reserves, 0.0)
    room, extra = (winners.values - payments)[payers], np.zeros(won.size)
    winning, paid = np.zeros((2, market.n_bidders))
    winning[payers] = gains[won]
    demands: dict[tuple[bool, ...], float] = {}  # on the sum of extras outside each coalition
    while True:
        # A winner joins a coalition only if she keeps her present utility.
        paid[payers] = floor + extra
        offers = np.where(gains > 0, gains - winning[bids.bidders] + paid[bids.bidders], 0.0)
        coalition = packing.solve(offers, start=won)
        outside = ~np.isin(payers, bids.bidders[coalition])
        demand = fsum([*gains[coalition], *-gains[won[~outside]], *-floor[outside]])
        demand = min(demand, room[outside].sum())  # which only rounding can exceed
        met = max(extra[outside].sum(), demands.get(tuple(outside), 0.0))
        if demand * (1 - _SLACK) <= met:
            payments[payers] += extra
            return np.minimum(payments, winners.values)
        demands[tuple(outside)] = demand
        extra = _least_extras(np.array(list(demands)), np.array(list(demands.values())), room)


def _least_extras(outside: NDArray[np.bool_], demands: Values, room: Values) -> Values:
    """Meet the demands within each winner's room at the least sum, and then the least norm."""
    from scipy.optimize import nnls  # slow to import, and only this rule needs it

    unit, identity = demands.max(), np.eye(room.size)
    lower, upper = demands / unit, np.minimum(room / unit, 1.0)
    program = Program(-1.0, outside, row_lower=lower * _TOP, upper=upper * _TOP)
    cheapest = maximise(program, primal_feasibility_tolerance=1e-10, presolve="off").x / _TOP

    # The points with rows @ x >= sides. They have no volume, so rounding must not empty the set.
    rows = np.vstack([outside, identity, -identity, -np.ones(room.size)])
    sides = np.concatenate([lower, np.zeros(room.size), -upper, [-cheapest.sum()]])
    sides = np.minimum(sides, rows @ cheapest) - _ROUNDING
    # Least-distance programming (Lawson and Hanson 1974) is precise enough for a small bidder
    # beside a large one, which HiGHS' quadratic solver is not.
    system, target = np.vstack([rows.T, sides]), np.append(np.zeros(room.size), 1.0)
    residual = system @ nnls(system, target, maxiter=100 * sides.size)[0] - target
    return np.clip(-unit * residual[:-1] / residual[-1], 0.0, room)
