"""Bidders whose values add up over units."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from auctions.values.model import Lots, ValueModel
from auctions.values.ranking import rank_bundles
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values, check_amounts
from auctions.vocabulary.market import Market


class AdditiveBidder(ValueModel):
    """A bidder to whom a bundle is worth the sum of its units.

    Parameters
    ----------
    values
        For each item, in the market's order or as {item: ...}: the value of every unit, or a
        list of the values of the first, second, ... unit, which must not rise.

    Examples
    --------
    >>> market = Market([3, 2], ["ann"], items=["low", "high"])
    >>> ann = AdditiveBidder(market, "ann", {"low": [5, 2], "high": 4})
    >>> ann.value([3, 2]), ann.demand([3, 3])
    (15.0, array([1, 2]))
    """

    def __init__(self, market: Market, name: str, values: ArrayLike | Mapping) -> None:
        super().__init__(market, name)
        # A run is a stretch of one item's units that are worth the same.
        runs = []
        for item, entry in self._by_item(values).items():
            label = f"the values of {name!r} for item {market.items[item]!r}"
            margins, capacity = check_amounts(entry, label), market.capacities[item]
            if margins.ndim == 0:
                runs.append((item, 0, capacity, margins))
            elif margins.ndim > 1 or margins.size > capacity or (np.diff(margins) > 0).any():
                raise ValueError(
                    f"{label} must be a list of at most {capacity} that does not rise; "
                    "XOR bids can express complements"
                )
            else:
                runs += [(item, unit, 1, margin) for unit, margin in enumerate(margins)]
        table = np.array(runs, dtype=np.float64).reshape(-1, 4).T
        self._items, self._starts, self._lengths = table[:3].astype(np.int64)
        self._margins = table[3].copy()  # contiguous, so that a pickled copy sums in the same order
        self._allowed = self._held(np.minimum(self.ceilings, self.max_units))

    def lots(self) -> Lots:
        # Lots of 1, 2, 4, ... units and a remainder make up any part of a run.
        powers = 2 ** np.arange(int(self._allowed.max(initial=0)).bit_length())
        sizes = np.clip(self._allowed[:, None] - (powers - 1), 0, powers)
        runs, sizes = np.nonzero(sizes)[0], sizes[sizes > 0]
        entries = sizes, self._items[runs], np.arange(runs.size + 1)
        units = sparse.csr_array(entries, shape=(runs.size, self.market.n_items))
        return Lots(units, sizes * self._margins[runs], exclusive=False)

    def _held(self, bundles: Bundles) -> Bundles:
        """Return how many units of each run a bundle holds."""
        return np.clip(bundles[..., self._items] - self._starts, 0, self._lengths)

    def _per_item(self, amounts: ArrayLike) -> Values:
        return np.bincount(self._items, amounts, self.market.n_items).astype(np.float64)

    def _values(self, bundles: Bundles) -> Values:
        return self._held(bundles) @ self._margins

    def _demand(self, prices: Prices) -> Bundle:
        gains = self._margins - prices[self._items]
        order = np.argsort(-gains, kind="stable")
        wanted = np.cumsum(np.where(gains > 0, self._allowed, 0)[order])
        taken = np.zeros(order.size)
        taken[order] = np.diff(np.minimum(wanted, self.max_units), prepend=0)
        return self._per_item(taken).astype(np.int64)

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        def worth(units: Bundle) -> Values:
            """Return the value of the given unit of each item, counted from 0."""
            within = units[self._items] - self._starts
            return self._per_item(self._margins * ((within >= 0) & (within < self._lengths)))

        def margins(bundle: Bundle) -> tuple[Values, Values]:
            return worth(bundle) - prices, prices - worth(bundle - 1)

        # Utility is concave, so steps that never raise it lead from her demand to every bundle.
        seeds = [(0.0, self._demand(prices))]
        return rank_bundles(seeds, margins, self.ceilings, self.max_units, k)
