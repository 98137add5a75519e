"""What the ready value models have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from auctions.values.checked import CheckedBidder
from auctions.vocabulary.arrays import Bundles, Values, check_bundles
from auctions.vocabulary.market import Market


@dataclass(frozen=True, eq=False)
class Lots:
    """A value function as lots: her value for a bundle is that of the best lots that fit in it."""

    units: sparse.csr_array  # (lots, items)
    values: Values  # (lots,)
    exclusive: bool  # whether only one lot counts, or all add up


class ValueModel(CheckedBidder):
    """The `Bidder` called `name` in a market, whose limits her demand respects."""

    def __init__(self, market: Market, name: str) -> None:
        self.market, self.name, self.capacities = market, name, market.capacities
        index = market.bidder(name)
        self.ceilings, self.max_units = market.ceilings[index], int(market.max_units[index])

    def value(self, bundle: ArrayLike | Mapping[str, int]) -> float:
        """Return the value of one bundle, given as counts or {item: units}, whatever her limits."""
        return super().value(self._counts(bundle) if isinstance(bundle, Mapping) else bundle)

    @abstractmethod
    def lots(self) -> Lots:
        """Return the lots within her ceilings, from which the efficient allocation is found."""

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

    def _counts(self, bundle: Mapping) -> list:
        counts: list = [0] * self.market.n_items
        for item, units in self._by_item(bundle).items():
            counts[item] = units
        return counts

    def _check_bundles(self, bundles: ArrayLike, ndim: int) -> Bundles:
        try:
            return check_bundles(bundles, self.capacities, ndim, self.market.items)
        except ValueError as error:
            raise self._error(str(error)) from None
