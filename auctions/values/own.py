"""A user's own bidder, completed by trying every bundle."""

from typing import Any

import numpy as np

from auctions.values.function import FunctionBidder
from auctions.vocabulary.arrays import Bundle, Bundles, Prices
from auctions.vocabulary.market import Market


class OwnBidder(FunctionBidder):
    """Wraps an object with a `value` method, and supplies each method of `Bidder` that it lacks."""

    def __init__(self, market: Market, name: str, own: Any) -> None:
        if isinstance(own, type) or not callable(getattr(own, "value", None)):
            raise ValueError(
                f"bidder {name!r} must be an object with a value method, got {own!r:.60}"
            )
        self.own = own
        super().__init__(market, name, own.value)
        _ = self._bundles  # too many are better refused now than after the auction

    @property
    def is_complete(self) -> bool:
        """Whether the object answers every query by itself."""
        return all(map(self._has, ("values", "demand", "best_bundles")))

    def _has(self, method: str) -> bool:
        return callable(getattr(self.own, method, None))

    def _call(self, bundles: Bundles) -> Any:
        return self.own.values(bundles) if self._has("values") else super()._call(bundles)

    def _demand(self, prices: Prices) -> Bundle:
        if self._has("demand"):
            return self.market.check_bundle(self.market.bidder(self.name), self.own.demand(prices))
        return super()._demand(prices)

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        if self._has("best_bundles"):
            return np.asarray(self.own.best_bundles(prices, k))
        return super()._best_bundles(prices, k)
