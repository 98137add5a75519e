"""Vickrey-Clarke-Groves payments."""

from math import fsum

import numpy as np

from auctions.optimisation.winners import determine_winners
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market, Values


def vcg(market: Market, bids: Bids, winners: Winners) -> Values:
    """Charge each winner what her presence costs the others.

    The seller counts among the others: he values each unit at its reserve price.

    Examples
    --------
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg(market, bids, determine_winners(market, bids))
    array([80., 10.,  0.])
    """
    reserves = winners.allocation @ market.reserves
    surplus = winners.values - reserves
    payments = reserves.copy()
    for bidder in np.flatnonzero(surplus > 0):
        without = determine_winners(market, bids[bids.bidders != bidder])
        gains = without.values - without.allocation @ market.reserves
        # An exact sum, so that a small bidder's payment is not lost in a large one's rounding.
        payments[bidder] += max(fsum([*gains, *-np.delete(surplus, bidder)]), 0.0)
    return np.minimum(payments, winners.values)
