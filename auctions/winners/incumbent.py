"""The best allocation so far, which every search must beat."""

from math import fsum

import numpy as np

from auctions.vocabulary.arrays import Values
from auctions.winners.matrix import Rows

TIE = 1e-14  # of the welfare: totals closer than this count as equal
_PRECISION = 1e-13  # of the welfare: what rounding can add to a bound from the relaxation


class Incumbent:
    """Bids that fit together, and their total gain.

    Attributes
    ----------
    cutoff
        Allocations whose bound is no higher than this cannot be better.
    """

    def __init__(self, gains: Values, bids: Rows) -> None:
        self.gains = gains
        # Totals of whole numbers differ by at least their common divisor.
        whole = gains.max() < 2**53 and not (gains % 1).any()
        self._step = float(np.gcd.reduce(gains.astype(np.int64))) if whole else 0.0
        self.reset(bids)

    def reset(self, bids: Rows) -> None:
        """Hold `bids`, even if they are worse."""
        self.bids, self.gain = bids, fsum(self.gains[bids].tolist())
        noise = _PRECISION * self.gain
        self.cutoff = self.gain + max(noise, self._step - noise - _PRECISION * self._step)

    def offer(self, bids: Rows) -> None:
        """Hold `bids` if they are better."""
        if fsum(self.gains[bids].tolist()) > self.gain * (1 + TIE):
            self.reset(bids)
