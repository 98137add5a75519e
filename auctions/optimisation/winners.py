"""Exact winner determination for XOR bids."""

import numpy as np
from scipy import sparse

from auctions.optimisation.highs import Program, maximise
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market


def determine_winners(market: Market, bids: Bids) -> Winners:
    """Choose at most one bid per bidder, within capacities, to maximise their sum.

    With reserve prices the seller keeps units at those prices: a bid counts for what it offers
    above them.

    Examples
    --------
    >>> bids = Bids(np.array([0, 1, 2]), np.array([[1, 0], [0, 1], [1, 1]]), np.array([4., 3, 6]))
    >>> determine_winners(Market([1, 1], 3), bids).winning_bids
    array([0, 1])
    """
    surplus = bids.values - bids.bundles @ market.reserves
    rows = np.flatnonzero((surplus >= 0) & (bids.values > 0))
    if rows.size:
        owners = sparse.coo_array(
            (np.ones(rows.size), (bids.bidders[rows], np.arange(rows.size))),
            shape=(market.n_bidders, rows.size),
        )
        program = Program(
            gains=surplus[rows] * 1e3 / (surplus.max() or 1.0),
            matrix=sparse.vstack([sparse.csr_array(bids.bundles[rows].T), owners]),
            row_upper=np.concatenate([market.capacities, np.ones(market.n_bidders)]),
            upper=1,
            integer=True,
        )
        rows = rows[maximise(program).x == 1]
    allocation = np.zeros((market.n_bidders, market.n_items), dtype=np.int64)
    values = np.zeros(market.n_bidders)
    allocation[bids.bidders[rows]] = bids.bundles[rows]
    values[bids.bidders[rows]] = bids.values[rows]
    return Winners(rows, allocation, values)
