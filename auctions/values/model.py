"""What the ready value models have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from auctions.vocabulary.market import Bundle, Bundles, Market, Prices, Values


@dataclass(frozen=True, eq=False)
class Lots:
    """A value function as lots: her value for a bundle is that of the best lots that fit in it."""

    units: sparse.csr_array  # (lots, items)
    values: Values  # (lots,)
    exclusive: bool  # whether only one lot counts, or all add up


class ValueModel(ABC):
    """The `Bidder` called `name` in a market, whose limits her demand respects."""

    def __init__(self, market: Market, name: str) -> None:
        self.market, self.name = market, name
        index = market.bidder(name)
        self.ceilings, self.max_units = market.ceilings[index], int(market.max_units[index])

    def value(self, bundle: ArrayLike | Mapping[str, int]) -> float:
        """Return the value of one bundle, given as counts or {item: units}, whatever her limits."""
        return self.values([self._counts(bundle)]).item()

    def values(self, bundles: ArrayLike) -> Values:
        """Return the value of each row."""
        return self._values(self._check_bundles(bundles))

    def demand(self, prices: ArrayLike) -> Bundle:
        """Return a bundle of the highest utility, from which no unit can go without loss."""
        return self._demand(self.market.check_prices(prices))

    def best_bundles(self, prices: ArrayLike, k: int) -> Bundles:
        """Return up to `k` bundles within her limits, best first, even of negative utility."""
        if not isinstance(k, int | np.integer) or k < 0:
            raise ValueError(f"k must be a whole number, at least 0, got {k!r:.60}")
        return self._best_bundles(self.market.check_prices(prices), int(k))

    @abstractmethod
    def lots(self) -> Lots:
        """Return the lots within her ceilings, from which the efficient allocation is found."""

    @abstractmethod
    def _values(self, bundles: Bundles) -> Values: ...

    @abstractmethod
    def _demand(self, prices: Prices) -> Bundle: ...

    @abstractmethod
    def _best_bundles(self, prices: Prices, k: int) -> Bundles: ...

    def _error(self, problem: str) -> ValueError:
        return ValueError(f"bidder {self.name!r}: {problem}")

    def _item(self, key: int | str) -> int:
        try:
            return self.market.item(key)
        except ValueError as error:
            raise self._error(str(error)) from None

    def _by_item(self, entries: Mapping | ArrayLike) -> dict[int, ArrayLike]:
        """Return entries by the item's index, from {item: entry} or one entry for each item."""
        if isinstance(entries, Mapping):
            return {self._item(item): entry for item, entry in entries.items()}
        if (
            not isinstance(entries, list | tuple | np.ndarray)
            or len(entries) != self.market.n_items
        ):
            raise self._error(
                f"expected {{item: ...}} or {self.market.n_items} entries, got {entries!r:.60}"
            )
        return dict(enumerate(entries))

    def _counts(self, bundle: Mapping | ArrayLike) -> list:
        counts: list = [0] * self.market.n_items
        for item, units in self._by_item(bundle).items():
            counts[item] = units
        return counts

    def _check_bundles(self, bundles: ArrayLike) -> Bundles:
        capacities = self.market.capacities
        try:
            counts: NDArray = np.array(bundles, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise self._error(f"bundles must be rows of counts, got {bundles!r:.60}") from None
        if counts.shape != (0,) and counts.shape[1:] != capacities.shape:
            raise self._error(f"bundles need {capacities.size} counts, got shape {counts.shape}")
        counts = counts.reshape(-1, capacities.size)
        if (bad := (counts < 0) | (counts > capacities) | (counts != np.floor(counts))).any():
            row, item = np.argwhere(bad)[0]
            raise self._error(
                f"a bundle has {counts[row, item]:g} units of item {self.market.items[item]!r}; "
                f"expected a whole number from 0 to {capacities[item]}"
            )
        return counts.astype(np.int64)
