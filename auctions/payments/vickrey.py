"""Vickrey-Clarke-Groves payments."""

from math import fsum

import numpy as np

from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market
from auctions.winners.determination import pack_bids, surpluses


def vcg(market: Market, bids: Bids, winners: Winners) -> Values:
    """Charge each winner what her presence costs the others.

    The seller counts among the others: he values each unit at its reserve price.

    Examples
    --------
    >>> from auctions import determine_winners
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg(market, bids, determine_winners(market, bids))
    array([80., 10.,  0.])
    """
    gains, won = surpluses(market, bids), winners.winning_bids
    packing = pack_bids(market, bids, gains)
    payments = winners.allocation @ market.reserves
    for bid in won[gains[won] > 0]:
        bidder, others = bids.bidders[bid], won[won != bid]
        without = packing.solve(np.where(bids.bidders == bidder, 0.0, gains), start=others)
        # An exact sum, so that a small bidder's payment is not lost in a large one's rounding.
        payments[bidder] += max(fsum([*gains[without], *-gains[others]]), 0.0)
    return np.minimum(payments, winners.values)
