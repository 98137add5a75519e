"""Marginal economies: the auction without one of its winners."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import fsum
from time import monotonic

import numpy as np

from auctions.highs import SolverError
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.determination import Determination, deadline_after, pack_bids, surpluses
from auctions.winners.matrix import NO_BIDS, Rows
from auctions.winners.parts import Part
from auctions.winners.search import Found, solve

_CROWD = 4  # winners of one bundle, from which on their common economy is worth a new relaxation


class UnprovenError(SolverError):
    """Payments were asked for that rest on an optimum which is not proven.

    Attributes
    ----------
    bounds
        The least and the most that each bidder pays, or None if even the winners are unproven.
    """

    def __init__(self, message: str, bounds: tuple[Values, Values] | None = None) -> None:
        super().__init__(message)
        self.bounds = bounds


@dataclass(frozen=True, eq=False)
class MarginalEconomy:
    """How the allocation changes without one winner."""

    entering: Rows  # the bids that then win, and do not now
    leaving: Rows  # the others' bids that then no longer win
    gain: float  # of the others and the seller, beyond her bundle's reserve price
    shortfall: float  # the most by which they could gain more
    proven: bool


def marginal_economies(
    market: Market, bids: Bids, winners: Winners, time_limit: float | None = None
) -> dict[int, MarginalEconomy]:
    """Return the marginal economy of each winner, by her index.

    Examples
    --------
    >>> from auctions import determine_winners
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> without = marginal_economies(market, bids, determine_winners(market, bids))[0]
    >>> without.entering, without.leaving, without.gain
    (array([2]), array([1]), 80.0)
    """
    deadline = deadline_after(time_limit)
    return solve_economies(bids, winners, contests(market, bids, winners), deadline)


def require_proof(winners: Winners) -> None:
    """Raise an `UnprovenError` for winners whose search was cut short."""
    if isinstance(winners, Determination) and not winners.proven:
        raise UnprovenError(
            f"the winners are not proven to be the best (the gap is {winners.gap:.2%}), and only "
            "pay-as-bid can be charged without that proof"
        )


def contests(market: Market, bids: Bids, winners: Winners) -> list[tuple[Part, Rows]]:
    """Return each independent part of the auction, and its winning bids as it numbers them."""
    require_proof(winners)
    parts = pack_bids(market, bids, surpluses(market, bids), winners.winning_bids).parts
    wins = np.zeros(len(bids), dtype=bool)
    wins[winners.winning_bids] = True
    return [(part, np.flatnonzero(wins[part.bids])) for part in parts]


def solve_economies(
    bids: Bids, winners: Winners, parts: list[tuple[Part, Rows]], deadline: float
) -> dict[int, MarginalEconomy]:
    """Return the marginal economies, some of which may be unproven at the `deadline`."""
    unchanged = MarginalEconomy(NO_BIDS, NO_BIDS, 0.0, 0.0, True)
    economies = dict.fromkeys(bids.bidders[winners.winning_bids].tolist(), unchanged)
    pending = []
    for part, won in parts:
        shared = dict(_shared_economies(part, won, deadline))
        for bid, bidder in zip(won.tolist(), bids.bidders[part.bids[won]].tolist(), strict=True):
            economies[bidder] = shared.get(bid) or replace(
                unchanged, shortfall=np.inf, proven=False
            )
            if bid not in shared:
                pending.append((bidder, part, won, bid))

    # Under a time limit a quarter of it is first shared out, so that every payment gets bounds.
    share = (deadline - monotonic()) / (4 * len(pending) + 1)
    for seconds in share, np.inf:
        for bidder, part, won, bid in pending:
            if not (known := economies[bidder]).proven and monotonic() < deadline:
                gains, others = part.gains * (part.owners != part.owners[bid]), won[won != bid]
                found = solve(part, gains, others, min(monotonic() + seconds, deadline))
                if found.proven or found.shortfall < known.shortfall:
                    economies[bidder] = _change(part, others, found)
    return economies


def _shared_economies(
    part: Part, won: Rows, deadline: float
) -> Iterator[tuple[int, MarginalEconomy]]:
    """Settle many winners of the same bundle at once, by putting that bundle on sale once more.

    If such a winner still wins her bid then, the others share just the real supply, and as well
    as they can. That is her marginal economy.
    """
    starts, rows, units, supply = part.matrix
    crowds = defaultdict(list)
    for bid in won.tolist() if won.size >= _CROWD else ():
        entries = slice(starts[bid], starts[bid + 1])
        needs = zip(rows[entries].tolist(), units[entries].tolist(), strict=True)
        crowds[tuple(each for each in needs if each[0] < part.n_items)].append(bid)
    for bundle, crowd in crowds.items():
        if len(crowd) >= _CROWD and monotonic() < deadline:
            more = supply.copy()
            for item, count in bundle:
                more[item] += count
            larger = replace(part, matrix=part.matrix._replace(supply=more), root=None)
            if (found := solve(larger, part.gains, won, deadline)).proven:
                economy = _change(part, won, found)
                yield from ((bid, economy) for bid in np.intersect1d(crowd, found.bids).tolist())


def _change(part: Part, before: Rows, after: Found) -> MarginalEconomy:
    old, new = set(before.tolist()), set(after.bids.tolist())
    entering, leaving = sorted(new - old), sorted(old - new)
    # An exact sum, so that a small bidder's payment is not lost in a large one's rounding.
    gain = max(fsum([*part.gains[entering], *-part.gains[leaving]]), 0.0)
    return MarginalEconomy(part.bids[entering], part.bids[leaving], gain, *after[1:])
