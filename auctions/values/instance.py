"""Simulated bidders, and a market filled with them."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import fsum
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from auctions.vocabulary.arrays import Allocation, Bundle, Bundles, Prices, Values
from auctions.vocabulary.market import Market

Reserves = ArrayLike | Mapping[str, float]


class Bidder(Protocol):
    """A value function that answers queries. Mechanisms never hold one."""

    def value(self, bundle: ArrayLike) -> float:
        """Return the value of one bundle."""

    def values(self, bundles: ArrayLike) -> Values:
        """Return the value of each row."""

    def demand(self, prices: ArrayLike) -> Bundle:
        """Return a bundle of the highest utility within her allocation limits."""

    def best_bundles(self, prices: ArrayLike, k: int) -> Bundles:
        """Return up to `k` bundles within her limits, best first, even of negative utility."""


@dataclass(frozen=True, eq=False)
class Optimum:
    """An efficient allocation. The true optimum exceeds `welfare` by at most the share `gap`."""

    allocation: Allocation
    values: Values  # (bidders,)
    gap: float = 0.0

    @property
    def welfare(self) -> float:
        """The sum of the bidders' values."""
        return float(self.values.sum())


class World(NamedTuple):
    """A part of a market whose bidders may win its items, and no others."""

    bidders: slice
    items: slice


EVERYTHING = World(slice(None), slice(None))


class Instance:
    """A market and its simulated bidders, in the market's order.

    Parameters
    ----------
    solve
        Finds the efficient allocation. Without it or `allocate`, auctions report no efficiency.
    allocate
        Finds the efficient allocation among some of the bidders, given by ascending indices, at
        given reserve prices. It makes `solve` needless, and true VCG payments computable.
    worlds
        The independent parts of the market, which a `Result` also scores one by one.
    """

    def __init__(
        self,
        market: Market,
        bidders: Sequence[Bidder],
        solve: Callable[[], Optimum] | None = None,
        *,
        allocate: Callable[[Sequence[int], Prices], Optimum] | None = None,
        worlds: Sequence[World] = (EVERYTHING,),
    ) -> None:
        if len(bidders) != market.n_bidders:
            raise ValueError(f"the market names {market.n_bidders} bidders, got {len(bidders)}")
        self.market, self.bidders, self.worlds = market, tuple(bidders), tuple(worlds)
        if solve is None and allocate is not None:
            solve = partial(allocate, range(len(bidders)), market.reserves)
        self.solve, self.allocate = solve, allocate
        self._optimum: Optimum | None = None
        self._vcg_payments: Values | None = None

    def optimum(self) -> Optimum:
        """Return the efficient allocation, computed on first use."""
        if self.solve is None:
            raise ValueError("this instance has no way to find its efficient allocation")
        if self._optimum is None:
            self._optimum = self.solve()
        return self._optimum

    def vcg_payments(self) -> Values | None:
        """Return what VCG charges on true values, or None for an instance without `allocate`.

        The first call solves the market once more for each winner.

        Examples
        --------
        >>> from auctions.values import XorBidder, make_instance
        >>> market = Market([1], ["ann", "bob"])
        >>> ann, bob = XorBidder(market, "ann", [([1], 11)]), XorBidder(market, "bob", [([1], 9)])
        >>> make_instance([ann, bob]).vcg_payments()
        array([9., 0.])
        """
        if self.allocate is None:
            return None
        if self._vcg_payments is None:
            best, reserves = self.optimum(), self.market.reserves
            payments = best.allocation @ reserves
            gains = best.values - payments
            for winner in np.flatnonzero(gains > 0):
                if others := [i for i in range(gains.size) if i != winner]:
                    without = self.allocate(others, reserves)
                    instead = without.values - without.allocation @ reserves
                    # An exact sum keeps a small bidder's payment out of a large one's rounding.
                    payments[winner] += np.clip(fsum([*instead, *-gains[others]]), 0, gains[winner])
            self._vcg_payments = payments
        return self._vcg_payments.copy()

    def values(self, allocation: Allocation) -> Values:
        """Return each bidder's true value for her bundle."""
        held = zip(self.bidders, allocation, strict=True)
        return np.array([bidder.value(bundle) for bidder, bundle in held], dtype=np.float64)

    def welfare(self, allocation: Allocation) -> float:
        """Return the true value of an allocation."""
        return float(self.values(allocation).sum())

    def with_reserves(self, reserves: Reserves) -> Self:
        """Return a copy with other reserve prices: one for all items, one each, or {item: price}.

        Items that a mapping leaves out keep theirs.
        """
        if self.solve is not None and self.allocate is None:
            raise ValueError("this instance finds its optimum only at its own reserve prices")
        if isinstance(reserves, Mapping):
            by_index = {self.market.item(name): price for name, price in reserves.items()}
            reserves = [by_index.get(item, old) for item, old in enumerate(self.market.reserves)]
        other = copy.copy(self)
        market = self.market.replace(reserves=reserves)
        Instance.__init__(other, market, self.bidders, allocate=self.allocate, worlds=self.worlds)
        return other
