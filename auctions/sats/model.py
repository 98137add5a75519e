"""What the four value models have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from auctions.sats.java import JavaRandom
from auctions.values.instance import Optimum
from auctions.vocabulary.market import (
    MAX_AMOUNT,
    Bundle,
    Bundles,
    Limit,
    Prices,
    Values,
    check_amounts,
)


class SatsBidder(ABC):
    """A `Bidder` that checks each query and leaves the answer to her value model."""

    capacities: Bundle

    def value(self, bundle: ArrayLike) -> float:
        """Return the value of one bundle, whatever her allocation limits."""
        return self._values(self._check_bundles(bundle, ndim=1)).item()

    def values(self, bundles: ArrayLike) -> Values:
        """Return the value of each row."""
        return self._values(self._check_bundles(bundles, ndim=2))

    def demand(self, prices: ArrayLike) -> Bundle:
        """Return a bundle of the highest utility, from which no unit can go without loss."""
        return self._demand(self._check_prices(prices))

    def best_bundles(self, prices: ArrayLike, k: int) -> Bundles:
        """Return up to `k` bundles of her items of interest, best first, even at a loss."""
        if not is_whole(k) or k < 0:
            raise ValueError(f"k must be a whole number, at least 0, got {k!r:.60}")
        checked = self._check_prices(prices)
        return self._best_bundles(checked, int(k)) if k else self._no_bundles()

    @abstractmethod
    def _values(self, bundles: Bundles) -> Values: ...

    @abstractmethod
    def _demand(self, prices: Prices) -> Bundle: ...

    @abstractmethod
    def _best_bundles(self, prices: Prices, k: int) -> Bundles: ...

    def _no_bundles(self) -> Bundles:
        return np.empty((0, self.capacities.size), dtype=np.int64)

    def _check_bundles(self, bundles: ArrayLike, ndim: int) -> Bundles:
        items = self.capacities.size
        try:
            counts = np.array(bundles, dtype=np.float64, order="C")
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"a bundle must be {items} counts, got {bundles!r:.60}") from None
        if ndim == 2 and counts.shape == (0,):
            return self._no_bundles()
        if counts.ndim != ndim or counts.shape[-1] != items:
            expected = "a bundle must be" if ndim == 1 else "bundles must be rows of"
            raise ValueError(f"{expected} {items} counts, got shape {counts.shape}")
        counts = counts.reshape(-1, items)
        if (bad := _first_bad_count(counts, self.capacities)) >= 0:
            row, item = divmod(bad, items)
            raise ValueError(
                f"{'the bundle' if ndim == 1 else f'bundle {row}'} has {counts[row, item]:g} units "
                f"of item {item}; expected a whole number from 0 to {self.capacities[item]}"
            )
        return counts.astype(np.int64)

    def _check_prices(self, prices: ArrayLike) -> Prices:
        shape = self.capacities.shape
        if isinstance(prices, np.ndarray) and prices.shape == shape and prices.dtype == np.float64:
            checked = prices.copy()
            if _are_amounts(checked):  # the general check costs more than most answers
                return checked
        checked = check_amounts(prices, "prices")
        if checked.shape not in ((), shape):
            raise ValueError(f"prices must have {shape[0]} entries, got shape {checked.shape}")
        return np.full(shape, checked)


@dataclass(frozen=True, eq=False)
class Model:
    """One SATS domain: its items, and how to draw bidders and find their optimum."""

    items: Mapping[str, int]  # capacity by name
    bidders: Mapping[str, int]  # default number by type, in the order of the draws
    draw: Callable[[JavaRandom, Sequence[str]], Sequence[SatsBidder]]
    solve: Callable[[Any], Optimum]  # of what `draw` returns
    limits: Mapping[str, Limit] = field(default_factory=dict)  # by type
    groups: Sequence[Sequence[int]] = ()


def is_whole(number: object) -> bool:
    """Tell whether `number` is an integer of Python or numpy, and no truth value."""
    return isinstance(number, int | np.integer) and not isinstance(number, bool)


@kernel()
def _first_bad_count(counts: Values, capacities: Bundle) -> int:
    for row in range(len(counts)):
        for item in range(capacities.size):
            count = counts[row, item]
            if not (0 <= count <= capacities[item] and count == np.floor(count)):
                return row * capacities.size + item
    return -1


@kernel()
def _are_amounts(prices: Prices) -> bool:
    good = True
    for price in prices:
        good &= 0 <= price <= MAX_AMOUNT
    return good
