"""Winner determination for XOR bids."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from time import monotonic

import numpy as np
from scipy import sparse

from auctions.vocabulary.arrays import Bundles, Values, check_amounts
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.matrix import NO_BIDS, Rows
from auctions.winners.packing import Packing

_ROUNDING = 1e-14  # of a bid: it meets the reserve, in whatever order its prices were added


@dataclass(frozen=True, eq=False)
class Determination(Winners):
    """Winners, and how far they may be from the best.

    Attributes
    ----------
    proven
        Whether no allocation is better.
    bound
        The welfare, plus the most by which any allocation is better. With reserve prices,
        allocations are compared by what they offer above those.
    """

    proven: bool
    bound: float

    @property
    def gap(self) -> float:
        """The share of the bound by which the welfare may fall short."""
        return 1 - self.welfare / self.bound if self.bound else 0.0


def determine_winners(market: Market, bids: Bids, time_limit: float | None = None) -> Determination:
    """Choose at most one bid per bidder, within capacities, to maximise their sum.

    With reserve prices the seller keeps units at those prices: a bid counts for what it offers
    above them. A bid beyond its bidder's limits never wins. Totals that agree to 13 digits are a
    tie, which the same input always breaks in the same way.

    After `time_limit` seconds, the best winners so far are returned. They may not be `proven`.

    Examples
    --------
    >>> bids = Bids(np.array([0, 1, 2]), np.array([[1, 0], [0, 1], [1, 1]]), np.array([4., 3, 6]))
    >>> winners = determine_winners(Market([1, 1], 3), bids, time_limit=60)
    >>> winners.winning_bids, winners.proven, winners.gap
    (array([0, 1]), True, 0.0)
    """
    return deque(search_winners(market, bids, time_limit), maxlen=1)[0]


def search_winners(
    market: Market, bids: Bids, time_limit: float | None = None
) -> Iterator[Determination]:
    """Yield the best winners so far several times a second, until a proof or the `time_limit`."""
    deadline, gains = deadline_after(time_limit), surpluses(market, bids)
    for rows, shortfall, proven in pack_bids(market, bids, gains).search():
        rows = _serve_even_bids(market, bids, gains, rows, deadline if proven else -np.inf)
        allocation = np.zeros((market.n_bidders, market.n_items), dtype=np.int64)
        values = np.zeros(market.n_bidders)
        allocation[bids.bidders[rows]] = bids.bundles[rows]
        values[bids.bidders[rows]] = bids.values[rows]
        bound = float(values.sum() + shortfall)
        yield Determination(rows, allocation, values, proven, bound)
        if monotonic() >= deadline:
            return


def deadline_after(time_limit: float | None) -> float:
    """Return the reading of `time.monotonic` at which a limit of so many seconds ends."""
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise ValueError(f"time_limit must be a number of seconds, or None; got {time_limit!r}")
    return np.inf if time_limit is None else monotonic() + time_limit


def _serve_even_bids(market: Market, bids: Bids, gains: Values, won: Rows, deadline: float) -> Rows:
    """Add bids of just the reserve price, which gain nothing, from the units that are left."""
    even = (gains == 0) & (bids.values > 0)
    if not even.any():
        return won
    even &= ~np.isin(bids.bidders, bids.bidders[won])
    left = market.capacities - bids.bundles[won].sum(axis=0)
    steps = Packing(bids.bidders, _sparse(bids.bundles), left, bids.values * even).search()
    return np.union1d(won, next(s.bids for s in steps if s.proven or monotonic() >= deadline))


def surpluses(market: Market, bids: Bids) -> Values:
    """Return what each bid offers above the reserve prices; -inf if it breaks a limit."""
    values = check_amounts(bids.values, "bids")
    if bids.bundles.shape != (values.size, market.n_items) or bids.bidders.shape != values.shape:
        raise ValueError(
            f"{values.size} bids need as many bidders and bundles of {market.n_items} items, "
            f"got shapes {bids.bidders.shape} and {bids.bundles.shape}"
        )
    if ((bids.bidders < 0) | (bids.bidders >= market.n_bidders)).any():
        raise ValueError(f"the bidders of bids must be numbered 0 to {market.n_bidders - 1}")
    if bids.bundles.dtype.kind not in "iub" or bids.bundles.min(initial=0) < 0:
        raise ValueError("the bundles of bids must be an integer array with no negative count")
    gains = values - bids.bundles @ market.reserves if market.reserves.any() else values.copy()
    gains[np.abs(gains) <= _ROUNDING * values] = 0.0
    if market.limits:
        gains[(bids.bundles > market.ceilings[bids.bidders]).any(axis=1)] = -np.inf
        gains[bids.bundles.sum(axis=1) > market.max_units[bids.bidders]] = -np.inf
    return gains


def pack_bids(market: Market, bids: Bids, gains: Values, kept: Rows = NO_BIDS) -> Packing:
    """Split the bids into the parts that are solved apart. The `kept` stay even if dominated."""
    return Packing(bids.bidders, _sparse(bids.bundles), market.capacities, gains, kept)


def _sparse(bundles: Bundles) -> sparse.csr_array:
    """Do as ``csr_array(bundles)`` does, several times as fast."""
    bids, items = np.divmod(np.flatnonzero(bundles != 0), bundles.shape[1])
    starts = np.searchsorted(bids, np.arange(len(bundles) + 1))
    return sparse.csr_array((bundles[bids, items].astype(np.int64), items, starts), bundles.shape)
