"""Core-selecting payments."""

from math import fsum

import numpy as np

from auctions.optimisation.highs import Program, maximise
from auctions.optimisation.winners import determine_winners
from auctions.payments.vickrey import vcg
from auctions.vocabulary.bids import Bids, Winners
from auctions.vocabulary.market import Market, Values


def vcg_nearest(market: Market, bids: Bids, winners: Winners) -> Values:
    """Charge the point of the minimum-revenue core that is nearest to VCG.

    Examples
    --------
    >>> bids = Bids(np.arange(3), np.array([[1, 0], [0, 1], [1, 1]]), np.array([90.0, 20, 100]))
    >>> market = Market([1, 1], 3)
    >>> vcg_nearest(market, bids, determine_winners(market, bids)).round(6)
    array([85., 15.,  0.])
    """
    floor = vcg(market, bids, winners)
    room = winners.values - floor
    reserves = winners.allocation @ market.reserves
    payments, outsiders, shortfalls = floor, [], []
    while True:
        lowered = bids.values - (winners.values - payments)[bids.bidders]
        rival = determine_winners(market, Bids(bids.bidders, bids.bundles, lowered))
        offers = rival.values - rival.allocation @ market.reserves
        shortfall = fsum([*offers, *(reserves - payments)])
        outside = rival.values == 0
        if shortfall <= 1e-10 * winners.welfare or any((outside == x).all() for x in outsiders):
            return payments
        outsiders.append(outside)
        shortfalls.append(shortfall + (payments - floor)[outside].sum())
        unit = max(shortfalls) / 1e3
        matrix, lower = np.array(outsiders, dtype=float), np.array(shortfalls) / unit
        least = maximise(Program(-1.0, matrix, row_lower=lower, upper=room / unit)).x.sum()
        nearest = Program(
            0.0,
            np.vstack([matrix, -np.ones(floor.size)]),
            row_lower=np.append(lower, -least),
            upper=room / unit,
            curvature=1.0,
        )
        payments = np.clip(floor + unit * maximise(nearest).x, floor, winners.values)
