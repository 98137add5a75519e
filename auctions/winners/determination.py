"""Exact winner determination for XOR bids."""

import numpy as np
from scipy import sparse

from auctions.vocabulary.arrays import Values, check_amounts
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.packing import Packing

_ROUNDING = 1e-14  # of a bid: it meets the reserve, in whatever order its prices were added


def determine_winners(market: Market, bids: Bids) -> Winners:
    """Choose at most one bid per bidder, within capacities, to maximise their sum.

    With reserve prices the seller keeps units at those prices: a bid counts for what it offers
    above them. A bid beyond its bidder's limits never wins. Totals that agree to 14 digits are a
    tie, which the same input always breaks in the same way.

    Examples
    --------
    >>> bids = Bids(np.array([0, 1, 2]), np.array([[1, 0], [0, 1], [1, 1]]), np.array([4., 3, 6]))
    >>> determine_winners(Market([1, 1], 3), bids).winning_bids
    array([0, 1])
    """
    gains = surpluses(market, bids)
    rows = pack_bids(market, bids, gains).solve()
    # Bids of just the reserve price gain nothing, but are served from what is left.
    even = (gains == 0) & (bids.values > 0) & ~np.isin(bids.bidders, bids.bidders[rows])
    if even.any():
        left = market.capacities - bids.bundles[rows].sum(axis=0)
        units = sparse.csr_array(bids.bundles)
        rows = np.union1d(rows, Packing(bids.bidders, units, left, bids.values * even).solve())
    allocation = np.zeros((market.n_bidders, market.n_items), dtype=np.int64)
    values = np.zeros(market.n_bidders)
    allocation[bids.bidders[rows]] = bids.bundles[rows]
    values[bids.bidders[rows]] = bids.values[rows]
    return Winners(rows, allocation, values)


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
    gains = values - bids.bundles @ market.reserves
    gains[np.abs(gains) <= _ROUNDING * values] = 0.0
    if market.limits:
        gains[(bids.bundles > market.ceilings[bids.bidders]).any(axis=1)] = -np.inf
        gains[bids.bundles.sum(axis=1) > market.max_units[bids.bidders]] = -np.inf
    return gains


def pack_bids(market: Market, bids: Bids, gains: Values) -> Packing:
    """Prepare the bids for repeated solving."""
    return Packing(bids.bidders, sparse.csr_array(bids.bundles), market.capacities, gains)
