"""Core-selecting payments, by constraint generation (Day and Raghavan 2007)."""

from math import fsum
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from auctions.highs import Program, maximise
from auctions.payments.marginal import UnprovenError, contests, solve_economies
from auctions.payments.vickrey import vcg_from
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.determination import deadline_after
from auctions.winners.matrix import Rows
from auctions.winners.parts import Part
from auctions.winners.search import search

_SLACK = 1e-14  # of a coalition's demand on the others' payments: missing it by less is meeting it
_ROUNDING = 2e-15  # of the largest such demand
_TOP = 1e4  # the largest such demand, as HiGHS sees it; its tolerances are absolute


def vcg_nearest(
    market: Market, bids: Bids, winners: Winners, time_limit: float | None = None
) -> Values:
    """Charge the point of the minimum-revenue core that is nearest to VCG (Day and Cramton 2012).

    In the core, no coalition of bidders has offered the seller more than he gets. Unproven
    winners, or the end of the `time_limit` in seconds, raise an `UnprovenError`.

    Examples
    --------
    >>> from auctions import determine_winners
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg_nearest(market, bids, determine_winners(market, bids)).round(6)
    array([85., 15.,  0.])
    """
    deadline, parts = deadline_after(time_limit), contests(market, bids, winners)
    economies = solve_economies(bids, winners, parts, deadline)
    try:
        least = vcg_from(market, winners, economies)
    except UnprovenError as error:
        raise UnprovenError(
            str(error), error.bounds and (error.bounds[0], winners.values)
        ) from None
    payments = least.copy()
    # The core of independent parts is the product of their cores. A lone winner's VCG is in hers.
    for part, won in parts:
        if won.size > 1:
            payers = bids.bidders[part.bids[won]]
            floor = np.minimum([economies[i].gain for i in payers.tolist()], part.gains[won])
            if (extra := _extras(part, won, floor, deadline)) is None:
                message = "the time ran out before the payments were proven to be in the core"
                raise UnprovenError(message, (least, winners.values))
            payments[payers] += extra
    return np.minimum(payments, winners.values)


def _extras(part: Part, won: Rows, floor: Values, deadline: float) -> Values | None:
    """Return what each winner pays above her `floor`, or None if the time runs out.

    Amounts are net of reserve prices.
    """
    gains, owners, payers = part.gains, part.owners, part.owners[won]
    room, extra = gains[won] - floor, np.zeros(won.size)
    winning, paid = np.zeros((2, owners[-1] + 1))
    winning[payers] = gains[won]
    demands: dict[tuple[bool, ...], float] = {}  # on the sum of extras outside each coalition
    while monotonic() < deadline:
        # A winner joins a coalition only if she keeps her present utility.
        paid[payers] = floor + extra
        offers = np.maximum(gains - winning[owners] + paid[owners], 0.0)
        # Any coalition that blocks will do. Only the last search, which finds none, needs a proof.
        for coalition, _, proven in search(part, offers, won):
            outside = ~np.isin(payers, owners[coalition])
            demand = fsum([*gains[coalition], *-gains[won[~outside]], *-floor[outside]])
            demand = min(demand, room[outside].sum())  # which only rounding can exceed
            if demand * (1 - _SLACK) > max(extra[outside].sum(), demands.get(tuple(outside), 0.0)):
                break
            if proven:
                return extra
            if monotonic() >= deadline:
                return None
        demands[tuple(outside)] = demand
        extra = _least_extras(np.array(list(demands)), np.array(list(demands.values())), room)
    return None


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
