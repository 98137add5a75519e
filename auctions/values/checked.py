"""What every built-in bidder does with a query before she answers it."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from auctions.vocabulary.arrays import (
    Bundle,
    Bundles,
    Prices,
    Values,
    check_bundles,
    check_prices,
    is_whole,
)

MAX_BEST_BUNDLES = 100_000  # a thousand times what the published auctions ask for
_FEW_BITS = 18  # a market of at most 2**18 bundles can list them all


class CheckedBidder(ABC):
    """A `Bidder` that checks each query, and leaves the answer to her value model."""

    capacities: Bundle

    def value(self, bundle: ArrayLike) -> float:
        """Return the value of one bundle, whatever her allocation limits."""
        return self._values(self._check_bundles(bundle, ndim=1)).item()

    def values(self, bundles: ArrayLike) -> Values:
        """Return the value of each row."""
        return self._values(self._check_bundles(bundles, ndim=2))

    def demand(self, prices: ArrayLike) -> Bundle:
        """Return a bundle of the highest utility, from which no unit can go without loss."""
        return self._demand(check_prices(prices, self.capacities.size))

    def best_bundles(self, prices: ArrayLike, k: int) -> Bundles:
        """Return up to `k` bundles within her limits, best first, even of negative utility."""
        if not is_whole(k) or k < 0:
            raise ValueError(f"k must be a whole number, at least 0, got {k!r:.60}")
        if k > MAX_BEST_BUNDLES and np.log2(self.capacities + 1).sum() > _FEW_BITS:
            raise ValueError(f"k may be at most {MAX_BEST_BUNDLES:,} in this market, got {k:,}")
        checked = check_prices(prices, self.capacities.size)
        return self._best_bundles(checked, int(k)) if k else np.empty((0, checked.size), np.int64)

    @abstractmethod
    def _values(self, bundles: Bundles) -> Values: ...

    @abstractmethod
    def _demand(self, prices: Prices) -> Bundle: ...

    @abstractmethod
    def _best_bundles(self, prices: Prices, k: int) -> Bundles: ...

    def _check_bundles(self, bundles: ArrayLike, ndim: int) -> Bundles:
        return check_bundles(bundles, self.capacities, ndim)
