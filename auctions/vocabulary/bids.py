"""XOR bids, and what comes of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auctions.vocabulary.arrays import Allocation, Bundles, Values


@dataclass(frozen=True, eq=False)
class Bids:
    """The bids of all bidders, one to a row. A bidder wins at most one of hers.

    Examples
    --------
    >>> bids = Bids(np.array([0, 1]), np.array([[1, 0], [1, 1]]), np.array([3.0, 5.0]))
    >>> len(bids), bids[bids.bidders == 1].values
    (2, array([5.]))
    """

    bidders: NDArray[np.int64]  # (bids,) index of each bid's owner
    bundles: Bundles  # (bids, items)
    values: Values  # (bids,)

    def __len__(self) -> int:
        return self.values.size

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.int64]) -> "Bids":
        return Bids(self.bidders[rows], self.bundles[rows], self.values[rows])


@dataclass(frozen=True, eq=False)
class Winners:
    """An allocation together with the bids that won it."""

    winning_bids: NDArray[np.int64]  # rows of the bids, ascending
    allocation: Allocation  # (bidders, items)
    values: Values  # (bidders,) each bidder's winning bid, or 0

    @property
    def welfare(self) -> float:
        """The sum of the winning bids."""
        return float(self.values.sum())


@dataclass(frozen=True, eq=False)
class Outcome(Winners):
    """Who gets what, and pays what."""

    payments: Values  # (bidders,)

    @property
    def revenue(self) -> float:
        """The sum of the payments."""
        return float(self.payments.sum())
