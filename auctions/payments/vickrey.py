"""Vickrey-Clarke-Groves payments."""

import numpy as np

from auctions.payments.marginal import MarginalEconomy, UnprovenError, marginal_economies
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market


def vcg(market: Market, bids: Bids, winners: Winners, time_limit: float | None = None) -> Values:
    """Charge each winner what her presence costs the others.

    The seller counts among the others: he values each unit at its reserve price. Unproven winners,
    or the end of the `time_limit` in seconds, raise an `UnprovenError`.

    Examples
    --------
    >>> from auctions import determine_winners
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg(market, bids, determine_winners(market, bids))
    array([80., 10.,  0.])
    """
    return vcg_from(market, winners, marginal_economies(market, bids, winners, time_limit))


def vcg_from(market: Market, winners: Winners, economies: dict[int, MarginalEconomy]) -> Values:
    """Return the VCG payments that the winners' marginal economies imply."""
    payers, shortfalls = list(economies), np.zeros(market.n_bidders)
    payments = np.zeros(market.n_bidders)
    if market.reserves.any():
        payments += winners.allocation @ market.reserves
    payments[payers] += [each.gain for each in economies.values()]
    shortfalls[payers] = [each.shortfall for each in economies.values()]
    least, most = np.minimum([payments, payments + shortfalls], winners.values)
    if unproven := sum(not each.proven for each in economies.values()):
        message = f"the time ran out with {unproven} of {len(payers)} VCG payments unproven"
        raise UnprovenError(message, (least, most))
    return least
